package node

import "github.com/bootvet/bootvet/internal/program/systemd"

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
