// Package tool reads a command of one of the programs that provisioning scripts use most, as that program does,
// and says what it refuses or takes in another way than was meant.
package tool

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Command is a command line, as far as its words can be known.
type Command struct {
	// Path is the program's name with its subcommands, as in "rpm-ostree override remove". Last is the last word of that.
	Path     string
	Last     source.Word
	Options  []Option
	Operands []source.Word
	// Whole is set if every word was understood, so that what is not seen is not there.
	Whole bool

	program string
	// scope is the specs of the program and of each subcommand.
	scope []*spec
	takes count
	// stray is the word that is no subcommand, where one must be.
	stray *source.Word
	// placed is how many of the operands are sure to be where they seem.
	placed int
}

// Option is one option. Switches that share a dash, as in -rf, are each one.
type Option struct {
	Written string
	// Word is the argument that holds the name.
	Word, Value source.Word

	// known is nil if the table lacks it.
	known *option
	// hasValue is set if it was given one, and joined if that is in the same word.
	hasValue, joined bool
}

// Is reports whether the option has one of the names, in whichever way it was written.
func (o Option) Is(names ...string) bool {
	return o.known != nil && slices.ContainsFunc(o.known.names, func(name string) bool { return slices.Contains(names, name) })
}

// Parse reads a command line whose wrappers are off. It returns nil for a program that is in no table, or is not the OS's.
func Parse(argv []source.Word) *Command {
	folder, name := path.Split(argv[0].Value)
	if argv[0].Unknown || folder != "" && !lists.Get("program-folders").Has(folder) || specs.Get(name) == nil {
		return nil
	}
	c := &Command{Path: name, Last: argv[0], Whole: true, program: name, scope: []*spec{specOf(name)}, takes: parseCount("")}
	words := argv[1:]
	if end := slices.IndexFunc(words, isForShell); end >= 0 {
		words, c.Whole = words[:end], false
	}
	switch {
	case name == "tar":
		words = withDashes(words, c.scope[0])
	case c.scope[0].is("gathers"):
		words = c.gather(words)
	}
	c.read(words)
	return c
}

// isForShell reports whether a word was meant for a shell that is not there. That has its own rule.
func isForShell(word source.Word) bool {
	if word.Span().String() != word.Value {
		return false
	}
	return lists.Get("operators").Has(word.Value) || strings.HasPrefix(word.Value, "2>") || strings.HasPrefix(word.Value, ">") ||
		strings.HasPrefix(word.Value, "$(") || strings.HasPrefix(word.Value, "`")
}

// IsPlain reports whether a word is all known, and has nothing in it to expand or fill in.
func IsPlain(word source.Word) bool {
	return !word.Unknown && !strings.ContainsAny(word.Value, "$%{}<>`*?[\r") && !isTemplate(word)
}

func isTemplate(word source.Word) bool {
	return word.Value != "" && template.Within(word.Span()) != template.None ||
		template.Holds(strings.ReplaceAll(word.Value, shell.StandIn, ""))
}

// isGap reports whether a word may stand for any number of others, and for options too.
func isGap(word source.Word) bool {
	return word.Unknown && word.Value == "" || strings.HasPrefix(word.Value, "$") || isTemplate(word)
}

func isOption(word string) bool {
	// A negative number is the value of the option before it, as in journalctl -b -1.
	return len(word) > 1 && word[0] == '-' && strings.Trim(word[1:], "0123456789") != ""
}

func (c *Command) spec() *spec { return c.scope[len(c.scope)-1] }

func (c *Command) is(trait string) bool {
	return slices.ContainsFunc(c.scope, func(s *spec) bool { return s.is(trait) })
}

// gather takes the subcommands out of the words, wherever they stand among the options.
func (c *Command) gather(words []source.Word) []source.Word {
	for len(c.spec().commands) > 0 {
		i := slices.IndexFunc(words, func(word source.Word) bool { return !isOption(word.Value) })
		if i < 0 {
			break
		}
		if !c.enter(words[i]) {
			return nil
		}
		words = slices.Delete(slices.Clone(words), i, i+1)
	}
	return words
}

func (c *Command) read(words []source.Word) {
	for optionsEnded := false; len(words) > 0; {
		word := words[0]
		words = words[1:]
		switch {
		case !optionsEnded && word.Value == "--":
			optionsEnded = true
		case !optionsEnded && isOption(word.Value):
			words = c.readOptions(word, words)
		case len(c.spec().commands) > 0:
			if !c.enter(word) {
				return
			}
		default:
			c.Operands = append(c.Operands, word)
			c.Whole = c.Whole && !isGap(word)
			if c.Whole {
				c.placed++
			}
			optionsEnded = optionsEnded || c.spec().is("ordered")
		}
	}
}

// enter goes on into a subcommand, and reports whether the word is one.
func (c *Command) enter(word source.Word) bool {
	name, commands := word.Value, c.spec().commands
	if _, found := commands[name]; !found && c.is("prefixes") && name != "" {
		names := slices.Sorted(maps.Keys(commands))
		if i := slices.IndexFunc(names, func(full string) bool { return strings.HasPrefix(full, name) }); i >= 0 {
			name = names[i]
			// Of several, the program takes the first in an order of its own.
			c.Whole = c.Whole && (len(c.scope) == 1 || i+1 == len(names) || !strings.HasPrefix(names[i+1], word.Value))
		}
	}
	takes, found := commands[name]
	if !found {
		if c.Whole && IsPlain(word) {
			c.stray = &word
		}
		c.Whole = false
		return false
	}
	c.Path, c.Last, c.takes = c.Path+" "+name, word, takes
	c.scope = append(c.scope, specOf(c.Path))
	return true
}

// readOptions reads those in one word as getopt does, and returns the words after them and their value.
func (c *Command) readOptions(word source.Word, rest []source.Word) []source.Word {
	text := word.Value
	isLong := text[1] == '-'
	// A program with options of its own making may take a long one after one dash.
	c.Whole = c.Whole && (isLong || len(text) == 2 || !c.is("open"))
	for end := 2; ; end++ {
		o := Option{Written: "-" + text[end-1:end], Word: word}
		if isLong {
			o.Written, _, _ = strings.Cut(text, "=")
			end = len(o.Written)
		}
		o.known = c.lookUp(o.Written)
		switch {
		case o.known == nil:
			c.Whole = false
		case end < len(text) && isLong:
			o.Value, o.hasValue, o.joined = word.From(end+1), true, true
		case end < len(text) && o.known.kind == noValue:
			c.Options = append(c.Options, o)
			continue
		case end < len(text):
			o.Value, o.hasValue, o.joined = word.From(end), true, true
		case o.known.kind != noValue && o.known.kind != optionalValue && len(rest) > 0:
			o.Value, o.hasValue, rest = rest[0], true, rest[1:]
		}
		// A list of words, as "$@" is, may hold more than the value.
		c.Whole = c.Whole && !isTemplate(o.Value) && (o.Value.Value != "" || !o.Value.Unknown) && o.Value.Value != shell.StandIn
		c.Options = append(c.Options, o)
		return rest
	}
}

func (c *Command) exact(name string) *option {
	for _, s := range slices.Backward(c.scope) {
		if o := s.options[name]; o != nil {
			return o
		}
	}
	return nil
}

// lookUp returns the option that a name stands for, or nil.
func (c *Command) lookUp(name string) *option {
	if o := c.exact(name); o != nil || !strings.HasPrefix(name, "--") {
		return o
	}
	if c.is("negates") {
		plain := "--" + strings.TrimPrefix(name[2:], "no-")
		if o := c.exact(plain); o != nil && o.kind == noValue || c.exact("--no-"+name[2:]) != nil {
			return &option{noValue, []string{name}}
		}
		if inner, expands := strings.CutPrefix(name, "--expand-"); expands {
			return c.exact("--" + inner)
		}
	}
	if longer := c.startingWith(name); c.is("abbreviates") && len(longer) == 1 {
		return longer[0]
	}
	return nil
}

func (c *Command) startingWith(start string) (found []*option) {
	for _, s := range c.scope {
		for name, o := range s.options {
			if strings.HasPrefix(name, start) && !slices.Contains(found, o) {
				found = append(found, o)
			}
		}
	}
	return found
}

// Option returns the last option that has one of the names, or nil.
func (c *Command) Option(names ...string) *Option {
	for i := range slices.Backward(c.Options) {
		if c.Options[i].Is(names...) {
			return &c.Options[i]
		}
	}
	return nil
}

// Has reports whether it has an option with one of the names.
func (c *Command) Has(names ...string) bool { return c.Option(names...) != nil }

// Lacks reports whether it is sure to have no option with one of the names.
func (c *Command) Lacks(names ...string) bool { return c.Whole && !c.Has(names...) }

// Values returns the values of all the options that have one of the names.
func (c *Command) Values(names ...string) (values []source.Word) {
	for _, o := range c.Options {
		if o.hasValue && o.Is(names...) {
			values = append(values, o.Value)
		}
	}
	return values
}
