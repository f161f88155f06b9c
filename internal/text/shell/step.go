package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Step is one command that a command line comes to, in its own code or in a script that it runs.
type Step struct {
	// Invocation has the words with their variables filled in. A part that cannot be known is a StandIn.
	Invocation
	// Does is what tools.tsv says of it, and what its redirections do. Paths are absolute where the folder is known.
	Does []Effect
	Course
	// Script is the path of the file that it is in. It is empty for the command line itself, and for sh -c code.
	Script string
	// Folder is the working folder, or "" if that is not known.
	Folder string
	// User is the account that sudo or the like changes to. It has no value if none does, and may be Unknown.
	User source.Word
	// InShell is set if a shell runs it. Followed is set if it runs shell code, whose steps come next.
	InShell, Followed bool

	program *program
	// prefix are the words of its wrappers.
	prefix []source.Word
	shell  *expander
}

// Course is how the code around a step bears on it.
type Course struct {
	// Conditional is set if a test decides whether it runs. Unlike in Flow, the right side of
	// mkdir … && is not, and nor is a function that is always called.
	Conditional bool
	// Guarded is set if a test before it may have ended the script.
	Guarded bool
	// Optional is set if the script has another way to go on when it fails.
	Optional bool
	// Fatal is set if its failure is that of the whole command line.
	Fatal bool
	// Retried is set in a while or until loop.
	Retried bool
	// Background is set if the shell does not wait for it.
	Background bool
	// Piped is set if another command reads its output, and Fed if it is given input.
	Piped, Fed bool
}

// Name returns the program's name without its folder.
func (s *Step) Name() string { return baseName(s.Argv[0].Value) }

// Assigned reports whether its script sets a variable anywhere, or may, or a wrapper such as env does.
func (s *Step) Assigned(variable string) bool {
	_, isSet := s.shell.variables[variable]
	assigns := func(word source.Word) bool { return strings.HasPrefix(word.Value, variable+"=") }
	return isSet || s.shell.opaque || slices.ContainsFunc(s.prefix, assigns)
}

// Has reports whether it does a verb to anything.
func (s *Step) Has(verb Verb) bool {
	for i := range s.Does {
		if s.Does[i].Verb == verb {
			return true
		}
	}
	return false
}

// Objects returns what it does a verb to.
func (s *Step) Objects(verb Verb) (objects []source.Word) {
	for i := range s.Does {
		if s.Does[i].Verb == verb {
			objects = append(objects, s.Does[i].Object)
		}
	}
	return objects
}

// Arguments sorts its arguments into options and operands, as far as programs.tsv says which options take a value.
func (s *Step) Arguments() (options []Option, operands []source.Word) {
	return s.program.arguments(s.Argv[1:], nil, make([]source.Word, 0, len(s.Argv)-1))
}

// Option returns the first of its options that has one of the names, or nil.
func (s *Step) Option(names ...string) *Option {
	options, _ := s.Arguments()
	if i := slices.IndexFunc(options, func(o Option) bool { return slices.Contains(names, o.Name) }); i >= 0 {
		return &options[i]
	}
	return nil
}

// HasOperand reports whether one of its operands is the word, as a subcommand is.
func (s *Step) HasOperand(word string) bool {
	if !hasValue(s.Argv[1:], word) {
		return false
	}
	_, operands := s.Arguments()
	return hasValue(operands, word)
}

// OptionAgainst returns the option with which the step would not do one of the verbs, or "" if it has none.
func (s *Step) OptionAgainst(verbs ...Verb) string {
	has := func(word string) bool { return s.HasOperand(word) || s.Option(word) != nil }
	for _, a := range s.program.actions {
		if slices.Contains(verbs, a.verb) && a.holds(has) && len(a.unless) > 0 && isOption(a.unless[0]) {
			return a.unless[0]
		}
	}
	return ""
}

// IsUnderstood reports whether Does has every path that it makes. Any other step may do anything to what it names.
func (s *Step) IsUnderstood() bool {
	return s.Followed || !s.Elsewhere && !s.Argv[0].Unknown && s.program.is(takesData|ignoresAll|Builtin) &&
		!s.Has(Sources) && s.Name() != "eval"
}

// Paths returns the absolute paths within its arguments, each up to where it can be known.
func (s *Step) Paths() (paths []source.Word) {
	for _, argument := range s.Argv[1:] {
		for start, end := range words(argument.Value, 0) {
			if word := argument.Slice(start, end); path.IsAbs(word.Value) && !strings.HasPrefix(word.Value, "//") {
				word.Unknown = strings.HasPrefix(argument.Value[end:], StandIn) || strings.Contains(word.Value, "*")
				paths = append(paths, word)
			}
		}
	}
	return paths
}

// isProbe reports whether a step is only run for its status, as far as the tables show.
func (s *Step) isProbe() bool {
	if lists.Get("plain-steps").Has(s.Name()) || Has(s.Name(), prints|ignoresAll) {
		return false
	}
	changes := func(e Effect) bool { return e.Verb != Tests && e.Verb != LooksFor && e.Verb != Needs }
	return s.Has(Probes) || !slices.ContainsFunc(s.Does, changes)
}

// does returns what tools.tsv says of the step.
func (s *Step) does() (effects []Effect) {
	if s.Elsewhere {
		return nil
	}
	effects = s.program.effects(s.Argv)
	for i := range effects {
		if effect := &effects[i]; effect.Verb.takesPath() {
			effect.Object = resolved(effect.Object, s.Folder)
		}
	}
	return effects
}

// resolved returns a path as a clean and absolute one, or else as Unknown.
func resolved(name source.Word, folder string) source.Word {
	full := name.Value
	switch {
	case full == "-" || full == "":
		// It is the standard input or output.
		full = "/dev/stdout"
	case path.IsAbs(full) || strings.HasPrefix(full, StandIn) || strings.HasPrefix(full, "~") || strings.Contains(full, "://"):
	case folder != "":
		full = folder + "/" + full
	}
	unknown := name.Unknown || !path.IsAbs(full)
	if path.IsAbs(full) {
		full = path.Clean(full)
	}
	if full != name.Value {
		name = name.Span().As(full)
	}
	name.Unknown = unknown
	return name
}

// userOf returns the account that the wrappers of a command line change to, or else the one that it had.
func userOf(argv []source.Word, user source.Word) source.Word {
	for len(argv) > 0 {
		p := lookUp(argv[0].Value)
		options, rest := p.leadingOptions(argv[1:])
		if p.is(changesUser) {
			user = argv[0].Span().As("root")
			if !p.is(Wrapper) && len(rest) > 0 {
				_, operands := p.arguments(argv[1:], nil, nil)
				operands = slices.DeleteFunc(operands, func(w source.Word) bool { return w.Value == "-" })
				user = append(operands, user)[0]
			}
			for _, option := range options {
				if option.Name == "-u" || option.Name == "--user" {
					user = option.Value
				}
			}
		}
		if !p.is(Wrapper) {
			break
		}
		argv = p.wrapped(argv[1:])
	}
	return user
}
