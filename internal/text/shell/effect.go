package shell

import "github.com/bootvet/bootvet/internal/text/source"

// Verb is a kind of thing that a command does.
type Verb uint8

// The verbs. Each comment says what the object is.
const (
	// Names is a word that something is given, and may do anything to. What a command
	// writes, changes or starts, and what a script runs, it also names.
	Names Verb = iota
	// Runs is a program, by its path or its bare name.
	Runs
	// Sources is a file that a shell reads as a part of the script that it is running.
	Sources
	// Interprets is a file that is given to an interpreter, such as bash or Python, and so needs no exec bit.
	Interprets
	// LooksFor is a program whose presence is tested.
	LooksFor
	// Tests is a path whose presence is tested.
	Tests
	// Writes is a path that is made or changed.
	Writes
	// Copies is a file whose content, changed or not, is put elsewhere.
	Copies
	// SetsMode is a path.
	SetsMode
	// SetsOwner is a path.
	SetsOwner
	// MakesAccount is a user or a group.
	MakesAccount
	// StartsUnit is a unit, with or without its suffix, that is started or enabled.
	StartsUnit
	// SetsVariable is the name of a variable or of a setting.
	SetsVariable
	// SetsManagerVariable is the name of a variable that systemd then gives to all services.
	SetsManagerVariable
	// AddsPackage is a package that is layered on the OS.
	AddsPackage
	// Installs adds software in a way that cannot be followed. Like the verbs below, its object is unknown.
	Installs
	// RunsContainer starts a container, which may write to the host.
	RunsContainer
	// Unlocks may make a read-only part of the OS writable.
	Unlocks
	// SetsUp leaves something in place that is meant to be taken down later.
	SetsUp

	// Only a Step has the verbs from here on, which say what a command takes for granted, or does once it is sure to run.

	// Needs is a path that must be there.
	Needs
	// Removes is a path.
	Removes
	// MakesParents is a path whose missing folders are made too.
	MakesParents
	// MakesFolder is a path that is made as a folder.
	MakesFolder
	// Fills is a folder in which files are made that the command does not name.
	Fills
	// Downloads is a file that is fetched, and so has no exec bit.
	Downloads
	// Creates is a path that must not be there yet.
	Creates
	// Registers is something that lasts, such as an account, and must not be there yet.
	Registers
	// Occupies is something that lasts until the next boot, such as a swap area, and must not be there yet.
	Occupies
	// Unregisters takes away something that Registers or Occupies makes.
	Unregisters
	// NeedsUnit is a unit, with or without its suffix, that must be there.
	NeedsUnit
	// DisablesUnit is a unit that later boots do not start.
	DisablesUnit
	// NeedsUser is an account, which a colon and a group may follow.
	NeedsUser
	// NeedsGroup is a group, or several with commas between them.
	NeedsGroup
	// Layers is a package that is there only after the next boot.
	Layers
	// NeedsRoot, like the verbs below, has the program for its object.
	NeedsRoot
	// NeedsNetwork fails at once without it.
	NeedsNetwork
	// Waits may be there to let something else get ready.
	Waits
	// Reboots starts the shutdown.
	Reboots
	// Probes is run for its status.
	Probes

	// evaluates is a word that is shell code. It is replaced by that code's effects.
	evaluates
)

func (v Verb) isForSteps() bool { return v >= Needs && v <= Probes }

func (v Verb) takesPath() bool {
	switch v {
	case Sources, Tests, Writes, Copies, SetsMode, SetsOwner:
		return true
	}
	return v >= Needs && v <= Creates
}

// Effect is one thing that a command may do.
type Effect struct {
	Verb Verb
	Flow
	// Object is Unknown if it cannot be told from the text. Its place is then that of the word or the program that hides it.
	Object source.Word
	// Tool is the name of the program that does it. It is empty for the shell, or for whatever runs the command.
	Tool string
	// Option is the option that a named word follows, such as --config.
	Option string
}

// IsCall reports whether the effect runs a program or reads a file as code.
func (e Effect) IsCall() bool { return e.Verb == Runs || e.Verb == Sources || e.Verb == Interprets }

// Flow is how a command's place in a script bears on it.
type Flow struct {
	// Conditional is set in a branch, a loop or a function.
	Conditional bool
	// Optional is set if the script has another way to go on: in a condition, or on either side of ||.
	Optional bool
}

// Command returns what a command line may do. Its own program is run, and not named.
func (c *Cache) Command(argv []source.Word) []Effect {
	r := reader{cache: c}
	// The output may be sent to a file by other means than a shell's.
	r.command(argv, scope{captured: true})
	return r.finish()
}
