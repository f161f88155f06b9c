// Package fix carries edits of decoded text back out through every layer of
// encoding, to the user's file, and proves that they change nothing else.
package fix

import (
	"cmp"
	"errors"
	"maps"
	"path"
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
	// edited holds the new content of each text, from the innermost to the files, and order has its keys.
	edited map[*source.Text]string
	order  []*source.Text
	// files has one text for each file, of which each cluster has a copy.
	files map[string]*source.Text
	// stuck are the places of edits that cannot be made. If there are any, the rest is of no use.
	stuck []source.Span
}

func newResult() *Result {
	return &Result{edited: map[*source.Text]string{}, files: map[string]*source.Text{}}
}

// apply makes the edits, all at once. Every other byte of each layer stays, as
// far as its encoding allows, and a hash that covers a changed text is renewed.
func apply(edits []source.Edit) *Result {
	r := newResult()
	inFiles := r.carryOut(edits)
	for _, file := range inFiles.order {
		r.edit(file, inFiles.edits[file])
	}
	slices.SortFunc(r.Files, func(a, b *source.Text) int { return strings.Compare(a.File, b.File) })
	return r
}

// canonical returns the text that stands for all the copies of a file, or else the text itself.
func (r *Result) canonical(text *source.Text) *source.Text {
	if !text.Parent.IsZero() {
		return text
	}
	name := path.Clean(text.File)
	if r.files[name] == nil {
		r.files[name] = text
	}
	return r.files[name]
}

// longestLayer bounds the cost of InFiles, which writes each layer again for each fix.
const longestLayer = 16 << 10

// InFiles returns what the edits come to in the users' files, in order. It gives none
// for edits in a payload that is long, hashed, or encoded as a whole, as base64 is.
func InFiles(edits []source.Edit) []source.Edit {
	if slices.ContainsFunc(edits, func(edit source.Edit) bool { return !isReadableInFile(edit.At) }) {
		return nil
	}
	scratch := newResult()
	inFiles := scratch.carryOut(edits)
	if len(scratch.stuck) > 0 {
		return nil
	}
	all := slices.Concat(slices.Collect(maps.Values(inFiles.edits))...)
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

// level is the edits of the texts at one depth.
type level struct {
	order []*source.Text
	edits map[*source.Text][]source.Edit
}

func newLevel() *level { return &level{edits: map[*source.Text][]source.Edit{}} }

// carryOut makes the edits in every layer below the files, and returns those that are left for each file.
func (r *Result) carryOut(edits []source.Edit) *level {
	// A text is finished before the one around it, so work from the deepest out.
	levels := []*level{newLevel()}
	add := func(edits []source.Edit) {
		for _, edit := range edits {
			if edit.At.File() == "" {
				r.stuck = append(r.stuck, edit.At)
				continue
			}
			edit.At = edit.At.InPart()
			edit.At.Text = r.canonical(edit.At.Text)
			text, depth := edit.At.Text, depthOf(edit.At.Text)
			for len(levels) <= depth {
				levels = append(levels, newLevel())
			}
			l := levels[depth]
			if l.edits[text] == nil {
				l.order = append(l.order, text)
			}
			l.edits[text] = append(l.edits[text], edit)
		}
	}
	add(edits)
	for depth := len(levels) - 1; depth > 0; depth-- {
		for _, text := range levels[depth].order {
			add(r.edit(text, levels[depth].edits[text]))
		}
	}
	return levels[0]
}

func depthOf(text *source.Text) int {
	depth := 0
	for ; !text.Parent.IsZero(); text = text.Parent.InPart().Text {
		depth++
	}
	return depth
}

// edit changes one text, and returns the edits that this makes in the layers around it.
func (r *Result) edit(text *source.Text, edits []source.Edit) []source.Edit {
	slices.SortStableFunc(edits, func(a, b source.Edit) int { return cmp.Or(a.At.Start-b.At.Start, a.At.End-b.At.End) })
	edits = slices.Compact(edits)
	stuck := len(r.stuck)
	for i, edit := range edits {
		overlaps := i > 0 && edit.At.Start < edits[i-1].At.End
		if overlaps || text.Encoding == source.Rendered && !suitsTemplate(edit) {
			r.stuck = append(r.stuck, edit.At)
		}
	}
	data, err := splice(text.All(), edits)
	if err != nil || len(r.stuck) > stuck {
		return nil
	}
	r.edited[text], r.order = data, append(r.order, text)
	if text.Parent.IsZero() {
		r.Files = append(r.Files, text)
		return nil
	}
	outward, err := encode(text, edits, data)
	if err != nil {
		r.stuck = append(r.stuck, text.All())
	}
	if text.Digest != nil {
		outward = append(outward, source.Edit{At: text.Digest.Text().All(), New: config.Digest(text.Digest.Value, data)})
	}
	return outward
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
	return at.File() != "" && !isComputed(at) && !isGenerated(at)
}

func isGenerated(at source.Span) bool {
	return at.File() != "" && strings.HasPrefix(at.InFile().Text.Data, butane.Header)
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
