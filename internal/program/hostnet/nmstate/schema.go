package nmstate

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

//go:embed schema.txt
var schemaText string

type schemas struct {
	// state leaves each interface to its type in ofType. anyType has the keys of them all.
	state, anyType *schema.Type
	ofType         map[string]*schema.Type
	// sections has the types of interface that each further key is for.
	sections map[string][]string
}

var types = sync.OnceValue(func() schemas {
	_, text, _ := strings.Cut(schemaText, "\n")
	root := schema.Declare(text)()
	shared := keysOf(root.Field("interface"))
	all := schemas{state: root.Field("state"), ofType: map[string]*schema.Type{}, sections: map[string][]string{}}
	for name := range root.Field("types").Names() {
		own := keysOf(root.Field("types", name))
		all.ofType[name] = schema.NewStruct(slices.Concat(shared, own))
		for _, key := range own {
			all.sections[key.Name] = append(all.sections[key.Name], name)
		}
	}
	anything := schema.Declare("any")()
	for name := range all.sections {
		shared = append(shared, schema.Key{Name: name, Type: anything})
	}
	all.anyType = schema.NewStruct(shared)
	return all
})

func keysOf(t *schema.Type) (keys []schema.Key) {
	for name := range t.Names() {
		keys = append(keys, *t.Key(name))
	}
	return keys
}

// decode checks a value against its type. It returns the value with each scalar as NMState takes it, and whether that is all of it.
func (r *reader) decode(value *source.Node, t *schema.Type, path string) (decoded *source.Node, sound bool) {
	decoded = r.normalize(value, t)
	if len(r.host.Faults) >= check.MaxFaults {
		return nil, false
	}
	faults := schema.Check(decoded, t, schema.Options{
		Path:       path,
		NullItems:  schema.NullRefused,
		Skip:       []fault.Code{schema.RepeatedKey},
		Terse:      true,
		Limit:      check.MaxFaults,
		UnknownKey: check.UnknownKeyIn,
	})
	for _, found := range faults {
		isAstray := func(other fault.Fault) bool {
			return other.Code == schema.UnknownKey && strings.HasSuffix(found.Subject, "."+other.Field.Key.Value)
		}
		// A key that is missing because it stands elsewhere is one mistake.
		if found.Code != schema.Missing || !slices.ContainsFunc(faults, isAstray) {
			r.record(found, decoded, t)
		}
	}
	return decoded, len(faults) == 0
}

// normalize returns a value in which numbers and booleans are of the kind that is wanted, whatever their quotes.
func (r *reader) normalize(n *source.Node, t *schema.Type) *source.Node {
	switch {
	case t != nil && t.Form != schema.Struct && t.Form != schema.List && template.IsStringWhateverFillsIt(n):
		// NMState takes numbers and booleans in quotes.
		return holeFor(n)
	case n.Unknown || n.Kind == source.Null || template.IsStringWhateverFillsIt(n):
		return n
	case n.Kind == source.String && template.Holds(n.Value), template.AsString(n) != nil:
		// A policy's {{ capture.NAME }} is one of these.
		return holeFor(n)
	case t == nil || t.Form == schema.Any:
		return n
	case n.Kind == source.Map:
		return r.normalizeEntries(n, t)
	case n.Kind == source.List:
		out := *n
		out.Items = make([]*source.Node, len(n.Items))
		for i, item := range n.Items {
			out.Items[i] = r.normalize(item, t.Elem())
		}
		return &out
	}
	return convert(n, t.Form)
}

func holeFor(n *source.Node) *source.Node {
	hole := source.New(source.String, n.Value, n.Span())
	hole.Unknown = true
	return hole
}

func (r *reader) normalizeEntries(n *source.Node, t *schema.Type) *source.Node {
	out := *n
	out.Fields = slices.Clone(n.Fields)
	for i, f := range out.Fields {
		want := t.Elem()
		if key := t.Key(f.Key.Value); key != nil {
			want = key.Type
		} else if want != nil {
			r.checkIgnoredKey(f.Key, t)
		}
		out.Fields[i].Value = r.normalize(f.Value, want)
	}
	return &out
}

// checkIgnoredKey is for the few maps in which NMState passes over a key that it does not know.
func (r *reader) checkIgnoredKey(key *source.Node, in *schema.Type) {
	meant, found := spelling.Nearest(key.Value, in.Names())
	if found && !in.Key(meant).Required {
		r.drop(check.UnknownKey, key.Span(), say.Quote(key.Value)+" is an unknown key", "NMState ignores it",
			say.Correct(key.Value, meant))
	}
}

// convert returns a scalar in the form that is wanted, or as it is if NMState cannot take it so.
func convert(n *source.Node, want schema.Form) *source.Node {
	switch {
	case want == schema.String && n.Kind != source.String:
		return source.New(source.String, n.Value, n.Span())
	case want == schema.Bool && lists.Get("true").HasFold(n.Value):
		return source.New(source.Bool, "true", n.Span())
	case want == schema.Bool && lists.Get("false").HasFold(n.Value):
		return source.New(source.Bool, "false", n.Span())
	case want == schema.Int && n.Kind == source.String:
		digits, isHex := strings.CutPrefix(n.Value, "0x")
		base := 10
		if isHex {
			base = 16
		}
		if number, err := strconv.ParseInt(digits, base, 64); err == nil {
			return source.New(source.Int, strconv.FormatInt(number, 10), n.Span())
		}
	}
	return n
}

// record gives one of the schema's faults its code, its place and its doubt.
func (r *reader) record(found fault.Fault, root *source.Node, t *schema.Type) {
	value := found.Field.Value
	f := r.refuse(check.BadValue, value.Span(), found.Message, found.Hint)
	switch found.Code {
	case schema.UnknownKey, schema.KeyCase, schema.MisspeltRequired:
		f.Code, f.At = check.UnknownKey, found.At
		holder, in := holderOf(found.Field, root, t)
		explainKey(f, found, holder, in)
	case schema.WrongType:
		if template.IsStringWhateverFillsIt(value) {
			f.At, f.Doubt = found.At, found.Doubt
		}
	case schema.Missing:
		f.Code, f.At = check.Missing, value.Span().Slice(0, 1)
	case schema.NotInEnum:
		f.Message = say.Quote(value.Value) + " is not a valid value of " + found.Subject
		isFixed := found.Field.Key != nil && lists.Get("fixed-choices").Has(found.Field.Key.Value)
		if !isFixed && found.Meant == "" {
			f.Doubt = fault.Unsure
			f.Effect += ", unless the value is newer than bootvet's tables"
		}
	}
}
