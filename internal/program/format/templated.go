package format

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/format/script"
)

// dropTemplated forgets the problems on lines that something has yet to fill in.
func dropTemplated(r *check.Reading) {
	if len(r.Problems) == 0 {
		return
	}
	data := r.Text.Data
	hasBlocks := strings.Contains(data, "{% ") || strings.Contains(data, "{%-") ||
		strings.Contains(data, "{{ end") || strings.Contains(data, "{{- end") || strings.Contains(data, "{{end")
	rewritten := r.Program != script.Shell && r.Node.Names(r.Path)
	templated := map[int]bool{}
	kept := r.Problems[:0]
	for _, p := range r.Problems {
		if p.At.Text == r.Text {
			number := r.Text.LineOf(p.At.Start)
			if _, seen := templated[number]; !seen {
				templated[number] = isTemplated(r.Text.Line(number).String(), rewritten)
			}
			if hasBlocks || templated[number] || r.Program != script.Shell && strings.Contains(p.At.String(), "${") {
				continue
			}
		}
		kept = append(kept, p)
	}
	r.Problems = kept
}

// isTemplated reports whether a line holds a placeholder. In a file that a
// script may rewrite, $NAME, <name>, @NAME@ and NAME_IN_CAPITALS count too.
func isTemplated(line string, rewritten bool) bool {
	if _, rest, found := strings.Cut(line, "{{"); found && strings.Contains(rest, "}}") {
		return true
	}
	if !rewritten {
		return false
	}
	// What comes before an = is a key, which may well be in capitals.
	value := line[strings.IndexByte(line, '=')+1:]
	return strings.ContainsAny(line, "$<@%") || slices.ContainsFunc(strings.Fields(value), func(word string) bool {
		return word != strings.ToLower(word) && word == strings.ToUpper(word)
	})
}
