// Package label has Kubernetes' labels, the selectors that match them, and the syntax of its names.
package label

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/bootvet/bootvet/internal/text/source"
)

// NodeRole, with a role after it, is the label by which a pool selects its nodes.
const NodeRole = "node-role.kubernetes.io/"

// Set is the labels, or the annotations, of one object.
type Set = labels.Set

// SetOf reads a map of labels. Anything else has none.
func SetOf(n *source.Node) Set {
	set := make(Set, len(n.Entries()))
	for _, f := range n.Entries() {
		set[f.Key.Value] = f.Value.Value
	}
	return set
}

// Merge returns the labels of both sets. The later one's values win.
func Merge(earlier, later Set) Set { return labels.Merge(earlier, later) }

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
