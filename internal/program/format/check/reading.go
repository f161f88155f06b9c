package check

import (
	"path"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/hostnet"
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
