package format

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed keys/*.tsv
var tables embed.FS

func tableText(name string) string {
	return string(table.Must(tables.ReadFile("keys/" + name + ".tsv")))
}

// shape is what a program expects of a value, from a table in keys/. Each row
// gives a dotted section, a type, and the keys that have that type. In a
// section, * stands for any name and [] marks a list of tables. A key that
// ends in ! is required, and a type with | lists the values allowed.
type shape struct {
	kind     string
	keys     map[string]*shape
	isList   bool
	required []string
}

// lazyShape returns a function that reads a table when it is first called.
func lazyShape(name string) func() *shape {
	return sync.OnceValue(func() *shape {
		root := &shape{}
		for row := range table.Rows(tableText(name)) {
			section := root
			for part := range strings.FieldsFuncSeq(row.Get("section"), func(c rune) bool { return c == '.' }) {
				key, isList := strings.CutSuffix(part, "[]")
				section = section.add(key)
				section.isList = isList
			}
			for _, key := range row.List("keys") {
				key, required := strings.CutSuffix(key, "!")
				section.add(key).kind = row.Get("type")
				if required {
					section.required = append(section.required, key)
				}
			}
		}
		return root
	})
}

func (s *shape) add(key string) *shape {
	if s.keys == nil {
		s.keys = map[string]*shape{}
	}
	if s.keys[key] == nil {
		s.keys[key] = &shape{}
	}
	return s.keys[key]
}

func (s *shape) get(key string) *shape {
	if found := s.keys[key]; found != nil {
		return found
	}
	return s.keys["*"]
}

func (s *shape) getFold(key string) *shape {
	if found := s.get(key); found != nil {
		return found
	}
	for name, found := range s.keys {
		if strings.EqualFold(name, key) {
			return found
		}
	}
	return nil
}

func (s *shape) sortedKeys() []string { return slices.Sorted(maps.Keys(s.keys)) }

// choices returns the values that the type lists, or "" for another type.
func (s *shape) choices() names {
	if !strings.Contains(s.kind, "|") {
		return ""
	}
	return names(strings.TrimSpace(strings.ReplaceAll(s.kind, "|", " ")))
}

// homes returns the sections that have the key.
func (s *shape) homes(key, section string) []string {
	var found []string
	if s.keys[key] != nil {
		found = append(found, section)
	}
	for _, name := range s.sortedKeys() {
		if below := s.keys[name]; below.keys != nil {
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

// advise returns a hint for a key that the section lacks, and whether the key
// is surely a mistake and not merely newer than the table.
func (s *shape) advise(root *shape, key string) (instead string, sure bool) {
	if nearest, found := spelling.Nearest(key, maps.Keys(s.keys)); found {
		return "did you mean " + quote(nearest) + "?", true
	}
	switch homes := root.homes(key, ""); {
	case len(homes) == 0:
		return renameOrRemove, false
	case homes[0] == "":
		return "move it to the top level, above every section", true
	default:
		return "move it to [" + strings.Join(homes[:min(len(homes), 3)], "] or [") + "]", true
	}
}

// decoder is how a program fits a tree of JSON, YAML or TOML to its settings.
type decoder struct {
	shape func() *shape
	// strict is set when an unknown key is refused, and anyCase when keys match in any letter case.
	strict, anyCase bool
	// exactValues is set when one of a list of values must have its letter case too.
	exactValues bool
}

func (d decoder) check(r *reading, root *source.Node) { d.value(r, root, d.shape(), "") }

func (d decoder) value(r *reading, n *source.Node, want *shape, name string) {
	switch {
	case !n.IsSet():
	case want.keys == nil:
		d.leaf(r, n, want, name)
	case want.isList && n.Is(source.List):
		for _, item := range n.Items {
			d.section(r, item, want, name)
		}
	case want.isList:
		r.refuses(BadValue, n.Span(), name+" is "+n.Kind.String()+" where a list is expected", "make it a list; in TOML, write [["+name+"]]")
	default:
		d.section(r, n, want, name)
	}
}

func (d decoder) section(r *reading, n *source.Node, want *shape, name string) {
	subject := name
	if name == "" {
		subject = "the top level"
	}
	if !n.Is(source.Map) {
		r.refuses(BadValue, n.Span(), subject+" is "+n.Kind.String()+" where a map of keys is expected", "write its keys and values").spareStandIn(r)
		return
	}
	before := len(r.problems)
	for _, f := range n.Fields {
		if r.isHopeless() {
			return
		}
		below := want.get(f.Key.Value)
		if below == nil && d.anyCase {
			below = want.getFold(f.Key.Value)
		}
		if below != nil {
			d.value(r, f.Value, below, dotted(name, f.Key.Value))
			continue
		}
		what := quote(f.Key.Value) + " is an unknown key in " + subject
		switch instead, sure := want.advise(d.shape(), f.Key.Value); {
		case !d.strict:
			r.skips(UnknownKey, f.Key.Span(), what, instead)
		case sure:
			r.refuses(UnknownKey, f.Key.Span(), what, instead)
		default:
			r.suspects(UnknownKey, f.Key.Span(), what, r.refusal+", unless the key is newer than bootvet's tables", instead)
		}
	}
	for _, key := range want.required {
		present := slices.ContainsFunc(n.Fields, func(f source.Field) bool { return strings.EqualFold(f.Key.Value, key) })
		if !present && len(r.problems) == before {
			r.refuses(Missing, n.Span().Slice(0, 1), subject+" lacks the required key "+quote(key), "add "+key)
		}
	}
}

func (d decoder) leaf(r *reading, n *source.Node, want *shape, name string) {
	expected := source.String
	switch want.kind {
	case "any":
		return
	case "obsolete":
		r.skips(Obsolete, n.Span(), name+" is deprecated and has been removed", "remove it")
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
	switch choices := want.choices(); {
	case n.Kind != expected:
		r.refuses(BadValue, n.Span(), name+" is "+n.Kind.String()+" where "+expected.String()+" is expected", retype(n, expected))
	case want.kind == "strings":
		for _, item := range n.Items {
			d.leaf(r, item, &shape{}, "an entry of "+name)
		}
	case choices != "" && n.Value != "" && !choices.has(n.Value) && (d.exactValues || !choices.hasFold(n.Value)):
		r.refuses(BadValue, n.Span(), quote(n.Value)+" is not a valid value of "+name, choices.suggest(n.Value))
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
