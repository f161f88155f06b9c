package validate

import (
	"cmp"
	"slices"

	"github.com/bootvet/bootvet/internal/fix"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// mostChecks bounds how often Fix checks the input, so that its time stays linear however many fixes fail.
const mostChecks = 48

const notTried = "the run reached its limit of checks before this one was proved: run --fix again"

// state is the input with some findings fixed, and what a check then gives.
type state struct {
	files  fix.Overlay
	report *Report
	// clusters are those that read a file which has a fix.
	clusters []fix.Cluster
}

// checker checks states of one input, and counts how often.
type checker struct {
	check  func(fix.Overlay, *watch) (*Report, error)
	checks int
}

func (c *checker) stateOf(files fix.Overlay, watched map[string]bool) (state, error) {
	c.checks++
	w := &watch{files: watched}
	report, err := c.check(files, w)
	return state{files, report, w.clusters}, err
}

// standing is how far a fix has come in a round.
type standing uint8

const (
	onTrial standing = iota
	// waiting shares a suspicion with others, and is tried after them.
	waiting
	proved
	held
)

// round looks for the most fixes of one check that hold together. Each trial has all that are
// left, and each objection names its suspects, so the trials do not multiply with the fixes.
type round struct {
	*checker
	start    state
	watched  map[string]bool
	findings []Finding
	standing []standing
	reasons  []string
	// blamed has the fix that was held for each objection, in case that comes again without it.
	blamed map[string]int

	// end is the state with the proved fixes made, and result what they changed.
	end    state
	result *fix.Result
}

// newRound checks the files once more, to keep the clusters that the report's fixes reach.
func (c *checker) newRound(from state) (*round, error) {
	r := &round{checker: c, watched: map[string]bool{}, blamed: map[string]int{}, start: from, end: from}
	files := boundary.Of(from.files)
	for _, edit := range editsOf(fixable(from.report.Findings)) {
		r.watched[files.Real(edit.At.File())] = true
	}
	if len(r.watched) == 0 {
		return r, nil
	}
	var err error
	r.start, err = c.stateOf(from.files, r.watched)
	if err != nil {
		return nil, err
	}
	r.findings = fixable(r.start.report.Findings)
	r.standing, r.reasons = make([]standing, len(r.findings)), make([]string, len(r.findings))
	return r, nil
}

func (r *round) run() error {
	for r.checks < mostChecks {
		if !slices.Contains(r.standing, onTrial) {
			r.move(waiting, onTrial)
		}
		if !slices.Contains(r.standing, onTrial) {
			break
		}
		if err := r.try(); err != nil {
			return err
		}
	}
	return nil
}

func (r *round) move(from, to standing) {
	for i := range r.standing {
		if r.standing[i] == from {
			r.standing[i] = to
		}
	}
}

// try makes the fixes that are on trial beside the proved ones. It proves them all, or else sets some aside.
func (r *round) try() error {
	batch := fix.Batch{Real: boundary.Of(r.start.files).Real}
	var members []int
	var fixed []Finding
	for i, f := range r.findings {
		if r.standing[i] == onTrial || r.standing[i] == proved {
			members, fixed = append(members, i), append(fixed, f)
			batch.Fixes, batch.Proved = append(batch.Fixes, f.edits), append(batch.Proved, r.standing[i] == proved)
		}
	}
	result, objections := batch.Apply()
	if len(objections) > 0 {
		r.checks++
		r.hear(objections, members)
		return nil
	}
	files, err := r.start.files.With(result)
	if err != nil {
		return err
	}
	next, err := r.stateOf(files, r.watched)
	if err != nil {
		return err
	}
	objections = batch.Prove(r.start.clusters, next.clusters)
	objections = append(objections, regressions(r.start.report, next.report, fixed, batch.Proved)...)
	if len(objections) > 0 {
		r.hear(objections, members)
		return nil
	}
	r.move(onTrial, proved)
	r.end, r.result = state{files: files, report: next.report}, result
	return nil
}

// hear holds back each fix that is to blame. Of several suspects, half must wait.
func (r *round) hear(objections []fix.Objection, members []int) {
	// What is certain comes first, since it may explain the rest.
	rank := func(o fix.Objection) int {
		if o.Certain {
			return 0
		}
		return len(o.Suspects)
	}
	slices.SortStableFunc(objections, func(a, b fix.Objection) int { return rank(a) - rank(b) })
	isOut := func(suspect int) bool { return r.standing[members[suspect]] != onTrial }
	for _, o := range objections {
		if innocent, recurs := r.blamed[o.Subject]; recurs && !o.Certain {
			if _, wasTried := slices.BinarySearch(members, innocent); !wasTried {
				r.standing[innocent], r.reasons[innocent] = waiting, ""
				delete(r.blamed, o.Subject)
			}
		}
		switch {
		case o.Certain:
			for _, suspect := range o.Suspects {
				r.setAside(members[suspect], held, o.Reason)
			}
		case slices.ContainsFunc(o.Suspects, isOut):
		case len(o.Suspects) == 1:
			r.setAside(members[o.Suspects[0]], held, o.Reason)
			r.blamed[o.Subject] = members[o.Suspects[0]]
		default:
			for _, suspect := range o.Suspects[len(o.Suspects)/2:] {
				r.setAside(members[suspect], waiting, "")
			}
		}
	}
}

func (r *round) setAside(i int, as standing, reason string) {
	if r.standing[i] != held {
		r.standing[i], r.reasons[i] = as, reason
	}
}

// fixed returns the findings whose fixes were proved.
func (r *round) fixed() (findings []Finding) {
	for i, f := range r.findings {
		if r.standing[i] == proved {
			findings = append(findings, f)
		}
	}
	return findings
}

// held says why each fix of a round that proved none was not made.
func (r *round) held() (all []HeldFix) {
	next := 0
	for _, f := range r.start.report.Findings {
		reason := f.doubt
		if f.Fixable {
			reason = cmp.Or(r.reasons[next], notTried)
			next++
		}
		if reason != "" && f.Severity != Info && !f.generated {
			all = append(all, HeldFix{f, secret.Prose(reason)})
		}
	}
	return all
}

func fixable(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !f.Fixable })
}

func editsOf(findings []Finding) []source.Edit {
	var edits []source.Edit
	for _, f := range findings {
		edits = append(edits, f.edits...)
	}
	return edits
}
