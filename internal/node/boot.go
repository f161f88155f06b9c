package node

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Platform is one OS with one systemd, and in OpenShift one release.
type Platform struct {
	OS      target.OS
	Release target.Release
	Systemd target.Systemd
}

// The name that systemd starts, and the target that it stands for on a node.
const (
	defaultTarget systemd.Name = "default.target"
	usualTarget   systemd.Name = "multi-user.target"
)

// Boot is the jobs that systemd queues to reach the default target, and their order.
type Boot struct {
	aliases map[systemd.Name]systemd.Name
	// stockIDs are those of the graph that it is a copy of, and ids those of its own jobs.
	stockIDs, ids map[systemd.Name]jobID
	jobs          []*job
	unused        []job
	// components are the strongly connected ones of more than one job.
	components [][]*job
	// awaitedBy is the other end of each job's waits. Only Awaits needs it.
	awaitedBy [][]jobID
}

// jobID is an index into a Boot's jobs. Edges hold these, so that the boots of a fleet can share them.
type jobID int32

// job is a unit in the graph. Only those that are queued count.
type job struct {
	name         systemd.Name
	pulls, waits []edge
	id           jobID
	// index, low and component belong to the search for cycles.
	index, low, component int32
	// defaults is DefaultDependencies=, and optional is set if only some clusters enable it.
	defaults, optional bool
	masked, queued     bool
}

// edge leads to a job that another pulls in or waits for.
type edge struct {
	to jobID
	// by is what says so, for a wait.
	by ordering
	// written is the word of the configs that says so, or nil.
	written *source.Word
}

func (e edge) at() source.Span {
	if e.written == nil {
		return source.Span{}
	}
	return e.written.Span()
}

type ordering uint8

const (
	byDefault ordering = iota
	after
	before
	wantedBy
)

var orderingKeys = [...]string{after: "After", before: "Before", wantedBy: "WantedBy"}

// Boot returns what systemd starts on a platform. Stock units whose ordering is not known are left out.
func (n *Node) Boot(on Platform) *Boot {
	return cached(&n.boots, on, func() *Boot {
		b := n.stockBoot(n.Image(on.OS).At(on.Release))
		for _, u := range n.Units() {
			if !u.Name.IsTemplate() {
				b.addUnit(n, u.On(on.Systemd), u.Main.Path != "", on.Systemd)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(n.started().installed)) {
			b.addInstalled(n, name)
		}
		b.queue(b.job(defaultTarget))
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
		b.findComponents()
		return b
	})
}

func newBoot(aliases map[systemd.Name]systemd.Name) *Boot {
	return &Boot{aliases: aliases, ids: map[systemd.Name]jobID{}}
}

// jobsAtOnce is how many jobs are allocated together.
const jobsAtOnce = 16

// find returns the job that has the name for its own, or nil.
func (b *Boot) find(name systemd.Name) *job {
	id, found := b.stockIDs[name]
	if !found {
		id, found = b.ids[name]
	}
	if !found {
		return nil
	}
	return b.jobs[id]
}

// job returns that of a name or an alias, and adds it if it is new.
func (b *Boot) job(name systemd.Name) *job {
	if own := b.aliases[name]; own != "" {
		name = own
	}
	j := b.find(name)
	if j == nil {
		if len(b.unused) == 0 {
			b.unused = make([]job, jobsAtOnce)
		}
		j, b.unused = &b.unused[0], b.unused[1:]
		j.name, j.id = name, jobID(len(b.jobs))
		b.ids[name] = j.id
		b.jobs = append(b.jobs, j)
	}
	return j
}

func (j *job) wait(other *job, by ordering, written *source.Word) {
	if j == other {
		return
	}
	if j.waits == nil {
		// Most units wait for a few others.
		j.waits = make([]edge, 0, 4)
	}
	j.waits = append(j.waits, edge{other.id, by, written})
}

func (j *job) pull(other *job, written *source.Word) {
	j.pulls = append(j.pulls, edge{to: other.id, written: written})
}

func (b *Boot) addUnit(n *Node, u *systemd.Unit, whole bool, version target.Systemd) {
	j := b.job(u.Name)
	j.masked = u.Masked || u.Refused()
	if j.masked {
		return
	}
	j.defaults = u.Bool("DefaultDependencies", j.defaults || whole && !u.Partial)
	earlier, later, pulled := u.List("After"), u.List("Before"), Pulls(u)
	for i, other := range earlier {
		j.wait(b.job(systemd.Name(other.Value)), after, &earlier[i])
	}
	for i, other := range later {
		b.job(systemd.Name(other.Value)).wait(j, before, &later[i])
	}
	for i, other := range pulled {
		j.pull(b.job(systemd.Name(other.Value)), &pulled[i])
	}
	for _, mount := range n.mountsFor(u) {
		j.pull(b.job(mount.Name), nil)
		j.wait(b.job(mount.Name), byDefault, nil)
	}
	if triggered, _ := Triggered(u); triggered != "" {
		b.job(triggered).wait(j, byDefault, nil)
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
	j := b.job(name)
	for i, by := range n.started().installed[name] {
		if i < len(written) && written[i].Value == string(by) {
			b.job(by).pull(j, &written[i])
		} else {
			b.job(by).pull(j, nil)
		}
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
		j.pull(b.job("network-online.target"), nil)
		j.wait(b.job("network-online.target"), byDefault, nil)
	}
	j.wait(b.job(systemd.Name(side+"-pre.target")), byDefault, nil)
	if systemd.MountsBeforeTarget.Has(version) && !slices.Contains(options, "nofail") {
		b.job(systemd.Name(side+".target")).wait(j, byDefault, nil)
	}
}

func isNetworkFilesystem(kind string) bool {
	return lists.Get("network-filesystems").Has(strings.TrimPrefix(kind, "fuse."))
}

func (b *Boot) queue(first *job) {
	for next := append(make([]jobID, 0, len(b.jobs)), first.id); len(next) > 0; {
		j := b.jobs[next[len(next)-1]]
		next = next[:len(next)-1]
		if !j.queued && !j.masked {
			j.queued = true
			for _, p := range j.pulls {
				next = append(next, p.to)
			}
		}
	}
}

func (b *Boot) addDefaults(j *job) {
	switch kind := j.name.Type(); kind {
	case "service":
		j.waits = slices.Grow(j.waits, 2)
		j.wait(b.job("sysinit.target"), byDefault, nil)
		j.wait(b.job("basic.target"), byDefault, nil)
	case "socket", "path", "timer":
		j.wait(b.job("sysinit.target"), byDefault, nil)
		b.job(systemd.Name(kind+"s.target")).wait(j, byDefault, nil)
	case "swap":
		b.job("swap.target").wait(j, byDefault, nil)
	case "automount":
		b.job("local-fs.target").wait(j, byDefault, nil)
	}
}

// orderTarget makes a target wait for what it pulls in, unless that waits for the target.
func (b *Boot) orderTarget(t *job) {
	seen := make(map[jobID]bool, len(t.pulls))
	t.waits = slices.Grow(t.waits, len(t.pulls))
	for _, p := range t.pulls {
		j := b.jobs[p.to]
		if j.defaults && !seen[p.to] && !slices.ContainsFunc(j.waits, func(w edge) bool { return w.to == t.id }) {
			t.wait(j, wantedBy, p.written)
		}
		seen[p.to] = true
	}
}

// Starts reports whether the boot queues a unit.
func (b *Boot) Starts(name systemd.Name) bool {
	j := b.find(name)
	return j != nil && j.queued
}
