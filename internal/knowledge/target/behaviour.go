package target

import (
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

// Behaviours is a table of what programs do in some versions only, with the columns behaviour and versions.
// It is parsed on first use.
type Behaviours struct {
	Table string
	// Of is the component of every row. Without it, the table has a column for that.
	Of Component

	once   sync.Once
	byName map[string]Behaviour
}

// Behaviour is the versions of a component that do something.
type Behaviour struct {
	Component Component
	Versions  Ranges[Version]
}

// Get returns the row that has the name, and panics if there is none.
func (t *Behaviours) Get(name string) Behaviour {
	t.once.Do(t.parse)
	b, listed := t.byName[name]
	if !listed {
		panic("malformed table: no behaviour " + name)
	}
	return b
}

func (t *Behaviours) parse() {
	t.byName = map[string]Behaviour{}
	for row := range table.Rows(t.Table) {
		b := Behaviour{Component: t.Of, Versions: table.Must(ParseRanges(row.Get("versions"), ParseVersion))}
		if b.Component == "" {
			b.Component = table.Must(ParseComponent(row.Get("component")))
		}
		t.byName[row.Get("behaviour")] = b
	}
}

// In reports whether a release has a behaviour of OpenShift's.
func (b Behaviour) In(release Release) bool { return b.Versions.Has(Version(release)) }

// Since returns the version that brought the behaviour.
func (b Behaviour) Since() Version { return b.Versions[0].First }

// On returns where in a set the behaviour holds.
func (b Behaviour) On(s *Set) Reach { return s.OnComponent(b.Component, b.Versions.Has) }
