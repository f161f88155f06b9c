package systemd

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// MaxExpansion bounds the bytes that environment files and variables may add
// to one unit. It is several times what Linux lets one program be given.
const MaxExpansion = 16 << 20

// wordCost is what each word that a variable splits into counts for, beyond its bytes.
const wordCost = 128

// Reference is a variable that systemd replaced in a command.
type Reference struct {
	// Name is whatever systemd took for the name, valid or not.
	Name string
	// Written is "${NAME}", or the whole of a word that starts with "$".
	Written source.Word
	Braced  bool
	// Arg is the index in Command.Args of the word that holds it.
	Arg       int
	Certainty Certainty
}

func (l *loader) spend(bytes int, at source.Word) bool {
	l.spent += bytes
	if l.spent > MaxExpansion && l.unit.OverBudget.IsZero() {
		l.unit.OverBudget = at.Span()
	}
	return l.spent <= MaxExpansion
}

func (l *loader) expandCommands() {
	if len(l.unit.Commands) == 0 && l.unit.Get("EnvironmentFile") == nil && l.unit.Get("Environment") == nil {
		return
	}
	l.buildEnvironment()
	for _, c := range l.unit.Commands {
		c.Argv = make([]source.Word, 0, len(c.Args))
		for i, arg := range c.Args {
			switch {
			case i == 0 && l.resolvesEarly(c):
				c.Argv = append(c.Argv, arg.Span().As(l.resolve(arg.Value)))
			case c.Verbatim() || !strings.Contains(arg.Value, "$"):
				c.Argv = append(c.Argv, arg.Word)
			case l.isWholeVariable(arg.Value):
				l.expandWhole(c, i)
			default:
				c.Argv = append(c.Argv, l.expandWithin(c, i))
			}
		}
	}
}

func (l *loader) resolvesEarly(c *Command) bool {
	return !strings.Contains(c.Path.Value, "/") && !c.Path.Unknown && !strings.Contains(c.Prefixes, "@") &&
		l.has(resolvesProgramAtLoad)
}

func (b *behaviour) isWholeVariable(word string) bool {
	return word[0] == '$' && !strings.HasPrefix(word, "${") &&
		(!strings.HasPrefix(word, "$$") || !b.has(doubledDollarStartsWord))
}

// lookup records a reference, and returns its value.
func (l *loader) lookup(c *Command, ref Reference) (source.Word, Certainty) {
	value, certainty := l.unit.Lookup(ref.Name)
	if ref.Written.Unknown && !ValidVariableName(ref.Name) || certainty == Set && !l.spend(len(value.Value), ref.Written) {
		certainty = Unknowable
	}
	if certainty != Set {
		value = ref.Written.Span().As("")
		value.Unknown = certainty == Unknowable
	}
	ref.Certainty = certainty
	c.References = append(c.References, ref)
	return value, certainty
}

// expandWhole replaces a word that starts with "$" by the words of its value.
func (l *loader) expandWhole(c *Command, index int) {
	written := c.Args[index].Word
	value, certainty := l.lookup(c, Reference{Name: written.Value[1:], Written: written, Arg: index})
	if certainty == Unknowable {
		c.gaps = append(c.gaps, len(c.Argv))
		c.Argv = append(c.Argv, value)
		return
	}
	words := split(l.behaviour, value, quoted)
	words.relaxed = true
	for arg, ok := words.next(); ok && l.spend(wordCost, written); arg, ok = words.next() {
		c.Argv = append(c.Argv, arg.Word)
	}
	if words.openQuote.Value != "" {
		c.BadSplit = words.openQuote.At(0)
	}
}

func (l *loader) expandWithin(c *Command, index int) source.Word {
	return l.substitute(c.Args[index].Word, func(written source.Word) source.Word {
		name := written.Value[2 : len(written.Value)-1]
		value, _ := l.lookup(c, Reference{Name: name, Written: written, Braced: true, Arg: index})
		return value
	})
}

// substitute replaces each "${NAME}" in a word, and halves each "$$".
func (b *behaviour) substitute(w source.Word, valueOf func(written source.Word) source.Word) source.Word {
	var out source.WordBuilder
	text := w.Value
	run := 0
	for at := 0; at < len(text)-1; at++ {
		if text[at] != '$' {
			continue
		}
		at++
		switch text[at] {
		case '$':
			out.Add(w.Slice(run, at-1))
			out.Add(w.Slice(at-1, at+1).Span().As("$"))
			run = at + 1
		case '{':
			start := at - 1
			n := strings.IndexAny(text[at:], ":}")
			if n >= 0 && text[at+n] == ':' && !b.has(colonStopsVariable) {
				n = strings.IndexByte(text[at:], '}')
			}
			if n < 0 {
				at = len(text)
				continue
			}
			at += n
			if text[at] == '}' {
				out.Add(w.Slice(run, start))
				out.Add(valueOf(w.Slice(start, at+1)))
				run = at + 1
			}
		}
	}
	if run == 0 {
		return w
	}
	out.Add(w.From(run))
	return out.Take()
}

// withStandIn expands a word of a command as Argv has it, except that a
// variable which cannot be known becomes the stand-in, not nothing.
func (u *Unit) withStandIn(w source.Word, standIn string) source.Word {
	return behaviourOf(u.Builds&-u.Builds).substitute(w, func(written source.Word) source.Word {
		value, certainty := u.Lookup(written.Value[2 : len(written.Value)-1])
		switch {
		case certainty == Unknowable || value.Unknown || !u.OverBudget.IsZero():
			return written.Span().As(standIn)
		case certainty == Unset:
			return written.Span().As("")
		}
		return value
	})
}
