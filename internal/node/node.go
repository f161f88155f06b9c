// Package node builds one machine: what its OS ships, with its configs on top.
package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Node is one machine, or every machine of one pool.
type Node struct {
	// Name is the pool's, the Ignition file's, or that of a MachineConfig that no pool selects.
	Name    string
	Cluster *input.Cluster
	Target  *target.Set
	// Complete is set when no config that bootvet has not seen reaches the machine.
	// The OS and the operator may still supply what the configs lack.
	Complete bool
	Config   *config.Merged
	// RepeatsWorkers is set for a custom pool that gets just the workers' MachineConfigs, as an infra pool often does.
	RepeatsWorkers bool
	// Scripts parses the shell code of all the nodes of a cluster.
	Scripts *shell.Cache

	// Exactly one of Pool, MachineConfig, Ignition and Loose is set.
	Pool          *mco.Pool
	MachineConfig *input.Object
	Ignition      *input.Ignition
	Loose         *input.Loose

	entries map[string]*config.Entry
	folders map[string][]*config.Entry
	// grandparents holds the folders that those are in, and baseNames the last part of each entry's path.
	grandparents, baseNames map[string]bool
	units                   unitIndex
	// commands holds the effects of each command. The nodes of a cluster share it, as they share units.
	commands map[*systemd.Command][]shell.Effect
	// runs holds the latest way that each command took. They share that too.
	runs map[*systemd.Command]*run
	// served is set for an Ignition config that the operator rendered.
	served    bool
	doubtOfOS fault.Doubt
	// followed counts the steps of its jobs.
	followed int
	// These are worked out when they are first needed.
	images       []stock.Image
	written      map[target.OS]map[string]*config.Entry
	accounts     *Accounts
	effects      *Effects
	walk         *Walk
	stockUnits   map[stockUnit]stock.Presence
	real         map[string]string
	programs     map[string]*config.Entry
	commandPaths map[*systemd.Command][]Paths
	filePaths    map[*config.Entry]Paths
	referred     *Effects
	mounts       map[string]bool
	filesystems  map[string]*source.Node
	parents      map[string]bool
	startup      *startup
	boots        map[Platform]*Boot
	linked       map[*config.Entry]bool
	lacking      map[string]int
	// These index names for the search for near misses, which so costs little however many there are.
	unitNames    map[target.OS]*unitNames
	fileNames    map[string]*fileNames
	accountNames map[accountKind]*spelling.Index
	orphans      map[string]systemd.Name
	instantiated map[systemd.Name]bool
	redirecting  map[string][]*Unit
}

// All returns the machines of a cluster: each Ignition config, each pool that
// the input says something of, each MachineConfig that no pool selects, and each set of loose units.
func All(c *input.Cluster, pools []*mco.Pool, scripts *shell.Cache) []*Node {
	var nodes []*Node
	loaded := map[unitKey][]loadedUnit{}
	commands := map[*systemd.Command][]shell.Effect{}
	runs := map[*systemd.Command]*run{}
	allowed := newBudget(c)
	add := func(n *Node, configs ...*config.Config) {
		if allowed.isSpent() {
			return
		}
		n.Cluster = c
		if n.Config == nil {
			n.Config = c.Configs.Merge(configs...)
		}
		if n.IsLoose() {
			n.Config.Entries = n.Loose.Entries
		}
		if !allowed.admit(n.Config) {
			return
		}
		n.Complete = n.Complete && n.Config.Whole
		n.units.cluster = loaded
		n.commands = commands
		n.runs = runs
		n.Scripts = scripts
		n.index()
		n.narrow()
		n.narrowRuntimes()
		nodes = append(nodes, n)
	}
	for _, machine := range c.Ignitions {
		add(&Node{Name: machine.Name, Target: machine.Target, Complete: true, Ignition: machine}, machine.Config)
	}
	for _, set := range c.Loose {
		add(&Node{Name: set.Name, Target: c.Target.WithoutWorkers(), Loose: set})
	}
	selected := map[*input.Object]bool{}
	var workers *Node
	for _, pool := range pools {
		for _, o := range pool.MachineConfigs {
			selected[o] = true
		}
		if pool.Object != nil || len(pool.MachineConfigs)+len(pool.KubeletConfigs)+len(pool.RuntimeConfigs) > 0 {
			n := &Node{Name: pool.Name, Target: pool.Target, Complete: c.Complete, Pool: pool}
			if pool.Name == mco.Worker {
				workers = n
			} else if workers != nil && n.getsTheSameAs(workers) {
				n.RepeatsWorkers, n.Config = true, workers.Config
			}
			add(n, pool.Configs()...)
		}
	}
	for _, o := range c.Objects {
		if o.Config != nil && !selected[o] && c.Shows(o) {
			add(&Node{Name: o.Name, Target: targetAlone(c, o), Complete: mco.IsRendered(o), MachineConfig: o}, o.Config)
		}
	}
	for _, profile := range mco.HomelessProfiles(c, pools) {
		o := profile.Alone(c.Target.NewestRelease())
		add(&Node{Name: o.Name, Target: c.Target, MachineConfig: o}, o.Config)
	}
	return nodes
}

func (n *Node) getsTheSameAs(other *Node) bool {
	return n.Pool.Target == other.Pool.Target && slices.Equal(n.Pool.MachineConfigs, other.Pool.MachineConfigs)
}

// targetAlone uses that a rendered config is in the spec of the release that made it.
func targetAlone(c *input.Cluster, o *input.Object) *target.Set {
	if !mco.IsRendered(o) {
		return c.Target
	}
	return c.Target.Bounded(func(r target.Release) bool { return r.Facts().Renders == o.Config.Spec })
}

func (n *Node) index() {
	n.entries = make(map[string]*config.Entry, len(n.Config.Entries))
	n.folders = map[string][]*config.Entry{}
	n.grandparents = map[string]bool{}
	n.baseNames = make(map[string]bool, len(n.Config.Entries))
	for _, entry := range slices.Backward(n.Config.Entries) {
		if name := entry.Path; n.entries[name] == nil {
			folder := path.Dir(name)
			if n.folders[folder] == nil {
				n.grandparents[path.Dir(folder)] = true
			}
			n.entries[name], n.baseNames[path.Base(name)] = entry, true
			n.folders[folder] = append(n.folders[folder], entry)
		}
	}
}

// Entry returns what the configs put at a path, by whichever of the OS's links they reach it, or nil.
func (n *Node) Entry(name string) *config.Entry {
	// No link of an OS leads to these folders.
	hasOnePath := strings.HasPrefix(name, "/etc/systemd/") || strings.HasPrefix(name, "/run/")
	if entry := n.entries[name]; entry != nil || hasOnePath || !n.baseNames[path.Base(name)] {
		return entry
	}
	os := n.LikelyOS()
	return n.Written(os)[n.Landing(os, name)]
}

// Folder returns what the configs put directly in a folder.
func (n *Node) Folder(name string) []*config.Entry { return n.folders[name] }

// IsManaged reports whether the Machine Config Operator manages the machine.
func (n *Node) IsManaged() bool { return n.Ignition == nil && !n.IsLoose() }

// cached returns the value that a map has for a key, and works it out the first time.
func cached[K comparable, V any](cache *map[K]V, key K, compute func() V) V {
	value, done := (*cache)[key]
	if !done {
		value = compute()
		if *cache == nil {
			*cache = map[K]V{}
		}
		(*cache)[key] = value
	}
	return value
}
