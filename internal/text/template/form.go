package template

import (
	"slices"

	"github.com/bootvet/bootvet/internal/text/source"
)

// fewestInForm is how many different <names> show that a file is there to be filled in. One or two may have been forgotten.
const fewestInForm = 3

// IsBlankOfForm reports whether a span has a <name>, in a file that has several.
func IsBlankOfForm(s source.Span) bool {
	file := writtenIn(s)
	if file == nil {
		return false
	}
	s = s.InPart().Slice(0, longestName)
	if !slices.ContainsFunc(touching(s), func(h Hole) bool { return isAngled(s.Text.Data, h) }) {
		return false
	}
	return markOf(file).form.get(func() bool { return isForm(file.Data) })
}

func isAngled(data string, h Hole) bool { return h.Dialect == Marker && data[h.Start] == '<' }

func isForm(data string) bool {
	names := map[string]bool{}
	for _, hole := range Scan(data) {
		if isAngled(data, hole) {
			names[data[hole.Start:hole.End]] = true
		}
	}
	return len(names) >= fewestInForm
}
