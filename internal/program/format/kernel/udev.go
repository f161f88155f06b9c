package kernel

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func udev() check.Format {
	return check.Format{Program: "udev", Refusal: "udev ignores the rule", Read: readUdev}
}

// udevKey is a row of keys/udev.tsv.
type udevKey struct {
	attribute, operators, assumed table.Words
	value                         string
}

var udevKeys = sync.OnceValue(func() map[string]udevKey {
	keys := map[string]udevKey{}
	for row := range table.Rows(string(table.Must(tables.ReadFile("keys/udev.tsv")))) {
		keys[row.Get("key")] = udevKey{
			attribute: table.Words(row.Get("attribute")),
			operators: table.Words(row.Get("operators")),
			assumed:   table.Words(row.Get("assumed")),
			value:     row.Get("value"),
		}
	}
	return keys
})

func readUdev(r *check.Reading) {
	// pending has the jumps that no label has answered so far.
	pending := map[string][]source.Span{}
	for rule := range udevRules(r) {
		pairs := lexUdevRule(r, rule)
		if !checkUdevRule(r, rule, pairs) {
			continue
		}
		label, jump := udevJumps(r, pairs)
		if label != nil {
			delete(pending, label.Value)
		}
		if jump != nil {
			pending[jump.Value] = append(pending[jump.Value], jump.Span())
		}
	}
	lost := slices.Concat(slices.Collect(maps.Values(pending))...)
	slices.SortFunc(lost, func(a, b source.Span) int { return a.Start - b.Start })
	for _, jump := range lost {
		if !r.HasTooManyFaults() {
			label := check.Show(jump)
			r.Skips(check.Missing, jump, "GOTO="+label+" has no matching LABEL after it", "add LABEL="+label+" further down")
		}
	}
}

// udevJumps returns the label of a rule, which is its last, and its jump, which is its first.
func udevJumps(r *check.Reading, pairs []udevPair) (label, jump *source.Word) {
	for _, pair := range pairs {
		switch {
		case r.HasTooManyFaults():
		case pair.key.Value == "GOTO" && jump != nil:
			r.Skips(check.NoEffect, pair.key.Span(), "the rule has a second GOTO", "keep one")
		case pair.key.Value == "GOTO":
			jump = &pair.value
		case pair.key.Value == "LABEL":
			if label != nil {
				r.Skips(check.NoEffect, label.Span(), "a second LABEL in the rule replaces this one", "give each a line of its own")
			}
			label = &pair.value
		}
	}
	return label, jump
}

// checkUdevRule reports whether udev keeps the rule.
func checkUdevRule(r *check.Reading, rule source.Word, pairs []udevPair) bool {
	isKept := len(pairs) > 0
	for _, pair := range pairs {
		if r.HasTooManyFaults() {
			return false
		}
		isKept = checkUdevPair(r, pair) && isKept
	}
	if !isKept {
		return false
	}
	if !slices.ContainsFunc(pairs, udevPair.hasEffect) {
		r.Suspects(check.NoEffect, rule.Span().Trim(), "the rule only matches (==), and assigns nothing", "it has no effect",
			`assign with = or +=, and keep a rule on one line or end the line with \`)
	}
	checkUdevMatches(r, pairs)
	return true
}

// checkUdevPair reports whether the pair lets udev keep its rule.
func checkUdevPair(r *check.Reading, pair udevPair) bool {
	name := pair.key.Value
	key, isKnown := udevKeys()[name]
	if !isKnown {
		hint := say.Choose(name, slices.Sorted(maps.Keys(udevKeys())))
		r.Refuses(check.UnknownKey, pair.key.Span(), say.Quote(name)+" is not a udev key", hint)
		return false
	}
	return checkUdevOperator(r, pair, key) && checkUdevAttribute(r, pair, key) && checkUdevValue(r, pair, key)
}

func checkUdevOperator(r *check.Reading, pair udevPair, key udevKey) bool {
	name, operator, at := pair.key.Value, pair.operator.Value, pair.operator.Span()
	invalid := "invalid operator " + operator + " for " + name
	switch {
	case strings.Contains(pair.prefix, "i") && !pair.isMatch():
		r.Refuses(check.Syntax, at, invalid+`, since i"…" is only for a match`, "remove the i")
	case key.operators.Has(operator):
		return true
	case key.assumed.Has(operator):
		f := r.Suspects(check.Syntax, at, name+" does not take the operator "+operator,
			"udev logs that, and takes it for =", "write =")
		f.Fix = check.Replace(at, "=")
		// An owner or a mode has nothing to be added to.
		if !key.operators.Has("==") && operator == "+=" {
			f.Outcome = fault.Harmless
		}
		return true
	case !key.operators.Has("="):
		r.Refuses(check.Syntax, at, invalid+", which can only be matched", "write "+name+"==").Fix = check.Replace(at, "==")
	case pair.isMatch():
		r.Refuses(check.Syntax, at, invalid+", which can only be assigned", "write "+say.Or(slices.Collect(key.operators.All())))
	default:
		r.Refuses(check.Syntax, at, invalid, "write "+say.Or(slices.Collect(key.operators.All())))
	}
	return false
}

func checkUdevAttribute(r *check.Reading, pair udevPair, key udevKey) bool {
	name, attribute := pair.key.Value, pair.attribute.Value
	switch {
	case !pair.hasBraces && (key.attribute == "" || key.attribute.Has("none")):
		return true
	case key.attribute == "":
		r.Refuses(check.Syntax, pair.key.Span(), name+" takes no attribute", "remove the braces and what is in them")
	case key.attribute == "mode":
		if attribute == "" || check.IsOctalMode(attribute) {
			return true
		}
		r.Refuses(check.BadValue, pair.attribute.Span(), say.Quote(attribute)+" is not an octal mode", "write it as in TEST{0644}")
	case attribute == "":
		r.Refuses(check.Syntax, pair.key.Span(), name+" lacks its attribute", "write "+name+"{NAME}")
	case name == "ENV" && !pair.isMatch() && lists.Get("udev.fixed-properties").Has(attribute):
		r.Refuses(check.BadValue, pair.attribute.Span(), "ENV{"+attribute+"} cannot be set",
			"match it with ==, or set a property of your own")
	case key.attribute == "name":
		if name != "ENV" && name != "SECLABEL" {
			checkSubstitutions(r, name, pair.attribute)
		}
		return true
	case key.attribute.Has(attribute) && attribute != "none":
		return true
	default:
		known := table.Words(strings.TrimPrefix(string(key.attribute), "none "))
		r.Refuses(check.BadValue, pair.attribute.Span(), say.Quote(attribute)+" is an invalid attribute for "+name,
			check.Suggest(known, attribute))
	}
	return false
}

// checkUdevMatches looks for two matches of one thing that no device meets both of.
func checkUdevMatches(r *check.Reading, pairs []udevPair) {
	type subject struct{ key, attribute string }
	earlier := map[subject]udevPair{}
	for _, pair := range pairs {
		if !pair.isMatch() || pair.hasEffect() || pair.prefix != "" {
			continue
		}
		about := subject{pair.key.Value, pair.attribute.Value}
		if first, found := earlier[about]; found && excludeEachOther(first, pair) {
			r.Suspects(check.NoEffect, pair.key.Span(), "this match of "+pair.key.Value+" conflicts with an earlier one in the rule",
				"the rule never matches", `write alternatives in one value, as in "a|b"`)
			return
		}
		earlier[about] = pair
	}
}

func excludeEachOther(a, b udevPair) bool {
	if a.operator.Value != b.operator.Value {
		return a.value.Value == b.value.Value
	}
	// A device has many tags and links, and TEST asks about a file.
	if a.operator.Value == "!=" || lists.Get("udev.plural-keys").Has(a.key.Value) {
		return false
	}
	const mostAlternatives = 64
	first, second := strings.Split(a.value.Value, "|"), strings.Split(b.value.Value, "|")
	if len(first) > mostAlternatives || len(second) > mostAlternatives {
		return false
	}
	return !slices.ContainsFunc(first, func(x string) bool {
		return slices.ContainsFunc(second, func(y string) bool { return mayOverlap(x, y) })
	})
}

// mayOverlap reports whether two patterns may match one text, going by what precedes their wildcards.
func mayOverlap(a, b string) bool {
	const wildcards = `*?[\`
	i, j := strings.IndexAny(a, wildcards), strings.IndexAny(b, wildcards)
	if i < 0 && j < 0 {
		return strings.TrimSpace(a) == strings.TrimSpace(b)
	}
	if i >= 0 {
		a = a[:i]
	}
	if j >= 0 {
		b = b[:j]
	}
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}
