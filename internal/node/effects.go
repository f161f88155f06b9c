package node

import (
	"iter"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Effect is one thing that may happen on a node at boot.
type Effect struct {
	shell.Effect
	// By is the path of the file, or the name of the unit, that does it.
	By string
	// Command is the unit's command that does it, and nil for a file.
	Command *systemd.Command
}

// Effects are what a node's units, scripts and settings may do at boot. They err on
// the side of too much: a program that is not known may do anything to what it is given.
type Effects struct {
	// all has those of each file and each command in the order in which they are written.
	all   []*Effect
	index map[effectKey][]int32
	// run holds the entries that a unit runs.
	run map[*config.Entry]bool
	// writesUnknown holds the files and units that write to a path which cannot be told.
	writesUnknown map[string]bool
}

func newEffects() *Effects {
	return &Effects{index: map[effectKey][]int32{}, run: map[*config.Entry]bool{}, writesUnknown: map[string]bool{}}
}

type effectKey struct {
	verb   shell.Verb
	object string
}

// Objects that May takes beside real ones. No path, unit or account has such a name.
const (
	// Anything matches each effect of the verb.
	Anything = "\x00any"
	// Unknown matches each effect whose object cannot be told, such as a variable, or a relative path.
	Unknown = "\x00unknown"
)

// Effects returns what may happen on the node at boot. It reads every script, so ask it last.
func (n *Node) Effects() *Effects {
	n = n.System()
	if n.effects != nil {
		return n.effects
	}
	e := newEffects()
	n.effects = e
	if at, found := n.layeredImage(); found {
		e.add(Effect{Effect: unknownEffect(shell.Installs, at), By: n.Name}, false)
	}
	b := effectsBuilder{n, e, map[*config.Entry]bool{}}
	for _, entry := range n.Config.Entries {
		b.addFile(entry, n.readingOf(entry))
	}
	for _, manager := range n.Managers() {
		for _, u := range manager.Units() {
			b.addUnit(u)
		}
	}
	// Whatever is executed is code, wherever it lies. The list grows while it is read.
	for i := 0; i < len(e.all); i++ {
		if entry := n.Executed(e.all[i].Effect); entry != nil && !b.isCode[entry] {
			b.addFile(entry, readingAsCode(entry, e.all[i].Effect))
		}
	}
	return e
}

type effectsBuilder struct {
	node    *Node
	effects *Effects
	// isCode holds the entries of which each word has been read.
	isCode map[*config.Entry]bool
}

func (b effectsBuilder) addFile(entry *config.Entry, as reading) {
	if as == readsData || as == readsNone {
		return
	}
	b.isCode[entry] = as == readsShell || as == readsCommands
	for effect := range b.node.fileEffects(entry, as) {
		b.effects.add(Effect{Effect: effect, By: entry.Path}, as != readsSettings)
	}
}

func (b effectsBuilder) addUnit(u *Unit) {
	by := string(u.Name)
	loaded := u.Newest()
	if u.Main.Path != "" && u.Main.Text == nil {
		b.effects.add(Effect{Effect: unknownEffect(shell.Installs, source.Span{}), By: by}, false)
	}
	for _, command := range loaded.Commands {
		for _, effect := range b.node.CommandEffects(loaded, command) {
			b.effects.add(Effect{effect, by, command}, true)
			entry := b.node.Executed(effect)
			if entry == nil {
				continue
			}
			b.effects.run[entry] = true
			if entry.Kind == config.File && !entry.IsText() {
				b.effects.add(Effect{unknownEffect(shell.Installs, effect.Object.Span()), by, command}, false)
			}
		}
	}
}

// add lists an effect under its object. With byBase it is also under the last part
// of a path that it names or runs, since a script may join that to another folder.
func (e *Effects) add(effect Effect, byBase bool) {
	e.all = append(e.all, &effect)
	object := effect.Object.Value
	switch effect.Verb {
	case shell.Names, shell.Runs:
		if slash := strings.LastIndexByte(object, '/'); slash >= 0 && byBase {
			e.list(object[slash+1:])
		}
		e.list(object)
		return
	case shell.Writes, shell.Copies, shell.SetsMode, shell.SetsOwner, shell.Sources:
		object = path.Clean(object)
		if !path.IsAbs(object) {
			object = Unknown
		}
	}
	if effect.Object.Unknown {
		object = Unknown
	}
	if effect.Verb == shell.Writes && object == Unknown {
		e.writesUnknown[effect.By] = true
	}
	e.list(object)
	e.list(Anything)
}

// list puts the newest effect under an object, unless it only repeats the one before.
func (e *Effects) list(object string) {
	effect := e.all[len(e.all)-1]
	key := effectKey{effect.Verb, object}
	listed := e.index[key]
	if len(listed) > 0 {
		if last := e.all[listed[len(listed)-1]]; last.By == effect.By && last.Option == effect.Option {
			return
		}
	}
	e.index[key] = append(listed, int32(len(e.all)-1))
}

// Matching yields the effects of a verb on an object, the first of each file and unit at least.
func (e *Effects) Matching(verb shell.Verb, object string) iter.Seq[*Effect] {
	return func(yield func(*Effect) bool) {
		for _, i := range e.index[effectKey{verb, object}] {
			if !yield(e.all[i]) {
				return
			}
		}
	}
}

// May reports whether something may do a verb to an object.
func (e *Effects) May(verb shell.Verb, object string) bool {
	return len(e.index[effectKey{verb, object}]) > 0
}

// OthersMay is May for all but one file or unit.
func (e *Effects) OthersMay(verb shell.Verb, object, except string) bool {
	for effect := range e.Matching(verb, object) {
		if effect.By != except {
			return true
		}
	}
	return false
}

// references returns the paths, units and variables that Effects leaves out, since
// nothing is done to them: those in the settings of units, in links and in files of data.
func (n *Node) references() *Effects {
	n = n.System()
	if n.referred != nil {
		return n.referred
	}
	n.referred = newEffects()
	for _, entry := range n.Config.Entries {
		var text source.Word
		switch {
		case n.readingOf(entry) != readsData:
		case entry.IsText():
			text = withoutProse(entry.Text)
		case entry.Kind == config.Link:
			text = entry.At.As(entry.Target)
		}
		for effect := range shell.Mentions(text, shell.Settings) {
			n.referred.add(Effect{Effect: effect, By: entry.Path}, false)
		}
	}
	return n.referred
}
