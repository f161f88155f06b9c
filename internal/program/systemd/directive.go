package systemd

import (
	"cmp"
	_ "embed"
	"iter"
	"maps"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed directives.tsv
var directivesTSV string

// Directive is a key that some sections take.
type Directive struct {
	Name     string
	Sections []string
	Grammar  Grammar
	// Builds are those on which it works.
	Builds Builds
	// Instead is what replaces it, if it is deprecated or removed.
	Instead string

	removed, deprecated Builds
	current, group      string
	clearable           Builds
	// next has the same name in other sections.
	next *Directive
}

var directives = table.Lazy(func() map[string]*Directive {
	byName := make(map[string]*Directive, 600)
	groups := map[string][]string{
		"exec":   {"Service", "Socket", "Mount", "Swap"},
		"kill":   {"Service", "Socket", "Mount", "Swap", "Scope"},
		"cgroup": {"Service", "Socket", "Mount", "Swap", "Scope", "Slice"},
	}
	for row := range table.Rows(directivesTSV) {
		name := row.Get("name")
		sections := row.Get("sections")
		empty, clearable := cutBuilds(row.Get("empty"))
		if groups[sections] == nil {
			groups[sections] = strings.Fields(sections)
		}
		d := &Directive{
			Name:       name,
			Sections:   groups[sections],
			Grammar:    Grammar(row.Get("grammar")),
			Instead:    row.Get("instead"),
			Builds:     parseBuilds(row.Get("builds")),
			removed:    parseBuilds(row.Get("removed")),
			deprecated: parseBuilds(row.Get("deprecated")),
			current:    cmp.Or(row.Get("alias_of"), name),
			next:       byName[name],
		}
		d.group = d.current
		if empty != "" {
			d.clearable = clearable
		}
		if empty != "" && empty != "self" {
			d.group = empty
		}
		byName[name] = d
	}
	return byName
})

// FindDirective returns the directive that any build has in a section, or nil.
func FindDirective(section, name string) *Directive {
	for d := range DirectivesNamed(name) {
		for _, own := range d.Sections {
			if own == section {
				return d
			}
		}
	}
	return nil
}

// DirectivesNamed yields the directives of that name, in whatever section.
func DirectivesNamed(name string) iter.Seq[*Directive] {
	return func(yield func(*Directive) bool) {
		for d := directives()[name]; d != nil && yield(d); {
			d = d.next
		}
	}
}

// DirectiveNames yields the name of every directive, in no order.
func DirectiveNames() iter.Seq[string] { return maps.Keys(directives()) }

// HasSection reports whether a unit of this type may have the section.
func (n Name) HasSection(section string) bool {
	return section == "Unit" || section == "Install" || section != "" && section == n.Section() ||
		section == "Target" && n.Type() == "target" || section == "Device" && n.Type() == "device"
}
