package systemd

import (
	"strings"

	"github.com/coreos/go-systemd/v22/unit"

	"github.com/bootvet/bootvet/internal/text/template"
)

// Name is the name of a unit, such as "getty@tty1.service".
type Name string

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
	// MaxName is the length of the longest unit name.
	MaxName = 255
)

// Types returns the suffixes of unit names, without the dot.
func Types() []string {
	return []string{"service", "socket", "target", "timer", "path", "mount", "automount", "swap", "slice", "device", "scope"}
}

// Type returns the suffix without its dot, or "" if it is not that of a unit type.
func (n Name) Type() string {
	dot := strings.LastIndexByte(string(n), '.')
	if suffix := string(n[dot+1:]); dot >= 0 && (ownSection(suffix) != "" || suffix == "target" || suffix == "device") {
		return suffix
	}
	return ""
}

// ownSection returns the section for the settings of a unit type, if it has any.
func ownSection(unitType string) string {
	sections := [...]string{"Service", "Socket", "Timer", "Path", "Mount", "Automount", "Swap", "Slice", "Scope"}
	for _, section := range sections {
		if len(unitType) == len(section) && unitType[0] == section[0]|0x20 && unitType[1:] == section[1:] {
			return section
		}
	}
	return ""
}

// Section returns the section that belongs to the unit's type, or "" if it has none.
func (n Name) Section() string { return ownSection(n.Type()) }

// Stem returns the name without its suffix.
func (n Name) Stem() string {
	if dot := strings.LastIndexByte(string(n), '.'); dot >= 0 {
		return string(n[:dot])
	}
	return string(n)
}

// Prefix returns the stem up to any "@".
func (n Name) Prefix() string {
	prefix, _, _ := strings.Cut(n.Stem(), "@")
	return prefix
}

// Instance returns the stem after any "@".
func (n Name) Instance() string {
	_, instance, _ := strings.Cut(n.Stem(), "@")
	return instance
}

// IsTemplate reports whether the name has an "@" and no instance.
func (n Name) IsTemplate() bool { return n.Instance() == "" && strings.Contains(string(n), "@") }

// Template returns the template of an instance, or "".
func (n Name) Template() Name {
	if n.Instance() == "" {
		return ""
	}
	return Name(n.Prefix() + "@." + n.Type())
}

// Valid reports whether systemd takes the name for that of a unit or a template.
func (n Name) Valid() bool {
	return len(n) <= MaxName && n.Type() != "" && n.Prefix() != "" && isAlphanumericOr(n.Stem(), `:-_.\@`)
}

// Filled returns the name with a letter for each value that a template does not know, so that the unit can be
// judged. One that must be named after a path stays as it is.
func (n Name) Filled() Name {
	if len(n) > MaxName || n.Type() == "mount" || n.Type() == "automount" || n.Type() == "swap" {
		return n
	}
	return Name(template.Filled(string(n)))
}

// loadable is Valid, and also wants a type that can have instances if the name has an "@".
func (n Name) loadable() bool {
	switch n.Type() {
	case "service", "socket", "target", "timer", "path":
		return n.Valid()
	}
	return n.Valid() && !strings.Contains(string(n), "@")
}

// Path returns the path that a mount, automount, swap or device is named after.
func (n Name) Path() string { return unit.UnitNamePathUnescape(n.Stem()) }

// NameForPath returns the name that a unit of the type must have to stand for a path.
func NameForPath(path, unitType string) Name {
	return Name(unit.UnitNamePathEscape(path) + "." + unitType)
}

// isAlphanumericOr reports whether every byte of the text is a letter, a digit or one of the others.
func isAlphanumericOr(text, others string) bool {
	for i := range len(text) {
		c := text[i]
		if (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && strings.IndexByte(others, c) < 0 {
			return false
		}
	}
	return true
}

// only reports whether every byte of the text is in the set.
func only(text, set string) bool { return strings.Trim(text, set) == "" }
