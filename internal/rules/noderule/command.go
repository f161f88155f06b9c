package noderule

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// command is one command of a unit, with the configs' file that it executes, if it is theirs.
type command struct {
	*systemd.Command
	of      unit
	program *config.Entry
}

var commands = rule.Shared(func(p *rule.Pass) []command {
	var all []command
	for _, u := range loadedUnits(p) {
		if u.hasOwnRoot {
			continue
		}
		for _, c := range u.Commands {
			if !c.Path.Unknown && !c.ThroughShell() && !strings.ContainsAny(c.Path.Value, "$={") {
				all = append(all, command{c, u, u.on.Program(c.Path.Value)})
			}
		}
	}
	return all
})

func forDelivered(check func(*rule.Pass, command)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, c := range commands(p) {
			if c.program != nil && c.program.Kind == config.File {
				check(p, c)
			}
		}
	}
}

func (c command) fails(with string) string {
	if c.IgnoresFailure() {
		return fmt.Sprintf("%s goes on without it, because of the \"-\"", c.of.Name)
	}
	return fmt.Sprintf("%s fails with status 203/EXEC, %q", c.of.Name, with)
}

func (c command) effects() []shell.Effect { return c.of.on.CommandEffects(c.of.Unit, c.Command) }

// scriptFile returns the file that a command hands to an interpreter, if it is plain that it does.
func (c command) scriptFile() source.Word {
	call := shell.Unwrap(c.CommandLine())
	if call.Elsewhere || call.File.Unknown || !path.IsAbs(call.File.Value) || strings.ContainsAny(call.File.Value, " $={*") {
		return source.Word{}
	}
	return call.File
}

// handedOn returns the delivered file that a command's wrappers run, or that its
// sh -c code starts with and cannot do without, and what it is that runs the file.
func (c command) handedOn() (file *config.Entry, runner string) {
	for i, effect := range c.effects() {
		name := effect.Object.Value
		if effect.Verb != shell.Runs || shell.Has(name, shell.Wrapper|shell.Bash) {
			continue
		}
		if i == 0 || effect.Conditional || effect.Optional {
			break
		}
		runner = effect.Tool
		if runner == "" || runner == "exec" || runner == "command" {
			runner = "the shell"
		}
		return c.of.on.Executed(effect), runner
	}
	return nil, ""
}
