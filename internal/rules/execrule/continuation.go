package execrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/source"
)

var swallowedDirective = &rule.Rule{
	ID:       "exec/swallowed-directive",
	Severity: fault.Error,
	Summary:  "A stray backslash makes the next directive or section part of a command",
	Explanation: `A backslash after the last argument continues the command, so the next setting becomes an
argument and does not apply. A blank line after the backslash saves the unit on most
versions, but systemd 240 to 242 skip it. From 240 a comment is skipped too, so commenting
out the last argument has the same effect.`,
	Bad: `
-- kubelet.service --
[Service]
ExecStart=/usr/bin/kubelet \
  --v=2 \
Restart=always`,
	Good: `
-- kubelet.service --
[Service]
ExecStart=/usr/bin/kubelet \
  --v=2
Restart=always`,
	Check: forLines(func(u unitpass.View, line *systemd.Line) {
		s, found := unitpass.Swallows(line)
		if !found {
			return
		}
		f := s.Fault(line)
		f.Age = fault.Invalid
		// A template's own line may yet put anything between the two.
		f.Basis = s.Backslash.Text.Span(s.Backslash.End, s.Text.Start)
		f.Outcome = fault.Unintended
		f.Effect = "it does not apply as a setting"
		if s.Section != "" {
			f.Effect = "the section does not begin"
		}
		if strings.HasPrefix(line.Key, "Exec") {
			f.Message = say.Quote(s.Text.String()) + " is passed to the command as an argument"
			f.Label = "this continues the command"
		}
		if !startsKubelet(u, line) {
			if s.LinesUp && strings.HasPrefix(line.Key, "Exec") {
				// Only the kubelet is known to take no such argument.
				f.Doubt = fault.Unsure
			}
			u.Report(f)
			return
		}
		f.Outcome = fault.Fails
		f.Message = say.Quote(s.Text.String()) + " is passed to the kubelet as an argument"
		f.Effect = `the kubelet exits with "unknown command", and ` + f.Effect
		u.ReportForKubelet(f)
	}),
}

func startsKubelet(u unitpass.View, line *systemd.Line) bool {
	return slices.ContainsFunc(u.Commands, func(c *systemd.Command) bool { return c.Line == line && unitpass.RunsKubelet(c) })
}

var commentAsArguments = &rule.Rule{
	ID:       "exec/comment-as-arguments",
	Severity: fault.Warning,
	Summary:  "A comment is passed to a command as arguments",
	Explanation: `Units have no comments at the end of a line. Up to systemd 239 (RHEL 8) a comment line
inside a continued command is not a comment either: its words become arguments, and in a
script they comment out all the rest.`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity # keep the unit active`,
	Good: `
-- app.service --
[Service]
# Keep the unit active.
ExecStart=/usr/bin/sleep infinity`,
	Check: forCommands(checkComment),
}

func checkComment(u unitpass.View, c *systemd.Command) {
	script, _ := c.InlineArg()
	word := slices.IndexFunc(c.Args, func(arg systemd.Arg) bool { return strings.HasPrefix(arg.Written.Value, "#") })
	if word < 0 && (script < 0 || !strings.Contains(c.Args[script].Value, "#")) {
		return
	}
	inArguments := word >= 0 && script < 0
	inOneLineScript := word < 0 && !strings.Contains(c.Args[script].Value, "\n")
	parts := c.Line.Parts[:min(len(c.Line.Parts), 10*mostCompared)]
	part := slices.IndexFunc(parts, func(part source.Span) bool { return strings.HasPrefix(part.Trim().String(), "#") })
	f := fault.Fault{
		Outcome: fault.Unintended,
		Effect:  "its words are passed as arguments",
		Hint:    "move the comment to a line of its own, above " + c.Line.Key + "=",
	}
	switch {
	case part > 0 && (inArguments || inOneLineScript):
		f.At = c.Line.Parts[part].Trim()
		f.Age = ageOnRHEL8(u)
	case inArguments && (c.Args[word].Value == "#" || word+1 < len(c.Args)) && !isInterpreted(c, word):
		at := c.Args[word].At(0)
		f.At = at.Text.Span(at.Start, at.Text.LineAt(at.Start).End)
	default:
		return
	}
	f.Cause = f.At
	f.Message = "the comment " + say.Quote(strings.TrimRight(f.At.String(), `\ `)) + " is part of the command"
	if script >= 0 {
		f.Effect = "the script is one line, so the shell skips all the rest"
	}
	reportIn(u, c, f)
}

var lostLine = &rule.Rule{
	ID:       "exec/lost-line",
	Severity: fault.Warning,
	Summary:  "A backslash makes old systemd lose a setting without a word",
	Explanation: `Up to systemd 239 (RHEL 8), a comment that ends in a backslash takes in the next line. On
219 (RHEL 7), a setting is lost if its backslash is on the last line of the file.`,
	Bad: `
--systemd 239
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
#  --verbose \
Restart=always`,
	Good: `
--systemd 239
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
#  --verbose
Restart=always`,
	Check: forLines(func(u unitpass.View, line *systemd.Line) {
		takesSetting := line.Kind == systemd.Comment && slices.ContainsFunc(line.Parts, func(part source.Span) bool {
			key, _, assigns := strings.Cut(part.Trim().String(), "=")
			return assigns && systemd.FindDirective(line.Section, key) != nil || strings.HasPrefix(key, "[")
		})
		if takesSetting || line.Kind == systemd.Unfinished && line.Key != "" {
			f := unitpass.LostLine(line)
			f.Outcome = fault.Unintended
			f.Age = ageOnRHEL8(u)
			u.Report(f)
		}
	}),
}
