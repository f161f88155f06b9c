package node

import (
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/tool"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Tool returns a step as the program of the OS that it runs reads it, or nil if that is in no table or the configs replace it.
func (n *Node) Tool(s *shell.Step) *tool.Command {
	c := tool.Parse(s.Argv)
	if c == nil || n.Program(s.Argv[0].Value) != nil {
		return nil
	}
	return c
}

// ScriptSteps returns those of a delivered shell script, of whose arguments and environment nothing is known.
func (n *Node) ScriptSteps(file *config.Entry) []*shell.Step {
	if !n.mayFollow() {
		return nil
	}
	arguments := file.At.As("")
	arguments.Unknown = true
	run := shell.Host{Scripts: n.Scripts, Open: n.opener(nil)}.Follow([]source.Word{file.At.As(file.Path), arguments})
	n.System().followed += len(run.Steps)
	return run.Steps
}
