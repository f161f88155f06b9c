package node

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Platform is one OS with one systemd, and in OpenShift one release.
type Platform struct {
	OS      target.OS
	Release target.Release
	Systemd target.Systemd
}

// Boot is the jobs that systemd queues to reach the default target, and their order.
type Boot struct {
	aliases map[systemd.Name]systemd.Name
	byName  map[systemd.Name]*job
	jobs    []*job
	unused  []job
	// components are the strongly connected ones of more than one job.
	components [][]*job
	// reversed is set once the jobs have their awaitedBy.
	reversed bool
}

// job is a unit in the graph. Only those that are queued count.
type job struct {
	name systemd.Name
	// defaults is DefaultDependencies=, and optional is set if only some clusters enable it.
	defaults, optional bool
	masked, queued     bool
	pulls              []pull
	waits              []Wait
	// awaitedBy is the other end of waits. Only Awaits needs it.
	awaitedBy []*job
	// index, low and component belong to the search for cycles.
	index, low, component int
}

type pull struct {
	job *job
	at  source.Span
}

// Wait is that one unit starts after another.
type Wait struct {
	// Key is the directive that says so: After, Before or WantedBy. It is empty for a default dependency.
	Key string
	// At is where the configs say so, if they do.
	At source.Span

	from, to *job
}

// Unit returns the unit that waits.
func (w Wait) Unit() systemd.Name { return w.from.name }

// For returns the unit that it waits for.
func (w Wait) For() systemd.Name { return w.to.name }

// Boot returns what systemd starts on a platform. Stock units whose ordering is not known are left out.
func (n *Node) Boot(on Platform) *Boot {
	if b := n.boots[on]; b != nil {
		return b
	}
	s := n.started()
	image := n.Image(on.OS).At(on.Release)
	b := &Boot{aliases: s.aliases, byName: make(map[systemd.Name]*job, 4*jobsAtOnce)}
	if n.boots == nil {
		n.boots = map[Platform]*Boot{}
	}
	n.boots[on] = b
	if !n.IsUser() {
		for _, unit := range image.Wired() {
			b.addStock(n, unit)
		}
	}
	for _, u := range n.Units() {
		if !u.Name.IsTemplate() {
			b.addUnit(n, u.On(on.Systemd), u.Main.Path != "", on.Systemd)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.installed)) {
		b.addInstalled(n, name)
	}
	b.queue(b.job("default.target"))
	for _, j := range b.jobs {
		if j.queued && j.defaults {
			b.addDefaults(j)
		}
	}
	for _, j := range b.jobs {
		if j.queued && j.defaults && j.name.Type() == "target" {
			b.orderTarget(j)
		}
	}
	b.components = findComponents(b.jobs)
	return b
}

// jobsAtOnce is how many jobs are allocated together. An OS has over a hundred.
const jobsAtOnce = 64

func (b *Boot) job(name systemd.Name) *job {
	if own := b.aliases[name]; own != "" {
		name = own
	}
	j := b.byName[name]
	if j == nil {
		if len(b.unused) == 0 {
			b.unused = make([]job, jobsAtOnce)
		}
		j, b.unused = &b.unused[0], b.unused[1:]
		j.name = name
		b.byName[name] = j
		b.jobs = append(b.jobs, j)
	}
	return j
}

func (j *job) wait(other *job, key string, at source.Span) {
	if j == other {
		return
	}
	if j.waits == nil {
		// Most units wait for a few others.
		j.waits = make([]Wait, 0, 4)
	}
	j.waits = append(j.waits, Wait{Key: key, At: at, from: j, to: other})
}

func (b *Boot) addStock(n *Node, unit stock.Unit) {
	name := systemd.Name(unit.Name)
	j := b.job(name)
	item := n.Item(name)
	if !item.Get("enabled").IsFalse() {
		for _, by := range unit.WantedBy {
			wanting := b.job(systemd.Name(by))
			wanting.pulls = append(wanting.pulls, pull{job: j})
		}
	}
	if item.Get("enabled").IsTrue() && len(unit.WantedBy) == 0 && name.Type() == "service" && unit.DefaultDependencies {
		b.job("multi-user.target").pulls = append(b.job("multi-user.target").pulls, pull{job: j})
	}
	if n.Entry(config.UnitFolder+"/"+unit.Name) != nil {
		return
	}
	j.defaults = unit.DefaultDependencies
	j.optional = unit.Optional
	for _, other := range unit.After {
		j.wait(b.job(systemd.Name(other)), "After", source.Span{})
	}
	for _, other := range unit.Before {
		b.job(systemd.Name(other)).wait(j, "Before", source.Span{})
	}
	for _, other := range unit.Pulls {
		j.pulls = append(j.pulls, pull{job: b.job(systemd.Name(other))})
	}
}

func (b *Boot) addUnit(n *Node, u *systemd.Unit, whole bool, version target.Systemd) {
	j := b.job(u.Name)
	j.masked = u.Masked || u.Refused()
	if j.masked {
		return
	}
	j.defaults = u.Bool("DefaultDependencies", j.defaults || whole && !u.Partial)
	for _, other := range u.List("After") {
		j.wait(b.job(systemd.Name(other.Value)), "After", other.Span())
	}
	for _, other := range u.List("Before") {
		b.job(systemd.Name(other.Value)).wait(j, "Before", other.Span())
	}
	for _, other := range Pulls(u) {
		j.pulls = append(j.pulls, pull{b.job(systemd.Name(other.Value)), other.Span()})
	}
	for _, mount := range n.mountsFor(u) {
		j.pulls = append(j.pulls, pull{job: b.job(mount.Name)})
		j.wait(b.job(mount.Name), "", source.Span{})
	}
	if triggered, _ := Triggered(u); triggered != "" {
		b.job(triggered).wait(j, "", source.Span{})
	}
	if u.Name.Type() == "mount" && j.defaults {
		b.addMountDefaults(j, u, version)
	}
}

func (b *Boot) addInstalled(n *Node, name systemd.Name) {
	var written []source.Word
	if u := n.Unit(name); u != nil {
		written = Installers(u.Newest())
	}
	for i, by := range n.started().installed[name] {
		link := pull{job: b.job(name)}
		if i < len(written) && written[i].Value == string(by) {
			link.at = written[i].Span()
		}
		b.job(by).pulls = append(b.job(by).pulls, link)
	}
}

func (b *Boot) addMountDefaults(j *job, u *systemd.Unit, version target.Systemd) {
	options := strings.Split(u.Value("Options"), ",")
	top, _, _ := strings.Cut(u.Name.Stem(), "-")
	isSystemMount := top == "" || lists.Get("api-folders").Has(top) || u.Name == "usr.mount"
	if isSystemMount || slices.Contains(options, "x-initrd.mount") {
		return
	}
	side := "local-fs"
	if slices.Contains(options, "_netdev") || isNetworkFilesystem(u.Value("Type")) {
		side = "remote-fs"
		j.pulls = append(j.pulls, pull{job: b.job("network-online.target")})
		j.wait(b.job("network-online.target"), "", source.Span{})
	}
	j.wait(b.job(systemd.Name(side+"-pre.target")), "", source.Span{})
	if systemd.MountsBeforeTarget.Has(version) && !slices.Contains(options, "nofail") {
		b.job(systemd.Name(side+".target")).wait(j, "", source.Span{})
	}
}

func isNetworkFilesystem(kind string) bool {
	return lists.Get("network-filesystems").Has(strings.TrimPrefix(kind, "fuse."))
}

func (b *Boot) queue(first *job) {
	for next := []*job{first}; len(next) > 0; next = next[1:] {
		if j := next[0]; !j.queued && !j.masked {
			j.queued = true
			for _, p := range j.pulls {
				next = append(next, p.job)
			}
		}
	}
}

func (b *Boot) addDefaults(j *job) {
	switch kind := j.name.Type(); kind {
	case "service":
		j.wait(b.job("sysinit.target"), "", source.Span{})
		j.wait(b.job("basic.target"), "", source.Span{})
	case "socket", "path", "timer":
		j.wait(b.job("sysinit.target"), "", source.Span{})
		b.job(systemd.Name(kind+"s.target")).wait(j, "", source.Span{})
	case "swap":
		b.job("swap.target").wait(j, "", source.Span{})
	case "automount":
		b.job("local-fs.target").wait(j, "", source.Span{})
	}
}

// orderTarget makes a target wait for what it pulls in, unless that waits for the target.
func (b *Boot) orderTarget(t *job) {
	seen := map[*job]bool{}
	for _, p := range t.pulls {
		if p.job.defaults && !seen[p.job] && !slices.ContainsFunc(p.job.waits, func(w Wait) bool { return w.to == t }) {
			t.wait(p.job, "WantedBy", p.at)
		}
		seen[p.job] = true
	}
}

// Starts reports whether the boot queues a unit.
func (b *Boot) Starts(name systemd.Name) bool { return b.byName[name] != nil && b.byName[name].queued }
