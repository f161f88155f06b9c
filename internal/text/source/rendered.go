package source

import "sort"

// Origin says where one run of a rendered text came from.
type Origin struct {
	// Start is where the run starts in the rendered text. It ends where the next one starts.
	Start int
	// From is text of the template, or a value in any file.
	From Span
	// Copied is set if the run is From byte for byte. Otherwise all of it stands for all of From.
	Copied bool
}

// Render returns what a template produces. The origins are in order, and the first starts at zero.
// The result keeps the name of the template's file, though a place in it may lie in another.
func Render(template Span, data string, origins []Origin) *Text {
	return &Text{Data: data, File: template.File(), Parent: template, Encoding: Rendered, origins: origins}
}

// originOf returns what a span of a rendered text came from.
// One that covers several runs ends with the last that lies after the first in the same text.
func (s Span) originOf() Span {
	origins := s.Text.origins
	if len(origins) == 0 {
		return s.Text.Parent.Slice(0, 0)
	}
	runAt := func(offset int) int {
		return max(sort.Search(len(origins), func(i int) bool { return origins[i].Start > offset })-1, 0)
	}
	partOf := func(o Origin) Span {
		if o.Copied {
			return o.From.Slice(max(s.Start-o.Start, 0), s.End-o.Start)
		}
		return o.From
	}
	first, last := runAt(s.Start), runAt(max(s.End-1, s.Start))
	from := partOf(origins[first])
	if end := partOf(origins[last]); end.Text == from.Text && end.End > from.End {
		from.End = end.End
	}
	return from
}

// IsRendered reports whether a span lies in the output of a template, at any depth.
func (s Span) IsRendered() bool {
	for text := s.InPart().Text; text != nil; text = text.Parent.InPart().Text {
		if text.Encoding == Rendered {
			return true
		}
	}
	return false
}

// IsVerbatim reports whether a span of a rendered text stands byte for byte, and in one piece, in its template.
func (s Span) IsVerbatim() bool {
	from := s.originOf()
	i := sort.Search(len(s.Text.origins), func(i int) bool { return s.Text.origins[i].Start > s.Start })
	isCopied := i > 0 && s.Text.origins[i-1].Copied
	return isCopied && from.Text == s.Text.Parent.Text && from.String() == s.String()
}
