package mco

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Selector is a label selector. Unlike apimachinery's, it keeps positions, and
// does not spend time validating names, which the manifest rules do.
type Selector []Requirement

// Requirement is one condition of a selector. An entry of matchLabels is an In with one value.
type Requirement struct {
	Key, Operator string
	Values        []string
	// Node is the value in matchLabels, or the item of matchExpressions.
	Node *source.Node
	// At is where the key is written.
	At source.Span
}

// ParseSelector reads a Kubernetes LabelSelector.
func ParseSelector(n *source.Node) Selector {
	var selector Selector
	for _, f := range n.Get("matchLabels").Entries() {
		selector = append(selector, Requirement{f.Key.Value, "In", []string{f.Value.Value}, f.Value, f.Key.Span()})
	}
	for _, item := range n.Get("matchExpressions").List() {
		r := Requirement{Key: item.Get("key").Str(), Operator: item.Get("operator").Str(), Node: item, At: item.Nearest("key")}
		for _, value := range item.Get("values").List() {
			r.Values = append(r.Values, value.Value)
		}
		selector = append(selector, r)
	}
	return selector
}

// Matches reports whether the labels meet every requirement. For the operator,
// an empty selector matches nothing.
func (s Selector) Matches(set labels.Set) bool {
	return len(s) > 0 && !slices.ContainsFunc(s, func(r Requirement) bool { return !r.matches(set) })
}

func (r Requirement) matches(set labels.Set) bool {
	value, has := set[r.Key]
	switch r.Operator {
	case "In":
		return has && slices.Contains(r.Values, value)
	case "NotIn":
		return !has || !slices.Contains(r.Values, value)
	case "Exists":
		return has
	case "DoesNotExist":
		return !has
	}
	return false
}

func labelSet(n *source.Node) labels.Set {
	set := make(labels.Set, len(n.Entries()))
	for _, f := range n.Entries() {
		set[f.Key.Value] = f.Value.Value
	}
	return set
}

// Contradiction returns a requirement that no labels can meet along with an earlier one.
func (s Selector) Contradiction() (earlier, later Requirement, found bool) {
	first := map[string]Requirement{}
	for _, r := range s {
		other, seen := first[r.Key]
		if seen && !other.agrees(r) {
			return other, r, true
		} else if !seen {
			first[r.Key] = r
		}
	}
	return Requirement{}, Requirement{}, false
}

// agrees reports whether some value of a label, or its absence, meets both requirements.
func (r Requirement) agrees(other Requirement) bool {
	both := func(set labels.Set) bool { return r.matches(set) && other.matches(set) }
	const unlisted = "\x00"
	return both(nil) || slices.ContainsFunc(slices.Concat(r.Values, other.Values, []string{unlisted}), func(value string) bool {
		return both(labels.Set{r.Key: value})
	})
}

// IsValid reports whether Kubernetes can turn the requirement into a selector.
func (r Requirement) IsValid() bool {
	switch r.Operator {
	case "In", "NotIn":
		return len(r.Values) > 0
	case "Exists", "DoesNotExist":
		return len(r.Values) == 0
	}
	return false
}

// sample returns the fewest labels that the selector asks for.
func (s Selector) sample() labels.Set {
	set := labels.Set{}
	for _, r := range s {
		if r.Operator == "In" && len(r.Values) > 0 {
			set[r.Key] = r.Values[0]
		} else if r.Operator == "Exists" {
			set[r.Key] = ""
		}
	}
	return set
}

// String writes the selector as kubectl does.
func (s Selector) String() string {
	parts := make([]string, len(s))
	for i, r := range s {
		parts[i] = r.String()
	}
	slices.Sort(parts)
	return strings.Join(parts, ",")
}

func (r Requirement) String() string {
	switch {
	case r.Operator == "Exists":
		return r.Key
	case r.Operator == "DoesNotExist":
		return "!" + r.Key
	case r.Operator == "In" && len(r.Values) == 1:
		return r.Key + "=" + r.Values[0]
	}
	return r.Key + " " + strings.ToLower(r.Operator) + " (" + strings.Join(r.Values, ",") + ")"
}
