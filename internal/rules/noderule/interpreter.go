package noderule

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var interpreterLine = &rule.Rule{
	ID:       "node/interpreter-line",
	Severity: fault.Error,
	Summary:  "A unit runs a script whose first line the kernel cannot use",
	Explanation: `systemd executes a script directly, and unlike a shell it does not fall back to sh. The first two
bytes must be #!, the line must end without a carriage return, and the interpreter must be on the
node. Fedora CoreOS has no Python and no Perl.`,
	Bad: `-- app.service --
[Service]
ExecStart=/opt/bin/app.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/app.sh 0755 --
#!/bin/sh␍
echo ready␍`,
	Good: `-- app.service --
[Service]
ExecStart=/opt/bin/app.sh
[Install]
WantedBy=multi-user.target
-- /opt/bin/app.sh 0755 --
#!/bin/sh
echo ready`,
	Check: forDelivered(func(p *rule.Pass, c command) {
		file := c.program
		if !file.IsText() || file.Extends || file.Text.Data == "" && c.of.on.MayWrite(file.Path) {
			return
		}
		first, _, _ := strings.Cut(file.Text.Data, "\n")
		line := file.Text.Span(0, len(first))
		name := say.Quote(file.Path)
		switch {
		case template.Holds(first) && !strings.Contains(strings.TrimSpace(file.Text.Data), "\n"), template.HasAction(line):
		case format.IsInProgramFolder(file.Path) && format.IsStillEncoded(file.Text.Data):
			// file/still-encoded names the cause.
		case !strings.HasPrefix(first, "#!"):
			finding := fault.Fault{
				Outcome: c.FailureOutcome(),
				Doubt:   c.of.doubtOfStart(),
				At:      line,
				Message: fmt.Sprintf("%s has no interpreter line (shebang), but %s runs it", name, c.of.Name),
				Effect:  c.fails("Exec format error"),
				Hint:    "make #!/bin/bash its first line",
			}
			at := strings.Index(file.Text.Data, "#!/")
			if at > 0 && strings.Trim(file.Text.Data[:at], " \t\r\n\uFEFF") == "" {
				finding.Message = fmt.Sprintf("the interpreter line (shebang) of %s is not at the very start of the file",
					name)
				finding.Hint = "remove what comes before #!"
				finding.Fix = []source.Edit{{At: file.Text.Span(0, at)}}
			}
			p.Report(finding)
		case strings.HasSuffix(first, "\r"):
			p.Report(fault.Fault{
				Outcome: c.FailureOutcome(),
				Doubt:   c.of.doubtOfStart(),
				At:      line.Slice(len(first)-1, len(first)),
				Cause:   file.Text.All(),
				Message: fmt.Sprintf("%s has CRLF line endings, so its interpreter line ends in a carriage return", name),
				Effect:  c.fails("No such file or directory"),
				Hint:    "convert it to Unix line endings, as dos2unix does",
			})
		default:
			c.checkInterpreter(p, line)
		}
	}),
}

func (c command) checkInterpreter(p *rule.Pass, line source.Span) {
	words := strings.Fields(line.String()[len("#!"):])
	if len(words) == 0 {
		return
	}
	name := path.Join("/", words[0])
	if path.Base(name) == "env" && len(words) > 1 && !strings.ContainsAny(words[1], "-=") {
		if _, lacksEnv := c.lacks(name); !lacksEnv {
			name = words[1]
		}
	}
	if c.of.on.Program(name) != nil || c.of.on.Reached("/opt/bin/"+name) != nil {
		return
	}
	if finding, found := c.lacks(name); found {
		finding.At = line
		finding.Message = "the interpreter " + finding.Message
		c.of.report(p, finding)
	}
}
