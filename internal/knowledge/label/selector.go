package label

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Selector is a label selector. Unlike apimachinery's, it keeps positions and invalid requirements.
type Selector []Requirement

// ParseSelector reads a Kubernetes LabelSelector.
func ParseSelector(n *source.Node) Selector {
	selector := parseMatchLabels(n.Get("matchLabels"))
	for _, item := range n.Get("matchExpressions").List() {
		selector = append(selector, ParseExpression(item))
	}
	return selector
}

func parseMatchLabels(n *source.Node) Selector {
	var selector Selector
	for _, f := range n.Entries() {
		selector = append(selector, Requirement{
			Key:      f.Key.Value,
			Operator: In,
			Values:   []string{f.Value.Value},
			Node:     f.Value,
			At:       f.Key.Span(),
		})
	}
	return selector
}

// OneOf returns the selector that asks for a label with any of the values.
func OneOf(key string, values ...string) Selector {
	return Selector{{Key: key, Operator: In, Values: values}}
}

// Matches reports whether the labels meet every requirement, so an empty selector matches all.
func (s Selector) Matches(set Set) bool {
	return !slices.ContainsFunc(s, func(r Requirement) bool { return !r.Matches(set) })
}

// Selects is Matches as OpenShift's operators have it, for which an empty selector matches nothing.
func (s Selector) Selects(set Set) bool { return len(s) > 0 && s.Matches(set) }

// IsValid reports whether Kubernetes can evaluate every requirement.
func (s Selector) IsValid() bool {
	return !slices.ContainsFunc(s, func(r Requirement) bool { return r.Validity() != Valid })
}

// Contradiction returns a requirement that no labels can meet along with the first one on its key.
func (s Selector) Contradiction() (earlier, later Requirement, found bool) {
	first := map[string]Requirement{}
	for _, r := range s {
		other, seen := first[r.Key]
		if !seen {
			first[r.Key] = r
		} else if !other.agrees(r) {
			return other, r, true
		}
	}
	return Requirement{}, Requirement{}, false
}

// Sample returns the fewest labels that the selector asks for.
func (s Selector) Sample() Set {
	set := Set{}
	for _, r := range s {
		if r.Operator == In && len(r.Values) > 0 {
			set[r.Key] = r.Values[0]
		} else if r.Operator == Exists {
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
