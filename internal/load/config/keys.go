package config

import (
	"cmp"
	_ "embed"
	"fmt"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// decode returns what Ignition's JSON decoder takes from the config, or nil, and notes the rest.
func (c *Config) decode(spec target.Spec) *source.Node {
	tree, faults := schema.Decode(c.Root, typeOf(spec), schema.Options{
		AnyCase:    true,
		Strict:     true,
		Merges:     true,
		NullItems:  schema.NullIsZero,
		Convert:    ExcuseTemplate,
		Newer:      c.newerSpecs,
		Notation:   schema.ByPath,
		UnknownKey: UnusedKeyMessage,
	})
	for _, f := range faults {
		switch f.Code {
		case schema.WrongType:
			c.wrongType(f)
		case schema.KeyCase:
			c.wrongCase(f)
		case schema.RepeatedKey:
			c.repeatedKey(f)
		case schema.UnknownKey:
			c.unusedKey(f)
		}
	}
	return tree
}

// ExcuseTemplate lets a template's hole stand for a value of any type. It is a schema.Options.Convert.
func ExcuseTemplate(value *source.Node, want schema.Form) (converted *source.Node, fits bool) {
	if template.MarkValue(value) {
		return openValue(value, want), true
	}
	if want == schema.String {
		// A marker keeps its place, so that the value is not missed as well.
		return template.AsString(value), false
	}
	return nil, false
}

// openValue returns what stands in the tree for a hole, so that its key is not missed, or nil.
// A switch that a template sets is on for someone, so it is judged as on.
func openValue(hole *source.Node, want schema.Form) *source.Node {
	switch want {
	case schema.Bool:
		on := source.New(source.Bool, "true", hole.Span())
		on.Unknown = true
		return on
	case schema.Int:
		return hole
	}
	return nil
}

// UnusedKeyMessage words an unknown key as Ignition and Butane do.
func UnusedKeyMessage(key, place string) string {
	return "unused key " + say.Quote(key) + " at " + place
}

// RepeatedKeyHint fits the usual causes in a config: two snippets, or an item that lacks its dash.
const RepeatedKeyHint = "join the two; in a list, start each item with its own dash"

// newerSpecs yields the type of each spec after the config's own, with the hint for a key that needs it.
func (c *Config) newerSpecs(yield func(*schema.Type, string) bool) {
	own := cmp.Or(c.Spec, NewestSpec)
	for _, later := range Specs() {
		if later > own && !yield(typeOf(later), fmt.Sprintf("it needs spec %s or later, and ignition.version is %s", later, own)) {
			return
		}
	}
}

func (c *Config) wrongType(f fault.Fault) {
	f.Code = WrongType
	// The value is left out of the tree, in which secrets are marked, and may be a password.
	if f.Field.Key.Str() == "passwordHash" {
		f.Message = f.Subject + " must be a string, but is " + f.Field.Value.Kind.String()
		f.Hint = "write the hash, in quotes"
		f.Fix = nil
	}
	c.refuse(f)
}

func (c *Config) wrongCase(f fault.Fault) {
	f.Code = WrongCase
	f.Outcome = fault.Unintended
	f.Message = fmt.Sprintf("the key %s should be spelled %s", say.Quote(f.Field.Key.Value), f.Meant)
	f.Effect = "Ignition applies it but logs it as an unused key, and stricter readers drop it"
	c.add(f)
}

func (c *Config) repeatedKey(f fault.Fault) {
	f.Code = RepeatedKey
	f.Outcome = fault.Unintended
	f.Effect = "the later value replaces what this one sets"
	f.Hint = RepeatedKeyHint
	if f.Field.Value.HoldsNothing() {
		f.Outcome = fault.Harmless
		f.Effect = "this one is empty, so nothing is lost"
		f.Hint = "remove it"
	}
	c.add(f)
}

func (c *Config) unusedKey(f fault.Fault) {
	key := f.Field.Key.Value
	if template.Holds(key) {
		return
	}
	f.Code = UnusedKey
	f.Outcome = fault.Unintended
	f.Effect = "Ignition ignores it, and all that is under it"
	ExplainUnused(&f, c.Root, cmp.Or(c.Spec, NewestSpec), Ignition)
	c.add(f)
}
