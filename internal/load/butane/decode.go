package butane

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// decode takes from a value what Butane's YAML decoder would, with the keys in
// Ignition's spelling. It returns nil for a value that is null or of no use.
func (t *translator) decode(f source.Field, want reflect.Type, path string) *source.Node {
	n := f.Value
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	switch kind := want.Kind(); {
	case n.Kind == source.Null:
		return nil
	case want == reflect.TypeFor[opaque](), kind == reflect.String && n.Kind == source.String,
		kind == reflect.Bool && n.Kind == source.Bool, kind == reflect.Int && n.Kind == source.Int:
		return n
	case kind == reflect.String && n.Kind != source.Map && n.Kind != source.List:
		return source.NewString(n.Span().Decoded(source.Verbatim, scalarText(n)), n.Span())
	case kind == reflect.Bool && slices.Contains([]string{"y", "yes", "on"}, strings.ToLower(n.Str())):
		return source.New(source.Bool, "true", n.Span())
	case kind == reflect.Bool && slices.Contains([]string{"n", "no", "off"}, strings.ToLower(n.Str())):
		return source.New(source.Bool, "false", n.Span())
	case kind == reflect.Slice && n.Kind == source.List:
		out := *n
		out.Items = nil
		for _, item := range n.Items {
			if decoded := t.decode(source.Field{Value: item}, want.Elem(), path+"[]"); decoded != nil {
				out.Items = append(out.Items, decoded)
			}
		}
		return &out
	case (kind == reflect.Struct || kind == reflect.Map) && n.Kind == source.Map:
		return t.decodeMap(n, want, path)
	case template.MarkValue(n):
		t.Incomplete = t.Incomplete || kind == reflect.Slice || kind == reflect.Struct
	default:
		t.wrongType(f, want, path)
		if kind == reflect.String {
			// A marker keeps its place, so that the value is not missed as well.
			return template.AsString(n)
		}
	}
	return nil
}

func (t *translator) decodeMap(n *source.Node, want reflect.Type, path string) *source.Node {
	for _, f := range n.Shadowed() {
		t.refuse(f.Key.Span(), f.Key.Value, "is a duplicate key: it is given again at "+cmp.Or(path, "the top level"),
			"join the two; in a list, start each item with its own dash")
	}
	out := n.Respelled()
	for _, f := range n.Fields {
		k, known := t.lookUp(want, f.Key.Value)
		if !known {
			t.unused(f, want, path)
			continue
		}
		if f.Value = t.decode(f, k.of, below(path, k.written)); f.Value == nil {
			continue
		}
		if k.name != k.written {
			f.Key = text(k.name, f.Key.Span())
		}
		out.Fields = append(out.Fields, f)
	}
	return out
}

func (t *translator) lookUp(in reflect.Type, written string) (key, bool) {
	if in.Kind() == reflect.Map {
		return key{written: written, name: written, of: in.Elem()}, true
	}
	for _, k := range keysOf(in) {
		if k.written == written && t.knows(k) {
			return k, true
		}
	}
	return key{}, false
}

func (t *translator) wrongType(f source.Field, want reflect.Type, path string) {
	kind := map[reflect.Kind]source.Kind{reflect.Bool: source.Bool, reflect.Int: source.Int, reflect.String: source.String,
		reflect.Slice: source.List, reflect.Struct: source.Map, reflect.Map: source.Map}[want.Kind()]
	p := refusal(f.Value.Span(), "", fmt.Sprintf("%s must be %s, and is %s", path, kind, f.Value.Kind), "write "+kind.String())
	p.Field = f
	if f.Key != nil && (f.Value.Kind == source.Map || f.Value.Kind == source.List) {
		p.At = f.Key.Span()
	}
	value := f.Value.Str()
	switch {
	case kind == source.Bool && (value == "true" || value == "false"),
		kind == source.Int && value != "" && strings.Trim(value, "0123456789") == "" && (value[0] == '0' || !strings.HasSuffix(path, "mode")):
		p.Hint, p.Fix = "write "+value+" without quotes", f.Value.Replace(value)
	case strings.HasSuffix(path, "files[].contents") && f.Value.Kind == source.String:
		p.Hint = "put the text under contents.inline"
	case kind == source.String && f.Value.Kind == source.Map:
		p.Hint = "write the text itself there, in quotes if it holds a colon"
	}
	t.add(p)
	// What is lost here would otherwise be missed elsewhere.
	t.Incomplete = true
}

func (t *translator) unused(f source.Field, in reflect.Type, path string) {
	written := f.Key.Value
	if template.Holds(written) {
		return
	}
	p := fault.Fault{
		Code:    UnusedKey,
		At:      f.Key.Span(),
		Field:   f,
		Subject: written,
		Outcome: fault.Unintended,
		Message: fmt.Sprintf("unused key %s at %s", say.Quote(written), cmp.Or(path, "the top level")),
		Effect:  "Butane ignores it and all that is under it, or with --strict fails",
	}
	// Such a key is there to hold anchors.
	if strings.HasPrefix(written, "x-") || strings.IndexAny(written, "._") == 0 {
		p.Outcome = fault.Harmless
	}
	var known []string
	for _, k := range keysOf(in) {
		if t.knows(k) {
			known = append(known, k.written)
		}
	}
	if i := slices.IndexFunc(known, func(k string) bool { return spelling.Same(k, written) }); i >= 0 {
		p.Hint, p.Fix = "write "+known[i], f.Rename(known[i])
	} else {
		p.Hint = t.whereItBelongs(written, path, known)
	}
	t.add(p)
}

func (t *translator) whereItBelongs(written, path string, known []string) string {
	here := below(path, written)
	for _, later := range versionsOf(t.variant) {
		if later.spec >= t.spec && slices.Contains(later.places(), here) {
			return fmt.Sprintf("it needs version %s or later, and this is %s", later.version, t.version)
		}
	}
	if here == "ignition.version" {
		return "remove it: the version at the top decides the Ignition spec"
	}
	best, shared := "", -1
	for _, place := range t.places() {
		if place == written || strings.HasSuffix(place, "."+written) {
			if n := sharedSteps(place, here); n > shared {
				best, shared = place, n
			}
		}
	}
	if best != "" {
		return "it belongs at " + best + ": check the nesting"
	}
	if nearest, found := spelling.Nearest(written, slices.Values(known)); found {
		return "write " + nearest
	}
	return "remove it, or use one of " + strings.Join(known, ", ")
}

func sharedSteps(a, b string) int {
	first, second := strings.Split(a, "."), strings.Split(b, ".")
	n := 0
	for n < min(len(first), len(second)) && first[n] == second[n] {
		n++
	}
	return n
}
