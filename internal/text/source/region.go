package source

import (
	"cmp"
	"slices"
	"sort"
)

type region struct {
	start, end int
	label      string
	// reach is the furthest end of this region and of those that start before it.
	reach int
}

// regions are marked parts of a text. They may nest.
type regions struct {
	list   []region
	sorted bool
}

func (r *regions) add(s Span, label string) {
	s.Text.mustBeOpen()
	r.list, r.sorted = append(r.list, region{start: s.Start, end: s.End, label: label}), false
}

// touching returns the regions that share a byte with the span, outermost first.
func (r *regions) touching(s Span) []region {
	if !r.sorted {
		slices.SortStableFunc(r.list, func(a, b region) int { return cmp.Or(a.start-b.start, b.end-a.end) })
		r.list = slices.CompactFunc(r.list, func(a, b region) bool {
			return a.start == b.start && a.end == b.end && a.label == b.label
		})
		reach := 0
		for i := range r.list {
			reach = max(reach, r.list[i].end)
			r.list[i].reach = reach
		}
		r.sorted = true
	}
	end := max(s.End, s.Start+1)
	var found []region
	i := sort.Search(len(r.list), func(i int) bool { return r.list[i].start >= end })
	for i--; i >= 0 && r.list[i].reach > s.Start; i-- {
		if r.list[i].end > s.Start {
			found = append(found, r.list[i])
		}
	}
	slices.Reverse(found)
	return found
}

// Conceal marks the span as a secret, along with all that is decoded from it. Only package secret calls it.
func (s Span) Conceal() {
	if !s.IsZero() {
		s = s.InPart()
		s.Text.secrets.add(s, "")
	}
}

// Secrets returns the parts of the span that its own text marks as secret.
func (s Span) Secrets() []Span {
	var found []Span
	for _, r := range s.Text.secrets.touching(s) {
		found = append(found, s.Text.Span(max(r.start, s.Start), min(r.end, s.End)))
	}
	return found
}

// IsSecret reports whether the span starts in a secret, at any depth.
func (s Span) IsSecret() bool {
	return s.within(func(t *Text) *regions { return &t.secrets })
}

// IsUnknown reports whether the span starts in a value that a template has yet to fill in.
func (s Span) IsUnknown() bool {
	return s.within(func(t *Text) *regions { return &t.unknown })
}

func (s Span) within(marks func(*Text) *regions) bool {
	// Mapping a place outward is dear, and most texts have no marks at all.
	marked := false
	for outer := s.InPart(); !outer.IsZero(); outer = outer.Text.Parent.InPart() {
		marked = marked || len(marks(outer.Text).list) > 0
	}
	for ; marked && !s.IsZero(); s, _ = s.Up() {
		s = s.InPart()
		if len(marks(s.Text).touching(s.Slice(0, 0))) > 0 {
			return true
		}
	}
	return false
}
