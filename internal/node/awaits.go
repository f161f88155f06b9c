package node

import (
	"slices"

	"github.com/bootvet/bootvet/internal/program/systemd"
)

// longestSearch is how many orderings are followed from each end. A whole OS has fewer.
const longestSearch = 2_000

// Awaits reports whether a unit starts after another, directly or through others.
//
// It searches from both ends until they meet, and always goes on with the one that has cost less. So it seldom
// has to go through the units around a target that all wait for, or that waits for all.
// Past longestSearch it says that the unit does wait, which raises no finding.
func (b *Boot) Awaits(name, other systemd.Name) bool {
	forward := newSearch(b.job(name).id)
	backward := newSearch(b.job(other).id)
	b.reverse()
	for len(forward.queue) > 0 && len(backward.queue) > 0 {
		waits := b.jobs[forward.queue[0]].waits
		awaitedBy := b.awaitedBy[backward.queue[0]]
		if min(forward.cost+len(waits), backward.cost+len(awaitedBy)) > longestSearch {
			return true
		}
		if forward.cost+len(waits) <= backward.cost+len(awaitedBy) {
			forward.queue = forward.queue[1:]
			for _, w := range waits {
				if backward.seen[w.to] {
					return true
				}
				forward.visit(w.to)
			}
			continue
		}
		backward.queue = backward.queue[1:]
		for _, j := range awaitedBy {
			if forward.seen[j] {
				return true
			}
			backward.visit(j)
		}
	}
	return false
}

// search is a walk of the ordering in one direction, breadth first.
type search struct {
	queue []jobID
	seen  map[jobID]bool
	cost  int
}

func newSearch(start jobID) *search {
	return &search{queue: []jobID{start}, seen: map[jobID]bool{start: true}}
}

func (s *search) visit(j jobID) {
	s.cost++
	if !s.seen[j] {
		s.seen[j] = true
		s.queue = append(s.queue, j)
	}
}

// reverse brings awaitedBy up to date with the jobs.
func (b *Boot) reverse() {
	added := b.jobs[len(b.awaitedBy):]
	b.awaitedBy = append(b.awaitedBy, make([][]jobID, len(added))...)
	for _, j := range added {
		for _, w := range j.waits {
			b.awaitedBy[w.to] = append(b.awaitedBy[w.to], j.id)
		}
	}
}

// WayTo returns the units through which one starts after another, both ends included, or nil.
// Past the first, only those count that the boot queues or that the first pulls in, since no other is waited for.
func (b *Boot) WayTo(name, other systemd.Name) []string {
	first, last := b.job(name), b.job(other)
	pulled := map[jobID]bool{}
	from := map[*job]*job{first: nil}
	cost := 0
	for queue := []*job{first}; len(queue) > 0 && from[last] == nil && cost < longestSearch; queue = queue[1:] {
		cost += len(queue[0].pulls) + len(queue[0].waits)
		for _, p := range queue[0].pulls {
			pulled[p.to] = true
		}
		for _, w := range queue[0].waits {
			to := b.jobs[w.to]
			if _, seen := from[to]; !seen && (to == last || to.queued || pulled[w.to]) {
				from[to] = queue[0]
				queue = append(queue, to)
			}
		}
	}
	if from[last] == nil {
		return nil
	}
	var way []string
	for j := last; j != nil; j = from[j] {
		way = append(way, string(j.name))
	}
	slices.Reverse(way)
	return way
}
