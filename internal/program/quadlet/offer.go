package quadlet

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Sections returns those that a file of a kind may have.
func Sections(kind string) []string { return slices.Collect(sectionsOf(kind).Names()) }

// IsCopied reports whether a section is systemd's, which Quadlet passes on.
func IsCopied(section string) bool { return lists.Get("copied-sections").Has(section) }

// KeysIn returns, in order, the keys of one of Quadlet's own sections that the target's podmans all take.
// While their version is not known, those are the newest one's.
func KeysIn(section string, t *target.Set) (names []string) {
	in := keys().Key(section)
	if in == nil {
		return nil
	}
	for name := range in.Type.Names() {
		versions := in.Type.Key(name).Versions
		lacks := func(v target.Version) bool { return versions != nil && !versions.Has(v) }
		if !lacks(t.NewestOf(target.Podman)) && t.OnComponent(target.Podman, lacks).UnlessTooNew().Extent == target.Nowhere {
			names = append(names, name)
		}
	}
	return names
}
