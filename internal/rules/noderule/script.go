package noderule

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
)

const callingScript = "\n" + wantedApp + "ExecStart=/opt/bin/app.sh\n" +
	"-- /opt/bin/app.sh 0755 --\n#!/bin/sh\n/opt/bin/helper.sh\n"

var scriptCall = &rule.Rule{
	ID:       "node/script-call",
	Severity: fault.Warning,
	Summary:  "A unit's script runs or sources what is missing, or is not executable",
	Explanation: `Each command is looked at, in the scripts that units run and in those that they call. It may be a near miss
of a delivered file, a delivered file without an exec bit, or a program that the OS is known to lack. What the
script tests for is left alone.`,
	Bad:  callingScript + "-- /opt/bin/helper.sh 0644 --\n#!/bin/sh",
	Good: callingScript + "-- /opt/bin/helper.sh 0755 --\n#!/bin/sh",
	Check: func(p *rule.Pass) {
		seen := map[subject]bool{}
		for _, c := range commands(p) {
			if c.of.vendored {
				continue
			}
			if script, found := c.inlineScript(); found {
				c.checkCalls(p, script)
			}
			c.checkScripts(p, slices.Values(c.effects()), seen)
		}
	},
}

// inlineScript returns the code that a command gives to sh -c on the node itself.
func (c command) inlineScript() (script shell.Script, found bool) {
	call := shell.Unwrap(c.CommandLine())
	if call.Inline.Value == "" || call.Elsewhere || !shell.Has(call.Argv[0].Value, shell.Bash) {
		return script, false
	}
	code, found := c.of.InlineCode(c.Command)
	return c.of.on.Scripts.Parse(code), found
}

// checkScripts checks the delivered scripts that some effects run, and those that these run in turn.
func (c command) checkScripts(p *rule.Pass, effects iter.Seq[shell.Effect], seen map[subject]bool) {
	n := c.of.on
	for effect := range effects {
		file := n.Executed(effect)
		if file == nil || seen[subject{n, file.Path}] {
			continue
		}
		if script, found := n.ScriptOf(effect); found {
			seen[subject{n, file.Path}] = true
			c.checkCalls(p, script)
			c.checkScripts(p, script.Calls(), seen)
		}
	}
}

func (c command) checkCalls(p *rule.Pass, script shell.Script) {
	care := sync.OnceValue(func() precautions { return precautionsOf(script) })
	for call := range script.Calls() {
		switch name := call.Object.Value; {
		case call.Object.Unknown:
		case path.IsAbs(name):
			c.checkCalledPath(p, call, care)
			if call.Verb == shell.Runs && !call.Optional && lists.Get("image-program-folders").Has(path.Dir(name)+"/") {
				c.checkCalledProgram(p, call, care)
			}
		case call.Verb == shell.Runs && !call.Optional && path.Base(name) == name:
			c.checkCalledProgram(p, call, care)
		}
	}
}

// precautions are what shows that a script is ready to do without something.
type precautions struct {
	// sought are the programs that it looks for, and handled the paths that it tests or writes.
	sought, handled map[string]bool
	// seeksAny is set if it looks for a program whose name cannot be known.
	seeksAny bool
	// adapts is set if it looks for any program or asks which OS it is on, so that a branch may be for another.
	adapts   bool
	setsPath bool
	// sources is set if it reads other code, which may have any function.
	sources bool
}

func precautionsOf(script shell.Script) precautions {
	care := precautions{sought: map[string]bool{}, handled: map[string]bool{}}
	for effect := range script.Effects() {
		switch object := effect.Object.Value; effect.Verb {
		case shell.LooksFor:
			care.sought[object] = true
			care.sought[path.Base(object)] = true
			care.seeksAny = care.seeksAny || effect.Object.Unknown
			care.adapts = true
		case shell.Sources:
			care.sources = true
		case shell.Tests, shell.Writes:
			care.handled[object] = true
		case shell.SetsVariable:
			care.setsPath = care.setsPath || object == "PATH"
		case shell.Names:
			care.adapts = care.adapts || lists.Get("release-files").Has(path.Base(object))
		}
	}
	return care
}

func (c command) checkCalledPath(p *rule.Pass, call shell.Effect, care func() precautions) {
	n := c.of.on
	name := call.Object.Value
	file := n.Reached(name)
	if file == nil {
		if len(n.Folder(path.Dir(name))) > 0 && !care().handled[name] && !care().sought[name] {
			c.of.checkNearMiss(p, call.Object, `the script fails with "No such file or directory"`)
		}
		return
	}
	if call.Verb != shell.Runs || file.Kind != config.File || file.Mode&0o111 != 0 || keepsStockMode(file) {
		return
	}
	if first, _ := c.handedOn(); file == first || care().sought[name] || n.ChangesMode(file.Path) {
		return
	}
	c.of.report(p, fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      file.Node.Nearest("mode"),
		Message: fmt.Sprintf("%s has mode %04o and is not executable, but the script of %s runs it",
			say.Quote(file.Path), file.Mode, c.of.Name),
		Effect: `the shell says "Permission denied"`,
		Hint:   "set mode 0755 (493 in decimal)",
	})
}

func (c command) checkCalledProgram(p *rule.Pass, call shell.Effect, care func() precautions) {
	n := c.of.on
	name := path.Base(call.Object.Value)
	image := n.Image(n.LikelyOS())
	if image.Program(name).Possible() && len(n.Target.OS) == 1 || shell.IsBuiltin(name) {
		return
	}
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool { return n.Image(os).Program(name) == stock.Absent })
	hint := "use a program that it has, or run this one in a container"
	meant := meantProgram(image, name)
	if !found && meant != "" && !care().sources {
		failing, found = rule.FailsOnOS(n, func(os target.OS) bool { return !n.Image(os).Program(name).Possible() })
		hint = say.DidYouMean(meant)
	}
	// A program of one OS is evidence of that OS, more than of a mistake.
	if !found || failing.Extent != target.Surely && !shell.Has(name, shell.Optional) || !n.HasKnownOS() || n.MayBeLayered() {
		return
	}
	isNamesake := func(entry *config.Entry) bool { return path.Base(entry.Path) == name }
	if n.Program(name) != nil || n.Entry("/opt/bin/"+name) != nil || n.NearestFile(name, isNamesake) != "" ||
		n.IsNamed("/usr/local/bin/"+name) {
		return
	}
	if care().setsPath || care().sought[name] || care().seeksAny || care().adapts && call.Conditional || n.Installs() {
		return
	}
	if meant == "" && n.Ignition != nil && !n.Complete {
		// Another piece of the machine may well install it.
		failing.Doubt = fault.Unlikely
	}
	c.of.report(p, fault.Fault{
		Outcome: fault.Fails,
		Reach:   failing.Reach,
		Doubt:   max(failing.Doubt, fault.Unsure),
		At:      call.Object.Span(),
		Message: "the OS does not ship " + name + failing.Where,
		Effect:  "the script fails with: command not found",
		Hint:    hint,
	})
}

// meantProgram returns the everyday program that a name which no package has is one slip away from, or "".
func meantProgram(image stock.Image, name string) string {
	if image.Program(name) != stock.Unlisted || stock.IsPackaged(name) || image.MayMatch(name) {
		return ""
	}
	for known := range lists.Get("everyday-programs").All() {
		differing := 0
		for i := range min(len(known), len(name)) {
			if known[i] != name[i] {
				differing++
			}
		}
		if spelling.IsTypo(name, known) && len(name) > 2 || len(known) == len(name) && differing == 1 && known[0] == name[0] {
			return known
		}
	}
	return ""
}
