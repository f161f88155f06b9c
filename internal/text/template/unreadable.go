package template

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Unreadable returns the variables and markers of a file that keep it from parsing as YAML or JSON:
// those that have a line to themselves, and those that start a value in a way that no value can.
func Unreadable(t *source.Text) (holes []Hole) {
	isJSON := t.LooksLikeJSON()
	start := 0
	for line := range strings.Lines(t.Data) {
		for _, hole := range Scan(line) {
			if hole.Dialect != Envsubst && hole.Dialect != Marker && !hole.isExpression() {
				continue
			}
			// A longer line is asked about only near the hole.
			before := line[max(hole.Start-longestName, 0):hole.Start]
			after := line[hole.End:min(hole.End+longestName, len(line))]
			if breaksParsing(before, line[hole.Start:hole.End], after, isJSON) {
				holes = append(holes, Hole{start + hole.Start, start + hole.End, hole.Dialect, hole.Role})
			}
		}
		start += len(line)
	}
	return holes
}

func breaksParsing(before, written, after string, isJSON bool) bool {
	lead, rest := strings.TrimRight(before, " \t"), strings.TrimSpace(after)
	last := byteAt(lead, len(lead)-1)
	inBrackets := strings.IndexAny(rest, ",]}") == 0 && (last == '[' || last == ',' || last == ':')
	switch {
	case isJSON:
		return (lead == "" || last == '[' || last == ',' || strings.HasSuffix(lead, `":`)) && (rest == "" || inBrackets || rest == ",")
	case lead == "" && rest == "":
		return true
	case strings.HasPrefix(written, "${"):
		return inBrackets
	}
	startsValue := (last == ':' || last == '-') && len(lead) < len(before)
	return (startsValue || lead == "" || inBrackets) && (written[0] == '%' || written[0] == '@')
}
