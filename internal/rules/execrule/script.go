package execrule

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/source"
)

// On each of the operating systems, sh is bash.
var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangBash)) }}

// maxScript is the length of the longest argument that Linux passes to a program.
const maxScript = 128 << 10

// script is the argument of sh -c as the shell gets it.
type script struct {
	source.Word
	shell string
	// arg is its index in the command's Args.
	arg  int
	tree *syntax.File
	err  error
}

func parseScript(u unitpass.View, c *systemd.Command) *script {
	arg, shell := scriptOf(c)
	if arg < 0 || shell == "zsh" || len(c.Args[arg].Value) > maxScript {
		return nil
	}
	s := &script{Word: c.Args[arg].Word, shell: shell, arg: arg}
	if slices.ContainsFunc(c.References, func(r systemd.Reference) bool { return r.Arg == arg && !r.Braced }) {
		return nil
	}
	if !c.Verbatim() {
		s.Word = u.WithStandIn(s.Word, "x")
	}
	if len(s.Value) > maxScript {
		return nil
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	s.tree, s.err = parser.Parse(strings.NewReader(s.Value), "")
	return s
}

func (s *script) at(pos syntax.Pos) source.Span { return s.At(min(int(pos.Offset()), len(s.Value)-1)) }

var scriptSyntax = &rule.Rule{
	ID:      "exec/script-syntax",
	Summary: "The script given to sh -c does not parse once systemd has unquoted it",
	Explanation: `systemd first joins the lines, removes its own quotes and escapes, and expands % and ${}.
The shell gets what is left as a single line, so each command needs its ";". bootvet argv
shows that text.`,
	Bad: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/bash -c 'until [ -e /run/ready ]; do \
  sleep 1 \
  done'`,
	Good: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/bash -c 'until [ -e /run/ready ]; do \
  sleep 1; \
  done'`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		s := parseScript(u, c)
		if s == nil {
			return
		}
		failure, found := errors.AsType[syntax.ParseError](s.err)
		if !found || strings.Contains(c.Args[s.arg].Value, "{{ ") || !bashAgrees(failure.Text, s.Value) {
			return
		}
		f := rule.Finding{Severity: failing(c), At: s.at(failure.Pos).Or(c.Args[s.arg].Span()),
			Message: "the script of " + s.shell + " -c has a syntax error: " + failure.Text, Effect: "the shell exits with status 2",
			Hint: "see with bootvet argv what the shell gets: the lines are joined, and systemd has taken its own quotes and escapes"}
		// What comes before the line of the error still runs, and a variable that a template fills in may mend it.
		if failure.Pos.Line() > 1 || slices.ContainsFunc(c.References, func(r systemd.Reference) bool { return r.Certainty == systemd.Unset }) {
			f.Severity = rule.Warning
		}
		u.Report(unitpass.Fault{Finding: f})
	}),
}

// bashAgrees reports whether bash itself fails to parse for this reason. It reads
// arithmetic, ${…} and backquotes only when it runs them, and lets a here-document stay open.
func bashAgrees(reason, script string) bool {
	if strings.Contains(reason, "without closing quote") {
		return !strings.Contains(script, "`") || strings.Count(script, "`")%2 == 1
	}
	return !strings.Contains(script, "((") && !strings.Contains(script, "`") && !strings.Contains(script, "$[") &&
		!slices.ContainsFunc([]string{"here-document", "UTF-8", "arithmetic", "expansion", "parameter", "expression", "array", "inline variables", "invalid var"},
			func(word string) bool { return strings.Contains(reason, word) })
}

var scriptVariable = &rule.Rule{
	ID:      "exec/script-variable",
	Summary: "systemd empties a ${…} that was meant for the shell",
	Explanation: `systemd replaces every ${…} in a command before the shell starts, whatever the quotes. A
script's own variable, and any form such as ${#A} or ${A%.*}, is no variable of the unit, and
so becomes nothing. $${…} reaches the shell as ${…}.`,
	Bad: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/bash -c 'for disk in sdb sdc; do wipefs /dev/${disk}; done'`,
	Good: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/bash -c 'for disk in sdb sdc; do wipefs /dev/$${disk}; done'`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		if !slices.ContainsFunc(c.References, func(r systemd.Reference) bool { return r.Braced && r.Certainty != systemd.Set }) {
			return
		}
		s := parseScript(u, c)
		assigned := s.assignments()
		for _, r := range c.References {
			at := r.Written.Span()
			f := rule.Finding{At: at, Cause: at, Effect: "it is empty by the time the command runs", Hint: "write $" + r.Written.Value + " to leave it to the shell"}
			switch end, own := assigned[r.Name]; {
			case !r.Braced || r.Certainty == systemd.Set:
				continue
			case own && r.Arg == s.arg && end <= at.Start:
				f.Message = "systemd expands " + rule.Quote(r.Written.Value) + " before the script sets " + r.Name
			case r.Certainty == systemd.Unset && !systemd.ValidVariableName(r.Name) && !looksTemplated(r.Name):
				f.Message = "systemd takes " + rule.Quote(r.Written.Value) + " for a variable of that very name"
			default:
				continue
			}
			if s != nil && r.Arg == s.arg {
				f.Fix = []source.Edit{{At: at.Slice(0, 1), New: "$$"}}
			} else {
				f.Hint = "systemd knows only ${NAME}; " + useShell
			}
			u.Warn(f)
		}
	}),
}

// looksTemplated reports whether a name is that of a template's value, as in ${var.region} or ${join(",", a)}.
func looksTemplated(name string) bool {
	return strings.ContainsAny(name, ".( ") && !strings.ContainsAny(name, "%#/-")
}

// assignments returns the variables that the script sets, each with the offset in the unit where it first has.
func (s *script) assignments() map[string]int {
	ends := map[string]int{}
	if s == nil || s.err != nil {
		return ends
	}
	set := func(name string, n syntax.Node) {
		if _, seen := ends[name]; !seen {
			ends[name] = s.At(int(n.End().Offset()) - 1).End
		}
	}
	syntax.Walk(s.tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.WordIter:
			set(n.Name.Value, n)
		case *syntax.DeclClause:
			for _, assign := range n.Args {
				if assign.Name != nil && !assign.Naked {
					set(assign.Name.Value, assign)
				}
			}
		case *syntax.CallExpr:
			for i, word := range n.Args {
				if i > 0 && n.Args[0].Lit() == "read" {
					set(word.Lit(), n)
				}
			}
			for _, assign := range n.Assigns {
				if len(n.Args) == 0 {
					set(assign.Name.Value, assign)
				}
			}
		}
		return true
	})
	return ends
}
