package check

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Shape is what a program expects of a value, from a table in keys/. Each row
// gives a dotted section, a type, and the keys that have that type. In a
// section, * stands for any name and [] marks a list of tables. A key that
// ends in ! is required, and a type with | lists the values allowed.
type Shape struct {
	Kind     string
	Keys     map[string]*Shape
	isList   bool
	required []string
}

// LazyShape returns a function that reads a table when it is first called.
func LazyShape(tables embed.FS, name string) func() *Shape {
	return sync.OnceValue(func() *Shape {
		root := &Shape{}
		text := table.Must(tables.ReadFile("keys/" + name + ".tsv"))
		for row := range table.Rows(string(text)) {
			section := root
			for part := range strings.FieldsFuncSeq(row.Get("section"), func(c rune) bool { return c == '.' }) {
				key, isList := strings.CutSuffix(part, "[]")
				section = section.Add(key)
				section.isList = isList
			}
			for _, key := range row.List("keys") {
				key, required := strings.CutSuffix(key, "!")
				section.Add(key).Kind = row.Get("type")
				if required {
					section.required = append(section.required, key)
				}
			}
		}
		return root
	})
}

// Add returns the shape of a key, and first adds the key if it is new.
func (s *Shape) Add(key string) *Shape {
	if s.Keys == nil {
		s.Keys = map[string]*Shape{}
	}
	if s.Keys[key] == nil {
		s.Keys[key] = &Shape{}
	}
	return s.Keys[key]
}

// Get returns the shape of a key, or nil if the key is unknown.
func (s *Shape) Get(key string) *Shape {
	if found := s.Keys[key]; found != nil {
		return found
	}
	return s.Keys["*"]
}

// GetFold is Get for a key in any letter case.
func (s *Shape) GetFold(key string) *Shape {
	if found := s.Get(key); found != nil {
		return found
	}
	for name, found := range s.Keys {
		if strings.EqualFold(name, key) {
			return found
		}
	}
	return nil
}

func (s *Shape) sortedKeys() []string { return slices.Sorted(maps.Keys(s.Keys)) }

// Choices returns the values that the type lists, or "" for another type.
func (s *Shape) Choices() table.Words {
	if !strings.Contains(s.Kind, "|") {
		return ""
	}
	return table.Words(strings.TrimSpace(strings.ReplaceAll(s.Kind, "|", " ")))
}

// homes returns the sections that have the key.
func (s *Shape) homes(key, section string) []string {
	var found []string
	if s.Keys[key] != nil {
		found = append(found, section)
	}
	for _, name := range s.sortedKeys() {
		if below := s.Keys[name]; below.Keys != nil {
			found = append(found, below.homes(key, dotted(section, name))...)
		}
	}
	return found
}

func dotted(section, key string) string {
	if section == "" {
		return key
	}
	return section + "." + key
}

// Advise returns a hint for a key that the section lacks, and whether the key
// is surely a mistake and not merely newer than the table.
func (s *Shape) Advise(root *Shape, key string) (instead string, sure bool) {
	if nearest, found := spelling.Nearest(key, maps.Keys(s.Keys)); found {
		return say.Correct(key, nearest), true
	}
	switch homes := root.homes(key, ""); {
	case len(homes) == 0:
		return RenameOrRemove, false
	case homes[0] == "":
		return "move it to the top level, above every section", true
	default:
		return "move it to [" + strings.Join(homes[:min(len(homes), 3)], "] or [") + "]", true
	}
}

// Decoder is how a program fits a tree of JSON, YAML or TOML to its settings.
type Decoder struct {
	Shape func() *Shape
	// Strict is set when an unknown key is refused, and anyCase when keys match in any letter case.
	Strict, AnyCase bool
	// ExactValues is set when one of a list of values must have its letter case too.
	ExactValues bool
}

// Check checks a whole document, which may be nil.
func (d Decoder) Check(r *Reading, root *source.Node) { d.Value(r, root, d.Shape(), "") }

// Value checks a part of a document. The name is what a message calls it.
func (d Decoder) Value(r *Reading, n *source.Node, want *Shape, name string) {
	switch {
	case !n.IsSet():
	case want.Keys == nil:
		d.leaf(r, n, want, name)
	case want.isList && n.Is(source.List):
		for _, item := range n.Items {
			d.section(r, item, want, name)
		}
	case want.isList:
		r.Refuses(BadValue, n.Span(), name+" is "+n.Kind.String()+" where a list is expected", "make it a list; in TOML, write [["+name+"]]")
	default:
		d.section(r, n, want, name)
	}
}

func (d Decoder) section(r *Reading, n *source.Node, want *Shape, name string) {
	subject := name
	if name == "" {
		subject = "the top level"
	}
	if !n.Is(source.Map) {
		r.Refuses(BadValue, n.Span(), subject+" is "+n.Kind.String()+" where a map of keys is expected", "write its keys and values")
		return
	}
	before := len(r.Faults)
	for _, f := range n.Fields {
		if r.HasTooManyFaults() {
			return
		}
		below := want.Get(f.Key.Value)
		if below == nil && d.AnyCase {
			below = want.GetFold(f.Key.Value)
		}
		if below != nil {
			d.Value(r, f.Value, below, dotted(name, f.Key.Value))
			continue
		}
		what := say.Quote(f.Key.Value) + " is an unknown key in " + subject
		switch instead, sure := want.Advise(d.Shape(), f.Key.Value); {
		case !d.Strict:
			r.Skips(UnknownKey, f.Key.Span(), what, instead)
		case sure:
			r.Refuses(UnknownKey, f.Key.Span(), what, instead)
		default:
			r.Suspects(UnknownKey, f.Key.Span(), what, r.Refusal+", unless the key is newer than bootvet's tables", instead)
		}
	}
	for _, key := range want.required {
		present := slices.ContainsFunc(n.Fields, func(f source.Field) bool { return strings.EqualFold(f.Key.Value, key) })
		if !present && len(r.Faults) == before {
			r.Refuses(Missing, n.Span().Slice(0, 1), subject+" lacks the required key "+say.Quote(key), "add "+key)
		}
	}
}

func (d Decoder) leaf(r *Reading, n *source.Node, want *Shape, name string) {
	expected := source.String
	switch want.Kind {
	case "any":
		return
	case "obsolete":
		r.Skips(Obsolete, n.Span(), name+" is deprecated and has been removed", "remove it")
		return
	case "bool":
		expected = source.Bool
	case "int":
		expected = source.Int
	case "number":
		if expected = source.Float; n.Is(source.Int) {
			return
		}
	case "map":
		expected = source.Map
	case "list", "strings":
		expected = source.List
	}
	switch choices := want.Choices(); {
	case n.Kind != expected:
		r.Refuses(BadValue, n.Span(), name+" is "+n.Kind.String()+" where "+expected.String()+" is expected", retype(n, expected))
	case want.Kind == "strings":
		for _, item := range n.Items {
			d.leaf(r, item, &Shape{}, "an entry of "+name)
		}
	case choices != "" && n.Value != "" && !choices.Has(n.Value) && (d.ExactValues || !choices.HasFold(n.Value)):
		r.Refuses(BadValue, n.Span(), say.Quote(n.Value)+" is not a valid value of "+name, Suggest(choices, n.Value))
	}
}

func retype(n *source.Node, expected source.Kind) string {
	switch {
	case expected == source.List && n.Kind != source.Map:
		return "put it in square brackets"
	case expected == source.String && n.Kind < source.String:
		return "put it in quotes"
	case n.Is(source.String) && expected < source.String:
		return "write " + expected.String() + ", without quotes"
	}
	return "write " + expected.String()
}
