// Package format knows which program reads each path on a node, and what that
// program makes of a file: whether it sees it at all, and which parts it
// refuses or passes over. places.go maps paths to formats, and each format has
// a file of its own.
package format

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// File is a regular file as it will lie on the node.
type File struct {
	Path string
	// Text is nil if the content cannot be known.
	Text *source.Text
	// Appended is set when Text is only added to a file that the OS ships.
	Appended bool
	Mode     int
	// ModeUnknown is set when the file keeps the mode that the OS gave it, or a template has yet to give one.
	ModeUnknown bool
	// User and Group are names or numbers, and empty for root.
	User, Group string
	// PathAt, ModeAt and UserAt are where the config says so.
	PathAt, ModeAt, UserAt source.Span
}

// Node is what a reader may ask about the machine around a file.
type Node interface {
	Target() *target.Set
	// Names reports whether another delivered file, unit or link names the path.
	Names(path string) bool
	// Sets reports whether a delivered file or unit, other than that at except, has NAME=.
	Sets(variable, except string) bool
	// Mentions reports whether one of them holds a phrase. Each new phrase costs a search.
	Mentions(phrase, except string) bool
}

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

// format is a grammar, and how the program that reads it takes mistakes.
type format struct {
	program string
	// refusal is what happens when the program refuses the file, and fatal
	// whether a service then fails.
	refusal string
	fatal   bool
	// keepsCR is set when a carriage return stays a part of the line, and
	// skipsBOM when a byte-order mark does no harm.
	keepsCR, skipsBOM bool
	// access checks mode and owner, and read the content. Either may be nil.
	access, read func(*reading)
}

// reading is one file on its way through its format.
type reading struct {
	File
	format
	node     Node
	scripts  *Scripts
	problems []Problem
}

// Read returns what the program that reads the file will make of it.
func Read(file File, node Node, scripts *Scripts) []Problem {
	r := reading{File: file, node: node, scripts: scripts}
	if !r.locate() {
		return r.problems
	}
	if r.access != nil && !r.ModeUnknown {
		r.access(&r)
	}
	if r.read != nil && r.Text != nil && r.Text.Data != "" && r.decodable() {
		r.read(&r)
		r.dropTemplated()
	}
	return r.problems
}

// maxProblems is how many problems a file may have before the rest of it is
// let be. One with so many is of another format altogether.
const maxProblems = 50

func (r *reading) isHopeless() bool { return len(r.problems) >= maxProblems }

// suspects records a problem with consequences of its own, short of a failure.
// The result is valid until the next problem is recorded.
func (r *reading) suspects(kind Kind, at source.Span, what, then, instead string) *Problem {
	r.problems = append(r.problems, Problem{
		Kind: kind, At: at, What: what, Then: then, Instead: instead, Reach: target.Reach{Extent: target.Surely},
	})
	return &r.problems[len(r.problems)-1]
}

// refuses records a problem for which the program rejects the whole file.
func (r *reading) refuses(kind Kind, at source.Span, what, instead string) *Problem {
	p := r.suspects(kind, at, what, cmp.Or(r.refusal, r.program+" cannot use it"), instead)
	p.Fatal = r.fatal
	return p
}

// skips records a problem for which the program passes over one setting.
func (r *reading) skips(kind Kind, at source.Span, what, instead string) *Problem {
	return r.suspects(kind, at, what, r.program+" ignores it", instead)
}

// verdict is reading.refuses or reading.skips.
type verdict func(kind Kind, at source.Span, what, instead string) *Problem

func (p *Problem) replace(at source.Span, text string) {
	p.Fix = []source.Edit{{At: at, New: text}}
}

// end is the place to blame for something that the whole file lacks. No other problem starts there.
func (r *reading) end() source.Span {
	end := r.Text.All().Trim().End
	return r.Text.Span(end-1, end)
}

func (r *reading) name() string { return path.Base(r.Path) }

// dropTemplated forgets the problems on lines that something has yet to fill in.
func (r *reading) dropTemplated() {
	if len(r.problems) == 0 {
		return
	}
	data := r.Text.Data
	hasBlocks := strings.Contains(data, "{% ") || strings.Contains(data, "{%-") ||
		strings.Contains(data, "{{ end") || strings.Contains(data, "{{- end") || strings.Contains(data, "{{end")
	rewritten := r.program != shell && r.node.Names(r.Path)
	templated := map[int]bool{}
	kept := r.problems[:0]
	for _, p := range r.problems {
		if p.At.Text == r.Text {
			number := r.Text.LineOf(p.At.Start)
			if _, seen := templated[number]; !seen {
				templated[number] = isTemplated(r.Text.Line(number).String(), rewritten)
			}
			if hasBlocks || templated[number] || r.program != shell && strings.Contains(p.At.String(), "${") {
				continue
			}
		}
		kept = append(kept, p)
	}
	r.problems = kept
}

// isTemplated reports whether a line holds a placeholder. In a file that a
// script may rewrite, $NAME, <name>, @NAME@ and NAME_IN_CAPITALS count too.
func isTemplated(line string, rewritten bool) bool {
	if _, rest, found := strings.Cut(line, "{{"); found && strings.Contains(rest, "}}") {
		return true
	}
	if !rewritten {
		return false
	}
	// What comes before an = is a key, which may well be in capitals.
	value := line[strings.IndexByte(line, '=')+1:]
	return strings.ContainsAny(line, "$<@%") || slices.ContainsFunc(strings.Fields(value), func(word string) bool {
		return word != strings.ToLower(word) && word == strings.ToUpper(word)
	})
}
