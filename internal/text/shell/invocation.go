package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Invocation is a command line with its wrappers, such as env, sudo and timeout, taken off.
type Invocation struct {
	// Argv is the command that runs in the end.
	Argv []source.Word
	// Wrappers are the programs that were taken off, the outermost first.
	Wrappers []source.Word
	// Elsewhere is set if a wrapper changes the root or the mounts, so that a path may mean another file.
	Elsewhere bool
	// Inline is the code of sh -c CODE, and File the script of bash FILE or python FILE. At most one has a value.
	Inline, File source.Word
	// Args are what that code gets as $1, $2 and so on.
	Args []source.Word
}

// Unwrap returns what a command line, which must not be empty, ends up running.
func Unwrap(argv []source.Word) (call Invocation) {
	call.unwrap(argv)
	return call
}

// unwrap fills an empty Invocation in, and returns the program that runs in the end.
func (call *Invocation) unwrap(argv []source.Word) *program {
	call.Argv = argv
	p := lookUp(argv[0].Value)
	for p.is(Wrapper) {
		inner := p.wrapped(call.Argv[1:])
		if len(inner) == 0 {
			break
		}
		call.Wrappers = append(call.Wrappers, call.Argv[0])
		call.Elsewhere = call.Elsewhere || p.is(runsElsewhere)
		call.Argv, p = inner, lookUp(inner[0].Value)
	}
	args := call.Argv[1:]
	switch {
	case p.is(isShell):
		i, inline := p.shellOperand(args)
		if i < len(args) && inline {
			call.Inline, call.Args = args[i], args[min(i+2, len(args)):]
		} else if i < len(args) {
			call.File, call.Args = args[i], args[i+1:]
		}
	case p.is(isInterpreter):
		options, rest := p.leadingOptions(args)
		if len(rest) > 0 && !hasOption(options, p.unless...) {
			call.File, call.Args = rest[0], rest[1:]
		}
	}
	return p
}

// wrapped returns the command among a wrapper's arguments, if there is one.
func (p *program) wrapped(args []source.Word) []source.Word {
	for skips := p.skips; ; args = args[1:] {
		var options []Option
		options, args = p.leadingOptions(args)
		switch {
		case len(args) == 0 || hasOption(options, p.unless...):
			return nil
		case skips > 0:
			skips--
		case !isGap(args[0]) && !isAssignment(args[0].Value) && args[0].Value != "-":
			return args
		}
	}
}

// isGap reports whether a word is a variable of which nothing is known, and which may stand for any number of words.
func isGap(word source.Word) bool { return word.Unknown && word.Value == "" }

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && syntax.ValidName(name)
}

// shellOperand returns the index of a shell's first operand, or len(args), and whether -c makes that its code.
func (p *program) shellOperand(args []source.Word) (index int, inline bool) {
	readsInput := false
	for ; index < len(args); index++ {
		word := args[index].Value
		if word == "--" || word == "-" {
			index++
			break
		}
		if len(word) < 2 || word[0] != '-' && word[0] != '+' || strings.Contains(word, " ") {
			break
		}
		if word[1] != '-' {
			inline = inline || strings.Contains(word, "c")
			readsInput = readsInput || strings.Contains(word, "s")
			// Each o takes the name of an option, wherever it is in the cluster, as in -oe pipefail.
			index += strings.Count(word, "o") + strings.Count(word, "O")
		} else if p.takesValue(word) {
			index++
		}
	}
	if readsInput && !inline {
		return len(args), false
	}
	return min(index, len(args)), inline
}

// FindInline returns the index of the code that a shell is given with -c, or -1, and that shell's name.
// The shell may be anywhere in the command, since ssh, podman exec and many more pass their arguments on.
func FindInline(argv []source.Word) (index int, shell string) {
	if !slices.ContainsFunc(argv, mayBeInlineOption) {
		return -1, ""
	}
	for i := 0; i < len(argv); i++ {
		name := ProgramName(argv[i].Value)
		p := lookUp(name)
		if !p.is(isShell) {
			continue
		}
		operand, inline := p.shellOperand(argv[i+1:])
		i += operand
		if inline && i+1 < len(argv) {
			return i + 1, name
		}
	}
	return -1, ""
}

func mayBeInlineOption(word source.Word) bool {
	return word.Value != "" && (word.Value[0] == '-' || word.Value[0] == '+') && strings.Contains(word.Value, "c")
}

// ProgramName returns the last part of a path, also where it is an option's value, as in --entrypoint=/bin/sh.
func ProgramName(word string) string { return word[strings.LastIndexAny(word, "/=")+1:] }
