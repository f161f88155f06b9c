package node

import (
	"slices"

	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Wait is that one unit starts after another.
type Wait struct {
	// Key is the directive that says so: After, Before or WantedBy. It is empty for a default dependency.
	Key string
	// At is where the configs say so, if they do.
	At source.Span

	from, to *job
}

func (b *Boot) waitOf(j *job, e edge) Wait {
	return Wait{Key: orderingKeys[e.by], At: e.at(), from: j, to: b.jobs[e.to]}
}

// Unit returns the unit that waits.
func (w Wait) Unit() systemd.Name { return w.from.name }

// For returns the unit that it waits for.
func (w Wait) For() systemd.Name { return w.to.name }

// Cycle is units that each wait for the next, and the last for the first.
type Cycle struct {
	// Waits start with the one in the configs that is most likely the mistake.
	Waits []Wait
	// Optional is set if a unit in it is enabled only in some clusters.
	Optional bool
}

// Cycles returns one shortest cycle for each strongly connected component that
// the configs have a part in. It takes linear time.
func (b *Boot) Cycles() []Cycle {
	var cycles []Cycle
	for _, members := range b.components {
		if blamed, found := b.mostSuspect(members); found {
			cycles = append(cycles, b.cycleThrough(blamed))
		}
	}
	return cycles
}

// OnCycles returns the places of all the configs' orderings that lie on some cycle.
func (b *Boot) OnCycles() map[source.Span]bool {
	places := map[source.Span]bool{}
	for _, members := range b.components {
		for _, j := range members {
			for _, w := range j.waits {
				places[w.at()] = places[w.at()] || b.jobs[w.to].component == j.component
			}
		}
	}
	return places
}

func (b *Boot) findComponents() {
	search := componentSearch{Boot: b}
	for _, j := range b.jobs {
		if j.queued && j.index == 0 {
			search.visit(j)
		}
	}
}

// componentSearch is Tarjan's search for strongly connected components.
type componentSearch struct {
	*Boot
	visited int32
	stack   []*job
}

func (s *componentSearch) visit(j *job) {
	s.visited++
	j.index = s.visited
	j.low = s.visited
	start := len(s.stack)
	s.stack = append(s.stack, j)
	for _, w := range j.waits {
		switch to := s.jobs[w.to]; {
		case !to.queued || to.component != 0:
		case to.index == 0:
			s.visit(to)
			j.low = min(j.low, to.low)
		default:
			j.low = min(j.low, to.index)
		}
	}
	if j.low != j.index {
		return
	}
	members := s.stack[start:]
	for _, member := range members {
		member.component = j.index
	}
	if len(members) > 1 {
		s.components = append(s.components, slices.Clone(members))
	}
	s.stack = s.stack[:start]
}

func (b *Boot) mostSuspect(members []*job) (blamed Wait, found bool) {
	for _, j := range members {
		for _, e := range j.waits {
			w := b.waitOf(j, e)
			if w.to.component == j.component && w.At.File() != "" && (!found || w.suspicion() > blamed.suspicion()) {
				blamed, found = w, true
			}
		}
	}
	return blamed, found
}

// suspicion ranks the orderings in a component. The mistake is nearly always one
// that puts something late in the boot ahead of something early.
func (w Wait) suspicion() int {
	early := stage(w.from)
	late := stage(w.to)
	if w.Key == "WantedBy" {
		return 2*(late-early) - 1
	}
	return 2 * (late - early)
}

// The stages of a boot, in order.
const (
	beforeMounts = iota
	mounting
	earlyServices
	sysinit
	listening
	basic
	network
	networkOnline
	services
	workloads
	multiUser
)

// stage says roughly how late in the boot a unit belongs.
func stage(j *job) int {
	switch j.name {
	case "local-fs-pre.target":
		return beforeMounts
	case "local-fs.target", "swap.target":
		return earlyServices
	case "sysinit.target":
		return sysinit
	case "sockets.target", "paths.target", "basic.target":
		return basic
	case "network-pre.target", "network.target", "NetworkManager.service", "systemd-networkd.service":
		return network
	case "network-online.target":
		return networkOnline
	case "crio.service", "kubelet.service", "docker.service":
		return workloads
	case "multi-user.target":
		return multiUser
	}
	switch kind := j.name.Type(); {
	case kind == "mount" || kind == "swap" || kind == "automount":
		return mounting
	case !j.defaults:
		return earlyServices
	case kind == "socket" || kind == "path":
		return listening
	}
	return services
}

// cycleThrough finds the shortest way back from the end of a wait to its start.
func (b *Boot) cycleThrough(first Wait) Cycle {
	reachedBy := map[*job]Wait{first.to: first}
	for next := []*job{first.to}; len(next) > 0 && reachedBy[first.from].from == nil; next = next[1:] {
		for _, e := range next[0].waits {
			w := b.waitOf(next[0], e)
			if _, seen := reachedBy[w.to]; !seen && w.to.component == first.to.component {
				reachedBy[w.to] = w
				next = append(next, w.to)
			}
		}
	}
	var cycle Cycle
	for j := first.from; ; j = reachedBy[j].from {
		cycle.Waits = append(cycle.Waits, reachedBy[j])
		cycle.Optional = cycle.Optional || j.optional
		if j == first.to {
			slices.Reverse(cycle.Waits)
			return cycle
		}
	}
}
