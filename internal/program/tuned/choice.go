package tuned

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/load/input"
)

// winnerOver returns a recommendation that comes first on a node of r's, if one does on all of them.
func (m *model) winnerOver(r *recommendation) (winner *recommendation) {
	for _, on := range m.machines(r) {
		winner = m.choose(on)
		if winner == nil || winner == r || m.mayLoad(winner, r) {
			return nil
		}
	}
	return winner
}

// mayLoad reports whether one recommendation's profile may be, or include, another's.
func (m *model) mayLoad(r, other *recommendation) bool {
	loaded := m.load(r)
	return len(r.names) == 0 || len(other.names) == 0 || loaded.open || loaded.broken || loaded.loaded[other.names[0].Value]
}

// checkChoice finds a profile that no node gets, neither by itself nor as a parent.
func (c *checker) checkChoice(r *recommendation) {
	if r.object == nil || r.owner == defaultObject {
		return
	}
	winner := c.winnerOver(r)
	switch {
	case winner == nil:
	case r.entry != nil:
		c.reportOutranked(r, winner)
	case winner.entry != nil && len(c.load(winner).generated) == 0:
		c.warn(NeverChosen, winner.entry.Nearest("priority"),
			fmt.Sprintf("at priority %d, %s takes the place of the profile that %s generates",
				winner.priority, say.Quote(winner.names[0].Value), r.object),
			"a node gets one profile, so these lose that one's CPU isolation and other tuning",
			"name "+r.names[0].Value+" in this profile's include=")
	}
}

func (c *checker) reportOutranked(r, winner *recommendation) {
	name, rival := say.Quote(r.names[0].Value), say.Quote(winner.names[0].Value)
	owner := "the operator"
	if winner.object != nil {
		owner = winner.object.String()
	}
	f := c.warn(NeverChosen, r.entry.Nearest("priority"),
		fmt.Sprintf("%s is never chosen: it has priority %d, and %s gives the same nodes %s at %d",
			name, r.priority, owner, rival, winner.priority),
		"a node gets only the profile with the lowest number",
		fmt.Sprintf("write a priority below %d", winner.priority))
	if winner.object != nil {
		f.Doubt = c.doubtOfPair(r.object, winner.object)
	}
	if r.priority == winner.priority {
		f.Effect = "a node gets one profile, and of two with the same priority that of the Tuned whose name sorts first"
	}
	if winner.priority == 0 {
		f.Hint = "give " + rival + " a higher number than this one"
	}
	if winner.object != nil && !c.load(r).loaded[winner.names[0].Value] {
		f.Hint += ", and name " + winner.names[0].Value + " in include= to keep its settings"
	}
}

// checkPool finds labels that stand for no pool or for several, and a parent that is another pool's.
func (c *checker) checkPool(r *recommendation) {
	if r.unknown {
		return
	}
	pools := c.poolsSelecting(r.configLabels)
	switch {
	case len(pools) > 1:
		c.reportSeveralPools(r, pools)
	case len(pools) == 0 && r.configLabels != nil:
		c.checkUnselected(r)
	}
	for _, p := range c.load(r).generated {
		c.checkParentPool(r, p)
	}
}

func (c *checker) reportSeveralPools(r *recommendation, pools []*Pool) {
	if len(c.ownArguments(r)) == 0 {
		return
	}
	names := make([]string, len(pools))
	for i, pool := range pools {
		names[i] = pool.Name
	}
	refuses := behaviours.Get("refuses-several-pools").On(c.cluster.Target)
	f := c.warn(WrongPool, r.entry.Field("machineConfigLabels").Key.Span(),
		"the pools "+say.And(names)+" each select these machineConfigLabels",
		"the operator makes no MachineConfig, so no pool gets the kernel arguments"+refuses.Where,
		"use labels that one pool alone selects; a custom pool selects the role worker too")
	f.Reach = &refuses
}

func (c *checker) checkUnselected(r *recommendation) {
	role := r.configLabels[configRole]
	roles := make([]string, len(c.pools))
	for i, pool := range c.pools {
		roles[i] = pool.Name
	}
	meant, isNear := spelling.Nearest(role, slices.Values(roles))
	hint := "write " + configRole + " with the role of the pool's MachineConfigs"
	switch {
	case slices.Contains(roles, role):
		hint = "add the role " + role + " to the machineConfigSelector of that pool"
	case role == "control-plane":
		hint = "write master, which is the role of the control plane's MachineConfigs"
	case isNear && withoutDigits(role) != withoutDigits(meant) && (spelling.IsTypo(role, meant) || c.cluster.Complete):
		hint = say.Correct(role, meant)
	case len(r.configLabels) == 0, role == "" && slices.ContainsFunc(slices.Collect(maps.Keys(r.configLabels)), isNoConfigLabel):
	case !c.cluster.Complete:
		return
	case c.cluster.Install:
		// Custom pools are often made later.
		return
	}
	effect := "no node gets the profile"
	if len(r.matches) > 0 {
		effect = "only match chooses the nodes, and they get no kernel arguments"
	}
	c.warn(WrongPool, r.entry.Field("machineConfigLabels").Key.Span(),
		"no pool selects MachineConfigs with the labels "+say.Quote(r.configLabels.String()), effect, hint)
}

// isNoConfigLabel reports a label that nodes or pools have, or a typo of the one for a MachineConfig's role.
func isNoConfigLabel(key string) bool {
	return strings.HasPrefix(key, label.NodeRole) || strings.HasPrefix(key, "pools.operator."+input.MCOGroup+"/") ||
		spelling.IsTypo(key, configRole)
}

func (c *checker) checkParentPool(r *recommendation, p parent) {
	index := slices.IndexFunc(c.recommendations, func(other *recommendation) bool { return other.object == p.object })
	theirs, own := c.recommendations[index], c.generatedFor(r)
	if theirs.unknown || slices.ContainsFunc(c.machines(r), theirs.takes) {
		return
	}
	role, theirRole := r.configLabels[configRole], theirs.configLabels[configRole]
	// The nodes that match takes may be in any pool, and one pool may select two roles.
	if own == nil && (len(r.matches) > 0 || role == "" || theirRole == "" || role == theirRole) {
		return
	}
	f := c.warn(WrongPool, p.at, "the parent "+say.Quote(p.name)+" is what "+p.object.String()+" generates for another pool",
		"these nodes get the CPU sets and kernel arguments that are meant for "+say.Quote(theirs.configLabels.String()),
		"recommend the profile by those labels, or include what was generated for these nodes")
	if own != nil {
		f.Hint = "include " + own.names[0].Value + ", which " + own.object.String() + " generates for these nodes"
	}
}
