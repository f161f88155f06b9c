// Package mco models the Machine Config Operator: its pools, what it refuses,
// and what a change disrupts.
package mco

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/tuned"
	"github.com/bootvet/bootvet/internal/program/tuning"
)

const (
	// RoleLabel is the label by which the stock pools select MachineConfigs.
	RoleLabel = input.MCOGroup + "/role"
	// PoolLabel, with a pool's name after it, is the label by which a stock pool is selected.
	PoolLabel = "pools.operator." + input.MCOGroup + "/"
	// BuiltInLabel is on every stock pool.
	BuiltInLabel = input.MCOGroup + "/mco-built-in"
)

// The stock pools. Only a cluster of that topology has an arbiter.
const (
	Master  = "master"
	Worker  = "worker"
	Arbiter = "arbiter"
)

// Pool is a MachineConfigPool with what it selects.
type Pool struct {
	Name string
	// Object is nil for a pool that the input does not define.
	Object *input.Object
	Labels label.Set
	Target *target.Set
	// MachineConfigs are in the order in which they merge.
	MachineConfigs []*input.Object
	// KubeletConfigs and RuntimeConfigs are those that select the pool. The last one wins.
	KubeletConfigs, RuntimeConfigs []*input.Object
	// Profile is the PerformanceProfile that tunes the pool, or nil. What it generates is in the lists above.
	Profile *tuning.Profile

	selector label.Selector
	cluster  *input.Cluster
	// peers are all the pools of the cluster.
	peers []*Pool
	// drafts returns those of the whole cluster, which its pools work out once between them.
	drafts func() []draft
}

// Pools returns the stock pools and those that the cluster defines.
func Pools(c *input.Cluster) []*Pool {
	if !c.Target.OpenShift {
		return nil
	}
	return fill(c, definedPools(c))
}

// LikelyPools adds to Pools those that incomplete input speaks of and leaves
// out. Each is taken to select its own role and the worker's, as is the custom.
func LikelyPools(c *input.Cluster) []*Pool {
	pools := Pools(c)
	if c.Complete || pools == nil {
		return pools
	}
	likely := definedPools(c)
	byName := map[string]*Pool{}
	for _, pool := range likely {
		byName[pool.Name] = pool
	}
	index := indexPools(pools)
	for _, o := range c.Objects {
		name, own := poolNamedBy(c, o)
		if name == "" || slices.ContainsFunc(index.candidates(o), func(p *Pool) bool { return p.Takes(o) }) {
			continue
		}
		if byName[name] == nil {
			byName[name] = &Pool{Name: name, selector: label.OneOf(RoleLabel, Worker, name)}
			likely = append(likely, byName[name])
		}
		if pool := byName[name]; pool.Object == nil {
			pool.Labels = label.Merge(pool.Labels, own)
		}
	}
	return fill(c, likely)
}

// poolNamedBy returns the pool that an object seems to be for, and the labels that it expects of it.
func poolNamedBy(c *input.Cluster, o *input.Object) (name string, own label.Set) {
	if o.IsMCO("MachineConfig") {
		return Role(o), nil
	}
	if profile := tuning.ProfileOf(c, o); profile != nil {
		if IsStock(profile.Role()) {
			return profile.Role(), nil
		}
		return profile.Role(), profile.PoolLabels()
	}
	if tuned.IsTuned(o) {
		return tuned.Role(o), nil
	}
	if !selectsPools(o) {
		return "", nil
	}
	selector := PoolSelector(o)
	own = selector.Sample()
	if !selector.Selects(own) || own.Has(PoolLabel+Master) && own.Has(PoolLabel+Worker) {
		return "", nil
	}
	for _, r := range selector {
		if name, found := strings.CutPrefix(r.Key, PoolLabel); found && own.Has(r.Key) {
			return name, own
		}
		if r.Key == RoleLabel && own.Has(r.Key) {
			return own[r.Key], own
		}
	}
	// Other labels stand for a pool whose name is not known, so they serve as its name.
	return own.String(), own
}

func definedPools(c *input.Cluster) []*Pool {
	pools := []*Pool{stockPool(Master), stockPool(Worker)}
	byName := map[string]*Pool{Master: pools[0], Worker: pools[1]}
	for _, o := range c.Objects {
		if namesArbiter(o) && byName[Arbiter] == nil {
			byName[Arbiter] = stockPool(Arbiter)
			pools = append(pools, byName[Arbiter])
		}
		if !o.IsMCO("MachineConfigPool") || o.Name == "" {
			continue
		}
		if byName[o.Name] == nil {
			byName[o.Name] = &Pool{Name: o.Name}
			pools = append(pools, byName[o.Name])
		}
		pool := byName[o.Name]
		pool.Object = o
		pool.Labels = label.Merge(pool.Labels, label.SetOf(o.Labels()))
		if selector := o.Root.Get("spec", "machineConfigSelector"); selector != nil {
			pool.selector = label.ParseSelector(selector)
		}
	}
	return pools
}

func namesArbiter(o *input.Object) bool {
	if selectsPools(o) && o.Root.Get("spec", "machineConfigPoolSelector", "matchLabels", PoolLabel+Arbiter) != nil {
		return true
	}
	return Role(o) == Arbiter
}

// IsStock reports whether the operator itself makes a pool of that name.
func IsStock(name string) bool { return name == Master || name == Worker || name == Arbiter }

func stockPool(name string) *Pool {
	pool := &Pool{
		Name:     name,
		Labels:   label.Set{BuiltInLabel: "", PoolLabel + name: ""},
		selector: label.OneOf(RoleLabel, name),
	}
	if name != Worker {
		pool.Labels["operator."+input.MCOGroup+"/required-for-upgrade"] = ""
	}
	return pool
}

func fill(c *input.Cluster, pools []*Pool) []*Pool {
	index := indexPools(pools)
	for _, o := range c.Objects {
		index.assign(o)
		if profile := tuning.ProfileOf(c, o); profile != nil {
			index.assignProfile(c, profile)
		}
	}
	shared := sync.OnceValue(func() []draft { return drafts(c, pools) })
	for _, pool := range pools {
		pool.cluster = c
		pool.peers = pools
		pool.drafts = shared
		pool.Target = c.Target
		if pool.Name == Master || pool.Name == Arbiter {
			pool.Target = c.Target.WithoutWorkers()
		}
		pool.MachineConfigs = pool.inOrder(c.Target.NewestRelease())
		slices.SortStableFunc(pool.KubeletConfigs, bySuffix)
		slices.SortStableFunc(pool.RuntimeConfigs, bySuffix)
	}
	for _, pool := range pools {
		pool.tuneByProfile()
	}
	tune(c, pools)
	return pools
}

// bySuffix puts first what a cluster has numbered. The rest stay in the order in which they are applied.
func bySuffix(a, b *input.Object) int {
	suffix := func(o *input.Object) int {
		written := o.Annotation(input.MCOGroup + "/mc-name-suffix")
		if written == nil {
			return MostPerPool
		}
		number, _ := strconv.Atoi(written.Value)
		return number
	}
	return suffix(a) - suffix(b)
}

// MostPerPool is how many KubeletConfigs, or ContainerRuntimeConfigs, a pool may have.
const MostPerPool = 10

// Takes reports whether a MachineConfig, KubeletConfig or ContainerRuntimeConfig is for the pool.
func (p *Pool) Takes(o *input.Object) bool {
	if selectsPools(o) {
		return PoolSelector(o).Selects(p.Labels)
	}
	return o.IsMCO("MachineConfig") && !IsRendered(o) && p.selector.Selects(label.SetOf(o.Labels()))
}

// TakesRole reports whether the pool selects a MachineConfig whose only label is that role.
func (p *Pool) TakesRole(role string) bool { return p.selector.Selects(label.Set{RoleLabel: role}) }

// Selector returns the selector by which the pool takes MachineConfigs.
func (p *Pool) Selector() label.Selector { return p.selector }

// Base returns the stock pool whose stock MachineConfigs the pool gets, or "".
func (p *Pool) Base() string {
	for _, role := range [...]string{Worker, Master, Arbiter} {
		if p.TakesRole(role) {
			return role
		}
	}
	return ""
}

// IsMentioned reports whether the input says anything of the pool.
func (p *Pool) IsMentioned() bool {
	return p.Object != nil || len(p.MachineConfigs)+len(p.KubeletConfigs)+len(p.RuntimeConfigs) > 0
}

// Place is what decides where a MachineConfig comes in a merge.
type Place struct{ Name, Role string }

// PlaceOf returns a MachineConfig's place.
func PlaceOf(o *input.Object) Place { return Place{o.Name, Role(o)} }

// Compare orders two places as the release does. The later one wins.
func (a Place) Compare(b Place, release target.Release) int {
	if (a.Role == Worker) == (b.Role == Worker) || !MergesWorkerFirst.In(release) {
		return cmp.Compare(a.Name, b.Name)
	}
	if a.Role == Worker {
		return -1
	}
	return 1
}

func (p *Pool) inOrder(release target.Release) []*input.Object {
	return slices.SortedStableFunc(slices.Values(p.MachineConfigs), func(a, b *input.Object) int {
		return PlaceOf(a).Compare(PlaceOf(b), release)
	})
}

// Configs returns the Ignition configs of the pool's MachineConfigs, in the order in which they merge.
func (p *Pool) Configs() []*config.Config {
	var configs []*config.Config
	for _, o := range p.MachineConfigs {
		if o.Config != nil {
			configs = append(configs, o.Config)
		}
	}
	return configs
}
