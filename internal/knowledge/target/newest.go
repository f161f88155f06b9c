package target

// NewestOf returns the newest version of a component that the set may have, of those in the tables.
func (s *Set) NewestOf(c Component) (newest Version) {
	s.OnComponent(c, func(v Version) bool {
		if v != future {
			newest = max(newest, v)
		}
		return true
	})
	return newest
}
