package node

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// unitNames indexes the names of the configs' units and of an OS's.
type unitNames struct {
	// byUnescaped has each name under its form without \x2d.
	byUnescaped map[systemd.Name]systemd.Name
	stemsByType map[string]*spelling.Index
	// ownFamilies are the first words of the configs' names that none of the OS's starts with.
	ownFamilies map[string]bool
	// byPart has each of the configs' names under what is left of it without its last word, or without the first of three or more.
	byPart map[systemd.Name]systemd.Name
}

func (n *Node) unitNamesOn(os target.OS) *unitNames {
	return cached(&n.unitNames, os, func() *unitNames {
		own := slices.Collect(n.Delivered())
		names := &unitNames{
			byUnescaped: map[systemd.Name]systemd.Name{}, stemsByType: map[string]*spelling.Index{},
			ownFamilies: map[string]bool{}, byPart: map[systemd.Name]systemd.Name{},
		}
		for _, name := range own {
			names.ownFamilies[family(name)] = true
			names.byPart[headOf(name)] = name
			if tail := tailOf(name); tailOf(tail) != "" {
				names.byPart[tail] = name
			}
		}
		all := own
		for name := range n.Image(os).Units() {
			all = append(all, systemd.Name(name))
			delete(names.ownFamilies, family(systemd.Name(name)))
		}
		stems := map[string][]string{}
		for _, name := range slices.Backward(all) {
			names.byUnescaped[unescaped(name)] = name
			stems[name.Type()] = append(stems[name.Type()], name.Stem())
		}
		for unitType, list := range stems {
			names.stemsByType[unitType] = spelling.NewIndex(slices.Values(list))
		}
		return names
	})
}

// NearestUnit returns the unit whose name differs by a typo, by its type, or by the escaping of a path, or "".
func (n *Node) NearestUnit(os target.OS, name systemd.Name) systemd.Name {
	names := n.unitNamesOn(os)
	if template := name.Template(); template != "" {
		name = template
	}
	variants := []systemd.Name{name}
	switch name.Type() {
	case "mount":
		variants = append(variants, "var-"+name)
	case "service":
		variants = append(variants, systemd.Name(name.Stem()+".target"))
	case "target":
		variants = append(variants, systemd.Name(name.Stem()+".service"))
	}
	for _, variant := range variants {
		if meant := names.byUnescaped[unescaped(variant)]; meant != "" {
			return meant
		}
	}
	stems := names.stemsByType[name.Type()]
	if stems == nil {
		return ""
	}
	stem, found := stems.Nearest(name.Stem(), func(other string) bool {
		if spelling.DifferInNumber(other, name.Stem()) {
			return false
		}
		// The tables have only some of the world's units, so a name must be very near to pass for one of them.
		return n.Delivers(systemd.Name(other+"."+name.Type())) || !stock.IsPackaged(string(name)) && !differInWords(other, name.Stem())
	})
	if !found {
		return ""
	}
	return systemd.Name(stem + "." + name.Type())
}

// RenamedUnit returns the unit of the configs that has a name with one word more or less at either end, or "".
func (n *Node) RenamedUnit(name systemd.Name) systemd.Name {
	if stock.IsPackaged(string(name)) || name.Type() != "service" && name.Type() != "socket" {
		return ""
	}
	if tail := tailOf(name); tail != "" && n.Delivers(tail) && !stock.IsPackaged(string(tail)) {
		return tail
	}
	meant := n.unitNamesOn(n.LikelyOS()).byPart[name]
	// A unit such as k3s-install.service may well bring k3s.service.
	if meant != "" && headOf(meant) == name && !n.IsLoose() && n.Installs() {
		return ""
	}
	return meant
}

// headOf returns a name without its last word, or "".
func headOf(name systemd.Name) systemd.Name {
	if end := strings.LastIndexByte(name.Stem(), '-'); end > 0 {
		return systemd.Name(name.Stem()[:end] + "." + name.Type())
	}
	return ""
}

// tailOf returns a name without its first word, or "".
func tailOf(name systemd.Name) systemd.Name {
	_, tail, _ := strings.Cut(string(name), "-")
	return systemd.Name(tail)
}

// IsOwnName reports whether a name starts as one of the configs' units does, and as none of the OS's.
func (n *Node) IsOwnName(os target.OS, name systemd.Name) bool {
	return name.Type() != "mount" && n.unitNamesOn(os).ownFamilies[family(name)]
}

// Orphan returns a unit of the type that the configs deliver, that cannot be enabled and that nothing starts, or "".
func (n *Node) Orphan(unitType string) systemd.Name {
	return cached(&n.orphans, unitType, func() systemd.Name {
		for _, u := range n.Units() {
			delivered := u.Name.Type() == unitType && u.Main.Path != "" && !u.Newest().Masked
			if delivered && !n.IsWanted(u.Name) && len(Installers(u.Newest())) == 0 {
				return u.Name
			}
		}
		return ""
	})
}

// HasInstance reports whether the configs name an instance of a template.
func (n *Node) HasInstance(template systemd.Name) bool {
	if n.instantiated == nil {
		n.instantiated = map[systemd.Name]bool{}
		for _, u := range n.Units() {
			n.instantiated[u.Name.Template()] = true
		}
	}
	return n.instantiated[template]
}

func family(name systemd.Name) string {
	if end := strings.IndexAny(string(name), "-_.@"); end >= 0 {
		return string(name[:end])
	}
	return string(name)
}

// differInWords reports whether two names of as many words differ in more than one, as zfs-mount and nfs-mountd do.
func differInWords(a, b string) bool {
	these, those := strings.Split(strings.ToLower(a), "-"), strings.Split(strings.ToLower(b), "-")
	if len(these) != len(those) {
		return false
	}
	differing := 0
	for i := range these {
		if these[i] != those[i] {
			differing++
		}
	}
	return differing > 1
}

func unescaped(name systemd.Name) systemd.Name {
	return systemd.Name(strings.ReplaceAll(string(name), `\x2d`, "-"))
}
