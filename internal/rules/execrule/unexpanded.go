package execrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var unexpandedVariable = &rule.Rule{
	ID:       "exec/unexpanded-variable",
	Severity: fault.Warning,
	Summary:  "A variable is written in a way or a place that nothing expands",
	Explanation: `systemd expands ${NAME} anywhere in a command's arguments, and $NAME only as a word of its
own. It leaves --flag=$NAME and ${NAME:-default} as they are, and makes $$ a literal $.
It expands nothing in Environment= or any other setting.`,
	Bad: `
-- app.service --
[Service]
Environment=PORT=8080
ExecStart=/usr/bin/podman run --publish=$PORT:80 quay.io/example/app`,
	Good: `
-- app.service --
[Service]
Environment=PORT=8080
ExecStart=/usr/bin/podman run --publish=${PORT}:80 quay.io/example/app`,
	Check: unitpass.Check(func(u unitpass.View) {
		for _, c := range u.Commands {
			hasDollar := func(arg systemd.Arg) bool { return strings.Contains(arg.Value, "$") }
			if c.Verbatim() || !slices.ContainsFunc(c.Args, hasDollar) {
				continue
			}
			for _, arg := range c.Args[1:max(min(firstInterpreter(c)+1, len(c.Args)), 1)] {
				if isPlainValue(arg) && !arg.Unknown {
					unexpandedInArgument(u, c, arg.Word)
				}
			}
		}
		var reread map[string]bool
		for i := range u.Settings {
			setting := &u.Settings[i]
			if strings.Contains(setting.Value.Value, "$") && !strings.HasPrefix(setting.Key, "Exec") {
				if reread == nil {
					reread = rereadVariables(u)
				}
				unexpandedInSetting(u, setting, reread)
			}
		}
	}),
}

// mayBeVariable tells a variable from a dollar sign in a password or a pattern.
func mayBeVariable(u unitpass.View, name string) bool {
	_, set := u.Variables[name]
	return set || len(name) > 2 && name == strings.ToUpper(name) && strings.Trim(name, "0123456789") == name
}

func unexpandedInArgument(u unitpass.View, c *systemd.Command, w source.Word) {
	for at := 0; at < len(w.Value)-1; at++ {
		if w.Value[at] != '$' {
			continue
		}
		rest := w.Value[at+1:]
		var f fault.Fault
		switch name := nameAt(strings.TrimPrefix(strings.TrimPrefix(rest, "$"), "{")); {
		case rest[0] == '$':
			// systemd does as it was told here, and the kubelet's rules know what comes of the text.
			at++
			if !mayBeVariable(u, name) || template.At(w.At(at)) >= template.Likely || unitpass.RunsKubelet(c) {
				continue
			}
			f = fault.Fault{
				Outcome: fault.Unintended,
				At:      w.Slice(at-1, at+1).Span(),
				Message: "the doubled dollar in " + say.Quote(w.Value) +
					" stands for a literal $, and no shell follows to expand " + name,
				Hint: "write ${" + name + "}, with one dollar sign",
			}
			// Where the command has systemd expand the same variable too, the program is not meant to.
			isSame := func(r systemd.Reference) bool { return r.Name == name }
			if strings.HasSuffix(w.Value[:at-1], "://") && slices.ContainsFunc(c.References, isSame) {
				f.Outcome = c.FailureOutcome()
				f.Cause = w.Span()
				f.Effect = "the program gets a URL whose host is that literal text"
				u.Report(f)
				return
			}
		case rest[0] == '{' && name != "" && strings.HasPrefix(rest[1+len(name):], ":"):
			f = fault.Fault{
				Outcome: fault.Unintended,
				At:      w.Slice(at, at+3+len(name)).Span(),
				Message: "systemd does not know the ${" + name + ":…} form in " + say.Quote(w.Value) +
					", and applies no default",
				Hint: "write ${" + name + "}, and give its default with Environment=",
			}
		case rest[0] != '{' && at > 0 && mayBeVariable(u, name) && w.Value[at-1] != '\\':
			f = fault.Fault{
				Outcome: fault.Unintended,
				At:      w.Slice(at, at+1+len(name)).Span(),
				Message: "systemd does not expand $" + name + " inside the word " + say.Quote(w.Value),
				Hint:    "write ${" + name + "}",
			}
			if _, certainty := u.Lookup(name); certainty == systemd.Set {
				f.Fix = []source.Edit{{At: f.At, New: "${" + name + "}"}}
			}
		case at == 0 && rest[0] != '{':
			return
		default:
			continue
		}
		f.Cause = w.Span()
		f.Effect = "the program gets it as literal text"
		u.Report(f)
		return
	}
}

// rereadVariables returns those whose value systemd puts into a script, where a shell expands it in turn.
func rereadVariables(u unitpass.View) map[string]bool {
	names := map[string]bool{}
	for _, c := range u.Commands {
		interpreter := firstInterpreter(c)
		for _, r := range c.References {
			names[r.Name] = names[r.Name] || r.Arg > interpreter
		}
	}
	return names
}

// shellExpansion returns the first thing in a value that a shell would expand and that looks meant to be.
func shellExpansion(u unitpass.View, value source.Word) (source.Word, bool) {
	for at := 0; at < len(value.Value)-1 && !value.Unknown; at++ {
		if value.Value[at] != '$' {
			continue
		}
		rest := value.Value[at+1:]
		name := nameAt(strings.TrimPrefix(rest, "{"))
		_, set := u.Variables[name]
		switch known := set || lists.Get("login-variables").Has(name); {
		case isSubstitution(rest):
			return value.Slice(at, at+2+strings.IndexByte(rest, ')')), true
		case rest[0] == '{' && (known || mayBeVariable(u, name) && u.Open):
			return value.Slice(at, min(at+3+len(name), len(value.Value))), true
		case known:
			return value.Slice(at, at+1+len(name)), true
		}
	}
	return value, false
}

// isSubstitution reports whether what follows a "$" is a command in parentheses.
func isSubstitution(text string) bool {
	command, opens := strings.CutPrefix(text[:min(len(text), maxFixed)], "(")
	return opens && nameAt(strings.TrimLeft(command, "/")) != "" && strings.Contains(command, ")")
}

func unexpandedInSetting(u unitpass.View, setting *systemd.Setting, reread map[string]bool) {
	if lists.Get("text-settings").Has(setting.Key) {
		return
	}
	values := []source.Word{setting.Value}
	if setting.Key == "Environment" {
		values = slices.DeleteFunc(slices.Clone(setting.Words), func(w source.Word) bool { return reread[nameAt(w.Value)] })
	}
	for _, value := range values {
		if found, ok := shellExpansion(u, value); ok {
			u.Report(fault.Fault{
				Outcome: fault.Unintended,
				At:      found.Span(),
				Cause:   value.Span(),
				Message: "systemd does not expand " + say.Quote(found.Value) + " in " + setting.Key + "=",
				Effect:  "the value holds it as literal text",
				Hint:    "write the value out; variables are expanded only in the arguments of commands",
			})
		}
	}
}

var unsplitOptions = &rule.Rule{
	ID:       "exec/unsplit-options",
	Severity: fault.Warning,
	Summary:  "${NAME} passes several options as one argument",
	Explanation: `Unlike a shell, systemd never splits ${NAME} into words. Only $NAME, as a word of its own, is
split. The program gets one argument with spaces in it.`,
	Bad: `
-- app.service --
[Service]
Environment="OPTIONS=--fail --silent"
ExecStart=/usr/bin/curl ${OPTIONS} https://example.com/ready`,
	Good: `
-- app.service --
[Service]
Environment="OPTIONS=--fail --silent"
ExecStart=/usr/bin/curl $OPTIONS https://example.com/ready`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		// A script may split its arguments again.
		if len(c.References) == 0 || u.Node.Entry(c.Path.Value) != nil || strings.HasSuffix(c.Path.Value, ".sh") {
			return
		}
		interpreter := firstInterpreter(c)
		for _, r := range c.References {
			value := u.Variables[r.Name]
			first, _, several := strings.Cut(strings.TrimSpace(value.Value), " ")
			isWholeArgument := r.Braced && r.Arg > 0 && c.Args[r.Arg].Value == r.Written.Value
			if !isWholeArgument || !several || r.Arg > interpreter || value.Unknown {
				continue
			}
			options := strings.HasPrefix(first, "-") && (strings.Contains(value.Value, " -") || !strings.Contains(first, "="))
			if options && !takesOptions(c.Args[r.Arg-1].Value) {
				at := r.Written.Span()
				u.Report(fault.Fault{
					Outcome: fault.Unintended,
					At:      at,
					Cause:   value.Span(),
					Message: say.Quote(r.Written.Value) + " is not split into words",
					Effect:  "the program gets all the options in it as a single argument",
					Hint:    "write $" + r.Name + ", without braces",
					Fix:     []source.Edit{{At: at, New: "$" + r.Name}},
				})
			}
		}
	}),
}

// takesOptions reports whether a word is an option whose own value is a list of options, as --extra-args is.
func takesOptions(word string) bool {
	// A single letter may stand for anything.
	return len(word) == 2 && word[0] == '-' || shell.TakesOptions(word)
}
