package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Check returns what is wrong with a value, in document order. Null stands for
// an absent field, and a value that a template has yet to fill in passes.
// What comes of a fault depends on the program, so the caller sets its Outcome.
func Check(value *source.Node, t *Type, options Options) []fault.Fault {
	if value == nil {
		return nil
	}
	w := newWalker(t, options)
	w.value(source.Field{Value: value}, t)
	return w.faults
}

// Decode is Check that also returns what the program takes from the value: all but
// nulls, unknown keys and values of the wrong type, with each key spelled as in its type.
// The result shares the nodes in which nothing changed, and is nil if nothing is left.
// A template's value is judged by its kind like any other, and Convert may excuse it.
func Decode(value *source.Node, t *Type, options Options) (*source.Node, []fault.Fault) {
	w := newWalker(t, options)
	w.decodes = true
	decoded := w.value(source.Field{Value: value}, t)
	return decoded, w.faults
}

// walker goes down a document and its type together.
type walker struct {
	Options
	component target.Component
	// decodes is set when the caller wants the decoded tree.
	decodes bool
	path    Path
	// holder is the map whose key is being looked up, if it is known.
	holder *source.Node
	faults []fault.Fault
}

func newWalker(root *Type, options Options) walker {
	const usualDepth = 8
	root = cmp.Or(root, anything)
	if root.custom {
		// A null field is pruned from a custom resource, but a null item stays.
		options.NullItems = NullRefused
	}
	return walker{
		Options:   options,
		component: cmp.Or(root.Component, target.OpenShiftComponent),
		path:      make(Path, 0, usualDepth),
	}
}

func (w *walker) enter(step Step) { w.path = append(w.path, step) }
func (w *walker) leave()          { w.path = w.path[:len(w.path)-1] }
func (w *walker) isFull() bool    { return w.Limit > 0 && len(w.faults) >= w.Limit }

// value checks the value of an entry, and returns what is decoded of it.
func (w *walker) value(at source.Field, t *Type) *source.Node {
	n := at.Value
	t = cmp.Or(t.resolve(), anything)
	switch {
	case t.refusesStrings() && template.IsStringWhateverFillsIt(n):
		return w.filledString(at, t)
	case n.Unknown && !w.decodes:
		if w.Rendered && at.Key != nil && t.Form != Any {
			w.placeholder(at, t)
		}
	case n.Kind == source.Null:
		return nil
	case t.Syntax == ObsoleteSyntax:
		w.badValue(Obsolete, at, "is deprecated and has been removed", "remove it")
	case t.Form == Any:
	case !t.takes(n):
		return w.convert(at, t)
	case n.Kind == source.Map:
		return w.entries(at, t)
	case n.Kind == source.List:
		return w.items(at, t)
	default:
		w.scalar(at, t)
	}
	return n
}

func (t *Type) takes(n *source.Node) bool {
	switch t.Form {
	case Int:
		if t.is64Bit {
			_, fits := n.Int()
			return fits
		}
	case Number:
		return n.Kind == source.Int || n.Kind == source.Float
	case IntOrString:
		return n.Kind == source.Int || n.Kind == source.String
	case Quantity:
		return n.Kind == source.Int || n.Kind == source.Float || n.Kind == source.String
	}
	return n.Kind == t.Form.kind()
}

// convert deals with a value of another type than is wanted.
func (w *walker) convert(at source.Field, t *Type) (converted *source.Node) {
	fits := false
	if w.Convert != nil {
		converted, fits = w.Convert(at.Value, t.Form)
	}
	if !fits {
		w.wrongType(at, t)
	}
	return converted
}

func (w *walker) entries(at source.Field, t *Type) *source.Node {
	n := at.Value
	w.repeats(n)
	written := n.Fields
	// YAML loses the earlier value of a repeated key before any decoder sees it. JSON does not.
	rereads := w.Merges && n.JSON && len(n.Shadowed()) > 0
	if rereads {
		written = slices.Concat(n.Shadowed(), written)
	}
	// The entries are copied only from the first that changes.
	var kept []source.Field
	changed := rereads
	before := len(w.faults)
	complete := !w.Partial
	for i, f := range written {
		if w.isFull() {
			return n
		}
		var decoded source.Field
		if f.Key.Unknown && !w.decodes || w.Partial && strings.HasPrefix(f.Key.Value, "$") {
			complete = false
		} else {
			w.holder = n
			decoded = w.entry(f, t)
		}
		if w.decodes && !changed && decoded != f {
			changed = true
			kept = append(kept, written[:i]...)
		}
		if changed && decoded.Value != nil {
			kept = w.keep(kept, decoded)
		}
	}
	if complete {
		w.required(at, t, before)
		w.count(at, t, len(n.Fields), "entries")
	}
	if !changed {
		return n
	}
	out := *n
	out.Fields = kept
	return &out
}

// entry checks an entry of a map, and returns what is decoded of it.
func (w *walker) entry(f source.Field, in *Type) source.Field {
	name, want := w.lookUp(f, in)
	if want == nil {
		return source.Field{}
	}
	if w.decodes && name != f.Key.Value {
		f.Key = source.New(source.String, name, f.Key.Span())
	}
	w.enter(Step{Key: f.Key.Value, in: in})
	f.Value = w.value(f, want)
	w.leave()
	return f
}

// keep adds an entry to those that were decoded.
func (w *walker) keep(kept []source.Field, f source.Field) []source.Field {
	if !w.Merges {
		return append(kept, f)
	}
	i := slices.IndexFunc(kept, func(old source.Field) bool { return old.Key.Value == f.Key.Value })
	if i < 0 {
		return append(kept, f)
	}
	if f.Value.Kind == source.Map {
		merged := *kept[i].Value
		merged.Fields = slices.Clone(merged.Fields)
		for _, inner := range f.Value.Fields {
			merged.Fields = w.keep(merged.Fields, inner)
		}
		f.Value = &merged
	}
	kept[i] = f
	return kept
}

// repeats reports the entries that lost to a later one, unless that has the same scalar.
func (w *walker) repeats(n *source.Node) {
	if len(n.Shadowed()) == 0 || w.skips(RepeatedKey) {
		return
	}
	winners := make(map[string]*source.Node, len(n.Fields))
	for _, f := range n.Fields {
		winners[f.Key.Value] = f.Value
	}
	for _, f := range n.Shadowed() {
		if w.Strict || !isSameScalar(f.Value, winners[f.Key.Value]) {
			w.repeatedKey(f)
		}
	}
}

func isSameScalar(a, b *source.Node) bool {
	return isScalar(a) && b.Is(a.Kind) && a.Value == b.Value
}

func isScalar(n *source.Node) bool { return n.Kind != source.Map && n.Kind != source.List }

// required reports the missing fields. Where one was only misspelt, the fault
// about that key, among those from the index on, says so instead.
func (w *walker) required(at source.Field, t *Type, from int) {
	for i := range t.fields {
		key := &t.fields[i]
		if !key.Required || w.has(at.Value, key) || w.Terse && len(w.faults) > from {
			continue
		}
		misspelt := slices.IndexFunc(w.faults[from:], func(f fault.Fault) bool {
			isUnknown := f.Code == UnknownKey || f.Code == KeyCase
			return isUnknown && f.Meant == key.Name && slices.Contains(at.Value.Fields, f.Field)
		})
		if misspelt < 0 {
			w.missing(at, key)
		} else {
			w.faults[from+misspelt].Code = MisspeltRequired
		}
	}
}

// has reports whether a map gives a value for the key.
func (w *walker) has(n *source.Node, key *Key) bool {
	return slices.ContainsFunc(n.Fields, func(f source.Field) bool {
		matches := f.Key.Value == key.Name || w.AnyCase && strings.EqualFold(f.Key.Value, key.Name)
		return matches && (f.Value.IsSet() || f.Value.Unknown || key.Type.resolve().nullable)
	})
}

func (w *walker) items(at source.Field, t *Type) *source.Node {
	n := at.Value
	var seen map[string]bool
	if t.unique && len(n.Items) > 1 {
		seen = map[string]bool{}
	}
	// The items are copied only from the first that changes.
	var kept []*source.Node
	changed := false
	for i, item := range n.Items {
		if w.isFull() {
			return n
		}
		w.enter(Item(i))
		decoded := w.item(item, t.Elem())
		if seen != nil {
			w.unique(item, t, seen)
		}
		w.leave()
		if w.decodes && !changed && decoded != item {
			changed = true
			kept = append(kept, n.Items[:i]...)
		}
		if changed && decoded != nil {
			kept = append(kept, decoded)
		}
	}
	if !w.Partial {
		w.count(at, t, len(n.Items), "items")
	}
	if !changed {
		return n
	}
	out := *n
	out.Items = kept
	return &out
}

func (w *walker) item(item *source.Node, t *Type) *source.Node {
	at := source.Field{Value: item}
	switch {
	case item.Kind != source.Null:
	case w.NullItems == NullIsZero:
		return source.New(t.Form.kind(), "", item.Span())
	case w.NullItems == NullRefused && !item.Unknown && t.Form != Any && !t.nullable:
		w.wrongType(at, t)
	}
	return w.value(at, t)
}

// unique reports an item that an earlier one of its list repeats.
func (w *walker) unique(item *source.Node, list *Type, seen map[string]bool) {
	id, known := identity(item, list.keys)
	if known && seen[id] {
		w.repeatedItem(item, list)
	} else {
		seen[id] = known
	}
}

// identity returns what tells an item from the others of its list.
func identity(item *source.Node, keys []string) (id string, known bool) {
	if len(keys) == 0 {
		return string(item.AppendJSON(nil)), !item.Unknown
	}
	var text []byte
	for _, key := range keys {
		value := item.Get(key)
		if value != nil && value.Unknown {
			return "", false
		}
		known = known || value.IsSet()
		text = append(value.AppendJSON(text), ',')
	}
	return string(text), known
}
