package fix

import (
	"fmt"
	"path"
	"slices"
	"sort"

	"github.com/bootvet/bootvet/internal/text/source"
)

// place is a span as plain data. Each cluster has texts of its own, and the same bytes have the same place in all.
type place struct {
	text       string
	start, end int
}

// claim is a place that a fix is meant to change: where one of its edits lies, or what encodes or hashes that.
type claim struct {
	place
	fix int
	// inserts is the text that the edit adds, if it replaces none.
	inserts string
	// reach is the furthest end of this claim and those before it in its text.
	reach int
}

// claims are those of a batch of fixes.
type claims struct {
	byText map[string][]claim
	byFile map[string][]int
	names  map[*source.Text]string
	real   func(string) string
}

func claimsOf(fixes [][]source.Edit, real func(string) string) *claims {
	c := &claims{byText: map[string][]claim{}, byFile: map[string][]int{}, names: map[*source.Text]string{}, real: real}
	for fix, edits := range fixes {
		for _, edit := range edits {
			c.add(fix, edit)
		}
	}
	for _, list := range c.byText {
		slices.SortStableFunc(list, func(a, b claim) int { return a.start - b.start })
		reach := 0
		for i := range list {
			reach = max(reach, list[i].end)
			list[i].reach = reach
		}
	}
	return c
}

func (c *claims) add(fix int, edit source.Edit) {
	note := func(at source.Span, inserts string) {
		p := c.placeOf(at)
		c.byText[p.text] = append(c.byText[p.text], claim{place: p, fix: fix, inserts: inserts})
	}
	if edit.At.Start == edit.At.End {
		note(edit.At, edit.New)
	} else {
		note(edit.At, "")
	}
	for at := edit.At.InPart(); !at.IsZero(); {
		if at.Text.Digest != nil {
			note(at.Text.Digest.Span(), "")
		}
		outer, exact := at.Up()
		if !exact && !outer.IsZero() {
			note(outer, "")
		}
		at = outer.InPart()
	}
	file := path.Clean(edit.At.File())
	c.byFile[file] = append(c.byFile[file], fix)
}

func (c *claims) placeOf(at source.Span) place {
	at = at.Outermost()
	if at.IsZero() {
		return place{}
	}
	name, known := c.names[at.Text]
	if !known {
		if !at.Text.Parent.IsZero() {
			name = fmt.Sprint(c.placeOf(at.Text.Parent), at.Text.Encoding)
		} else if at.Text.File != "" {
			name = c.real(at.Text.File)
		}
		c.names[at.Text] = name
	}
	return place{name, at.Start, at.End}
}

// touching returns the claims that overlap a span, or lie at one of its ends.
func (c *claims) touching(at source.Span) []claim {
	p := c.placeOf(at)
	// A template may fill the middle of a span in from elsewhere.
	if !at.IsZero() {
		if last := c.placeOf(at.Text.Span(at.End, at.End)); last.text == p.text {
			p.end = max(p.end, last.end)
		}
	}
	list := c.byText[p.text]
	var found []claim
	for i := sort.Search(len(list), func(i int) bool { return list[i].reach >= p.start }); i < len(list) && list[i].start <= p.end; i++ {
		if list[i].end >= p.start {
			found = append(found, list[i])
		}
	}
	return found
}

// on returns the fixes that claim any of the spans.
func (c *claims) on(spans ...source.Span) []int {
	var fixes []int
	for _, at := range spans {
		for _, found := range c.touching(at) {
			fixes = append(fixes, found.fix)
		}
	}
	slices.Sort(fixes)
	return slices.Compact(fixes)
}

// extent returns where a value is written. A block map takes in the rest of its last line, where a key may be added.
func extent(n *source.Node) source.Span {
	at := n.Span()
	if at.IsZero() || !n.Is(source.Map) || at.Start < at.End && at.Text.Data[at.Start] == '{' {
		return at
	}
	return at.Text.Span(at.Start, max(at.End, at.Text.LineAt(max(at.End-1, at.Start)).End))
}
