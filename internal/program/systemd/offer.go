package systemd

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// BuildsToWriteFor returns the builds on which what is written for a target must work: all of them, or with no
// version known the newest.
func BuildsToWriteFor(t *target.Set) Builds {
	builds := BuildOf(t.NewestSystemd())
	if t.Known.Systemd {
		for _, version := range t.Systemd {
			builds |= BuildOf(version)
		}
	}
	return builds
}

// DirectivesIn returns, in order, the directives of a section that work on all the builds, less those that are outdated there.
func DirectivesIn(section string, builds Builds) (all []*Directive) {
	for _, name := range slices.Sorted(DirectiveNames()) {
		d := FindDirective(section, name)
		isOldName := d != nil && d.current != name && FindDirective(section, d.current).suits(builds)
		if d.suits(builds) && !isOldName {
			all = append(all, d)
		}
	}
	return all
}

func (d *Directive) suits(builds Builds) bool {
	return d != nil && d.Builds&builds == builds && d.deprecated&builds == 0
}
