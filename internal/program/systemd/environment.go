package systemd

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Environment is what a unit's commands find in their environment.
type Environment struct {
	// EnvFiles are those of EnvironmentFile=, with globs expanded, in order.
	EnvFiles []EnvFile
	// Variables are those that the unit and its environment files set.
	Variables map[string]source.Word
	// Open is set if something that cannot be seen may set other variables.
	Open bool

	// supplied are names whose value only the node knows, and unset those of UnsetEnvironment=.
	supplied, unset map[string]bool
	// consulted are the files and folders that the answers depend on.
	consulted []consultation
}

// EnvFile is one environment file of a unit.
type EnvFile struct {
	// Path is without the "-" that makes it Optional.
	Path     source.Word
	Optional bool
	Presence Presence
	// Text and Entries are set if it is Present.
	Text    *source.Text
	Entries []EnvEntry
}

// Certainty is what is known of a variable.
type Certainty uint8

// The states of a variable.
const (
	Unset Certainty = iota
	Set
	Unknowable
)

// Lookup returns the value of a variable.
func (e *Environment) Lookup(name string) (source.Word, Certainty) {
	value, found := e.Variables[name]
	switch {
	// An empty value is a default that waits for one of the unseen files.
	case found && (value.Value != "" || !e.Open):
		return value, Set
	case !ValidVariableName(name) || e.unset[name]:
		return value, Unset
	case e.Open || e.supplied[name] || setByManager(name):
		return value, Unknowable
	}
	return value, Unset
}

// setByManager reports whether systemd itself gives the variable to some commands.
func setByManager(name string) bool {
	for prefix := range Names("variable-prefix") {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return isNamed("variable", name)
}

// ValidVariableName reports whether systemd lets a variable have the name.
func ValidVariableName(name string) bool {
	return name != "" && isAlphanumericOr(name, "_") && !only(name[:1], digits)
}

func (b *behaviour) validValue(value string) bool {
	for _, r := range value {
		if isControlRune(r) && r != '\t' && (r != '\n' || !b.has(newlineInVariable)) && !b.has(controlInVariable) {
			return false
		}
	}
	return utf8.ValidString(value)
}

func (b *behaviour) validAssignment(text string) bool {
	name, value, found := strings.Cut(text, "=")
	return found && ValidVariableName(name) && b.validValue(value)
}

// assignments reads Environment=.
func (l *loader) assignments(setting *Setting) bool {
	text := setting.Value
	l.specifiers = nil
	// The oldest build expands specifiers before it splits the words, and not after.
	early := strings.Contains(text.Value, "%") && !l.has(strictSpecifiers)
	if early {
		text, _ = l.specify(text)
	}
	words := split(l.behaviour, text, escaped)
	for arg, ok := words.next(); ok; arg, ok = words.next() {
		if words.badEscape.Value != "" && (words.danglingBackslash() || l.has(quotesAnywhere)) && !arg.Unknown {
			l.drop(UnknownEscape, words.badEscape)
			break
		}
		if !early {
			arg.Word, ok = l.specify(arg.Word)
			if !ok {
				l.drop(UnknownSpecifier, arg.Word)
				continue
			}
		}
		if l.validAssignment(arg.Value) {
			setting.Words = append(setting.Words, arg.Word)
			if arg.KeptQuote {
				setting.KeptQuotes = append(setting.KeptQuotes, arg)
			}
		} else if !arg.Unknown {
			l.drop(BadAssignment, arg.Written)
		}
	}
	if words.openQuote.Value != "" {
		l.drop(OpenQuote, words.openQuote)
	}
	setting.Specifiers = l.specifiers
	return true
}

// buildEnvironment merges the variables: Environment= first, then each file.
func (l *loader) buildEnvironment() {
	u := l.unit
	u.Variables = map[string]source.Word{}
	u.supplied = map[string]bool{}
	u.Open = u.Partial || u.Get("PAMName") != nil || slices.ContainsFunc(u.Commands, setsManagerEnvironment)
	if u.Get("User") != nil || u.Bool("DynamicUser", false) || u.Bool("SetLoginEnvironment", false) {
		u.supplied["HOME"] = true
		u.supplied["LOGNAME"] = true
		u.supplied["SHELL"] = true
	}
	for _, name := range u.List("PassEnvironment") {
		u.supplied[name.Value] = true
	}
	for _, assignment := range u.List("Environment") {
		name, _, _ := strings.Cut(assignment.Value, "=")
		u.Variables[name] = assignment.From(len(name) + 1)
	}
	for _, setting := range u.inGroup("EnvironmentFile") {
		l.addEnvFiles(setting.Value)
	}
	if removals := u.List("UnsetEnvironment"); len(removals) > 0 && !l.has(unsetsAfterExpansion) {
		u.remove(removals)
	}
}

func setsManagerEnvironment(c *Command) bool {
	return slices.ContainsFunc(c.Args, func(arg Arg) bool {
		return shell.HasWord(arg.Word, "set-environment") || shell.HasWord(arg.Word, "import-environment")
	})
}

func (e *Environment) remove(removals []source.Word) {
	e.unset = map[string]bool{}
	for _, removal := range removals {
		if name, value, exact := strings.Cut(removal.Value, "="); !exact || e.Variables[name].Value == value {
			delete(e.Variables, name)
			e.unset[name] = true
		}
	}
}

func (l *loader) addEnvFiles(written source.Word) {
	file := EnvFile{Path: written, Optional: strings.HasPrefix(written.Value, "-"), Presence: Unsure}
	if file.Optional {
		file.Path = written.From(1)
	}
	folder, pattern := path.Split(file.Path.Value)
	switch {
	case file.Path.Unknown || strings.ContainsAny(folder, "*?["):
		l.addEnvFile(file)
	case !strings.ContainsAny(pattern, "*?["):
		file.Text, file.Presence = l.open(path.Clean(file.Path.Value))
		l.addEnvFile(file)
	default:
		// More files may match than are known.
		l.unit.Open = true
		for _, name := range l.list(path.Clean(folder)) {
			if !l.spend(len(name), written) {
				return
			}
			if matches, _ := path.Match(pattern, name); matches && (name[0] != '.' || pattern[0] == '.') {
				file.Path = written.Span().As(path.Join(folder, name))
				file.Text, file.Presence = l.open(file.Path.Value)
				l.addEnvFile(file)
			}
		}
	}
}

func (l *loader) addEnvFile(file EnvFile) {
	u := l.unit
	if file.Presence == Present && l.spend(len(file.Text.Data), file.Path) {
		file.Entries = parseEnvFile(file.Text, l.behaviour)
	} else if file.Presence != Absent || !file.Optional {
		u.Open = true
	}
	for _, entry := range file.Entries {
		if entry.Valid {
			u.Variables[entry.Name.Value] = entry.Value
		}
		u.Open = u.Open || entry.Name.Unknown
	}
	u.EnvFiles = append(u.EnvFiles, file)
}

// consultation is an answer from Files that a loaded unit depends on.
type consultation struct {
	path     string
	text     *source.Text
	presence Presence
	listed   bool
	names    []string
}

func (l *loader) open(path string) (*source.Text, Presence) {
	text, presence := l.files.Open(path)
	l.unit.consulted = append(l.unit.consulted, consultation{path: path, text: text, presence: presence})
	return text, presence
}

func (l *loader) list(folder string) []string {
	names := l.files.List(folder)
	l.unit.consulted = append(l.unit.consulted, consultation{path: folder, listed: true, names: names})
	return names
}

// HoldsFor reports whether loading the same Sources with other files would give the same unit.
func (u *Unit) HoldsFor(files Files) bool {
	return !slices.ContainsFunc(u.consulted, func(c consultation) bool {
		if c.listed {
			return !slices.Equal(files.List(c.path), c.names)
		}
		text, presence := files.Open(c.path)
		return text != c.text || presence != c.presence
	})
}
