package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/source"
)

// update is what one release's operator makes of the change to one pool.
type update struct {
	release       target.Release
	side          *side
	before, after *state
	policies      *mco.Policies
	differences   []*difference
	// usesPolicy is set if the input's node disruption policy decided anything.
	usesPolicy bool
	// whole is set when the input has all the pool's users.
	whole bool
}

func (u *update) action() (worst mco.Action) {
	for _, d := range u.differences {
		worst = max(worst, d.action)
	}
	return worst
}

func (c *comparison) update(name string, t *target.Set, release target.Release) *update {
	before, after := c.sides[0], c.sides[1]
	u := &update{release: release, side: after, before: before.stateOfPool(name, release), after: after.stateOfPool(name, release)}
	u.whole = after.Complete && !after.Dump || slices.ContainsFunc(u.after.rendered.Sources, mco.IsGenerated)
	u.addStockKubelet(cmp.Or(after.poolFor(name), before.poolFor(name)))
	u.differences = differences(u.before, u.after)
	u.dropRepeats()
	u.dropTuningRepeats()
	u.addOrder()
	if c.idle {
		return u
	}
	if len(u.differences) > 0 {
		u.policies = mco.PoliciesOf(after.Cluster, release)
	}
	for _, d := range u.differences {
		u.judge(d)
	}
	// A fault that was there already only matters once it holds a change back.
	refusals := after.refusals(name, t, u.after.rendered)
	if len(u.differences) > 0 || len(refusals) > len(before.refusals(name, t, u.before.rendered)) {
		u.differences = append(refusals, u.differences...)
	}
	return u
}

// addStockKubelet gives the side without a KubeletConfig the stock settings, so that only what differs from them shows.
func (u *update) addStockKubelet(pool *mco.Pool) {
	k := key{Generated, mco.KubeletFile}
	_, had := u.before.items[k]
	if _, has := u.after.items[k]; had == has {
		return
	}
	lacking := u.before
	if had {
		lacking = u.after
	}
	lacking.items[k] = item{attributes: pool.KubeletSettingsWith(nil, u.release)}
}

// dropRepeats drops a unit whose only change is that of its drop-ins.
func (u *update) dropRepeats() {
	withDropins := map[string]bool{}
	for _, d := range u.differences {
		if d.kind == Dropin {
			withDropins[unitOf(d.name)] = true
		}
	}
	u.differences = slices.DeleteFunc(u.differences, func(d *difference) bool {
		return d.kind == Unit && withDropins[d.name] &&
			d.before.data() == d.after.data() && source.Equal(d.before.attributes, d.after.attributes)
	})
}

func unitOf(dropin string) string {
	unit, _, _ := strings.Cut(dropin, ".d/")
	return unit
}

// addOrder adds a change of order alone, in the releases that compare a list as a whole.
func (u *update) addOrder() {
	for _, list := range [...]struct {
		section, name, by string
		byName            mco.Behaviour
	}{{"systemd", "units", "name", mco.ComparesUnitsByName}, {"storage", "files", "path", mco.SkipsReboots}} {
		names := func(s *state) (names []string) {
			for _, n := range s.rendered.Config.Get(list.section, list.name).List() {
				names = append(names, n.Get(list.by).Str())
			}
			return names
		}
		before, after := names(u.before), names(u.after)
		sameNames := slices.Equal(slices.Sorted(slices.Values(before)), slices.Sorted(slices.Values(after)))
		if !list.byName.In(u.release) && sameNames && !slices.Equal(before, after) {
			u.differences = append(u.differences, &difference{key: key{Field, list.section + "." + list.name}, status: Rewritten})
		}
	}
}

func (u *update) judge(d *difference) {
	switch d.kind {
	case File, Generated:
		if d.name == mco.RegistriesFile {
			u.follow(d, u.policies.Registries(u.before.registries(), u.after.registries()))
		} else {
			u.follow(d, u.policies.File(d.name))
		}
	case Unit, Dropin:
		u.follow(d, u.policies.Unit(unitOf(d.name)))
	case Section:
		u.judgeSection(d)
	case Field:
		d.action = mco.Reboot
		if d.name == "fips" {
			d.action, d.reason = u.after.rendered.FIPSChange(), "FIPS mode is chosen at install"
		}
	case Object:
		judgeObject(d)
	case Tuning:
		judgeTuning(d)
		return
	}
	if d.action < mco.Reboot && !mco.SkipsReboots.In(u.release) {
		d.action, d.reason = mco.Reboot, "every change reboots in this release"
	}
	if d.status == Rewritten {
		const rewritten = "the node gets the same, but the operator compares the encoding, order and defaults as written"
		d.reason = strings.TrimSuffix(rewritten+"; "+d.reason, "; ")
	}
}

func judgeObject(d *difference) {
	switch isVersion := cmp.Or(d.after.object, d.before.object).Kind == "ClusterVersion"; {
	case isVersion && d.status == Removed:
		d.reason = "the cluster stays at its release"
	case isVersion:
		d.action, d.reason = mco.Reboot, "an upgrade reboots every node"
	default:
		d.action, d.reason = mco.Reboot, "an operator turns it into a MachineConfig, which is taken to need a reboot"
	}
}

func (s *state) registries() string {
	return cmp.Or(s.items[key{Generated, mco.RegistriesFile}].data(), s.items[key{File, mco.RegistriesFile}].data())
}

func (u *update) follow(d *difference, disruption mco.Disruption) {
	d.action = disruption.Action
	var reasons []string
	if disruption.Policy != nil {
		u.usesPolicy = true
		reasons = append(reasons, "by the node disruption policy for "+disruption.Policy.Value)
	} else if d.action == mco.Drain {
		reasons = append(reasons, "images may now resolve differently")
	}
	if len(disruption.Services) > 0 {
		reasons = append(reasons, "acts on "+strings.Join(disruption.Services, ", "))
	}
	d.reason = strings.Join(reasons, "; ")
}

func (u *update) judgeSection(d *difference) {
	if d.name == "passwd.users" {
		d.reason = u.after.rendered.UsersRefusal(u.whole)
		if d.reason != "" {
			d.action = mco.Refused
		} else {
			u.follow(d, u.policies.SSHKey())
		}
		return
	}
	section, name, _ := strings.Cut(d.name, ".")
	d.action = u.after.rendered.Section(u.side.Cluster, section, name)
	if d.action == mco.Refused {
		d.reason = "the operator cannot change this section on a running node"
	} else {
		d.reason = "only new nodes get this"
	}
}

// refusals returns what the operator refuses in the pool, whatever it is changed from.
func (s *side) refusals(name string, t *target.Set, r *mco.Rendered) []*difference {
	pool := s.poolFor(name)
	if pool == nil {
		return nil
	}
	var all []*difference
	for _, f := range pool.Refusals(r, t) {
		all = append(all, &difference{key: key{Object, f.Object.String()}, after: item{at: f.At},
			status: Invalid, action: mco.Refused, reason: f.Message})
	}
	return all
}
