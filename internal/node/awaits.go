package node

import "github.com/bootvet/bootvet/internal/program/systemd"

// Awaits reports whether a unit starts after another, directly or through others.
//
// It searches from both ends, and always goes on with the one that has cost less. A no then costs twice the smaller
// of the two searches, which is short for a target that all wait for, and for a unit that waits for all.
func (b *Boot) Awaits(name, other systemd.Name) bool {
	b.reverse()
	from := b.job(name)
	to := b.job(other)
	forward := search{queue: []*job{from}, seen: map[*job]bool{}}
	backward := search{queue: []*job{to}, seen: map[*job]bool{}}
	for len(forward.queue) > 0 && len(backward.queue) > 0 && !forward.seen[to] && !backward.seen[from] {
		waits := forward.queue[0].waits
		awaitedBy := backward.queue[0].awaitedBy
		if forward.cost+len(waits) <= backward.cost+len(awaitedBy) {
			forward.queue = forward.queue[1:]
			for _, w := range waits {
				forward.visit(w.to)
			}
			continue
		}
		backward.queue = backward.queue[1:]
		for _, j := range awaitedBy {
			backward.visit(j)
		}
	}
	return forward.seen[to] || backward.seen[from]
}

// search is a walk of the ordering in one direction, breadth first.
type search struct {
	queue []*job
	seen  map[*job]bool
	cost  int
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
