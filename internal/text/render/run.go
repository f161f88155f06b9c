package render

import (
	"maps"
	"slices"

	"github.com/bootvet/bootvet/internal/text/source"
)

// The limits of one template. docs/limits.md states them.
const (
	// MaxDepth bounds the includes, macros and named templates that are open at once.
	MaxDepth = 32
	// MaxOutput bounds the bytes that all its runs produce, intermediate values included.
	MaxOutput = 64 << 20
	// MaxSteps bounds the actions and expressions that all its runs evaluate.
	MaxSteps = 2_000_000
	// MaxRuns bounds the runs that it takes to enter every branch.
	MaxRuns = 64
)

// Run is one rendering. An engine asks it which way to go wherever a condition is not known.
type Run struct {
	*exploration
	// taken has this run's answer for each condition.
	taken map[string]int
	// path is the choices that lead to the branch that is being rendered.
	path  []choice
	depth int
	skips bool
	// unsure has the parts of the template that were left out, and that real values may always give.
	unsure map[source.Span]bool
}

// exploration is what the runs of one template share.
type exploration struct {
	template source.Span
	entered  map[branch]bool
	// waiting are the branches that were seen and not entered, in order, each with the choices that lead to it.
	waiting     []route
	seen        map[branch]bool
	plan        map[string]int
	steps, size int
}

type branch struct {
	site source.Span
	arm  int
}

type choice struct {
	condition string
	arm       int
}

type route struct {
	branch
	choices []choice
}

// Choose returns which of a number of arms to take at a site, and the first if nothing speaks against it.
// Sites with the same condition get the same answer in one run, so that what belongs together is seen together.
// For a test and its negation, give the test's text for both, and turn the answer round.
func (r *Run) Choose(site source.Span, condition string, arms int) int {
	arm := min(r.Peek(condition), arms-1)
	for other := range arms {
		if b := (branch{site, other}); other != arm && !r.seen[b] {
			r.seen[b] = true
			r.waiting = append(r.waiting, route{b, append(r.path[:len(r.path):len(r.path)], choice{condition, other})})
		}
	}
	r.entered[branch{site, arm}] = true
	return arm
}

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

// Within notes that what follows is rendered only because of a choice, until the returned function is called.
// A later run then makes that choice again, to reach the other arms inside.
func (r *Run) Within(condition string) (leave func()) {
	r.path = append(r.path, choice{condition, r.taken[condition]})
	return func() { r.path = r.path[:len(r.path)-1] }
}

// Skip notes that a choice has left out a part that has no alternative. Real values may never do that,
// as where two tests between them cover every release, so nothing follows from what the output lacks.
func (r *Run) Skip() { r.SkipPart(r.template, false) }

// SkipPart is Skip for a known part. isMeant says that the template provides for the values that leave it out.
func (r *Run) SkipPart(part source.Span, isMeant bool) {
	r.skips = true
	if !isMeant {
		r.unsure[part] = true
	}
}

// Spend counts one step that produces some bytes.
func (r *Run) Spend(at source.Span, size int) *Error {
	r.steps++
	r.size += size
	switch {
	case r.steps > MaxSteps:
		return PastLimit.At(at, "the template takes more than the limit of %d steps", MaxSteps)
	case size < 0 || r.size > MaxOutput:
		return PastLimit.At(at, "the template produces more than the limit of %d MiB", MaxOutput>>20)
	}
	return nil
}

// Enter counts an include, a macro or a named template, until Leave is called.
func (r *Run) Enter(at source.Span) *Error {
	r.depth++
	if r.depth > MaxDepth {
		return PastLimit.At(at, "templates are nested deeper than the limit of %d", MaxDepth)
	}
	return r.Spend(at, 0)
}

// Leave ends what Enter began.
func (r *Run) Leave() { r.depth-- }

// Variant is the output of one run.
type Variant struct {
	Output Output
	// Chosen is set if it rests on a choice, so that no real values may give just this text.
	Chosen bool
	// Skips is set if Run.Skip was called.
	Skips bool
	// MayHave are the parts that were left out, and that real values may always give. They are in no order.
	MayHave []source.Span
}

// Result is all that a template can produce, as far as it takes to enter each branch once.
type Result struct {
	Variants []Variant
	// Err ended the runs. The variants before it stand.
	Err *Error
}

// Each runs an engine until every branch has been entered, without trying every combination.
// An engine returns no output and no error for a run that the template itself ends, as with fail.
func Each(template source.Span, engine func(*Run) (Output, *Error)) Result {
	all := &exploration{template: template, entered: map[branch]bool{}, seen: map[branch]bool{}}
	var result Result
	known := map[string]bool{}
	for range MaxRuns {
		run := &Run{exploration: all, taken: map[string]int{}, unsure: map[source.Span]bool{}}
		output, err := engine(run)
		if err != nil {
			result.Err = err
			return result
		}
		if text := output.String(); text != "" && !known[text] {
			known[text] = true
			result.Variants = append(result.Variants, Variant{output, len(run.taken) > 0, run.skips, slices.Collect(maps.Keys(run.unsure))})
		}
		if !all.planNext() {
			return result
		}
	}
	result.Err = NotFollowed.At(template.Slice(0, 0), "some branches lie beyond the limit of %d renderings", MaxRuns)
	return result
}

// planNext aims the next run at every waiting branch whose choices agree with those before it.
func (e *exploration) planNext() bool {
	e.plan = map[string]int{}
	var later []route
	for _, r := range e.waiting {
		switch {
		case e.entered[r.branch]:
		case e.agrees(r.choices):
			for _, c := range r.choices {
				e.plan[c.condition] = c.arm
			}
		default:
			later = append(later, r)
		}
	}
	e.waiting = later
	return len(e.plan) > 0
}

func (e *exploration) agrees(choices []choice) bool {
	for _, c := range choices {
		if arm, planned := e.plan[c.condition]; planned && arm != c.arm {
			return false
		}
	}
	return true
}
