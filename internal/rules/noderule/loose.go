package noderule

import (
	"cmp"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// findLooseGap is findGap where the tables do not say which units there are. All that
// shows a mistake then is a typo in the name of a sibling, or of one of systemd's own targets.
func findLooseGap(n *node.Node, word source.Word) (gap, bool) {
	name := systemd.Name(word.Value)
	if word.Unknown || !name.Valid() || n.Delivers(name) || name.IsShippedForUsers() || n.ShipsUnit(name).Possible() {
		return gap{}, false
	}
	meant := cmp.Or(n.NearestUnit(n.LikelyOS(), name), n.RenamedUnit(name))
	// A unit of another type with the same stem, as a socket's service, may well be elsewhere.
	if meant == "" || meant.Type() != name.Type() {
		return gap{}, false
	}
	lacks := func(os target.OS) bool { return n.Provides(os, meant) != stock.Present }
	isSystemds := !n.IsUser() && meant.Type() == "target" && !slices.ContainsFunc(n.Target.OS, lacks)
	if !n.Delivers(meant) && !isSystemds {
		return gap{}, false
	}
	everywhere := rule.OnOS{Reach: &target.Reach{Extent: target.Surely}, OS: n.LikelyOS()}
	return gap{OnOS: everywhere, meant: string(meant)}, true
}

// unprovided ends a sentence about the missing unit.
func (g gap) unprovided(n *node.Node) string {
	if !n.HasKnownOS() || n.IsUser() {
		return "seems to be misspelt"
	}
	return "neither the configs nor the OS provide" + g.Where
}
