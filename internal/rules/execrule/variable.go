package execrule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// nameAt returns the variable's name that a text starts with, or "".
func nameAt(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool { return !isNameRune(r) })
	if end >= 0 {
		text = text[:end]
	}
	if !systemd.ValidVariableName(text) {
		return ""
	}
	return text
}

func isNameRune(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// firstVariable returns the name after the first "$" or "${".
func firstVariable(text string) string {
	_, after, _ := strings.Cut(text, "$")
	return nameAt(strings.TrimPrefix(after, "{"))
}

// usesUnset reports whether a command expands a variable that nothing sets.
func usesUnset(c *systemd.Command) bool {
	return slices.ContainsFunc(c.References, func(r systemd.Reference) bool { return r.Certainty == systemd.Unset })
}

var vanishingWord = &rule.Rule{
	ID:       "exec/vanishing-word",
	Severity: fault.Warning,
	Summary:  "A word that starts with $ and goes on after the name disappears",
	Explanation: `If a word starts with $ and not ${, systemd takes all the rest of it as a variable's name,
whatever the quotes. There is no variable called "DIR/data", so the word is dropped. ${DIR}
works anywhere in a word.`,
	Bad: `
-- app.service --
[Service]
Environment=DIR=/var/lib/app
ExecStart=/usr/bin/mkdir -p $DIR/data`,
	Good: `
-- app.service --
[Service]
Environment=DIR=/var/lib/app
ExecStart=/usr/bin/mkdir -p ${DIR}/data`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		for _, r := range c.References {
			if r.Braced || r.Certainty != systemd.Unset || systemd.ValidVariableName(r.Name) {
				continue
			}
			at := r.Written.Span()
			f := fault.Fault{
				Outcome: fault.Unintended,
				At:      at,
				Cause:   at,
				Message: "systemd takes all of " + say.Quote(r.Written.Value) + " for the name of a variable",
				Effect:  "the word vanishes from the command",
				Hint:    "write $$ for a dollar sign",
			}
			if name := nameAt(r.Name); name != "" {
				f.Hint = "write ${" + name + "}"
				if _, certainty := u.Lookup(name); certainty == systemd.Set {
					f.Fix = []source.Edit{{At: r.Written.Slice(0, 1+len(name)).Span(), New: "${" + name + "}"}}
				}
			} else if strings.HasPrefix(r.Name, "$") {
				f.Hint = "start the word with something else, such as a space inside its quotes"
			}
			u.Report(f)
		}
	}),
}

var unsetVariable = &rule.Rule{
	ID:       "exec/unset-variable",
	Severity: fault.Warning,
	Summary:  "A command uses a variable that nothing sets",
	Explanation: `A service inherits no login environment, and has HOME only with User=. An unset ${NAME}
becomes an empty string. This is reported only where all of the unit's environment can be
seen. A lone $NAME is how units leave room for options, so that is an info, unless it is
nearly the name of a variable that is set. So is a variable that three units count on, or
that of a Quadlet whose machine is not all in the input, or one that a build file may set for all units.`,
	Bad: `
-- app.service --
[Service]
Environment=IMAGE_TAG=1.2
ExecStart=/usr/bin/podman run quay.io/example/app:${IMAGETAG}`,
	Good: `
-- app.service --
[Service]
Environment=IMAGE_TAG=1.2
ExecStart=/usr/bin/podman run quay.io/example/app:${IMAGE_TAG}`,
	Check: unitpass.Check(func(u unitpass.View) {
		var lost map[string]bool
		for _, c := range u.Commands {
			for _, r := range c.References {
				if r.Certainty != systemd.Unset || !systemd.ValidVariableName(r.Name) || len(template.Actions(r.Written.Value)) > 0 {
					continue
				}
				if lost == nil {
					lost = lostVariables(u)
				}
				if !lost[r.Name] && !operatorMaySet(u, r.Name) && !u.Node.SetsForAllServices(r.Name) {
					u.Report(describeUnset(u, c, r))
				}
			}
		}
	}),
}

func describeUnset(u unitpass.View, c *systemd.Command, r systemd.Reference) fault.Fault {
	f := fault.Fault{
		Outcome: fault.Unintended,
		At:      r.Written.Span(),
		Message: "nothing sets the variable " + r.Name,
		Effect:  say.Quote(r.Written.Value) + " expands to an empty string",
		Hint:    "set it with Environment= or EnvironmentFile=",
	}
	nearest, near := "", false
	if len(u.Variables) <= mostCompared {
		nearest, near = spelling.Nearest(r.Name, maps.Keys(u.Variables))
	}
	if !near && !assigns(c, r.Name) && maySetElsewhere(u, r.Name) {
		f.Doubt = fault.Unlikely
	}
	if !near && u.Node.Cluster.BuildSharesVariables(f.At.File()) {
		// A script of the repository sets up what gives variables to every unit.
		f.Doubt = fault.Unlikely
	}
	if !r.Braced {
		f.Effect = say.Quote(r.Written.Value) + " vanishes from the command"
		if holdsOptions(r.Name) && !near {
			f.Outcome = fault.Harmless
		}
	}
	switch {
	case near:
		f.Hint = say.DidYouMean(nearest)
	case u.Node.IsGenerated(u.Name) && c.Line.KeyAt().File() == "":
		// Environment= in [Container] is only for the container.
		f.Hint = "set it with Environment= in [Service], or write $" + r.Written.Value + " to leave it to the container"
	case len(c.Args) <= mostCompared && isInterpreted(c, r.Arg):
		f.Hint += ", or write $" + r.Written.Value + " to leave it to the shell"
	case r.Name == "HOSTNAME":
		f.Hint = "write %H for the host name"
	case r.Name == "HOME":
		f.Hint = "set User=, or write the folder out"
	}
	return f
}

// assigns reports whether a command gives the variable to what it runs, which its author took for the unit's own.
func assigns(c *systemd.Command, name string) bool {
	isAssignment := func(a systemd.Arg) bool { return strings.HasPrefix(a.Value, name+"=") }
	return len(c.Args) <= mostCompared && slices.ContainsFunc(c.Args, isAssignment)
}

// maySetElsewhere reports whether something that is not in sight likely sets a variable for many units:
// a shared drop-in beside Quadlets that are checked by themselves, or whatever several units count on.
func maySetElsewhere(u unitpass.View, name string) bool {
	const several = 3
	return u.Node.IsGenerated(u.Name) && !u.Node.Complete || u.Node.UnitsThatLack(name) >= several
}

// holdsOptions reports whether a word of a variable's name says that it is for options, as in OPT_NAME or CRONDARGS.
func holdsOptions(name string) bool {
	for word := range spelling.Words(name) {
		if lists.Get("option-words").Has(word) {
			return true
		}
		for ending := range lists.Get("option-endings").All() {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
	}
	return false
}

// addAssigned adds each name in the text that an "=" follows.
func addAssigned(names map[string]bool, text string) {
	for before := range strings.SplitSeq(text, "=") {
		names[before[strings.LastIndexFunc(before, func(r rune) bool { return !isNameRune(r) })+1:]] = true
	}
}

// lostVariables returns those that a faulty line meant to set. That line has a finding of its own.
func lostVariables(u unitpass.View) map[string]bool {
	names := map[string]bool{}
	for _, file := range u.Files {
		for i := range file.Lines {
			if line := &file.Lines[i]; !strings.HasPrefix(line.Key, "Exec") {
				addAssigned(names, line.Text.Value)
			} else if s, found := unitpass.Swallows(line); found {
				addAssigned(names, s.Text.String())
			}
		}
	}
	for _, file := range u.EnvFiles {
		for _, entry := range file.Entries {
			addAssigned(names, entry.Name.Value+"=")
			if !entry.OpenQuote.IsZero() || entry.Name.Value == "Environment" {
				addAssigned(names, entry.Value.Value)
			}
		}
	}
	return names
}

// operatorMaySet reports whether configs that are not in the input may set a variable for the unit.
func operatorMaySet(u unitpass.View, name string) bool {
	if u.Node.IsManaged() && strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
		return true
	}
	return slices.ContainsFunc(u.Node.Target.OS, func(os target.OS) bool {
		_, presence := stock.Of(os, u.Node.Target).Managed().Unit(string(u.Name))
		return presence.Possible() && !u.Node.Complete
	})
}

var expansionLimit = &rule.Rule{
	ID:       "exec/expansion-limit",
	Severity: fault.Warning,
	Summary:  "A unit's variables expand to more than bootvet will follow",
	Explanation: `bootvet stops expanding a unit once its environment files and variables add up to 16 MiB,
and leaves the rest of its commands unchecked. Linux lets a program have 128 KiB in one
argument, and usually 2 MiB in all.`,
	Bad: rule.Example("-- /etc/systemd/system/app.service --\n[Service]\n" +
		"Environment=\"A=" + strings.Repeat("x ", 400) + "\"\n" +
		"ExecStart=/usr/bin/echo" + strings.Repeat(" $A", 400)),
	Good: "-- /etc/systemd/system/app.service --\n[Service]\nEnvironment=\"A=x x\"\nExecStart=/usr/bin/echo $A",
	Check: unitpass.Check(func(u unitpass.View) {
		if !u.OverBudget.IsZero() {
			u.Report(fault.Fault{
				Outcome: fault.Unintended,
				At:      u.OverBudget,
				Message: fmt.Sprintf("the unit's variables expand past the limit of %d MiB", systemd.MaxExpansion>>20),
				Effect:  "the rest of its commands is not checked",
				Hint:    "pass the data in a file",
			})
		}
	}),
}
