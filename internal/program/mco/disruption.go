package mco

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Action is what the operator does to a running node about a change.
type Action uint8

// The actions, from the least disruptive to the most.
const (
	None Action = iota
	Reload
	Restart
	Drain
	Reboot
	Refused
)

// ActionNames returns the name of each action, by its value.
func ActionNames() []string {
	return []string{"none", "reload", "restart", "drain", "reboot", "refused"}
}

func (a Action) String() string { return ActionNames()[a] }

// actionNamed returns the action that a policy may ask for by a name. An unknown name does nothing.
func actionNamed(name string) Action {
	if i := slices.Index(ActionNames()[:Refused], name); i >= 0 {
		return Action(i)
	}
	return None
}

// MarshalText writes the action's name.
func (a Action) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// Disruption is the operator's answer to a change of one file, one unit or the SSH keys.
type Disruption struct {
	Action Action
	// Services are those that it reloads or restarts.
	Services []string
	// Policy is the path or name in the node disruption policy that decided, if the input's did.
	Policy *source.Node
}

// Policies decide how a release applies changes.
type Policies struct {
	release      target.Release
	files, units map[string]Disruption
	sshKey       Disruption
}

//go:embed disruption.tsv
var disruptionTSV string

// PoliciesOf returns the release's defaults, with the cluster's node disruption policy over them.
func PoliciesOf(c *input.Cluster, release target.Release) *Policies {
	p := &Policies{release: release, files: map[string]Disruption{}, units: map[string]Disruption{}}
	for row := range table.Rows(disruptionTSV) {
		if !target.ReleasesIn(row).Has(release) {
			continue
		}
		d := Disruption{Action: actionNamed(row.Get("action")), Services: row.List("services")}
		if row.Get("kind") == "unit" {
			p.units[row.Get("name")] = d
		} else {
			p.files[row.Get("name")] = d
		}
	}
	if !SkipsReboots.In(release) {
		p.sshKey.Action = Reboot
	}
	if !readsPolicies.In(release) {
		return p
	}
	policy := DisruptionPolicy(c)
	for _, file := range policy.Get("files").List() {
		p.files[path.Clean(file.Get("path").Str())] = disruptionOf(file, file.Get("path"))
	}
	for _, unit := range policy.Get("units").List() {
		p.units[unit.Get("name").Str()] = disruptionOf(unit, unit.Get("name"))
	}
	if keys := policy.Field("sshkey"); len(keys.Value.Get("actions").List()) > 0 {
		p.sshKey = disruptionOf(keys.Value, keys.Key)
	}
	return p
}

// DisruptionPolicy returns the cluster's spec.nodeDisruptionPolicy, or nil.
func DisruptionPolicy(c *input.Cluster) *source.Node {
	return operatorSetting(c, "nodeDisruptionPolicy")
}

// operatorSetting returns a field of the spec of the MachineConfiguration named cluster.
func operatorSetting(c *input.Cluster, field string) (value *source.Node) {
	for _, o := range c.Objects {
		if isConfig(o, "operator", "MachineConfiguration") && o.Root.Get("spec", field) != nil {
			value = o.Root.Get("spec", field)
		}
	}
	return value
}

// waives reports whether the cluster lets a section of storage change, for new nodes only.
func waives(c *input.Cluster, section string, release target.Release) bool {
	if !waivesStorage.In(release) {
		return false
	}
	waived := operatorSetting(c, "irreconcilableValidationOverrides").Get("storage").List()
	return slices.ContainsFunc(waived, func(n *source.Node) bool { return strings.EqualFold(n.Value, section) })
}

func disruptionOf(policy, name *source.Node) Disruption {
	d := Disruption{Policy: name}
	for _, action := range policy.Get("actions").List() {
		kind := strings.ToLower(action.Get("type").Str())
		if service := action.Get(kind, "serviceName").Str(); service != "" {
			d.Services = append(d.Services, service)
		}
		// DaemonReload counts as a reload.
		d.Action = max(d.Action, actionNamed(strings.TrimPrefix(kind, "daemon")))
	}
	return d
}

// File returns what a change to a file leads to. The closest path decides.
func (p *Policies) File(name string) Disruption {
	// Before there were policies, the daemon looked only at the file and its own folder.
	for depth := 0; readsPolicies.In(p.release) || depth < 2; depth++ {
		if d, found := p.files[name]; found {
			return d
		}
		if name == path.Dir(name) {
			break
		}
		name = path.Dir(name)
	}
	return Disruption{Action: Reboot}
}

// Registries returns what a change to registries.conf leads to. An empty text stands for the stock file.
func (p *Policies) Registries(before, after string) Disruption {
	d := p.File(RegistriesFile)
	if d.Action == Drain && d.Policy == nil && skipsSafeDrains.In(p.release) && isSafeChange(before, after) {
		d.Action = Reload
	}
	return d
}

// Unit returns what a change to a unit, or to its drop-ins, leads to.
func (p *Policies) Unit(name string) Disruption {
	if d, found := p.units[name]; found {
		return d
	}
	return Disruption{Action: Reboot}
}

// SSHKey returns what a change to core's keys or password leads to.
func (p *Policies) SSHKey() Disruption { return p.sshKey }
