// Package label has Kubernetes' labels, the selectors that match them, and the syntax of its names.
package label

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// NodeRole, with a role after it, is the label by which a pool selects its nodes.
const NodeRole = "node-role.kubernetes.io/"

// Set is the labels, or the annotations, of one object.
type Set map[string]string

// Has reports whether there is a label with the key.
func (s Set) Has(key string) bool {
	_, has := s[key]
	return has
}

// String writes the labels as kubectl does.
func (s Set) String() string {
	pairs := make([]string, 0, len(s))
	for key, value := range s {
		pairs = append(pairs, key+"="+value)
	}
	slices.Sort(pairs)
	return strings.Join(pairs, ",")
}

// SetOf reads a map of labels. Anything else has none.
func SetOf(n *source.Node) Set {
	set := make(Set, len(n.Entries()))
	for _, f := range n.Entries() {
		set[f.Key.Value] = f.Value.Value
	}
	return set
}

// Merge returns the labels of both sets. The later one's values win.
func Merge(earlier, later Set) Set {
	merged := make(Set, len(earlier)+len(later))
	maps.Copy(merged, earlier)
	maps.Copy(merged, later)
	return merged
}

// Unmatched returns the first entry of a selector's matchLabels that a map of labels lacks.
// It finds none while a template has yet to fill in a part of either.
func Unmatched(matchLabels, written *source.Node) (Requirement, bool) {
	if matchLabels.HasUnknown() || written.HasUnknown() {
		return Requirement{}, false
	}
	set := SetOf(written)
	for _, r := range parseMatchLabels(matchLabels) {
		if !r.Matches(set) {
			return r, true
		}
	}
	return Requirement{}, false
}
