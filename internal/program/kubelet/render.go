package kubelet

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// PoolSettings returns the settings of a pool's kubelets on a release: the
// stock ones, with those of a KubeletConfig's spec on top if it is not nil.
// Values that a user wrote keep their spans. What depends on the cluster or the
// machine is left out, as are the kubelet's own defaults.
func PoolSettings(release target.Release, role Role, spec *source.Node) *source.Node {
	s := settingsOfRelease(release, role)
	s.applyKubeletConfig(spec)
	s.rewrite()
	tree := mapNode(source.Span{},
		entry("apiVersion", builtinString(apiVersion)),
		entry("kind", builtinString(ConfigurationKind)))
	paths := slices.Concat(s.paths, slices.Collect(maps.Keys(s.stock)), []string{"systemReserved"})
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if n := s.effective(path); n != nil && !strings.HasPrefix(path, "systemReserved.") {
			tree = with(tree, strings.Split(path, "."), n)
		}
	}
	return tree
}

// effective returns a setting on the one platform in question, or nil if it is left to the kubelet.
func (s *settings) effective(path string) (n *source.Node) {
	if last := s.last(path); last.unknown && last.Node != nil {
		return last.Node
	}
	for v := range s.each(path) {
		if v.origin == fromStock {
			// The stock nodes are shared, and a Node caches its text.
			n = builtinJSON(string(v.AppendJSON(nil)))
		} else if v.origin != fromDefault || s.given[path] != nil {
			n = v.Node
		}
	}
	if path != "systemReserved" {
		return n
	}
	for name := range lists.Get("operator.reserved-resources").All() {
		for v := range s.reserved(path, name) {
			if v.origin == fromStock {
				n = n.With(name, builtinString(v.Value))
			}
		}
	}
	return n
}

// with returns a copy of the tree that has the node at the path.
func with(tree *source.Node, path []string, n *source.Node) *source.Node {
	if len(path) > 1 {
		n = with(tree.Get(path[0]), path[1:], n)
	}
	return tree.With(path[0], n)
}
