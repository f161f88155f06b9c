package ignitionrule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var userSetting = &rule.Rule{
	ID:       "ignition/user-setting",
	Severity: fault.Warning,
	Summary:  "A user's name or shell will not do",
	Explanation: `useradd refuses a name with a space, a colon or a comma, and a shell that is not an absolute path.
It takes a shell that the OS lacks, and sshd then refuses the login.`,
	Bad:  "--os fcos\n" + userExample + `"/bin/zsh"}]}}`,
	Good: "--os fcos\n" + userExample + `"/bin/bash"}]}}`,
	Check: forPasswd(func(p *rule.Pass, n *node.Node, _, users []*source.Node) {
		for _, user := range users {
			name, shell := user.Get("name"), user.Get("shell")
			if strings.ContainsAny(name.Str(), " :,") && template.In(name) == template.None {
				p.Report(fault.Fault{
					At:      name.Span(),
					Outcome: fault.Fails,
					Message: "useradd refuses " + say.Quote(name.Value) + " as an invalid user name",
					Effect:  stopsBoot,
					Hint:    "use letters, digits, - and _; the full name goes in gecos",
				})
			}
			switch text := shell.Str(); {
			case text == "" || strings.Contains(text, "*") || template.In(shell) != template.None:
			case text[0] != '/':
				p.Report(fault.Fault{
					At:      shell.Span(),
					Outcome: fault.Fails,
					Message: "useradd refuses " + say.Quote(text) + " as an invalid shell",
					Effect:  stopsBoot,
					Hint:    "write its absolute path",
				})
			case (strings.HasSuffix(text, "/zsh") || strings.HasSuffix(text, "/fish")) && n.Entry(text) == nil && !n.Installs():
				p.Report(fault.Fault{
					At:      shell.Span(),
					Outcome: fault.Unintended,
					Message: "the OS does not ship the shell " + say.Quote(text),
					Effect:  "the user cannot log in",
					Hint:    "use /bin/bash",
				})
			}
		}
	}),
}

const userExample = "-- node.ign --\n" + `{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "admin", "shell": `
