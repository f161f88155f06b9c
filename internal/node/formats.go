package node

import (
	"maps"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/nftables"
	"github.com/bootvet/bootvet/internal/program/quadlet"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// ForFormats returns the node as the checks of file formats see it. They ask
// only once they have found something, so sound input costs no search.
func (n *Node) ForFormats() check.Node { return &formatView{neighbours: neighbours{node: n}} }

type formatView struct {
	neighbours
	firewall *nftables.Firewall
	siblings *spelling.Index
	quadlets map[*source.Text][]fault.Fault
}

func (v *formatView) Target() *target.Set { return v.node.Target }

func (v *formatView) Scripts() *shell.Cache { return v.node.Scripts }

func (v *formatView) othersHave(verb shell.Verb, object, except string) bool {
	return v.node.Effects().OthersMay(verb, object, except) || v.node.references().OthersMay(verb, object, except)
}

func (v *formatView) Names(path string) bool { return v.Uses(path, path) }

func (v *formatView) Uses(name, except string) bool {
	unit := systemd.Name(name)
	return v.othersHave(shell.Names, name, except) ||
		v.othersHave(shell.Runs, name, except) || v.othersHave(shell.Interprets, name, except) ||
		unit.Valid() && (v.node.Unit(unit) != nil || v.node.Item(unit).Get("enabled").IsTrue())
}

func (v *formatView) Sets(variable, except string) bool {
	return v.othersHave(shell.SetsVariable, variable, except)
}

func (v *formatView) May(verb shell.Verb, path string) bool {
	return slices.ContainsFunc(append(v.node.pathAndFolders(path), Unknown), func(object string) bool {
		return v.node.Effects().OthersMay(verb, object, path)
	})
}

func (v *formatView) MayBring(program, except string) bool {
	for folder := range lists.Get("program-folders").All() {
		if v.node.Entry(folder+"/"+program) != nil || v.Uses(folder+"/"+program, except) {
			return true
		}
	}
	return v.node.Effects().May(shell.AddsPackage, Anything)
}

func (v *formatView) Delivers(name string) bool {
	isFragment := v.node.Ignition != nil && !v.node.Config.Whole
	return v.node.baseNames[name] || v.node.IsLoose() || isFragment
}

func (v *formatView) SurelyLacks(name string) bool { return v.surelyLacks(name, "") }

// surelyLacks passes over the file at reader, which names the path only to read it.
func (v *formatView) surelyLacks(name, reader string) bool {
	n := v.node
	for _, word := range [...]string{path.Dir(name), path.Base(name)} {
		for effect := range n.Effects().Matching(shell.Names, word) {
			// A Quadlet that names another does not write it.
			if kind, _ := quadlet.KindOf(effect.By); kind == "" && (reader == "" || effect.By != reader) {
				return false
			}
		}
	}
	return n.Complete && !n.Installs()
}

func (v *formatView) QuadletFaults(name string) []fault.Fault {
	if v.quadlets == nil {
		v.quadlets = map[*source.Text][]fault.Fault{}
		for _, manager := range v.node.Managers() {
			for text, faults := range manager.generated().Faults {
				v.quadlets[text] = append(v.quadlets[text], faults...)
			}
		}
	}
	if file := v.node.Reached(name); file != nil {
		return v.quadlets[file.Text]
	}
	return nil
}

func (v *formatView) MeantSibling(name string) string {
	if v.node.baseNames[name] {
		return ""
	}
	if v.siblings == nil {
		v.siblings = spelling.NewIndex(slices.Values(slices.Sorted(maps.Keys(v.node.baseNames))))
	}
	meant, _ := v.siblings.Nearest(name, func(other string) bool {
		return path.Ext(other) == path.Ext(name) && !spelling.DifferInNumber(other, name) && spelling.IsTypo(stem(name), stem(other))
	})
	return meant
}
