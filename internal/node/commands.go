package node

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
)

// CommandEffects returns what one command of a unit may do, with its sh -c code but without the files that it runs.
func (n *Node) CommandEffects(u *systemd.Unit, c *systemd.Command) []shell.Effect {
	effects, known := n.commands[c]
	if known {
		return effects
	}
	n.commands[c] = n.Scripts.Command(commandLine(u, c))
	return n.commands[c]
}

// Executed returns the delivered file that an effect runs or reads as code, or nil.
func (n *Node) Executed(e shell.Effect) *config.Entry {
	if !e.IsCall() || e.Object.Unknown || !path.IsAbs(e.Object.Value) {
		return nil
	}
	return n.Reached(e.Object.Value)
}

// Program returns the delivered file that a path or a bare name is, as systemd's search finds it, or nil.
func (n *Node) Program(name string) *config.Entry {
	if path.IsAbs(name) {
		return n.Reached(name)
	}
	return cached(&n.System().programs, name, func() *config.Entry {
		return cmp.Or(n.Reached("/usr/local/sbin/"+name), n.Reached("/usr/local/bin/"+name))
	})
}

// ScriptOf returns the delivered shell script that an effect runs or reads, if there is one.
func (n *Node) ScriptOf(e shell.Effect) (script shell.Script, found bool) {
	entry := n.Executed(e)
	if entry == nil || readingAsCode(entry, e) != readsShell {
		return script, false
	}
	return n.Scripts.Parse(entry.Text.All().Word()), true
}

// Paths are those that one command or one file deals with.
type Paths struct {
	// Named has each path that it names, and the folders above. Redirected has those that it sends output to.
	Named, Redirected map[string]bool
}

func pathsOf(effects iter.Seq[shell.Effect]) Paths {
	paths := Paths{Named: map[string]bool{}, Redirected: map[string]bool{}}
	for effect := range effects {
		name := effect.Object.Value
		if effect.Verb == shell.Writes && effect.Tool == "" {
			paths.Redirected[name] = true
		}
		for ; effect.Verb == shell.Names && path.IsAbs(name) && !paths.Named[name]; name = path.Dir(name) {
			paths.Named[name] = true
		}
	}
	return paths
}

// PathsOf returns the paths of a unit's command, and of each delivered file that it runs.
func (n *Node) PathsOf(u *systemd.Unit, c *systemd.Command) []Paths {
	if n.commandPaths == nil {
		n.commandPaths = map[*systemd.Command][]Paths{}
		n.filePaths = map[*config.Entry]Paths{}
	}
	if all, known := n.commandPaths[c]; known {
		return all
	}
	effects := n.CommandEffects(u, c)
	all := []Paths{pathsOf(slices.Values(effects))}
	for _, effect := range effects {
		entry := n.Executed(effect)
		if entry == nil {
			continue
		}
		if _, known := n.filePaths[entry]; !known {
			n.filePaths[entry] = pathsOf(n.fileEffects(entry, readingAsCode(entry, effect)))
		}
		all = append(all, n.filePaths[entry])
	}
	n.commandPaths[c] = all
	return all
}

// readingAsCode says how to read an entry that an effect executes.
func readingAsCode(entry *config.Entry, e shell.Effect) reading {
	byShell := e.Verb == shell.Sources || e.Verb == shell.Interprets && shell.Has(e.Tool, shell.Bash)
	switch {
	case !entry.IsText():
		return readsNone
	case byShell || shell.IsScript(entry.Path, entry.Text.Data):
		return readsShell
	}
	return readsCommands
}

// Redirecting returns the units whose commands, or the files that those run, send their output to a path.
func (n *Node) Redirecting(name string) []*Unit {
	n = n.System()
	if n.redirecting == nil {
		n.redirecting = map[string][]*Unit{}
		for _, u := range n.Units() {
			for output := range n.outputsOf(u.Newest()) {
				n.redirecting[output] = append(n.redirecting[output], u)
			}
		}
	}
	return n.redirecting[name]
}

func (n *Node) outputsOf(u *systemd.Unit) map[string]bool {
	outputs := map[string]bool{}
	for _, c := range u.Commands {
		for _, paths := range n.PathsOf(u, c) {
			maps.Copy(outputs, paths.Redirected)
		}
	}
	return outputs
}
