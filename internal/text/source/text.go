// Package source holds text that remembers where it came from, and reads YAML
// and JSON into one tree of such text. Values are not safe for concurrent use:
// one cluster is handled by one goroutine.
package source

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is how a text is written down in its parent.
type Encoding uint8

// The encodings. Through Base64, Gzip and Computed, positions are lost.
const (
	Verbatim Encoding = iota
	Plain
	SingleQuoted
	DoubleQuoted
	Literal
	Folded
	JSONString
	Percent
	Base64
	Gzip
	// Computed was worked out and not decoded. Its parent is only the place that it stands for.
	Computed
	// Rendered is what a template produces. Its parent is the template, and each part has an origin of its own.
	Rendered
	// Joined is several texts, one after another.
	Joined
)

func (e Encoding) keepsPositions() bool { return e != Base64 && e != Gzip && e != Computed }

// Text is the content of a file, or of something decoded from one.
type Text struct {
	Data string
	// File is the user's name for it. Only a text without a parent has one, or a
	// rendered one. One that has neither is built into bootvet.
	File string
	// Label names it in a finding's trail, as "kubelet.service" does.
	Label string
	// Path is where the node gets it, if it is the content of a file there.
	Path string
	// BOM is the byte-order mark that the file began with.
	BOM string
	// Parent is the encoded form of the text.
	Parent   Span
	Encoding Encoding
	// Digest is the value that holds a hash of this text, if there is one.
	Digest *Node

	parts   []*Text
	origins []Origin
	offsets []anchor
	lines   []int32
	cursor  cursor
	objects regions
	secrets regions
	unknown regions
	holes   Holes
	sealed  bool
	// generatedIn is the object that Generate was given.
	generatedIn string
}

// NewFile returns the text of a user's file.
func NewFile(name, raw string) *Text {
	// The transformer replaces what it cannot decode, and so never fails.
	data, _, _ := transform.String(unicode.BOMOverride(transform.Nop), raw)
	t := &Text{File: name, Data: data}
	if data != raw {
		t.BOM = raw[:2]
		if strings.HasPrefix(raw, "\uFEFF") {
			t.BOM = "\uFEFF"
		}
	}
	return t
}

// Builtin returns text that bootvet itself supplies, such as a stock unit.
// Findings never point into it.
func Builtin(label, data string) *Text { return &Text{Label: label, Data: data} }

// Join returns the texts one after another. Spans of it resolve into the parts.
func Join(parts ...*Text) *Text {
	if len(parts) == 1 {
		return parts[0]
	}
	var data strings.Builder
	for _, part := range parts {
		data.WriteString(part.Data)
	}
	return &Text{Data: data.String(), Encoding: Joined, parts: parts}
}

// Span returns the bytes from start up to end.
func (t *Text) Span(start, end int) Span {
	start = min(max(start, 0), len(t.Data))
	return Span{Text: t, Start: start, End: min(max(end, start), len(t.Data))}
}

// All returns the whole text as a span.
func (t *Text) All() Span { return Span{Text: t, End: len(t.Data)} }

// Span is a run of bytes in a text. The zero Span is nowhere.
type Span struct {
	Text       *Text
	Start, End int
}

// IsZero reports whether the span is nowhere.
func (s Span) IsZero() bool { return s.Text == nil }

func (s Span) String() string {
	if s.IsZero() {
		return ""
	}
	return s.Text.Data[s.Start:s.End]
}

// Slice returns a part of the span, by offsets from its start.
func (s Span) Slice(start, end int) Span {
	if s.IsZero() {
		return s
	}
	return s.Text.Span(min(s.Start+start, s.End), min(s.Start+end, s.End))
}

// Or returns the span if it lies in a user's file, and otherwise the other.
func (s Span) Or(other Span) Span {
	if s.File() == "" {
		return other
	}
	return s
}

// Decoded returns the text that the span is an encoding of.
func (s Span) Decoded(encoding Encoding, data string) *Text {
	return &Text{Data: data, Parent: s, Encoding: encoding}
}

// File returns the user's file that the span lies in, at any depth. It is
// empty for the zero span and for built-in text.
func (s Span) File() string {
	for !s.IsZero() {
		s = s.InPart()
		if s.Text.Parent.IsZero() {
			return s.Text.File
		}
		if s.Text.File != "" {
			return s.InFile().Text.File
		}
		s = s.Text.Parent
	}
	return ""
}

// InPart resolves a span of a joined text into the part where it starts.
func (s Span) InPart() Span {
	if s.IsZero() {
		return s
	}
	for i, part := range s.Text.parts {
		if s.Start < len(part.Data) || i == len(s.Text.parts)-1 {
			return part.Span(s.Start, s.End).InPart()
		}
		s.Start, s.End = s.Start-len(part.Data), s.End-len(part.Data)
	}
	return s
}

// Up returns the same place one layer out, and whether that is exact. If it
// is not, it is the whole encoded value. A file has the zero span above it.
func (s Span) Up() (parent Span, exact bool) {
	s = s.InPart()
	t := s.Text
	if t == nil || t.Parent.IsZero() {
		return Span{}, false
	}
	if !t.Encoding.keepsPositions() {
		return t.Parent, false
	}
	if t.Encoding == Rendered {
		return s.originOf(), true
	}
	start, end := t.parentRange(s.Start, s.End)
	return t.Parent.Slice(start, end), true
}

// Outermost returns the same place in the outermost text that has it exactly.
func (s Span) Outermost() Span {
	for s = s.InPart(); ; {
		parent, exact := s.Up()
		if !exact {
			return s
		}
		s = parent.InPart()
	}
}

// InFile returns the place in the user's file.
func (s Span) InFile() Span {
	for s = s.Outermost(); !s.IsZero() && !s.Text.Parent.IsZero(); {
		s = s.Text.Parent.Outermost()
	}
	return s
}
