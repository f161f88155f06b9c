package shell

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// reader collects the effects of commands and of words.
type reader struct {
	cache *Cache
	found []Effect
	// onlyCalls is set if no word needs to be named.
	onlyCalls bool
	inScript  bool
	// size is the length of that script.
	size int
	// downloads and shells count the commands so far that fetch something, and that run code.
	downloads, shells int

	// named holds the words so far, so that each is given once.
	named map[mention]bool
	// option is the last word, if that was an option.
	option string
	// forManager is set once a word has said that the assignments after it are for all services.
	forManager bool
	// mayRun are the known programs that are named where something may run them.
	mayRun []source.Word
}

func (r *reader) add(effect Effect, in scope) {
	effect.Flow = in.Flow
	r.found = append(r.found, effect)
}

// addUnknown adds an effect whose object the word hides.
func (r *reader) addUnknown(verb Verb, word source.Word, in scope) {
	word.Unknown = true
	r.add(Effect{Verb: verb, Object: word}, in)
}

// command reads one command line.
func (r *reader) command(argv []source.Word, in scope) {
	if len(argv) == 0 {
		return
	}
	var call Invocation
	p := call.unwrap(argv)
	args := call.Argv[1:]
	if p.is(downloads) {
		r.downloads++
	}
	if p.is(isShell) || slices.ContainsFunc(p.actions, runsCode) {
		r.shells++
	}
	if r.inScript {
		r.argument(argv[0], false)
	}
	if call.Elsewhere {
		r.add(Effect{Verb: Runs, Object: argv[0]}, in)
		r.arguments(argv[1:], true)
		return
	}
	r.runs(call, in)
	r.arguments(argv[1:len(argv)-len(args)], false)
	r.act(p, call.Argv, in)
	switch {
	case call.Inline.Value != "" && p.is(Bash):
		r.evaluate(call.Inline, in)
		r.arguments(call.Args, true)
	case call.File.Value != "":
		r.interpret(call, in)
	case p.is(ignoresAll):
	case p.is(prints) && !in.captured:
		r.printed(args, in)
	default:
		r.arguments(args, p.is(prints) || !p.is(takesData))
	}
}

func runsCode(a action) bool { return a.verb == Sources || a.verb == evaluates }

// runs adds the wrappers and the program of a command. Each is run by the one before.
func (r *reader) runs(call Invocation, in scope) {
	tool := ""
	for _, wrapper := range call.Wrappers {
		r.add(Effect{Verb: Runs, Object: wrapper, Tool: tool}, in)
		tool = baseName(wrapper.Value)
	}
	r.add(Effect{Verb: Runs, Object: call.Argv[0], Tool: tool}, in)
}

func (r *reader) interpret(call Invocation, in scope) {
	r.add(Effect{Verb: Interprets, Object: call.File, Tool: baseName(call.Argv[0].Value)}, in)
	// Without -c, what was meant as code is taken for a file.
	if r.inScript || strings.Contains(call.File.Value, " ") {
		r.argument(call.File, true)
	}
	r.arguments(call.Args, true)
}

// evaluate adds the effects of a word that is shell code.
func (r *reader) evaluate(code source.Word, in scope) {
	if r.inScript {
		// What the outer script expands has a StandIn in its place.
		code.Unknown = false
	}
	// A stand-in may be longer than what it replaces. Only shorter code is sure to end, and not to wait for itself.
	if r.inScript && len(code.Value) >= r.size {
		r.text(code, Code)
		return
	}
	for effect := range r.cache.Parse(code).Effects() {
		effect.Conditional = effect.Conditional || in.Conditional
		effect.Optional = effect.Optional || in.Optional
		r.found = append(r.found, effect)
	}
	if r.inScript && in.captured {
		// What that code prints is put to use.
		r.text(code, Code)
	}
}

// act adds what tools.tsv says of a command.
func (r *reader) act(p *program, argv []source.Word, in scope) {
	for _, effect := range p.effects(argv) {
		switch {
		case effect.Verb == evaluates:
			r.evaluate(effect.Object, in.conditional())
		case !effect.Verb.isForSteps():
			r.add(effect, in)
		}
	}
}

// finish returns the effects. A known program that was only named may do all that it can, to anything.
func (r *reader) finish() []Effect {
	isNamed := func(word string) bool { return r.named[mention{verb: Names, word: word}] }
	for _, program := range r.mayRun {
		program.Unknown = true
		for _, a := range lookUp(program.Value).actions {
			if !runsCode(a) && !a.verb.isForSteps() && a.verb != SetsUp && a.verb != LooksFor && a.holds(isNamed) {
				r.add(Effect{Verb: a.verb, Object: program, Tool: baseName(program.Value)}, scope{}.conditional())
			}
		}
	}
	return r.found
}
