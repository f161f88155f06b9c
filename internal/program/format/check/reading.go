package check

import (
	"path"

	"github.com/bootvet/bootvet/internal/knowledge/target"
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
}

// Node is what a reader may ask about the machine around a file.
type Node interface {
	Target() *target.Set
	// Names reports whether another delivered file, unit or link names the path.
	Names(path string) bool
	// Sets reports whether a delivered file or unit, other than that at except, has NAME=.
	Sets(variable, except string) bool
	// Mentions reports whether one of them holds a phrase. Each new phrase costs a search.
	Mentions(phrase, except string) bool
}

// Format is a grammar, and how the program that reads it takes mistakes.
type Format struct {
	Program string
	// Refusal is what happens when the program refuses the file, and Fatal
	// whether a service then fails.
	Refusal string
	Fatal   bool
	// KeepsCR is set when a carriage return stays a part of the line, and
	// SkipsBOM when a byte-order mark does no harm.
	KeepsCR, SkipsBOM bool
	// Access checks mode and owner, and Read the content. Either may be nil.
	Access, Read func(*Reading)
}

// Reading is one file on its way through its format.
type Reading struct {
	File
	Format
	Node     Node
	Problems []Problem
}

// End is the place to blame for something that the whole file lacks. No other problem starts there.
func (r *Reading) End() source.Span {
	end := r.Text.All().Trim().End
	return r.Text.Span(end-1, end)
}

// Name returns the last part of the file's path.
func (r *Reading) Name() string { return path.Base(r.Path) }
