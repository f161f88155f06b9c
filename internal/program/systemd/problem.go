package systemd

import "github.com/bootvet/bootvet/internal/text/source"

// Effect is what a problem does to the unit.
type Effect uint8

// The effects, from the mildest up.
const (
	// Unnoticed means that the word is ignored without a message.
	Unnoticed Effect = iota
	// Logged is a message, after which the line still applies.
	Logged
	// Dropped means that the line or word is ignored.
	Dropped
	// CutsDropIn means that the rest of the drop-in is ignored too.
	CutsDropIn
	// Refused means that the unit does not load.
	Refused
)

// ProblemKind is what the loader objects to.
type ProblemKind uint8

// Problems with one line.
const (
	OutsideSection ProblemKind = iota
	UnknownSection
	MalformedHeader
	MissingEquals
	LineTooLong
	InvalidUTF8
	Include
	UnknownDirective
	// RemovedDirective is still recognised, and does nothing.
	RemovedDirective
	// Deprecated is a directive, value or prefix that still works.
	Deprecated
	// LegacyRunPath is below /var/run.
	LegacyRunPath
	// OddUserName is accepted, though it is not portable, or is "nobody".
	OddUserName
	BadValue
	BadAssignment
	OpenQuote
	UnknownEscape
	UnknownSpecifier
	BadProgram
	MissingArgv0
	SelfDependency
	// SecondTrigger is a second Unit= in a timer or path.
	SecondTrigger
)

// Problems with the unit as a whole.
const (
	BadName ProblemKind = iota + SecondTrigger + 1
	// NotFromFile is a type of unit that cannot be defined in a file.
	NotFromFile
	NoCommand
	SeveralCommands
	// Conflict is the setting in Line against that in Other.
	Conflict
	// Requires is the setting in Line without the directive named in Value.
	Requires
	// NoEffect is the setting in Line, which that in Other makes pointless.
	NoEffect
	// NameMismatch has the name that the unit should have in Value.
	NameMismatch
	APIMount
	NoWhat
	// NoTrigger is a timer, path or socket with nothing to wait for.
	NoTrigger
)

// Problem is something that systemd says of a unit as it loads it.
type Problem struct {
	Kind   ProblemKind
	Effect Effect
	// At is the text at fault, and Value what systemd made of it.
	At    source.Span
	Value string
	// Line is nil for a problem that no line causes. Other is a second line that has a part in it.
	Line, Other *Line
	// Grammar is what a BadValue should have been.
	Grammar Grammar
}
