package kubelet

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

// commandLine is the kubelet's flags, once parsed.
type commandLine struct {
	// values are keyed by the flag's name with its dashes, and order lists the flags as first met.
	values map[string]value
	order  []*flagFacts
	// exits is set by --help and --version.
	exits bool
}

// parseFlags reads the words as pflag does. It goes on after a fault, to find them all.
func (s *settings) parseFlags(args []source.Word) *commandLine {
	flags := &commandLine{values: map[string]value{}}
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word.Unknown && !startsAsFlag(word):
			s.input = incomplete
		case word.Value == "--":
			if len(args) > 0 && !args[0].Unknown {
				s.stop(StrayArgument, argumentValue(args[0]), `follows "--" and so is an unknown command`, `remove the "--"`)
			}
			return flags
		case isFlag(word):
			args = s.parseFlag(flags, word, args)
		default:
			s.stop(StrayArgument, argumentValue(word), "is no flag but an unknown command", strayArgumentHint(word))
			// The words up to the next flag are one mistake.
			for len(args) > 0 && !isFlag(args[0]) {
				args = args[1:]
			}
		}
	}
	return flags
}

func isFlag(word source.Word) bool { return len(word.Value) > 1 && word.Value[0] == '-' }

// startsAsFlag reports whether a word that is not all known has a flag's name written out.
func startsAsFlag(word source.Word) bool {
	name, _, found := strings.Cut(word.Value, "=")
	return found && isFlag(word) && word.Slice(0, len(name)+1).Span().String() == name+"="
}

func argumentValue(word source.Word) value {
	return value{Node: stringNode(word), name: "the argument", on: everywhere, origin: fromFlag}
}

func strayArgumentHint(word source.Word) string {
	text := strings.TrimSpace(word.Value)
	name, _, _ := strings.Cut(text, "=")
	switch {
	case text == "":
		return "remove it; an empty ${VARIABLE} leaves an empty argument, and $VARIABLE leaves none"
	case text == "true" || text == "false":
		return "a boolean flag takes its value only after =, as in --flag=" + text
	case strings.HasPrefix(text, "–") || strings.HasPrefix(text, "—"):
		return "replace the typographic dash with two hyphens"
	case text == `\`:
		return "remove the backslash, or whatever follows it on its line"
	case text[0] == '#':
		return "move the comment out of the command"
	case flagTable()[name] != nil:
		return "put -- before it"
	}
	return "remove it, or join it to its flag with = and no space"
}

// flagWord is a word that begins with a dash, taken apart.
type flagWord struct {
	// written is the name with its dashes, and facts is nil if the kubelet has no such flag.
	written source.Word
	facts   *flagFacts
	// argument is the rest of the word, if joined is set.
	argument source.Word
	joined   bool
}

func splitFlag(word source.Word) flagWord {
	var f flagWord
	f.written, f.argument, f.joined = word.Cut("=")
	written := f.written.Value
	switch {
	case strings.HasPrefix(written, "--"):
		f.facts = flagTable()[strings.ReplaceAll(written[len("--"):], "_", "-")]
	case written == "-h":
		f.facts = flagTable()["help"]
	case written == "-v":
		f.facts = flagTable()["v"]
	case strings.HasPrefix(written, "-v") && flagTable()[written[len("-"):]] == nil:
		// The short flag takes its value with no separator, as in -v2.
		return flagWord{
			written:  word.Slice(0, len("-v")),
			facts:    flagTable()["v"],
			argument: word.Slice(len("-v"), len(word.Value)),
			joined:   true,
		}
	}
	return f
}

// parseFlag reads one flag, and returns the words after it.
func (s *settings) parseFlag(flags *commandLine, word source.Word, rest []source.Word) []source.Word {
	parts := splitFlag(word)
	flag, argument := parts.facts, parts.argument
	v := value{key: stringNode(parts.written), on: everywhere, origin: fromFlag}
	if flag == nil {
		v.name = say.Name(parts.written.Value)
		s.unknownFlag(v, strings.TrimLeft(parts.written.Value, "-"))
		if !parts.joined && len(rest) > 0 && !isFlag(rest[0]) {
			return rest[1:]
		}
		return rest
	}
	v.name = flag.name
	s.checkFlagVersions(v, flag)
	v.on = s.running(flag.versions)
	switch {
	case parts.joined:
	case flag.typ == "bool" || flag.typ == "version":
		argument = word.Span().As("true")
	case len(rest) == 0:
		s.stop(BadFlagValue, v, "needs an argument", "write "+flag.name+"=VALUE")
		return nil
	default:
		argument, rest = rest[0], rest[1:]
		if flag.typ == "string" && strings.HasPrefix(argument.Value, "--") {
			s.mislead(BadFlagValue, v, "has no value, and takes the flag after it for one",
				"give it a value, or write "+flag.name+"= for an empty one")
			s.input = incomplete
			argument.Unknown = true
		}
	}
	flags.add(flag, s.parseValue(v, flag, argument))
	return rest
}

// add records a flag's value. A repeated list grows, a repeated map merges, and any other is replaced.
func (c *commandLine) add(flag *flagFacts, v value) {
	old, repeated := c.values[flag.name]
	if !repeated {
		c.order = append(c.order, flag)
	}
	if repeated && (v.Is(source.Map) || flag.typ == "stringSlice") {
		v.Fields = append(old.Fields, v.Fields...)
		v.Items = append(old.Items, v.Items...)
		v.unknown = v.unknown || old.unknown
	}
	c.values[flag.name] = v
	if (flag.name == "--help" || flag.name == "--version") && v.text() != "false" {
		c.exits = true
	}
}

// applyFlags lays the flags over the files. A map replaces the file's, but feature gates merge.
func (s *settings) applyFlags(flags *commandLine) {
	for _, flag := range flags.order {
		v := flags.values[flag.name]
		if v.Is(source.Map) {
			v.Fields = lastOfEach(v.Fields)
		}
		if flag.field == "" || flag.field == "featureGates" {
			s.set(flag.name, v)
			continue
		}
		if v.Is(source.Map) {
			s.checkReplaced(s.last(flag.field), v)
		}
		s.set(flag.field, v)
	}
}

// checkReplaced finds an entry of the file's map that is lost, since a flag replaces the whole map.
func (s *settings) checkReplaced(file, flag value) {
	if flag.unknown || file.unknown || !flag.written() {
		return
	}
	kept := make(map[string]bool, len(flag.Fields))
	for _, f := range flag.Fields {
		kept[f.Key.Value] = true
	}
	for _, f := range file.Entries() {
		if !kept[f.Key.Value] {
			s.mislead(IgnoredValue, s.child(file, f).named(),
				"is ignored, because "+flag.name+" replaces the file's whole map",
				"give all the entries in one place")
		}
	}
}

// lastOfEach drops the entries that a later one with the same key replaces.
func lastOfEach(fields []source.Field) []source.Field {
	last := make(map[string]*source.Node, len(fields))
	for _, f := range fields {
		last[f.Key.Value] = f.Key
	}
	return slices.DeleteFunc(fields, func(f source.Field) bool { return last[f.Key.Value] != f.Key })
}

// checkFlagVersions finds a flag that is too new, removed or deprecated.
func (s *settings) checkFlagVersions(v value, flag *flagFacts) {
	s.checkNotTooNew(UnknownFlag, v, flag.versions)
	removedIn := flag.versions.after()
	removed, deprecated := s.running(removedIn), s.running(flag.deprecated)
	if removed|deprecated == 0 {
		return
	}
	hint := "remove it"
	if flag.instead != "" {
		hint += ": " + flag.instead
	}
	if removed != 0 {
		s.stop(RemovedFlag, v.only(removed), "was removed in "+removedIn.since()+" and is an unknown flag", hint).varies()
		return
	}
	reason := "is deprecated"
	if removedIn != 0 {
		reason += ", and removed in " + removedIn.since()
	} else if !flag.deprecated.has(flag.versions.newest()) {
		hint = "it needs no change: later kubelets take it without a warning"
	}
	s.note(Deprecated, v.only(deprecated), reason, hint).tooNew()
}

// unknownFlag reports a flag that no version has. The name has no dashes before it.
func (s *settings) unknownFlag(v value, name string) {
	reason, hint := "is an unknown flag", "remove it"
	first, _, hasSpace := strings.Cut(name, " ")
	field := fieldInAnyCase(spelling.Fold(name))
	switch {
	case flagTable()[name] != nil:
		hint = "write --" + name + ", with two dashes"
	case hasSpace && flagTable()[first] != nil:
		hint = "the flag and what follows it are one argument: write --" + first + "=VALUE, and $VARIABLE for several flags"
	case field != nil && flagFor(field.path) != nil:
		hint = "write " + flagFor(field.path).name
	case field != nil:
		reason += ": the setting exists only in the config file"
		hint = "set " + field.path + " in the file that --config names"
	default:
		if meant, found := spelling.Nearest(name, maps.Keys(flagTable())); found {
			hint = say.Correct("--"+name, "--"+meant)
		}
	}
	s.stop(UnknownFlag, v, reason, hint).unsureIf(s.newer)
}
