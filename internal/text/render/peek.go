package render

// Peek returns the arm that this run takes for a condition, as Choose does, but asks for no run that takes another.
// It is for a site whose other arms may turn out to have nothing to check.
func (r *Run) Peek(condition string) int {
	arm, decided := r.taken[condition]
	if !decided {
		arm = r.plan[condition]
		r.taken[condition] = arm
	}
	return arm
}
