package template

import "github.com/bootvet/bootvet/internal/text/source"

// IsStringWhateverFillsIt reports whether a value of a template's output has a hole, and quotes or a | round it.
func IsStringWhateverFillsIt(n *source.Node) bool {
	if !n.Quoted() && !n.IsBlock() || Filled(n.Value) == n.Value {
		return false
	}
	// Between brackets a hole is given quotes so that the text parses, and those are not the template's.
	opener := n.Span().Slice(0, 1)
	return opener.Text.Encoding == source.Rendered && opener.InFile().String() == opener.String()
}
