package render

// Answer returns this run's arm for a condition. Unlike Choose, it asks for no run that takes another.
func (r *Run) Answer(condition string) int {
	if _, decided := r.taken[condition]; !decided {
		r.taken[condition] = r.plan[condition]
	}
	return r.taken[condition]
}
