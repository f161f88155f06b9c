// Package execrule holds the exec/ rules: systemd is silent, but the command or its environment is not what was meant.
package execrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	swallowedDirective, commentAsArguments, lostLine, keptQuotes, strippedQuotes, lookalike,
	notAProgram, shellSyntax, unquotedScript, accidentalSpecifier,
	vanishingWord, scriptVariable, unsetVariable, unexpandedVariable, unsplitOptions, scriptSyntax, scriptCommand,
	ignoredEnvLine, envFileValue, literalPath, ignoredCapability, expansionLimit,
	metadataName, containerOption, containerArguments, containerValue, containerEnvironment,
	containerLifetime, containerName, containerSandbox, emptyInstance,
	failingPreparation, toolOption, toolArguments, toolValue, wrongDownload, waitsForItself, stoppedAtOnce, idleReset,
	idleSetting, trailingTest, joinedOption, repeatedKey, selfDependency,
}

// forCommands makes a rule's function from a check of one command.
func forCommands(check func(unitpass.View, *systemd.Command)) func(*rule.Pass) {
	return unitpass.Check(func(u unitpass.View) {
		for _, c := range u.Commands {
			check(u, c)
		}
	})
}

// forLines makes a rule's function from a check of one continued line.
func forLines(check func(unitpass.View, *systemd.Line)) func(*rule.Pass) {
	return unitpass.Check(func(u unitpass.View) {
		for _, file := range u.Files {
			for i := range file.Lines {
				if len(file.Lines[i].Parts) > 0 {
					check(u, &file.Lines[i])
				}
			}
		}
	})
}

// reportIn reports a fault in the words of a command, which may be the kubelet's.
func reportIn(u unitpass.View, c *systemd.Command, f fault.Fault) {
	if unitpass.RunsKubelet(c) {
		u.ReportForKubelet(f)
	} else {
		u.Report(f)
	}
}

// ageOnRHEL8 is the age of a mistake that only the systemd of RHEL 8 and older suffers from.
// In OpenShift it counts even while no release is known.
func ageOnRHEL8(u unitpass.View) fault.Age {
	if u.Node.Target.OpenShift {
		return fault.Invalid
	}
	return fault.TooNew
}

// restOf returns where a command is written, from one of its words on.
func restOf(c *systemd.Command, word int) source.Span {
	first := c.Args[word].Written.Span()
	last := c.Args[len(c.Args)-1].Written
	return first.Text.Span(first.Start, last.At(len(last.Value)-1).End)
}

const appService = "\n-- app.service --\n[Service]\n"
