package check

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Node is what a format may ask about the machine around a file. What stands in a
// comment does not count, nor does the file at except.
type Node interface {
	Target() *target.Set
	Scripts() *shell.Cache
	// Names reports whether another delivered file, unit or link names the path.
	Names(path string) bool
	// Uses reports whether one of them names or runs a path, a program or a unit, or the configs enable or change that unit.
	Uses(name, except string) bool
	// Sets reports whether one of them gives a value to a variable or a setting.
	Sets(variable, except string) bool
	// May reports whether a script or a command may do a verb to the path, to one of its folders, or to a path that cannot be told.
	May(verb shell.Verb, path string) bool
	// MayBring reports whether the configs may add a program that the OS lacks.
	MayBring(program, except string) bool
	// Delivers reports whether a file of that name is delivered, to any folder.
	// It does for any name if the files are loose ones or a part of a config, since the others may be anywhere.
	Delivers(name string) bool
	// SurelyLacks reports whether nothing that is not in the input can put a file at the path.
	SurelyLacks(path string) bool
	// QuadletFaults returns what Quadlet finds in the file at the path.
	QuadletFaults(path string) []fault.Fault
	// MeantSibling returns the file whose name differs from an absent one's by a typo, or "".
	MeantSibling(name string) string

	// IsComplete reports whether no config that bootvet has not seen reaches the machine.
	IsComplete() bool
	// Service returns what the configs make of a unit, or nil if they give it no file and no drop-in.
	Service(name systemd.Name) *systemd.Unit
	// Layers returns the settings of the TOML files at or below the paths, in that order.
	Layers(paths ...string) *Layers
	// DropIns returns the texts of a file's drop-ins, in order. One that cannot be known is nil.
	DropIns(path string) []*source.Text
	// FirewallFaults returns what nft refuses in the file at the path, read where it is included.
	FirewallFaults(path string) []fault.Fault
	// LacksAccount reports whether a "user" or a "group" will not exist, and the one that was likely meant.
	LacksAccount(kind, name string) (meant string, lacks bool)
	// UsersWithKeys returns the users to whom passwd.users gives SSH keys.
	UsersWithKeys() []string
	// LacksGID reports whether no group will have the number, unless the file at except makes one.
	LacksGID(id int, except string) bool
}
