package node

import "slices"

// IdleCycles returns the cycles among units that the boot does not start, but that pull each other in.
// They are met by whoever starts one of them.
func (b *Boot) IdleCycles() []Cycle {
	isIdle := func(j *job) bool { return !j.queued && !j.masked && len(j.waits) > 0 }
	pulls := map[[2]*job]bool{}
	for _, j := range b.jobs {
		if isIdle(j) {
			for _, p := range j.pulls {
				pulls[[2]*job{j, p.job}] = true
			}
		}
	}
	if len(pulls) == 0 {
		return nil
	}
	// The search marks its jobs, so it gets copies, with only the waits between two that start together.
	copies := map[*job]*job{}
	var jobs []*job
	for _, j := range b.jobs {
		if isIdle(j) {
			copies[j] = &job{name: j.name, defaults: j.defaults, optional: true, queued: true, waits: j.waits}
			jobs = append(jobs, copies[j])
		}
	}
	for _, j := range jobs {
		j.waits = slices.DeleteFunc(slices.Clone(j.waits), func(w Wait) bool {
			return copies[w.to] == nil || !pulls[[2]*job{w.from, w.to}] && !pulls[[2]*job{w.to, w.from}]
		})
		for i, w := range j.waits {
			j.waits[i].from, j.waits[i].to = j, copies[w.to]
		}
	}
	return (&Boot{components: findComponents(jobs)}).Cycles()
}
