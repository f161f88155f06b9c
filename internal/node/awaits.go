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
	b.reverse()
	forward := newSearch(b.job(name))
	backward := newSearch(b.job(other))
	for len(forward.queue) > 0 && len(backward.queue) > 0 {
		waits := forward.queue[0].waits
		awaitedBy := backward.queue[0].awaitedBy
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
	queue []*job
	seen  map[*job]bool
	cost  int
}

func newSearch(start *job) *search {
	return &search{queue: []*job{start}, seen: map[*job]bool{start: true}}
}

func (s *search) visit(j *job) {
	s.cost++
	if !s.seen[j] {
		s.seen[j] = true
		s.queue = append(s.queue, j)
	}
}

func (b *Boot) reverse() {
	if b.reversed {
		return
	}
	b.reversed = true
	for _, j := range b.jobs {
		for _, w := range j.waits {
			w.to.awaitedBy = append(w.to.awaitedBy, j)
		}
	}
}

// WayTo returns the units through which one starts after another, both ends included, or nil.
// Past the first, only those count that the boot queues or that the first pulls in, since no other is waited for.
func (b *Boot) WayTo(name, other systemd.Name) []string {
	first, last := b.job(name), b.job(other)
	pulled := map[*job]bool{}
	from := map[*job]*job{first: nil}
	cost := 0
	for queue := []*job{first}; len(queue) > 0 && from[last] == nil && cost < longestSearch; queue = queue[1:] {
		cost += len(queue[0].pulls) + len(queue[0].waits)
		for _, p := range queue[0].pulls {
			pulled[p.job] = true
		}
		for _, w := range queue[0].waits {
			if _, seen := from[w.to]; !seen && (w.to == last || w.to.queued || pulled[w.to]) {
				from[w.to] = queue[0]
				queue = append(queue, w.to)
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
