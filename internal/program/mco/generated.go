package mco

import (
	"slices"
	"strconv"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// KubeletFile holds the kubelet's settings.
const KubeletFile = kubelet.OpenShiftConfig

const (
	policyFile  = "/etc/containers/policy.json"
	storageFile = "/etc/containers/storage.conf"
)

// Generated is a file in a MachineConfig that the operator makes.
type Generated struct {
	Place
	Path string
	// From is the object that it is made from, or nil for a stock file.
	From *input.Object
	// Settings are what it takes from there. For registries.conf there is Text instead.
	Settings *source.Node
	Text     string
}

// Generated returns, by path, the files that the operator makes for the pool
// from the other objects in the input. Of several for one path it has the winner.
func (p *Pool) Generated(release target.Release) map[string]Generated {
	files := map[string]Generated{}
	add := func(g Generated) {
		if other, taken := files[g.Path]; !taken || other.Compare(g.Place, release) <= 0 {
			files[g.Path] = g
		}
	}
	// What is generated for a pool has that pool's name as its role, and so reaches the pools that inherit from it.
	for _, owner := range p.peers {
		if len(owner.KubeletConfigs)+len(owner.RuntimeConfigs) == 0 || !p.TakesRole(owner.Name) {
			continue
		}
		for i, o := range owner.KubeletConfigs {
			kubeletFiles(Generated{Place: owner.generatedPlace("kubelet", i, release), From: o}, add)
		}
		for i, o := range owner.RuntimeConfigs {
			runtimeFiles(Generated{Place: owner.generatedPlace("containerruntime", i, release), From: o}, add)
		}
	}
	// A custom pool's own stock settings come after all that it inherits.
	if g, found := files[KubeletFile]; found && g.Compare(p.StockPlace(KubeletFile, release), release) < 0 {
		delete(files, KubeletFile)
	}
	if base := p.Base(); base != "" {
		registryFiles(p.cluster, Generated{Place: Place{"99-" + base + "-generated-registries", base}}, add)
	}
	return files
}

func (p *Pool) generatedPlace(what string, index int, release target.Release) Place {
	name := "99-" + p.Name + "-generated-" + what
	if index > 0 && numbersGeneratedConfigs.In(release) {
		name += "-" + strconv.Itoa(min(index, MostPerPool-1))
	}
	return Place{name, p.Name}
}

func (g Generated) with(path string, settings *source.Node) Generated {
	g.Path = path
	g.Settings = settings
	return g
}

// only returns the entries of a map that have one of the keys, or nil if there are none.
func only(n *source.Node, keys ...string) (kept *source.Node) {
	for _, key := range keys {
		if value := n.Get(key); value.IsSet() && !isZero(value) {
			kept = kept.With(key, value)
		}
	}
	return kept
}

func kubeletFiles(g Generated, add func(Generated)) {
	spec := g.From.Root.Get("spec")
	add(g.with(KubeletFile, spec))
	if level := only(spec, "logLevel"); level != nil {
		add(g.with("/etc/systemd/system/kubelet.service.d/20-logging.conf", level))
	}
	if sizing := only(spec, "autoSizingReserved"); sizing != nil {
		add(g.with("/etc/node-sizing-enabled.env", sizing))
	}
}

func runtimeFiles(g Generated, add func(Generated)) {
	settings := RuntimeSettings(g.From.Root)
	storage := lists.Get("runtime.storage-settings")
	stored := only(settings, slices.Collect(storage.All())...)
	if stored != nil && stored.Get("overlaySize").Str() != "0" {
		add(g.with(storageFile, stored))
	}
	for _, f := range settings.Entries() {
		if setting := only(settings, f.Key.Value); setting != nil && !storage.Has(f.Key.Value) {
			add(g.with("/etc/crio/crio.conf.d/01-ctrcfg-"+f.Key.Value, setting))
		}
	}
}

func registryFiles(c *input.Cluster, g Generated, add func(Generated)) {
	var sources *source.Node
	for _, o := range c.Objects {
		if isConfig(o, "config", "Image") {
			g.From = o
			sources = o.Root.Get("spec", "registrySources")
		}
	}
	if policy := only(sources, "allowedRegistries", "blockedRegistries"); policy != nil {
		add(g.with(policyFile, policy))
	}
	if search := only(sources, "containerRuntimeSearchRegistries"); search != nil {
		add(g.with("/etc/containers/registries.conf.d/01-image-searchRegistries.conf", search))
	}
	rules := mirrorRules(c)
	if len(rules) == 0 && only(sources, "blockedRegistries", "insecureRegistries") == nil {
		return
	}
	if len(rules) > 0 {
		g.From = rules[0].object
	}
	g.Path = RegistriesFile
	g.Text = generateRegistries(rules, sources)
	add(g)
}

// StockPlace returns the last of the operator's own MachineConfigs to hold a file or
// unit that it gives every node of the pool.
func (p *Pool) StockPlace(path string, release target.Release) Place {
	base := p.Base()
	switch {
	case path == KubeletFile && p.HasOwnKubelet(release):
		number := "97-"
		if alwaysAppliesGates.In(release) {
			number = "98-"
		}
		return Place{number + p.Name + "-generated-kubelet", p.Name}
	case path == KubeletFile && generatesDefaultKubelet.In(release):
		return Place{"98-" + base + "-generated-kubelet", base}
	case lists.Get("stock.kubelet-files").Has(path):
		return Place{"01-" + base + "-kubelet", base}
	case lists.Get("stock.runtime-files").Has(path):
		return Place{"01-" + base + "-container-runtime", base}
	}
	return Place{"00-" + base, base}
}

// HasOwnKubelet reports whether the pool is a custom one whose own generated kubelet.conf replaces the worker pool's.
func (p *Pool) HasOwnKubelet(release target.Release) bool {
	return !IsStock(p.Name) && p.Base() == Worker && p.TakesRole(p.Name) && MergesWorkerFirst.In(release)
}
