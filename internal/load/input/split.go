package input

import (
	"slices"
)

// HasFiles reports whether the group has any file to read.
func (g *Group) HasFiles() bool { return len(g.members)+len(g.roots) > 0 }

// split parts the loose files of a folder by the key of each. What belongs
// together in any other way stays whole, and has the key of its folder.
func split[K comparable](g *Group, keyOf func(name string) K) (parts []*Group, keys []K) {
	if !g.isLoose() {
		return []*Group{g}, []K{keyOf(g.Name)}
	}
	for _, m := range g.members {
		key := keyOf(m.name)
		i := slices.Index(keys, key)
		if i < 0 {
			i = len(keys)
			keys = append(keys, key)
			parts = append(parts, &Group{Name: g.Name, index: g.index, given: g.given, build: g.build, files: g.files})
		}
		parts[i].members = append(parts[i].members, m)
	}
	if len(parts) == 1 {
		return []*Group{g}, keys
	}
	parts[0].skipped = g.skipped
	return parts, keys
}

func (g *Group) isLoose() bool {
	return g.HasFiles() && !g.install && !g.gathered && len(g.roots) == 0
}

// targetNames returns the names by which the config file gives the group its targets.
func (g *Group) targetNames() (names []string) {
	if g.HasFiles() && !g.isLoose() {
		return []string{g.Name}
	}
	for _, m := range g.members {
		names = append(names, m.name)
	}
	return names
}
