package check

import (
	"cmp"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Kind is what sort of mistake a problem is.
type Kind uint8

// The kinds of problem.
const (
	NeverRead Kind = iota
	Permissions
	Encoding
	StillEncoded
	Syntax
	UnknownKey
	BadValue
	Missing
	Obsolete
	NoEffect
	DropsStock
	ScriptSyntax
	ScriptInterpreter
	ScriptCommand
	ScriptVariable
)

// Problem is one thing that a program will not take as it was meant.
type Problem struct {
	Kind Kind
	At   source.Span
	// Cause is a further span in which other problems are only echoes of this one.
	Cause source.Span
	// What is wrong, what happens Then on the node, and what to write Instead.
	What, Then, Instead string
	// Fatal is set when a service fails, and not only a setting is lost.
	Fatal bool
	// Reach is where the problem holds.
	Reach target.Reach
	// Fix is the one right change to the text, if there is one.
	Fix []source.Edit
	// Mode is the mode that would mend the problem, or zero.
	Mode int
}

// maxProblems is how many problems a file may have before the rest of it is
// left unread. One with so many is of another format altogether.
const maxProblems = 50

// HasTooManyProblems reports whether the rest of the file should be left unread.
func (r *Reading) HasTooManyProblems() bool { return len(r.Problems) >= maxProblems }

// Suspects records a problem with consequences of its own, short of a failure.
// The result is valid until the next problem is recorded.
func (r *Reading) Suspects(kind Kind, at source.Span, what, then, instead string) *Problem {
	r.Problems = append(r.Problems, Problem{
		Kind: kind, At: at, What: what, Then: then, Instead: instead, Reach: target.Reach{Extent: target.Surely},
	})
	return &r.Problems[len(r.Problems)-1]
}

// Refuses records a problem for which the program rejects the whole file.
func (r *Reading) Refuses(kind Kind, at source.Span, what, instead string) *Problem {
	p := r.Suspects(kind, at, what, cmp.Or(r.Refusal, r.Program+" cannot use it"), instead)
	p.Fatal = r.Fatal
	return p
}

// Skips records a problem for which the program passes over one setting.
func (r *Reading) Skips(kind Kind, at source.Span, what, instead string) *Problem {
	return r.Suspects(kind, at, what, r.Program+" ignores it", instead)
}

// verdict is Reading.Refuses or Reading.Skips.
type verdict func(kind Kind, at source.Span, what, instead string) *Problem

// Replace gives the problem a fix that puts the text in place of a span.
func (p *Problem) Replace(at source.Span, text string) {
	p.Fix = []source.Edit{{At: at, New: text}}
}
