// Package container reads a podman or docker command as the program does: its subcommand, options and operands,
// by tables that are generated from each version's source, and the container or pod that it describes.
package container

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Tool is a program that runs containers. nerdctl is read as docker is, and not judged.
type Tool string

// The tools that have tables.
const (
	Podman Tool = "podman"
	Docker Tool = "docker"
)

func (t Tool) tree() *tree {
	if t == Podman {
		return &podmanTree
	}
	return &dockerTree
}

// newest returns the last version that the tables of podman or docker were made from.
func (t Tool) newest() target.Version { return t.tree().spec(string(t)).newest }

// Command is a command line, as far as its words can be known.
type Command struct {
	Tool    Tool
	Program source.Word
	// Verb is the subcommand in its shortest spelling: "run" for "container run", "pod rm", or "" for none.
	Verb     string
	Options  []Option
	Operands []source.Word
	// Composed is set for a service of a Compose file. Program is then its name.
	Composed bool

	// path names the subcommand in the tables, and steps are the words that led to it.
	path  string
	steps []step
	// unread are the words from the first that cannot be known, or that is no subcommand.
	unread []source.Word
	// lost is set if an option is in no table, so that it is not known whether the next word is its value.
	lost bool
}

type step struct {
	word   source.Word
	parent *spec
}

// Option is one option. Switches that share a dash, as in -it, are each one.
type Option struct {
	// Name is the long name with its dashes, and Written the name as it stands. Name is empty if no version has it.
	Name, Written string
	// Word is the argument that holds the name.
	Word, Value source.Word

	hasValue bool
	kind     string
	// of is the path of the command that it is given to.
	of string
}

// shown returns the option as the user wrote it. Where a generator made it of a setting, that is the setting's key.
func (o Option) shown() string {
	key := o.Word.Span().String()
	if isName(key) && unicode.IsUpper(rune(key[0])) {
		return key + "="
	}
	return o.Written
}

// Parse returns a command line as one of a container tool, or nil. It looks through wrappers such as sudo.
func Parse(argv []source.Word) *Command {
	if len(argv) == 0 {
		return nil
	}
	argv = shell.Unwrap(argv).Argv
	if !shell.Has(argv[0].Value, shell.Container) {
		return nil
	}
	c := &Command{Tool: Tool(path.Base(argv[0].Value)), Program: argv[0], path: string(Docker)}
	if c.Tool == Podman {
		c.path = string(Podman)
	}
	c.read(argv[1:])
	return c
}

func (c *Command) spec() *spec { return c.Tool.tree().spec(c.path) }

func (c *Command) read(words []source.Word) {
	for len(words) > 0 {
		word, s := words[0], c.spec()
		switch {
		case s.ordered && len(c.Operands) > 0:
			c.Operands, words = append(c.Operands, words...), nil
		case word.Value == "--":
			c.Operands, words = append(c.Operands, words[1:]...), nil
		case len(word.Value) > 1 && word.Value[0] == '-':
			words = c.readOptions(word, words[1:])
		case isGap(word) || len(s.commands) > 0 && s.commands[word.Value] == nil:
			c.unread = words
			return
		case len(s.commands) > 0:
			c.enter(word)
			words = words[1:]
		default:
			c.Operands, words = append(c.Operands, word), words[1:]
		}
	}
	c.unread = nil
}

// isGap reports whether a word may stand for any number of others, or is meant for a shell and ends the command.
func isGap(word source.Word) bool {
	if word.Value == "" {
		return word.Unknown
	}
	return strings.ContainsAny(word.Value[:1], "$`|&;<>#\\") || strings.HasPrefix(word.Value, "2>") ||
		template.Within(word.At(0)) != template.None
}

func (c *Command) enter(word source.Word) {
	parent := c.spec()
	c.steps = append(c.steps, step{word, parent})
	c.path += " " + cmp.Or(parent.commands[word.Value].latest().standsFor, word.Value)
	_, c.Verb, _ = strings.Cut(c.path, " ")
	c.Verb = strings.TrimPrefix(c.Verb, "container ")
	switch name := strings.TrimPrefix(c.Verb, "image "); {
	case c.Verb == "image rm":
		c.Verb = "rmi"
	case lists.Get("image-commands").Has(name):
		c.Verb = name
	case c.Verb == "play kube":
		c.Verb = "kube play"
	}
}

// readOptions reads those in one word as pflag does, and returns the words after them and their value.
func (c *Command) readOptions(word source.Word, rest []source.Word) []source.Word {
	options, text := c.Tool.tree().scope(c.path), word.Value
	isLong := text[1] == '-'
	for end := 2; ; end++ {
		o := Option{Written: "-" + text[end-1:end], Word: word, of: c.path}
		if isLong {
			o.Written, _, _ = strings.Cut(text, "=")
			end = len(o.Written)
		}
		o.Name, o.kind = options.latest(o.Written)
		c.lost = c.lost || o.Name == ""
		isSwitch := o.kind == "bool" || o.kind == "optional"
		switch {
		case end < len(text) && text[end] == '=' && (isLong || end+1 < len(text)):
			o.Value, o.hasValue = word.Slice(end+1, len(text)), true
		case end < len(text) && isSwitch:
			c.Options = append(c.Options, o)
			continue
		case end < len(text):
			o.Value, o.hasValue = word.Slice(end, len(text)), true
		case !isSwitch && len(rest) > 0:
			o.Value, o.hasValue, rest = rest[0], true, rest[1:]
		}
		c.Options = append(c.Options, o)
		return rest
	}
}

// VerbWord returns the last word of the subcommand, or else the program.
func (c *Command) VerbWord() source.Word {
	if len(c.steps) == 0 {
		return c.Program
	}
	return c.steps[len(c.steps)-1].word
}

// Whole reports whether every word was understood, so that an option which is not seen is not there.
func (c *Command) Whole() bool { return c.unread == nil && !c.lost }

// Guess reads on past what cannot be known. It takes a lone variable for options, and any other word for an operand.
func (c *Command) Guess() {
	for len(c.unread) > 0 && c.unread[0].Value == "" {
		c.read(c.unread[1:])
	}
	if len(c.spec().commands) == 0 {
		c.Operands, c.unread = append(c.Operands, c.unread...), nil
	}
}

// Option returns the last option that has one of the long names, or nil.
func (c *Command) Option(names ...string) *Option {
	for i := range slices.Backward(c.Options) {
		if slices.Contains(names, c.Options[i].Name) {
			return &c.Options[i]
		}
	}
	return nil
}

// Switch returns an option that turns on one of the switches, or nil.
func (c *Command) Switch(names ...string) *Option {
	for _, name := range names {
		o := c.Option(name)
		if o == nil {
			continue
		}
		isOn, err := strconv.ParseBool(o.Value.Value)
		if isOn || err != nil {
			return o
		}
	}
	return nil
}

// Values returns the values of all the options that have one of the long names. A list is split at its commas.
func (c *Command) Values(names ...string) (values []source.Word) {
	for _, o := range c.Options {
		if o.hasValue && slices.Contains(names, o.Name) {
			values = append(values, o.items()...)
		}
	}
	return values
}

func (o Option) items() []source.Word {
	if o.kind == "list" || o.kind == "ips" {
		return split(o.Value, ",")
	}
	return []source.Word{o.Value}
}

// Value returns the value of the last option with a long name, which is empty if there is none.
func (c *Command) Value(name string) source.Word {
	if o := c.Option(name); o != nil {
		return o.Value
	}
	return source.Word{}
}

func split(word source.Word, separator string) (parts []source.Word) {
	start := 0
	for part := range strings.SplitSeq(word.Value, separator) {
		parts = append(parts, word.Slice(start, start+len(part)))
		start += len(part) + len(separator)
	}
	return parts
}

// IsPlain reports whether a word has a value that nothing fills in, expands or should have unquoted.
func IsPlain(word source.Word) bool {
	return word.Value != "" && !word.Unknown && !strings.ContainsAny(word.Value, "$%{}<>`\"'\\*") &&
		template.Within(word.Span()) == template.None
}
