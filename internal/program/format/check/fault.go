package check

import (
	"cmp"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The codes of a file's faults.
const (
	NeverRead         fault.Code = "never-read"
	Permissions       fault.Code = "permissions"
	Encoding          fault.Code = "encoding"
	StillEncoded      fault.Code = "still-encoded"
	Syntax            fault.Code = "syntax"
	UnknownKey        fault.Code = "unknown-key"
	BadValue          fault.Code = "bad-value"
	Missing           fault.Code = "missing"
	Obsolete          fault.Code = "obsolete"
	NoEffect          fault.Code = "no-effect"
	DropsStock        fault.Code = "drops-stock"
	ScriptSyntax      fault.Code = "script-syntax"
	ScriptInterpreter fault.Code = "script-interpreter"
	ScriptCommand     fault.Code = "script-command"
	ScriptVariable    fault.Code = "script-variable"
)

// MaxFaults is how many faults a file may have before the rest of it is
// left unread. One with so many is of another format altogether.
const MaxFaults = 50

// HasTooManyFaults reports whether the rest of the file should be left unread.
func (r *Reading) HasTooManyFaults() bool { return len(r.Faults) >= MaxFaults }

// Suspects records a fault with an effect of its own, short of a failure.
// The result is valid until the next fault is recorded.
func (r *Reading) Suspects(code fault.Code, at source.Span, message, effect, hint string) *fault.Fault {
	r.Faults = append(r.Faults, fault.Fault{
		Code:    code,
		At:      at,
		Outcome: fault.Unintended,
		Message: message,
		Effect:  effect,
		Hint:    hint,
	})
	return &r.Faults[len(r.Faults)-1]
}

// Refuses records a fault for which the program rejects the whole file.
func (r *Reading) Refuses(code fault.Code, at source.Span, message, hint string) *fault.Fault {
	f := r.Suspects(code, at, message, cmp.Or(r.Refusal, r.Program+" cannot use it"), hint)
	f.Outcome = cmp.Or(r.Outcome, fault.Unintended)
	return f
}

// MayRefuse is Refuses where something that bootvet cannot see may put the fault right.
func (r *Reading) MayRefuse(code fault.Code, at source.Span, message, hint string) *fault.Fault {
	f := r.Refuses(code, at, message, hint)
	f.Doubt = fault.Unsure
	return f
}

// MayFail records a fault with an effect of its own, which is a failure unless something puts it right.
func (r *Reading) MayFail(code fault.Code, at source.Span, message, effect, hint string) *fault.Fault {
	f := r.Suspects(code, at, message, effect, hint)
	f.Outcome = fault.Fails
	f.Doubt = fault.Unsure
	return f
}

// Skips records a fault for which the program passes over one setting.
func (r *Reading) Skips(code fault.Code, at source.Span, message, hint string) *fault.Fault {
	return r.Suspects(code, at, message, r.Program+" ignores it", hint)
}

// DoubtAll is for a file that the program may never read as it stands.
func (r *Reading) DoubtAll() {
	for i := range r.Faults {
		r.Faults[i].Doubted(fault.Unsure)
	}
}

// verdict is Reading.Refuses or Reading.Skips.
type verdict func(code fault.Code, at source.Span, message, hint string) *fault.Fault

// Replace returns the fix that puts the text in place of a span.
func Replace(at source.Span, text string) []source.Edit {
	return []source.Edit{{At: at, New: text}}
}
