package template

import "github.com/bootvet/bootvet/internal/text/source"

// fewestInForm is how many different <names> show that a file is there to be filled in. One or two may have been forgotten.
const fewestInForm = 3

// IsBlankOfForm reports whether a span has a <name>, in a file that has several.
func IsBlankOfForm(s source.Span) bool {
	file := writtenIn(s)
	if file == nil || !hasHole(s, longestName, isAngled) {
		return false
	}
	return markOf(file).form.get(func() bool { return isForm(file.Data) })
}

func isAngled(h Hole, written string) bool { return h.Dialect == Marker && written[0] == '<' }

func isForm(data string) bool {
	names := map[string]bool{}
	for _, hole := range Scan(data) {
		if written := data[hole.Start:hole.End]; isAngled(hole, written) {
			names[written] = true
		}
	}
	return len(names) >= fewestInForm
}
