package kubelet

import (
	"maps"
	"slices"
	"strings"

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
		switch {
		case word.Unknown && !startsAsFlag(word):
			s.sight, args = seesPart, args[1:]
		case word.Value == "--":
			if len(args) > 1 && !args[1].Unknown {
				s.stop(StrayArgument, wordValue("the argument", args[1]), `follows "--" and so is an unknown command`, `remove the "--"`)
			}
			return flags
		case isFlag(word):
			args = s.parseFlag(flags, word, args[1:])
		default:
			s.strayArgument(word)
			// The words up to the next flag are one mistake.
			for args = args[1:]; len(args) > 0 && !isFlag(args[0]); {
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

func wordNode(kind source.Kind, text string, word source.Word) *source.Node {
	node := source.New(kind, text, word.Span())
	node.Unknown = word.Unknown
	return node
}

func stringNode(word source.Word) *source.Node { return wordNode(source.String, word.Value, word) }

func wordValue(name string, word source.Word) value {
	return value{Node: stringNode(word), name: name, on: everyVersion, origin: fromFlag}
}

func (s *settings) strayArgument(word source.Word) {
	remedy := "remove it, or join it to its flag with = and no space"
	switch text := strings.TrimSpace(word.Value); {
	case text == "":
		remedy = "remove it; an empty ${VARIABLE} leaves an empty argument, and $VARIABLE leaves none"
	case text == "true" || text == "false":
		remedy = "a boolean flag takes its value only after =, as in --flag=" + text
	case strings.HasPrefix(text, "–") || strings.HasPrefix(text, "—"):
		remedy = "replace the typographic dash with two hyphens"
	case text == `\`:
		remedy = "remove the backslash, or whatever follows it on its line"
	case text[0] == '#':
		remedy = "move the comment out of the command"
	case flagTable()[strings.Split(text, "=")[0]] != nil:
		remedy = "put -- before it"
	}
	s.stop(StrayArgument, wordValue("the argument", word), "is no flag but an unknown command", remedy)
}

// parseFlag reads one flag, and returns the words after it.
func (s *settings) parseFlag(flags *commandLine, word source.Word, rest []source.Word) []source.Word {
	written, _, joined := strings.Cut(word.Value, "=")
	valueAt := len(written) + 1
	name, long := strings.CutPrefix(written, "--")
	switch {
	case written == "-h":
		name = "help"
	case strings.HasPrefix(written, "-v") && flagTable()[written[1:]] == nil:
		name, written, joined, valueAt = "v", "-v", true, len("-v")
	case written == "-v":
		name = "v"
	case !long:
		name = ""
	}
	v := value{key: stringNode(word.Slice(0, len(written))), name: shown(written), on: everyVersion, origin: fromFlag}
	flag := flagTable()[strings.ReplaceAll(name, "_", "-")]
	if flag == nil {
		s.unknownFlag(v, written)
		if !joined && len(rest) > 0 && !isFlag(rest[0]) {
			return rest[1:]
		}
		return rest
	}
	v.name = flag.name
	s.checkFlagVersions(v, flag)
	v.on = flag.versions
	var argument source.Word
	switch {
	case joined:
		argument = word.Slice(valueAt, len(word.Value))
	case flag.typ == "bool" || flag.typ == "version":
		argument = word.Span().As("true")
	case len(rest) == 0:
		s.stop(BadFlagValue, v, "needs an argument", "write "+flag.name+"=VALUE")
		return nil
	default:
		argument, rest = rest[0], rest[1:]
		if flag.typ == "string" && strings.HasPrefix(argument.Value, "--") {
			s.mislead(BadFlagValue, v, "has no value, and takes the flag after it for one", "give it a value, or write "+flag.name+"= for an empty one")
			s.sight, argument.Unknown = seesPart, true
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
		v.Fields, v.Items = append(old.Fields, v.Fields...), append(old.Items, v.Items...)
		v.unknown = v.unknown || old.unknown
	}
	c.values[flag.name] = v
	c.exits = c.exits || (flag.name == "--help" || flag.name == "--version") && v.text() != "false"
}

// applyFlags lays the flags over the files. A map replaces the file's, but feature gates merge.
func (s *settings) applyFlags(flags *commandLine) {
	for _, flag := range flags.order {
		v := flags.values[flag.name]
		if v.Is(source.Map) {
			v.Fields = lastOfEach(v.Fields)
			s.checkReplaced(s.last(flag.field), v)
		}
		if flag.field == "" || flag.field == "featureGates" {
			s.set(flag.name, v)
		} else {
			s.set(flag.field, v)
		}
	}
}

// checkReplaced finds an entry of the file's map that is lost, since a flag replaces the whole map.
func (s *settings) checkReplaced(file, flag value) {
	if flag.unknown || file.unknown || file.name == "featureGates" {
		return
	}
	kept := make(map[string]bool, len(flag.Fields))
	for _, f := range flag.Fields {
		kept[f.Key.Value] = true
	}
	for _, f := range file.Entries() {
		if !kept[f.Key.Value] && flag.written() {
			s.mislead(IgnoredValue, s.child(file, f).named(), "is ignored, because "+flag.name+" replaces the file's whole map", "give all the entries in one place")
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

func (s *settings) checkFlagVersions(v value, flag *flagFacts) {
	s.lacks(UnknownFlag, v, flag.versions)
	removed := flag.versions.after()
	if (removed|flag.deprecated)&s.Versions == 0 {
		return
	}
	remedy := "remove it"
	if flag.instead != "" {
		remedy += ": " + flag.instead
	}
	if removed&s.Versions != 0 {
		s.stop(RemovedFlag, v.only(removed), "was removed in kubelet "+removed.oldest().String()+" and is an unknown flag", remedy).withdrawn()
		return
	}
	reason := "is deprecated"
	if removed != 0 {
		reason += ", and removed in kubelet " + removed.oldest().String()
	} else if !flag.deprecated.Has(flag.versions.newest()) {
		remedy = "it needs no change: later kubelets take it without a warning"
	}
	s.fault(Deprecated, Noted, v.only(flag.deprecated), reason, remedy).tooNew()
}

func (s *settings) unknownFlag(v value, written string) {
	name := strings.TrimLeft(written, "-")
	reason, remedy := "is an unknown flag", "remove it"
	if flag := flagTable()[name]; flag != nil {
		remedy = "write " + flag.name + ", with two dashes"
	} else if first, _, split := strings.Cut(name, " "); split && flagTable()[first] != nil {
		remedy = "the flag and what follows it are one argument: write --" + first + "=VALUE, and $VARIABLE for several flags"
	} else if field := fieldLike(name); field != nil {
		reason, remedy = "is an unknown flag: the setting exists only in the config file", "set "+field.path+" in the file that --config names"
		if flag := flagFor(field.path); flag != nil {
			reason, remedy = "is an unknown flag", "write "+flag.name
		}
	} else if meant, found := spelling.Nearest(name, maps.Keys(flagTable())); found {
		remedy = "write --" + meant
	}
	s.stop(UnknownFlag, v, reason, remedy).unsureIf(s.Newer)
}

// fieldLike returns the field whose name differs from a flag's only in case and separators.
func fieldLike(name string) *fieldFacts {
	return fieldTable()[fold(name)]
}

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", ""))
}

// flagFor returns the newest flag that sets a field, or nil.
func flagFor(path string) (found *flagFacts) {
	for _, flag := range flagTable() {
		if flag.field == path && (found == nil || flag.versions > found.versions) {
			found = flag
		}
	}
	return found
}
