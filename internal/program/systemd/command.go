package systemd

import (
	"path"
	"strings"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Command is one command of an Exec setting.
type Command struct {
	// Line is the assignment. Its Key says which directive.
	Line *Line
	// Path is the program, without prefixes. It is absolute or a bare name, and no variable in it is expanded.
	Path source.Word
	// Prefixes are those before the program, such as "-" or "+@".
	Prefixes string
	// Args are the words from argv[0] on, before variables are expanded.
	Args []Arg
	// Argv is what the program gets. A "$NAME" that cannot be known, and so stands
	// for any number of words, is one empty word that is Unknown.
	Argv []source.Word
	// References are the variables that systemd replaced.
	References []Reference
	// Specifiers are those that systemd replaced.
	Specifiers []Specifier
	// BadSplit is a quote in a variable's value that keeps this build from starting the command.
	BadSplit source.Span

	// gaps are the indexes in Argv of the words that stand for an unknown "$NAME".
	gaps []int
}

// IgnoresFailure reports whether the command has the "-" prefix.
func (c *Command) IgnoresFailure() bool { return strings.Contains(c.Prefixes, "-") }

// FailureOutcome returns what comes of the command if it fails. The unit starts
// in spite of one with the "-" prefix, and of one that only reloads or stops it.
func (c *Command) FailureOutcome() fault.Outcome {
	if c.IgnoresFailure() || c.Line.Key == "ExecReload" || strings.HasPrefix(c.Line.Key, "ExecStop") {
		return fault.Unintended
	}
	return fault.Fails
}

// Verbatim reports whether a prefix keeps systemd from expanding variables.
func (c *Command) Verbatim() bool { return strings.Contains(c.Prefixes, ":") }

// ThroughShell reports whether the "|" prefix hands the command to the user's shell.
func (c *Command) ThroughShell() bool { return strings.Contains(c.Prefixes, "|") }

// ExecutedWords returns the values of Argv, with what cannot be known taken as unset.
func (c *Command) ExecutedWords() []source.Word {
	words := make([]source.Word, 0, len(c.Argv))
	gaps := c.gaps
	for i, word := range c.Argv {
		if len(gaps) > 0 && gaps[0] == i {
			gaps = gaps[1:]
		} else {
			words = append(words, word)
		}
	}
	return words
}

// Executed returns the values of ExecutedWords.
func (c *Command) Executed() []string {
	values := make([]string, 0, len(c.Argv))
	for _, word := range c.ExecutedWords() {
		values = append(values, word.Value)
	}
	return values
}

// commands reads an Exec setting. Those before a faulty command stay.
func (l *loader) commands(setting *Setting) bool {
	words := split(l.behaviour, setting.Value, escaped)
	for more := true; more; {
		var command *Command
		command, more = l.command(words)
		if command != nil {
			setting.commands = append(setting.commands, command)
		}
	}
	return len(setting.commands) > 0
}

// command reads up to a lone ";", and reports whether there was one.
func (l *loader) command(words *splitter) (c *Command, more bool) {
	l.specifiers = nil
	first, ok := words.next()
	if !ok {
		if words.openQuote.Value != "" {
			l.drop(OpenQuote, words.openQuote)
		}
		return nil, false
	}
	if first.Value == ";" && l.has(skipsEmptyCommand) {
		return nil, true
	}
	c = &Command{Line: l.line, Prefixes: l.prefixes(first.Word)}
	if !l.checkEscapes(c, words) || !l.program(c, first) {
		return nil, false
	}
	for !more {
		arg, ok := words.next()
		if !ok {
			break
		}
		more = arg.Value == ";" && (arg.Written.Value == ";" || len(arg.Written.Value) == 3 && !l.has(quotesAnywhere))
		if more {
			break
		}
		if !l.argument(c, arg, words) {
			return nil, false
		}
	}
	switch {
	case words.openQuote.Value != "":
		return nil, l.rejectCommand(c, OpenQuote, words.openQuote)
	case len(c.Args) == 0:
		return nil, l.rejectCommand(c, MissingArgv0, first.Word)
	}
	c.Specifiers = l.specifiers
	return c, more
}

func (l *loader) argument(c *Command, arg Arg, words *splitter) bool {
	if arg.Value == `\;` && (arg.Written.Value == `\;` || len(arg.Written.Value) == 4 && !l.has(quotesAnywhere)) {
		arg.Word = arg.From(1)
	} else if !l.checkEscapes(c, words) {
		return false
	}
	if !utf8.ValidString(arg.Value) && !l.has(quotesAnywhere) {
		return l.drop(InvalidUTF8, arg.Written)
	}
	var ok bool
	arg.Word, ok = l.specify(arg.Word)
	if !ok {
		return l.rejectCommand(c, UnknownSpecifier, arg.Word)
	}
	c.Args = append(c.Args, arg)
	return true
}

func (l *loader) checkEscapes(c *Command, words *splitter) bool {
	switch {
	case words.badEscape.Value == "":
	case l.has(quotesAnywhere):
		l.report(UnknownEscape, Logged, words.badEscape)
	case words.danglingBackslash():
		return l.rejectCommand(c, UnknownEscape, words.text.From(len(words.text.Value)-1))
	}
	return true
}

func (l *loader) rejectCommand(c *Command, kind ProblemKind, culprit source.Word) bool {
	if c.IgnoresFailure() {
		return l.drop(kind, culprit)
	}
	return l.fatalIf(badValueIsFatal, kind, culprit)
}

// prefixes returns those that the word starts with. Each may come once, and "+" and "!" exclude each other.
func (l *loader) prefixes(w source.Word) string {
	for n := range len(w.Value) {
		seen := w.Value[:n]
		c := w.Value[n]
		fresh := strings.IndexByte(seen, c) < 0
		switch {
		case fresh && (c == '-' || c == '@'):
		case fresh && c == ':' && l.has(verbatimPrefix):
		case fresh && c == '|' && l.has(shellPrefix):
		case (c == '+' || c == '!') && !strings.ContainsAny(seen, "+!") && l.has(privilegePrefixes):
		case c == '!' && strings.Count(seen, "!") == 1:
			if l.has(deprecatesAmbient) {
				l.report(Deprecated, Logged, w.Slice(strings.IndexByte(seen, '!'), n+1))
			}
		default:
			return seen
		}
	}
	return w.Value
}

// program takes the first word of a command as its path and, without "@", as argv[0].
func (l *loader) program(c *Command, first Arg) bool {
	written := first.From(len(c.Prefixes))
	program, ok := l.specify(written)
	if !ok {
		return l.rejectCommand(c, UnknownSpecifier, program)
	}
	c.Path = program
	if program.Value != written.Value && !l.has(strictSpecifiers) {
		c.Path = written
	}
	if !c.Path.Unknown && !c.ThroughShell() && !l.validProgram(c.Path.Value) {
		if c.Path.Value == "" {
			return l.rejectCommand(c, BadProgram, first.Written)
		}
		return l.rejectCommand(c, BadProgram, c.Path)
	}
	if clean := simplify(c.Path.Value); clean != c.Path.Value && path.IsAbs(clean) && !c.Path.Unknown {
		c.Path = c.Path.Span().As(clean)
	}
	if !strings.Contains(c.Prefixes, "@") {
		first.Word = program
		c.Args = append(c.Args, first)
	}
	return true
}

func (l *loader) validProgram(program string) bool {
	switch {
	case program == "" || !isSafe(program) || strings.HasSuffix(program, "/"):
		return false
	case program[0] == '/':
		return true
	}
	// No file has a name like a variable or an assignment, and some builds look for it as they load.
	return validFileName(program) && l.has(takesBareProgram) &&
		(!strings.ContainsAny(program, "$= ") && !strings.ContainsAny(program[:1], "-+!@:|") || !l.has(resolvesProgramAtLoad))
}

// searchPath returns the folders in which systemd looks for a bare program name.
func searchPath() []string {
	return []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin"}
}

// resolve returns the path of a bare program. One that is not known to be anywhere is taken to be in /usr/bin.
func (l *loader) resolve(program string) string {
	for _, folder := range searchPath() {
		if _, presence := l.open(folder + "/" + program); presence >= Opaque {
			return folder + "/" + program
		}
	}
	return "/usr/bin/" + program
}
