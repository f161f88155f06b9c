package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// run is the way that a command takes, with all that it learnt of its node on the way.
type run struct {
	shell.Run
	folder string
	// opened has the script that each call led to, or else the zero Script.
	opened map[call]shell.Script
}

// call is what scriptRunBy goes by.
type call struct {
	object, tool string
	verb         shell.Verb
	isUnknown    bool
}

// follow returns the steps of a unit's command. Pools have most units in common, and so follow them once.
func (n *Node) follow(u *systemd.Unit, c *systemd.Command) shell.Run {
	folder := n.workingFolder(u)
	if known := n.runs[c]; known != nil && known.folder == folder && n.opensAlike(known.opened) {
		return known.Run
	}
	r := &run{folder: folder, opened: map[call]shell.Script{}}
	host := shell.Host{Scripts: n.Scripts, Env: environmentOf(u), Closed: !u.Partial, Folder: folder, Open: n.opener(r.opened)}
	r.Run = host.Follow(commandLine(u, c))
	if c.IgnoresFailure() || c.Line.Key == "ExecCondition" {
		for _, step := range r.Steps {
			step.Optional, step.Fatal = true, false
		}
	}
	n.runs[c] = r
	return r.Run
}

// opener returns the Open of a shell.Host, which keeps its answers in a map.
func (n *Node) opener(opened map[call]shell.Script) func(shell.Effect) (shell.Script, bool) {
	return func(e shell.Effect) (shell.Script, bool) {
		c := call{e.Object.Value, e.Tool, e.Verb, e.Object.Unknown}
		script := cached(&opened, c, func() shell.Script { return n.scriptRunBy(c) })
		return script, script != shell.Script{}
	}
}

func (n *Node) opensAlike(opened map[call]shell.Script) bool {
	for c, script := range opened {
		if n.scriptRunBy(c).Code.Span() != script.Code.Span() {
			return false
		}
	}
	return true
}

// commandLine returns a command's words, with a stand-in for each variable of its sh -c code that cannot be known.
func commandLine(u *systemd.Unit, c *systemd.Command) []source.Word {
	argv := c.CommandLine()
	if i, _ := shell.FindInline(argv); i >= 0 && argv[i].Unknown {
		if code, found := u.InlineCode(c); found {
			argv = slices.Clone(argv)
			argv[i] = code
		}
	}
	return argv
}

// environmentOf returns the variables that a unit's commands start with.
func environmentOf(u *systemd.Unit) shell.Environment {
	return func(name string) (source.Word, bool) {
		word, certainty := u.Lookup(name)
		word.Unknown = word.Unknown || certainty == systemd.Unknowable
		return word, certainty != systemd.Unset
	}
}

// scriptRunBy is ScriptOf for a program that may be named without its folder.
func (n *Node) scriptRunBy(c call) shell.Script {
	e := shell.Effect{Verb: c.verb, Object: source.Word{Value: c.object, Unknown: c.isUnknown}, Tool: c.tool}
	if entry := n.Program(c.object); entry != nil && c.verb == shell.Runs {
		e.Object.Value = entry.Path
	}
	script, _ := n.ScriptOf(e)
	return script
}

// workingFolder returns where a unit's commands start, or "" if that is not known.
func (n *Node) workingFolder(u *systemd.Unit) string {
	setting := u.Get("WorkingDirectory")
	switch {
	case setting == nil && !n.IsUser() && !u.Partial:
		return "/"
	case setting == nil || setting.Value.Unknown || !path.IsAbs(strings.TrimPrefix(setting.Value.Value, "-")):
		return ""
	}
	return path.Clean(strings.TrimPrefix(setting.Value.Value, "-"))
}
