package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// run is the way that a command takes, with all that it learnt of its node on the way.
type run struct {
	shell.Run
	folder string
	opened []opening
}

// opening is the script that a call led to, which has no text if there was none.
type opening struct {
	call shell.Effect
	code source.Word
}

// follow returns the steps of a unit's command. Pools have most units in common, and so follow them once.
func (n *Node) follow(u *systemd.Unit, c *systemd.Command) shell.Run {
	folder := n.workingFolder(u)
	if known := n.runs[c]; known != nil && known.folder == folder && !slices.ContainsFunc(known.opened, n.opensOther) {
		return known.Run
	}
	r := &run{folder: folder}
	open := func(call shell.Effect) (shell.Script, bool) {
		script, found := n.scriptRunBy(call)
		r.opened = append(r.opened, opening{call, script.Code})
		return script, found
	}
	r.Run = shell.Host{Scripts: n.Scripts, Env: environmentOf(u), Closed: !u.Partial, Folder: folder, Open: open}.Follow(commandLine(u, c))
	if c.IgnoresFailure() || c.Line.Key == "ExecCondition" {
		for _, step := range r.Steps {
			step.Optional, step.Fatal = true, false
		}
	}
	n.runs[c] = r
	return r.Run
}

func (n *Node) opensOther(o opening) bool {
	script, _ := n.scriptRunBy(o.call)
	return script.Code.Span() != o.code.Span()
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
func (n *Node) scriptRunBy(call shell.Effect) (shell.Script, bool) {
	entry := cached(&n.System().programs, call.Object.Value, func() *config.Entry { return n.Program(call.Object.Value) })
	if entry != nil && call.Verb == shell.Runs && !call.Object.Unknown {
		call.Object = call.Object.Span().As(entry.Path)
	}
	return n.ScriptOf(call)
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
