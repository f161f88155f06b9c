package quadlet

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Refusal is what comes of a file that Quadlet refuses.
const Refusal = "Quadlet generates no service from the file"

// The codes of faults about a Quadlet file that is not in the input. Their Subject is its name, with which their
// Message ends. Every other fault has a code of package check.
const (
	// Absent is a value that names it.
	Absent fault.Code = "quadlet-absent"
	// Orphan is a drop-in that amends it.
	Orphan fault.Code = "quadlet-orphan"
)

// located is a fault with the text of the file that has it.
type located struct {
	fault.Fault
	in *source.Text
}

// report records a fault. The result is valid until the next one is recorded.
//
// An old version that is free of it has mostly not read that far, so it counts as Invalid unless the caller says otherwise.
func (r *run) report(in *source.Text, f fault.Fault) *fault.Fault {
	if f.Reach == nil {
		f.Age = fault.Invalid
	}
	r.faults = append(r.faults, located{f, in})
	return &r.faults[len(r.faults)-1].Fault
}

// suspect records a fault in a value that Quadlet takes, though not as it was meant.
func (r *run) suspect(code fault.Code, at source.Span, message, effect, hint string) *fault.Fault {
	f := fault.Fault{Code: code, At: at, Outcome: fault.Unintended, Message: message, Effect: effect, Hint: hint}
	return r.report(at.Text, f)
}

// neverRead records that Quadlet passes over a file.
func (r *run) neverRead(file File, message, hint string) *fault.Fault {
	return r.report(file.Text, fault.Fault{
		Code:    check.NeverRead,
		At:      file.At,
		Outcome: fault.Unintended,
		Message: message,
		Effect:  "the file has no effect",
		Hint:    hint,
	})
}

// refuse records a value for which Quadlet writes no service. Unlike Quadlet, the model goes on to find the others.
func (u *unit) refuse(at source.Span, message, hint string) *fault.Fault {
	u.refused = true
	f := u.suspect(check.BadValue, at, message, Refusal, hint)
	f.Outcome = fault.Fails
	return f
}

// lacks records that Quadlet writes no service for want of a key, which something at a place needs.
func (u *unit) lacks(key string, at source.Span, message, hint string) {
	if u.isPartial {
		return
	}
	u.refused = true
	if u.lostDropIn {
		return
	}
	f := fault.Fault{Code: check.Missing, At: at, Outcome: fault.Fails, Message: message, Effect: Refusal, Hint: hint}
	if u.main.isForm() {
		f.Doubt = fault.Unlikely
	}
	if typo := u.typoFor(key); !typo.IsZero() {
		f.At = typo
	}
	if f.At.IsZero() {
		f.At = u.main.end()
		u.report(u.main.Text, f)
		return
	}
	u.report(f.At.Text, f)
}

// isForm reports whether a file leaves so many settings blank that it is there to be copied and filled in.
func (d *document) isForm() bool {
	const fewestBlanks = 3
	blanks := 0
	for _, s := range d.sections {
		for _, e := range s.entries {
			if e.value.Value == "" {
				blanks++
			}
		}
	}
	return blanks >= fewestBlanks
}

// lacksRequired is lacks for a key that every file of the kind needs.
func (u *unit) lacksRequired(key string) {
	u.lacks(key, source.Span{}, "["+u.kind+"] has no "+key+"= key", "add "+key+"=")
}

// identity is what the faults of several runs share if they are one. Failures at one place are, whatever their words.
type identity struct {
	at      source.Span
	message string
}

func (f located) identity() identity {
	if f.Outcome == fault.Fails && f.Code == check.BadValue {
		return identity{at: f.At}
	}
	return identity{f.At, f.Message}
}

// foldFaults makes one fault of those that several runs share, and says on which versions it holds.
func foldFaults(runs []*run, set *target.Set) map[*source.Text][]fault.Fault {
	var distinct []located
	holdsIn := map[identity][]*run{}
	for _, r := range runs {
		for _, f := range r.faults {
			id := f.identity()
			if holdsIn[id] == nil {
				distinct = append(distinct, f)
			}
			holdsIn[id] = slices.Compact(append(holdsIn[id], r))
		}
	}
	reachOf := func(some []*run) target.Reach {
		return set.OnComponent(target.Podman, func(v target.Version) bool {
			return slices.Contains(some, runs[slices.IndexFunc(runs, func(r *run) bool { return v >= r.alikeFrom })])
		})
	}
	// With no version known, what only an old podman trips on is no fault.
	olderCount := reachOf(runs[1:]).UnlessTooNew().Extent != target.Nowhere
	faults := map[*source.Text][]fault.Fault{}
	for _, f := range distinct {
		switch holding := holdsIn[f.identity()]; {
		case holding[0] != runs[0] && !olderCount:
			continue
		case f.Reach != nil, len(holding) == len(runs):
		case holding[0] != runs[0]:
			f.Reach, f.Age = new(reachOf(holding)), fault.TooNew
		case olderCount || f.Age == fault.Varies:
			f.Reach = new(reachOf(holding))
		}
		faults[f.in] = append(faults[f.in], f.Fault)
	}
	return faults
}
