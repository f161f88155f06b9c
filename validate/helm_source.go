package validate

import (
	"sort"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// helmSection is a document of Helm's output, with the template that the comment above it names.
type helmSection struct {
	start, end int
	template   string
}

// helmSections has those of each file that a finding lay in.
type helmSections map[*source.Text][]helmSection

// templateAt returns the template that Helm says a place came from, or "".
func (h *helmSections) templateAt(at source.Span) string {
	if *h == nil {
		*h = helmSections{}
	}
	sections, done := (*h)[at.Text]
	if !done {
		sections = sectionsOf(at.Text)
		(*h)[at.Text] = sections
	}
	i := sort.Search(len(sections), func(i int) bool { return sections[i].end > at.Start })
	if i == len(sections) || sections[i].start > at.Start {
		return ""
	}
	return sections[i].template
}

func sectionsOf(text *source.Text) (sections []helmSection) {
	const comment = "# Source: "
	if !strings.Contains(text.Data, comment) {
		return nil
	}
	isOpen := false
	for line := range text.Lines() {
		content := strings.TrimRight(line.String(), " \r")
		name, isSource := strings.CutPrefix(content, comment)
		switch {
		case content == "---":
			isOpen = false
		case isOpen:
			sections[len(sections)-1].end = line.End + 1
		case isSource && strings.Contains(name, "/") && !strings.ContainsAny(name, " :"):
			sections = append(sections, helmSection{line.Start, line.End + 1, name})
			isOpen = true
		}
	}
	return sections
}
