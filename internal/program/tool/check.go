package tool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// The faults of a command line.
const (
	// Unknown is a subcommand or an option that the program does not have.
	Unknown fault.Code = "tool-unknown"
	// Misread is too few or too many words, or a word that is taken for something else than was meant.
	Misread fault.Code = "tool-misread"
	// BadValue is a mode, a size, an expression or the like that the program refuses.
	BadValue fault.Code = "tool-value"
	// WrongPage is a download that gets another page than the file.
	WrongPage fault.Code = "tool-wrong-page"
)

// Streams says what is known of a command's input and output.
type Streams struct {
	// NoInput is set if nothing is given to it, and Unread if what it prints only goes to the log.
	NoInput, Unread bool
}

// Check returns the first fault of a command, since the others may follow from it, or nil.
func (c *Command) Check(streams Streams) *fault.Fault {
	if c.Has("--help", "--version", "--usage") {
		return nil
	}
	for _, check := range [...]func() *fault.Fault{c.checkOptions, c.checkSubcommand, c.checkUsage} {
		if f := check(); f != nil {
			return f
		}
	}
	switch c.Path {
	case "curl":
		return c.checkCurl(streams)
	case "wget":
		return c.checkWget()
	case "tar":
		return c.checkTar(streams)
	case "sed":
		return c.checkSed(streams)
	case "sysctl":
		return c.checkSysctl()
	case "modprobe":
		return c.checkModprobe()
	case "setsebool":
		return c.checkBooleans()
	case "nmcli connection add", "nmcli connection modify":
		return c.checkProperties()
	case "rpm-ostree kargs":
		return c.checkKargs()
	case "bootc switch":
		return c.checkSwitch()
	}
	return nil
}

// refuses is a fault that ends the command. The node's release of the program is not known, so none is sure.
func (c *Command) refuses(code fault.Code, at source.Word, message, hint string) *fault.Fault {
	return &fault.Fault{
		Code: code, Outcome: fault.Fails, Doubt: fault.Unsure, At: at.Span(),
		Message: message, Effect: c.program + " fails", Hint: hint,
	}
}

// misreads is a fault with which the command goes on.
func misreads(at source.Word, message, effect, hint string) *fault.Fault {
	return &fault.Fault{Code: Misread, Outcome: fault.Unintended, At: at.Span(), Message: message, Effect: effect, Hint: hint}
}

func (c *Command) longNames(yield func(string) bool) {
	for _, s := range c.scope {
		for name := range s.options {
			if strings.HasPrefix(name, "--") && !yield(name) {
				return
			}
		}
	}
}

func (c *Command) checkOptions() *fault.Fault {
	if c.is("open") {
		return nil
	}
	for i, o := range c.Options {
		if f := c.checkDashes(c.Options[i:]); f != nil {
			return f
		}
		switch takesValue := o.known != nil && o.known.kind != noValue && o.known.kind != optionalValue; {
		case o.known == nil:
			return c.unknownOption(o)
		case o.known.kind == noValue && o.hasValue:
			return c.refuses(Misread, o.Word, c.Path+" "+o.Written+" takes no value", "write "+o.Written+" alone")
		case takesValue && !o.hasValue && c.Whole:
			return c.refuses(Misread, o.Word, c.Path+" "+o.Written+" needs a value, and none follows it", "write the value after it")
		case takesValue && !o.joined && c.isOwnOption(o.Value.Value) && !lists.Get("free-values").Has(c.program):
			return c.refuses(Misread, o.Value, fmt.Sprintf("%s takes %s as the value of %s", c.Path, o.Value.Value, o.Written),
				"write the value straight after "+o.Written)
		}
	}
	return nil
}

func (c *Command) isOwnOption(word string) bool { return isOption(word) && c.exact(word) != nil }

// checkDashes is for a long option with one dash, which is read as a row of short ones. It judges the first of the options.
func (c *Command) checkDashes(options []Option) *fault.Fault {
	const shortest = len("-now")
	o := options[0]
	name, _, _ := strings.Cut(o.Word.Value, "=")
	if len(name) < shortest || name[1] == '-' || c.exact("-"+name) == nil || o.Is("-"+name) && !o.hasValue {
		return nil
	}
	if end := slices.IndexFunc(options, func(other Option) bool { return other.Word.Span() != o.Word.Span() }); end >= 0 {
		options = options[:end]
	}
	// Each letter may be a switch that was meant, as in rm -dir.
	if !slices.ContainsFunc(options, func(other Option) bool { return other.known == nil || other.hasValue }) {
		return nil
	}
	f := misreads(o.Word, fmt.Sprintf("%s reads %s as several options of one letter", c.Path, name),
		"it fails, or does something else", "write -"+name)
	f.Code = Unknown
	return f
}

func (c *Command) unknownOption(o Option) *fault.Fault {
	name := o.Word.Slice(0, len(o.Written))
	if o.Word.Value[1] != '-' {
		name = o.Word
	}
	if strings.ContainsAny(name.Value, "$%{<\r") || isTemplate(name) || o.Word.Unknown && name.Value == o.Word.Value {
		return nil
	}
	f := c.refuses(Unknown, name, fmt.Sprintf("%s has no option %s", c.Path, say.Quote(o.Written)), c.askHelp())
	meant, isNear := spelling.Nearest(o.Written, c.longNames)
	switch first, _, isSpaced := strings.Cut(o.Word.Value, " "); {
	case isSpaced && c.lookUp(first) != nil:
		f.Message = fmt.Sprintf("%s gets %s as one word", c.Path, say.Quote(o.Word.Value))
		f.Hint = "give each option and each value as a word of its own"
	case isNear && len(o.Written) > 2:
		f.Hint = say.Correct(o.Written, meant)
	case c.is("abbreviates") && len(c.startingWith(o.Written)) > 1:
		f.Message = fmt.Sprintf("%s has several options that start with %s", c.Path, o.Written)
		f.Hint = "write the whole name"
	}
	return f
}

func (c *Command) askHelp() string {
	return fmt.Sprintf("see %s --help; bootvet knows %s", c.Path, c.scope[0].source)
}

func (c *Command) checkSubcommand() *fault.Fault {
	if c.stray == nil {
		return nil
	}
	commands := c.spec().commands
	hint := say.Nearest(c.stray.Value, maps.Keys(commands), c.askHelp())
	if first, _, isSpaced := strings.Cut(c.stray.Value, " "); isSpaced && commands[first] != (count{}) {
		hint = "give each argument as a word of its own"
	}
	return c.refuses(Unknown, *c.stray, fmt.Sprintf("%s has no command %s", c.Path, say.Quote(c.stray.Value)), hint)
}

func (c *Command) checkUsage() *fault.Fault {
	if !c.is("open") && len(c.spec().options) == 0 {
		if f := c.checkCount(c.takes); f != nil {
			return f
		}
	}
	for _, u := range usages()[c.Path] {
		if len(u.when) > 0 && !c.Has(u.when...) || c.Has(u.unless...) {
			continue
		}
		if f := cmp.Or(c.checkCount(u.operands), c.checkCompanions(u), c.checkValues(u.values)); f != nil {
			return f
		}
	}
	return nil
}

func (c *Command) checkCompanions(u usage) *fault.Fault {
	subject, at := c.Path+" on a node", c.Last
	if o := c.Option(u.when...); o != nil {
		subject, at = c.Path+" "+o.Written, o.Word
	} else if len(u.needs) > 0 {
		subject = c.Path
	}
	if o := c.Option(u.refuses...); o != nil {
		return c.refuses(Misread, o.Word, subject+" does not take "+o.Written, "remove "+o.Written)
	}
	if len(u.needs) > 0 && c.Lacks(u.needs...) {
		return c.refuses(Misread, at, subject+" needs "+say.Or(u.needs), "add the option that was meant")
	}
	return nil
}

func (c *Command) checkCount(takes count) *fault.Fault {
	mayBeSeveral := func(word source.Word) bool { return !IsPlain(word) }
	switch given := len(c.Operands); {
	case !c.Whole:
	case given < takes.least && !slices.ContainsFunc(c.Operands, mayBeSeveral):
		least := say.Count(takes.least, "operand")
		return c.refuses(Misread, c.Last, fmt.Sprintf("%s needs %s beside its options, and has %d", c.Path, least, given),
			"add what it is to work on")
	case given > takes.most:
		surplus, most := c.Operands[takes.most], "only "+say.Count(takes.most, "operand")
		if takes.most == 0 {
			most = "no operand"
		}
		return c.refuses(Misread, surplus, fmt.Sprintf("%s takes %s, so %s is one too many", c.Path, most, say.Quote(surplus.Value)),
			"remove it, or quote a value that has a space in it")
	}
	return nil
}

// checkValues judges the words that a row names: an option's values, an operand by its number, or all operands.
func (c *Command) checkValues(values []string) *fault.Fault {
	for _, pair := range values {
		place, kind, _ := strings.Cut(pair, "=")
		words := c.Values(place)
		if number, err := strconv.Atoi(place); err == nil && number > 0 && number <= c.placed {
			words = c.Operands[number-1 : number]
		} else if place == "*" {
			words = c.Operands[:c.placed]
		}
		for _, word := range words {
			if !IsPlain(word) {
				continue
			}
			if what, hint := judge(kind, word.Value); what != "" {
				return c.refuses(BadValue, word, fmt.Sprintf("%s is given %s, which is not %s", c.Path, say.Quote(word.Value), what), hint)
			}
		}
	}
	return nil
}
