package systemd

import (
	"slices"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Unit is a unit as some builds of systemd load it. It is not changed after Load.
type Unit struct {
	Name Name
	// Builds are all those that make exactly this of the unit.
	Builds Builds
	// Files are the main file, if there is one, and the drop-ins that apply, in order.
	Files []ReadFile
	// Masked is set if the main file is empty or a link to /dev/null.
	Masked bool
	// Partial is set if some of the unit cannot be seen: its main file is missing,
	// built in or remote, or a template has yet to choose its lines.
	Partial bool
	// Problems are in the order in which systemd meets them.
	Problems []Problem
	// Settings are the assignments that systemd took and no empty one cleared, in order.
	Settings []Setting
	// Commands are those of every Exec setting, in the order written.
	Commands []*Command
	Environment
	// OverBudget is where expansion stopped, if it passed MaxExpansion.
	OverBudget source.Span

	// templated is set if a template has yet to choose among the lines.
	templated bool
	// last has the last setting of each directive, in a unit that is too long to search each time.
	last map[string]*Setting
}

// ReadFile is a file of a unit, with its lines.
type ReadFile struct {
	File
	Lines []Line
}

// Setting is an assignment that systemd took.
type Setting struct {
	// Key is the directive in its present spelling: BindTo= is "BindsTo".
	Key string
	// Value has its specifiers expanded, where the directive does that.
	Value source.Word
	// Words are the items that systemd took, if the directive is a list.
	Words []source.Word
	Line  *Line
	// KeptQuotes and Specifiers are set for Environment=: the words in which a quote
	// stayed, and the specifiers that were replaced.
	KeptQuotes []Arg
	Specifiers []Specifier

	// group names the settings that one empty assignment clears together.
	group    string
	clears   bool
	commands []*Command
}

// Refused reports whether systemd will not load the unit.
func (u *Unit) Refused() bool {
	return slices.ContainsFunc(u.Problems, func(p Problem) bool { return p.Effect == Refused })
}

// Get returns the last setting of a directive, or nil.
func (u *Unit) Get(key string) *Setting {
	if u.last != nil {
		return u.last[key]
	}
	for i := len(u.Settings) - 1; i >= 0; i-- {
		if u.Settings[i].Key == key {
			return &u.Settings[i]
		}
	}
	return nil
}

// mostUnindexed is how many settings are quicker to search than to index.
const mostUnindexed = 64

func (u *Unit) index() {
	if len(u.Settings) > mostUnindexed {
		u.last = map[string]*Setting{}
		for i := range u.Settings {
			u.last[u.Settings[i].Key] = &u.Settings[i]
		}
	}
}

// Value returns the value that a directive ends up with, or "".
func (u *Unit) Value(key string) string {
	if setting := u.Get(key); setting != nil {
		return setting.Value.Value
	}
	return ""
}

// Bool returns the value of a boolean directive, or else the default.
func (u *Unit) Bool(key string, byDefault bool) bool {
	if value, ok := ParseBool(u.Value(key)); ok {
		return value
	}
	return byDefault
}

// IsOpen reports whether a template has yet to give some of a directive's value.
func (u *Unit) IsOpen(key string) bool {
	isOpen := func(line Line) bool { return line.Key == key && len(line.Actions) > 0 }
	return slices.ContainsFunc(u.Files, func(file ReadFile) bool { return slices.ContainsFunc(file.Lines, isOpen) })
}

// List returns the items of a list such as After= or WantedBy=, over all its lines.
func (u *Unit) List(key string) []source.Word {
	if u.last != nil && u.last[key] == nil {
		return nil
	}
	var words []source.Word
	for i := range u.Settings {
		if u.Settings[i].Key == key {
			words = append(words, u.Settings[i].Words...)
		}
	}
	return words
}

// Exec returns the commands of one directive, such as "ExecStart".
func (u *Unit) Exec(key string) []*Command {
	if u.last != nil && u.last[key] == nil {
		return nil
	}
	var commands []*Command
	for _, command := range u.Commands {
		if command.Line.Key == key {
			commands = append(commands, command)
		}
	}
	return commands
}

// ServiceType returns Type=, or the type that a service without it has.
func (u *Unit) ServiceType() string {
	switch {
	case u.Get("Type") != nil:
		return u.Value("Type")
	case u.Get("BusName") != nil:
		return "dbus"
	case u.Get("ExecStart") != nil || u.Partial:
		return "simple"
	}
	return "oneshot"
}

func (u *Unit) inGroup(group string) []*Setting {
	var settings []*Setting
	for i := range u.Settings {
		if u.Settings[i].group == group {
			settings = append(settings, &u.Settings[i])
		}
	}
	return settings
}
