package fault

import "github.com/bootvet/bootvet/internal/knowledge/target"

// Severity is how much a fault matters. docs/targets.md gives the rule.
type Severity uint8

// The severities. A fault of severity None is not reported.
const (
	None Severity = iota
	Info
	Warning
	Error
)

// The most that each outcome, extent and doubt allows.
var (
	byOutcome = [...]Severity{Nothing: None, Harmless: Info, Unintended: Warning, Fails: Error}
	byExtent  = [...]Severity{target.Nowhere: None, target.Somewhere: Warning, target.Surely: Error}
	byDoubt   = [...]Severity{Sure: Error, Unsure: Warning, Unlikely: Info}
)

// Severity weighs what comes of the fault, where it holds and how sure that is.
func (f Fault) Severity() Severity {
	return min(byOutcome[f.Outcome], byExtent[f.Extent()], byDoubt[f.Doubt])
}

// Extent returns how much of the target the fault reaches, given its age.
func (f Fault) Extent() target.Extent {
	switch {
	case f.Reach == nil:
		return target.Surely
	case f.Age == TooNew:
		return f.Reach.UnlessTooNew().Extent
	case f.Age == Invalid:
		return f.Reach.AsBadValue().Extent
	}
	return f.Reach.Extent
}
