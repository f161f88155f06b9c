package check

import (
	"embed"
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

// LazyKeys returns a function that reads one table of keys/ when it is first called.
func LazyKeys(tables embed.FS, name string) func() *schema.Type {
	return sync.OnceValue(func() *schema.Type {
		return schema.FromTable(string(table.Must(tables.ReadFile("keys/" + name + ".tsv"))))
	})
}

// UnlessNewer ends the effect of refusing a key that nothing explains.
const UnlessNewer = ", unless the key is newer than bootvet's tables"

// Record notes one of the schema's faults, with the code and the verdict that the format gives it.
func Record(judge verdict, code fault.Code, found fault.Fault) *fault.Fault {
	f := judge(code, found.At, found.Message, found.Hint)
	found.Code = code
	found.Outcome = f.Outcome
	found.Effect = f.Effect
	*f = found
	return f
}

// Decoder is how a program fits a tree of JSON, YAML or TOML to its settings.
type Decoder struct {
	Keys func() *schema.Type
	// Strict is set when an unknown key is refused, and AnyCase when keys match in any letter case.
	Strict, AnyCase bool
	// ExactValues is set when one of a list of values must have its letter case too.
	ExactValues bool
	// Name is what a message calls the tree, if that is only a part of the file.
	Name string
}

// Check checks a tree, which may be nil.
func (d Decoder) Check(r *Reading, root *source.Node) {
	if r.HasTooManyFaults() {
		return
	}
	options := r.keyOptions(d.AnyCase)
	options.AnyCaseValues = !d.ExactValues
	options.NullItems = schema.NullRefused
	options.Terse = true
	options.Limit = MaxFaults - len(r.Faults)
	options.Path = d.Name
	options.UnknownKey = UnknownKeyIn
	for _, found := range schema.Check(root, d.Keys(), options) {
		d.record(r, found)
	}
}

func (d Decoder) record(r *Reading, found fault.Fault) {
	value := found.Field.Value
	// A fix would turn on a setting that the node has run without, which is the user's to decide.
	found.Fix = nil
	switch found.Code {
	case schema.UnknownKey, schema.KeyCase, schema.NotInVersion:
		if !d.Strict {
			if f := Record(r.Skips, UnknownKey, found); found.Code == schema.UnknownKey && value.HoldsNothing() {
				f.Outcome = fault.Harmless
			}
			return
		}
		f := Record(r.Refuses, UnknownKey, found)
		if f.Doubt == fault.Unsure {
			f.Effect += UnlessNewer
		}
	case schema.Missing:
		found.At = value.Span().Slice(0, 1)
		Record(r.Refuses, Missing, found)
	case schema.Obsolete:
		found.At = value.Span()
		Record(r.Skips, Obsolete, found)
	default:
		if found.Code == schema.NotInEnum {
			found.Message = say.Quote(value.Value) + " is not a valid value of " + found.Subject
		}
		found.At = value.Span()
		Record(r.Refuses, BadValue, found)
	}
}

var (
	// A repeated key is the parser's concern, and a program that takes any letter case logs nothing of it.
	skippedCodes        = []fault.Code{schema.RepeatedKey}
	skippedCodesAnyCase = []fault.Code{schema.RepeatedKey, schema.KeyCase}
)

func (r *Reading) keyOptions(anyCase bool) schema.Options {
	options := schema.Options{AnyCase: anyCase, Target: r.Node.Target(), Notation: schema.BySection, Skip: skippedCodes}
	if anyCase {
		options.Skip = skippedCodesAnyCase
	}
	return options
}

// UnknownKeyIn is the message for a key that a place does not have.
func UnknownKeyIn(key, place string) string { return say.Quote(key) + " is an unknown key in " + place }

// Lookup is how a program that reads its file line by line finds a name in its table.
type Lookup struct {
	Keys *schema.Type
	// AnyCase is set when names match in any letter case.
	AnyCase bool
	// Complete is set when a name that the table lacks is surely a mistake.
	Complete bool
}

// Find returns the type of a name, or nil, and what is wrong with the name, or nil.
// The name lies in the sections given, or else at the top level.
func (l Lookup) Find(r *Reading, name source.Word, sections ...string) (*schema.Type, *fault.Fault) {
	want, faults := schema.Find(l.Keys, sections, name, r.keyOptions(l.AnyCase))
	if len(faults) == 0 {
		return want, nil
	}
	found := &faults[0]
	if l.Complete {
		found.Doubt = fault.Sure
	}
	return want, found
}

// Section reports whether the program knows a section, and otherwise records that it does not.
func (l Lookup) Section(r *Reading, judge verdict, name source.Span) bool {
	want, found := l.Find(r, name.As(name.String()))
	if found == nil {
		return true
	}
	if want == nil {
		found.Message = "[" + say.Value(name.String()) + "] is an unknown section"
		found.Hint = say.Choose(name.String(), slices.Collect(l.Keys.Names()))
	}
	Record(judge, UnknownKey, *found)
	return false
}

// Key returns what a key of a known section takes, or records that the program lacks the key and returns nil.
func (l Lookup) Key(r *Reading, judge verdict, section string, key source.Span) *schema.Type {
	want, found := l.Find(r, key.As(key.String()), section)
	if found == nil {
		return want
	}
	if want == nil {
		found.Message = UnknownKeyIn(key.String(), "["+section+"]")
	}
	Record(judge, UnknownKey, *found)
	return nil
}
