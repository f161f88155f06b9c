// Package fix carries edits of decoded text back out through every layer of
// encoding, to the user's file.
package fix

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
)

// errNoWayBack is returned for edits that overlap, or whose text is not written down in a user's file.
var errNoWayBack = errors.New("the edit cannot be carried back to a file")

// Result is what a set of edits makes of the texts that it touches.
type Result struct {
	// Files are the users' files, in order of name.
	Files []*source.Text
	// edited holds the new content of each text, from the innermost to the files.
	edited map[*source.Text]string
}

// Apply makes the edits, all at once. Every other byte of each layer stays, as
// far as its encoding allows, and a hash that covers a changed text is renewed.
func Apply(edits []source.Edit) (*Result, error) {
	result := &Result{edited: map[*source.Text]string{}}
	inFiles, err := result.carryOut(edits)
	if err != nil {
		return nil, err
	}
	for file, own := range inFiles {
		if _, err := result.edit(file, own); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(result.Files, func(a, b *source.Text) int { return strings.Compare(a.File, b.File) })
	return result, nil
}

// longestLayer bounds the cost of InFiles, which writes each layer again for each fix.
const longestLayer = 16 << 10

// InFiles returns what the edits come to in the users' files, in order. It gives none
// for edits in a payload that is long, hashed, or encoded as a whole, as base64 is.
func InFiles(edits []source.Edit) []source.Edit {
	if slices.ContainsFunc(edits, func(edit source.Edit) bool { return !isReadableInFile(edit.At) }) {
		return nil
	}
	scratch := &Result{edited: map[*source.Text]string{}}
	inFiles, err := scratch.carryOut(edits)
	if err != nil {
		return nil
	}
	all := slices.Concat(slices.Collect(maps.Values(inFiles))...)
	slices.SortStableFunc(all, func(a, b source.Edit) int {
		return cmp.Or(strings.Compare(a.At.Text.File, b.At.Text.File), a.At.Start-b.At.Start)
	})
	return slices.Compact(all)
}

func isReadableInFile(at source.Span) bool {
	for at = at.InPart(); !at.IsZero() && !at.Text.Parent.IsZero(); {
		outer, exact := at.Up()
		if !exact || at.Text.Digest != nil || len(at.Text.Data) > longestLayer {
			return false
		}
		at = outer.InPart()
	}
	return true
}

// carryOut makes the edits in every layer below the files, and returns those that are left for each file.
func (r *Result) carryOut(edits []source.Edit) (map[*source.Text][]source.Edit, error) {
	// A text is finished before the one around it, so work from the deepest out.
	layers := []map[*source.Text][]source.Edit{{}}
	add := func(edits ...source.Edit) {
		for _, edit := range edits {
			edit.At = edit.At.InPart()
			depth := depthOf(edit.At.Text)
			for len(layers) <= depth {
				layers = append(layers, map[*source.Text][]source.Edit{})
			}
			layers[depth][edit.At.Text] = append(layers[depth][edit.At.Text], edit)
		}
	}
	if slices.ContainsFunc(edits, func(edit source.Edit) bool { return edit.At.File() == "" }) {
		return nil, errNoWayBack
	}
	add(edits...)
	for depth := len(layers) - 1; depth > 0; depth-- {
		for text, own := range layers[depth] {
			outward, err := r.edit(text, own)
			if err != nil {
				return nil, err
			}
			add(outward...)
		}
	}
	return layers[0], nil
}

func depthOf(text *source.Text) int {
	depth := 0
	for ; !text.Parent.IsZero(); text = text.Parent.InPart().Text {
		depth++
	}
	return depth
}

// edit changes one text, and returns the edits that this makes in the layers around it.
func (r *Result) edit(text *source.Text, edits []source.Edit) ([]source.Edit, error) {
	slices.SortStableFunc(edits, func(a, b source.Edit) int { return cmp.Or(a.At.Start-b.At.Start, a.At.End-b.At.End) })
	edits = slices.Compact(edits)
	data, err := splice(text.All(), edits)
	if err != nil {
		return nil, err
	}
	r.edited[text] = data
	if text.Parent.IsZero() {
		r.Files = append(r.Files, text)
		return nil, nil
	}
	outward, err := encode(text, edits, data)
	if text.Digest != nil {
		outward = append(outward, source.Edit{At: text.Digest.Text().All(), New: config.Digest(text.Digest.Value, data)})
	}
	return outward, err
}

// splice returns the span with sorted edits made in it.
func splice(span source.Span, edits []source.Edit) (string, error) {
	var out strings.Builder
	at := span.Start
	for _, edit := range edits {
		if edit.At.Start < at || edit.At.End > span.End {
			return "", errNoWayBack
		}
		out.WriteString(span.Text.Data[at:edit.At.Start] + edit.New)
		at = edit.At.End
	}
	return out.String() + span.Text.Data[at:span.End], nil
}

// byteOrders gives the encoding that each byte-order mark stands for.
var byteOrders = map[string]encoding.Encoding{
	"":         encoding.Nop,
	"\uFEFF":   unicode.UTF8BOM,
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// Bytes returns the new content of a file, in the encoding in which it was saved.
func (r *Result) Bytes(file *source.Text) ([]byte, error) {
	return byteOrders[file.BOM].NewEncoder().Bytes([]byte(r.edited[file]))
}

// IsEditable reports whether a span lies in a user's file that is not made from another.
func IsEditable(at source.Span) bool {
	return at.File() != "" && !isComputed(at) && !strings.HasPrefix(at.InFile().Text.Data, butane.Header)
}

// isComputed reports whether a template works a span out, and does not just copy it.
func isComputed(at source.Span) bool {
	for at = at.InPart(); !at.IsZero(); at, _ = at.Up() {
		if at.Text.Encoding == source.Rendered && !at.IsVerbatim() {
			return true
		}
	}
	return false
}
