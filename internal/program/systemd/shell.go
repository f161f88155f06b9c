package systemd

import (
	"slices"

	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// CommandLine returns Argv with the program in place of argv[0], which the @ prefix makes another word.
func (c *Command) CommandLine() []source.Word {
	if len(c.Argv) > 0 && c.Argv[0].Value == c.Path.Value {
		return c.Argv
	}
	return slices.Concat([]source.Word{c.Path}, c.Argv[min(1, len(c.Argv)):])
}

// ContainerRun returns the command as one that makes a container, or nil.
func (c *Command) ContainerRun() *container.Command {
	if command := container.Parse(c.CommandLine()); command != nil && command.Creates() {
		return command
	}
	return nil
}

// InlineArg returns the index in Args of the code that sh -c is given, or -1, and the name of the shell.
func (c *Command) InlineArg() (index int, shellName string) {
	// Most commands are short enough for this to stay on the stack.
	words := append(make([]source.Word, 0, 16), c.Path)
	for _, arg := range c.Args[min(1, len(c.Args)):] {
		words = append(words, arg.Word)
	}
	return shell.FindInline(words)
}

// InlineCode returns that code as the shell gets it, with a stand-in for each
// variable that cannot be known. There is none if systemd splits it into words.
func (u *Unit) InlineCode(c *Command) (code source.Word, found bool) {
	arg, _ := c.InlineArg()
	if arg < 0 || slices.ContainsFunc(c.References, func(r Reference) bool { return r.Arg == arg && !r.Braced }) {
		return source.Word{}, false
	}
	if c.Verbatim() {
		return c.Args[arg].Word, true
	}
	return u.withStandIn(c.Args[arg].Word, shell.StandIn), true
}
