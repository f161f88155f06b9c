package butane

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// decode takes from a source what Butane's YAML decoder would, with the keys in Ignition's spelling.
func (t *translator) decode(root *source.Node) *source.Node {
	tree, faults := schema.Decode(root, t.rootType(), schema.Options{
		Strict:     true,
		Convert:    t.convert,
		Newer:      t.newerVersions,
		Notation:   schema.ByPath,
		UnknownKey: config.UnusedKeyMessage,
	})
	for _, f := range faults {
		switch f.Code {
		case schema.WrongType:
			t.wrongType(f)
		case schema.RepeatedKey:
			t.add(refusal(f.At, "", f.Message, config.RepeatedKeyHint))
		case schema.UnknownKey, schema.KeyCase:
			t.unused(f, root)
		}
	}
	return respell(tree, t.rootType())
}

// convert reads a scalar into a field of another type, as far as Butane's decoder does.
func (t *translator) convert(n *source.Node, want schema.Form) (converted *source.Node, fits bool) {
	word := strings.ToLower(n.Str())
	switch {
	case want == schema.String && n.Kind != source.Map && n.Kind != source.List:
		return source.NewString(n.Span().Decoded(source.Verbatim, scalarText(n)), n.Span()), true
	case want == schema.Bool && slices.Contains([]string{"y", "yes", "on"}, word):
		return source.New(source.Bool, "true", n.Span()), true
	case want == schema.Bool && slices.Contains([]string{"n", "no", "off"}, word):
		return source.New(source.Bool, "false", n.Span()), true
	}
	converted, fits = config.ExcuseTemplate(n, want)
	// What is lost here would otherwise be missed elsewhere.
	if !fits || want == schema.List || want == schema.Struct {
		t.Incomplete = true
	}
	return converted, fits
}

// newerVersions yields the type of each version that may have more keys, with the hint for a key that needs it.
func (t *translator) newerVersions(yield func(*schema.Type, string) bool) {
	for _, later := range versionsOf(t.variant) {
		if later.spec < t.spec {
			continue
		}
		if !yield(later.rootType(), fmt.Sprintf("it needs version %s or later, and this is %s", later.version, t.version)) {
			return
		}
	}
}

func (t *translator) wrongType(f fault.Fault) {
	f.Code = Refused
	f.Outcome = fault.Fails
	f.Effect = config.ButaneRefuses
	// A unit's contents are a string, and a file's a map.
	switch key, value := f.Field.Key.Str(), f.Field.Value; {
	case key == "contents" && value.Is(source.String):
		f.Hint = "put the text under contents.inline"
	case key == "contents" && value.Get("inline") != nil:
		f.Hint = "put the text directly under contents"
	case (key == "contents" || key == "ssh_authorized_keys") && value.Get("local") != nil:
		f.Hint = "write " + key + "_local"
	}
	t.add(f)
}

func (t *translator) unused(f fault.Fault, root *source.Node) {
	key := f.Field.Key.Value
	if template.Holds(key) {
		return
	}
	f.Code = UnusedKey
	f.Outcome = fault.Unintended
	f.Effect = "Butane ignores it and all that is under it, or with --strict fails"
	config.ExplainUnused(&f, root, t.spec, config.Butane)
	if f.Outcome == fault.Harmless {
		f.Effect = "it changes nothing, though Butane with --strict fails on it"
	}
	t.add(f)
}
