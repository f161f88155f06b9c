package source

// Holes is what package template knows of a text.
type Holes interface {
	// Text returns the text that it was made for.
	Text() *Text
}

// MarkHoles gives the text its mark. Only package template calls it.
func (t *Text) MarkHoles(holes Holes) {
	t.mustBeOpen()
	t.holes = holes
}

// Holes returns the text's mark, or nil.
func (t *Text) Holes() Holes { return t.holes }

// MarkUnknown records that a template has yet to fill the span in. No finding that starts there is reported.
func (s Span) MarkUnknown() { s.Text.unknown.add(s, "") }

// MarkUnknown records that a template has yet to fill the value in.
func (n *Node) MarkUnknown() {
	if n.in != nil {
		n.Span().MarkUnknown()
	}
	n.Unknown = true
}
