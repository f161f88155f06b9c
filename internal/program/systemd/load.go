package systemd

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/text/source"
)

type loader struct {
	*behaviour
	unit     *Unit
	files    Files
	manager  *Manager
	mainPath string
	// The state of the file being read.
	dropIn, stopped bool
	line            *Line
	grammar         Grammar
	// specifiers collects those expanded since it was last emptied.
	specifiers []Specifier
	hasTrigger bool
	// user is the value of User=, once a specifier has needed it.
	user *string
	// spent counts towards MaxExpansion.
	spent int
}

// Load reads a unit as one build does, and works out what its commands execute.
// It uses files for environment files and bare program names.
func Load(sources Sources, build Builds, files Files) *Unit {
	main := sources.Main
	u := &Unit{Name: sources.Name, Partial: main.Text == nil || main.Text.All().File() == ""}
	l := &loader{behaviour: behaviourOf(build), unit: u, files: files, manager: sources.Manager, mainPath: main.Path}
	u.Masked = main.Text != nil && main.Text.Data == ""
	if u.Masked {
		u.Files = []ReadFile{{File: main}}
		u.Builds = every
		return u
	}
	if main.Path != "" {
		l.read(main)
	}
	if l.verifyName() {
		l.readDropIns(sources.DropIns)
	}
	l.applyResets()
	if !u.Refused() {
		l.verify()
	}
	u.index()
	l.expandCommands()
	u.Builds = l.alike
	return u
}

func (l *loader) readDropIns(dropIns []File) {
	l.dropIn = true
	last := ""
	for _, file := range dropIns {
		if file.name() != last && l.has(file.readBy) {
			last = file.name()
			l.read(file)
		}
	}
}

func (l *loader) read(file File) {
	u := l.unit
	if file.Text == nil {
		u.Files = append(u.Files, ReadFile{File: file})
		u.Partial = true
		return
	}
	lines := file.lines(l.behaviour)
	u.Files = append(u.Files, ReadFile{file, lines})
	u.Settings = slices.Grow(u.Settings, len(lines))
	l.stopped = false
	inSection, known := false, false
	for i := 0; i < len(lines) && !l.stopped; i++ {
		l.line = &lines[i]
		l.grammar = ""
		switch line := l.line; {
		case line.Kind == Comment || line.Kind == Unfinished:
		case line.isUnknown():
			u.Partial = true
			u.templated = true
		case line.Kind == TooLong:
			l.fatal(LineTooLong, line.Text.Slice(0, 1))
		case !utf8.ValidString(line.Text.Value):
			l.fatalIf(refusesBadUTF8, InvalidUTF8, firstInvalid(line.Text))
		case strings.HasPrefix(line.Text.Value, ".include "):
			l.include()
		case line.Kind == BadHeader:
			l.fatal(MalformedHeader, line.Text)
		case line.Kind == Header:
			inSection = true
			known = l.header()
		case !inSection:
			l.drop(OutsideSection, line.Text)
		case !known:
		case line.Kind == Stray:
			l.fatalIf(every&^toleratesStrayLine, MissingEquals, line.Text)
		default:
			l.assign()
		}
	}
}

func firstInvalid(w source.Word) source.Word {
	for at, r := range w.Value {
		if r == utf8.RuneError && !strings.HasPrefix(w.Value[at:], string(utf8.RuneError)) {
			return w.Slice(at, at+1)
		}
	}
	return w
}

func (l *loader) include() {
	if l.dropIn || !l.has(readsInclude) {
		l.drop(Include, l.line.Text)
		return
	}
	l.unit.Partial = true
	if l.has(deprecatesInclude) {
		l.report(Include, Logged, l.line.Text)
	}
}

// header reports whether the unit has such a section.
func (l *loader) header() bool {
	section := l.line.Section
	if l.unit.Name.HasSection(section) {
		return true
	}
	if !strings.HasPrefix(section, "X-") {
		l.drop(UnknownSection, l.line.Text)
	}
	return false
}

func (l *loader) assign() {
	line := l.line
	if strings.HasPrefix(line.Key, "X-") {
		return
	}
	key := line.Text.Slice(0, len(line.Key))
	d := FindDirective(line.Section, line.Key)
	switch {
	case d == nil || !l.has(d.Builds|d.removed):
		l.drop(UnknownDirective, key)
		return
	case l.has(d.removed):
		l.drop(RemovedDirective, key)
		return
	}
	l.grammar = d.Grammar
	setting := Setting{Key: d.current, Value: line.Value, Line: line, group: d.group}
	if line.Value.Value == "" && l.has(d.clearable) {
		setting.clears = true
	} else if !l.parse(&setting) {
		return
	}
	if l.has(d.deprecated) {
		l.report(Deprecated, Logged, key)
	}
	l.unit.Settings = append(l.unit.Settings, setting)
}

// applyResets removes the empty assignments, and all that they clear.
func (l *loader) applyResets() {
	u := l.unit
	cleared := map[string]bool{}
	kept := len(u.Settings)
	for _, setting := range slices.Backward(u.Settings) {
		if setting.clears {
			cleared[setting.group] = true
		} else if !cleared[setting.group] {
			kept--
			u.Settings[kept] = setting
		}
	}
	u.Settings = u.Settings[kept:]
	for i := range u.Settings {
		u.Commands = append(u.Commands, u.Settings[i].commands...)
	}
}

func (l *loader) report(kind ProblemKind, effect Effect, culprit source.Word) {
	l.unit.Problems = append(l.unit.Problems, Problem{
		Kind:    kind,
		Effect:  effect,
		At:      culprit.Span(),
		Value:   culprit.Value,
		Line:    l.line,
		Grammar: l.grammar,
	})
}

// drop records an ignored line or word. Like fatal, it returns false, for its caller to return.
func (l *loader) drop(kind ProblemKind, culprit source.Word) bool {
	l.report(kind, Dropped, culprit)
	return false
}

// fatal records a line at which systemd gives up on the file.
func (l *loader) fatal(kind ProblemKind, culprit source.Word) bool {
	l.stopped = true
	if l.dropIn {
		l.report(kind, CutsDropIn, culprit)
	} else {
		l.report(kind, Refused, culprit)
	}
	return false
}

// fatalIf is fatal on some builds, and drop on the others.
func (l *loader) fatalIf(builds Builds, kind ProblemKind, culprit source.Word) bool {
	if l.has(builds) {
		return l.fatal(kind, culprit)
	}
	return l.drop(kind, culprit)
}
