package systemd

import (
	_ "embed"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed lists.tsv
var listsTable string

var lists = table.Lists{Table: listsTable}

// IsShippedForUsers reports whether every user's manager may have the unit.
func (n Name) IsShippedForUsers() bool {
	return lists.Get("user-units").Has(string(n)) || lists.Get("user-units").Has(string(n.Template()))
}

// IsSystemTarget reports whether the name is that of a well-known target, which a user's manager lacks.
func (n Name) IsSystemTarget() bool { return lists.Get("system-targets").Has(string(n)) }

// Manager is a user's own systemd. Nil stands for the system's.
type Manager struct {
	// User, UID and Home are empty where they cannot be known, as for the units of every user.
	User, UID, Home string
	// UnitFolders are those that hold its units, from the highest priority down.
	UnitFolders []string
}

// Folders returns the folders that hold the manager's units, from the highest priority down.
func (m *Manager) Folders() []string {
	if m == nil {
		return Folders()
	}
	return m.UnitFolders
}

// GeneratorFolder returns where the manager's generators write. It ranks below /etc and above /usr.
func (m *Manager) GeneratorFolder() string {
	switch {
	case m == nil:
		return "/run/systemd/generator"
	case m.UID == "":
		return "/run/user/UID/systemd/generator"
	}
	return "/run/user/" + m.UID + "/systemd/generator"
}

// userSpecifiers are those that a user's manager expands otherwise, by their values there. An empty one cannot be known.
var userSpecifiers = map[byte]string{
	'u': "USER", 'U': "UID", 'g': "", 'G': "", 's': "", 'd': "", 't': "/run/user/UID",
	'h': "HOME", 'C': "HOME/.cache", 'D': "HOME/.local/share", 'E': "HOME/.config",
	// These two moved from .config to .local/state in systemd 254.
	'S': "", 'L': "",
}

// expand fills in a value of userSpecifiers.
func (m *Manager) expand(value string) (expanded string, known bool) {
	for _, part := range [...][2]string{{"USER", m.User}, {"UID", m.UID}, {"HOME", m.Home}} {
		if strings.Contains(value, part[0]) {
			return strings.Replace(value, part[0], part[1], 1), part[1] != ""
		}
	}
	return "", false
}
