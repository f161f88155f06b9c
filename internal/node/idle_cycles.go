package node

import "slices"

// IdleCycles returns the cycles among units that the boot does not start, but that pull each other in.
// They are met by whoever starts one of them.
func (b *Boot) IdleCycles() []Cycle {
	isIdle := func(j *job) bool { return !j.queued && !j.masked && len(j.waits) > 0 }
	together := map[[2]jobID]bool{}
	for _, j := range b.jobs {
		for _, p := range j.pulls {
			if isIdle(j) && isIdle(b.jobs[p.to]) {
				together[[2]jobID{j.id, p.to}], together[[2]jobID{p.to, j.id}] = true, true
			}
		}
	}
	if len(together) == 0 {
		return nil
	}
	// The search marks its jobs, so it gets copies, with only the waits between two that start together.
	idle := &Boot{jobs: make([]*job, len(b.jobs))}
	for i, j := range b.jobs {
		isApart := func(w edge) bool { return !together[[2]jobID{j.id, w.to}] }
		idle.jobs[i] = &job{name: j.name, id: j.id, defaults: j.defaults, optional: true, queued: isIdle(j)}
		if isIdle(j) {
			idle.jobs[i].waits = slices.DeleteFunc(slices.Clone(j.waits), isApart)
		}
	}
	idle.findComponents()
	return idle.Cycles()
}
