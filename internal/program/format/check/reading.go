package check

import (
	"path"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// File is a regular file as it will lie on the node.
type File struct {
	Path string
	// Text is nil if the content cannot be known.
	Text *source.Text
	// Appended is set when Text is only added to a file that the OS ships.
	Appended bool
	Mode     int
	// ModeUnknown is set when the file keeps the mode that the OS gave it, or a template has yet to give one.
	ModeUnknown bool
	// User and Group are names or numbers, and empty for root.
	User, Group string
	// PathAt, ModeAt and UserAt are where the config says so.
	PathAt, ModeAt, UserAt source.Span
	// SetMode returns the change to the config that gives the file another mode.
	SetMode func(mode int) []source.Edit
}

// Node is what a format may ask about the machine around a file. What stands in a
// comment does not count, nor does the file at except.
type Node interface {
	Neighbours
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
}

// Format is a grammar, and how the program that reads it takes mistakes.
type Format struct {
	Program string
	// Refusal is what happens when the program refuses the file, and Outcome
	// what comes of that. Without one, the file's settings are lost and nothing fails.
	Refusal string
	Outcome fault.Outcome
	// KeepsCR is set when a carriage return stays a part of the line, and
	// SkipsBOM when a byte-order mark does no harm.
	KeepsCR, SkipsBOM bool
	// DecodesEscapes is set when \n in a line stands for a newline.
	DecodesEscapes bool
	// ReadsHidden is set when the program reads a name that starts with a dot.
	ReadsHidden bool
	// IsShell is set when bash reads the file, to which ${NAME} is no placeholder.
	IsShell bool
	// ReadsEmpty is set when an empty file may be at fault.
	ReadsEmpty bool
	// Access checks mode and owner, and Read the content. Either may be nil.
	Access, Read func(*Reading)
}

// Reading is one file on its way through its format.
type Reading struct {
	File
	Format
	Node   Node
	Faults []fault.Fault
	// Network is set by a format whose file sets up a part of the host's network.
	Network *hostnet.Host
}

// End is the place to blame for something that the whole file lacks. No other fault starts there.
func (r *Reading) End() source.Span {
	end := r.Text.All().Trim().End
	return r.Text.Span(end-1, end)
}

// Name returns the last part of the file's path.
func (r *Reading) Name() string { return path.Base(r.Path) }
