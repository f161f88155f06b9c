package label_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/source"
)

var nameChecks = map[string]struct {
	own      func(string) bool
	upstream func(string) []string
}{
	"IsDNSLabel":     {label.IsDNSLabel, validation.IsDNS1123Label},
	"IsDNSSubdomain": {label.IsDNSSubdomain, validation.IsDNS1123Subdomain},
	"IsPortName":     {label.IsPortName, validation.IsValidPortName},
	"IsKey":          {label.IsKey, validation.IsQualifiedName},
	"IsValue":        {label.IsValue, validation.IsValidLabelValue},
	"IsDataKey":      {label.IsDataKey, validation.IsConfigMapKey},
}

func compareNames(t rapid.TB, name string) {
	t.Helper()
	for check, c := range nameChecks {
		if got, faults := c.own(name), c.upstream(name); got != (len(faults) == 0) {
			t.Fatalf("%s(%q) is %t, and apimachinery says %q", check, name, got, faults)
		}
	}
}

func TestNamesAgreeWithApimachinery(t *testing.T) {
	name := rapid.StringOfN(rapid.SampledFrom([]rune("aaz09AZ-_../ é\n")), 0, 7, -1)
	property.Check(t, func(t *rapid.T) {
		for _, name := range rapid.SliceOfN(name, 50, 50).Draw(t, "names") {
			compareNames(t, name)
		}
	})
}

func TestLengthsAgreeWithApimachinery(t *testing.T) {
	for _, length := range []int{13, 14, 15, 16, 61, 62, 63, 64, 251, 252, 253, 254} {
		long := strings.Repeat("a", length)
		for _, name := range []string{long, long + ".a", long + "/a", "a/" + long} {
			compareNames(t, name)
		}
	}
}

func parse(t rapid.TB, text string) *source.Node {
	t.Helper()
	n, err := source.ParseJSON(source.NewFile("test.json", text))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// operators has apimachinery's name for each that a LabelSelector takes, and none for two that it refuses.
var operators = map[string]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
	"in": "", "": "",
}

func TestSelectorsAgreeWithApimachinery(t *testing.T) {
	key := rapid.SampledFrom([]string{"a", "b"})
	value := rapid.SampledFrom([]string{"", "x", "y"})
	requirement := rapid.Custom(func(t *rapid.T) label.Requirement {
		return label.Requirement{
			Key:      key.Draw(t, "key"),
			Operator: rapid.SampledFrom(slices.Sorted(maps.Keys(operators))).Draw(t, "operator"),
			Values:   rapid.SliceOfN(value, 0, 2).Draw(t, "values"),
		}
	})
	property.Check(t, func(t *rapid.T) {
		var own label.Selector
		upstream := labels.NewSelector()
		for _, r := range rapid.SliceOfN(requirement, 0, 8).Draw(t, "requirements") {
			parsed, err := labels.NewRequirement(r.Key, operators[r.Operator], r.Values)
			if (r.Validity() == label.Valid) != (err == nil) {
				t.Fatalf("%s has the validity %d, and apimachinery says %v", r, r.Validity(), err)
			}
			if err == nil {
				own = append(own, r)
				upstream = upstream.Add(*parsed)
			}
		}
		_, _, contradicts := own.Contradiction()
		for _, set := range rapid.SliceOfN(rapid.MapOf(key, value), 16, 16).Draw(t, "sets") {
			want := upstream.Matches(labels.Set(set))
			if own.Matches(set) != want || want && contradicts {
				t.Fatalf("%s on %v: apimachinery says %t, and Contradiction %t", own, set, want, contradicts)
			}
		}
	})
}

func TestQueriesAgreeWithApimachinery(t *testing.T) {
	term := rapid.SampledFrom([]string{
		"a", "!b", "a=x", "a == 1", "b!=", "a in (x, 1)", "b notin(,x)", "a in ()", "a>0", "b < 2", "in", "a=in",
	})
	// Each of these may spoil a query.
	sign := rapid.SampledFrom([]string{"", "", "", "", "", "", "", "", " ", ",", "(", ")", "!", "=", "<", "-", "x", " in "})
	sets := rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "in"}), rapid.SampledFrom([]string{"", "x", "1", "in"}))
	property.Check(t, func(t *rapid.T) {
		for range 50 {
			query := strings.Join(rapid.SliceOfN(term, 0, 3).Draw(t, "terms"), ",")
			at := rapid.IntRange(0, len(query)).Draw(t, "at")
			query = query[:at] + sign.Draw(t, "sign") + query[at:]
			upstream, err := labels.Parse(query)
			matches, valid := label.ParseQuery(query)
			if valid != (err == nil) {
				t.Fatalf("%q is valid: %t, and apimachinery says %v", query, valid, err)
			}
			if set := sets.Draw(t, "set"); valid && matches(set) != upstream.Matches(labels.Set(set)) {
				t.Fatalf("%q on %v: got %t", query, set, matches(set))
			}
		}
	})
}

func TestContradiction(t *testing.T) {
	for expression, want := range map[string]bool{
		`"operator": "DoesNotExist"`:             true,
		`"operator": "NotIn", "values": ["x"]`:   true,
		`"operator": "In", "values": ["y"]`:      true,
		`"operator": "In", "values": ["y", "x"]`: false,
		`"operator": "Exists"`:                   false,
	} {
		text := `{"matchLabels": {"a": "x"}, "matchExpressions": [{"key": "a", ` + expression + `}]}`
		if _, _, got := label.ParseSelector(parse(t, text)).Contradiction(); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestUnmatched(t *testing.T) {
	wanted := parse(t, `{"a": "x", "b": ""}`)
	for written, want := range map[string]string{
		`{"a": "x", "b": "", "c": "z"}`: "",
		`{"a": "y", "b": ""}`:           "a=x",
		`{"a": "x"}`:                    "b=",
	} {
		r, found := label.Unmatched(wanted, parse(t, written))
		if found != (want != "") || found && r.String() != want {
			t.Errorf("%s: got %q, %t", written, r, found)
		}
	}
}
