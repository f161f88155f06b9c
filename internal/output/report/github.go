package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/validate"
)

// github writes workflow commands, the worst first since GitHub shows only the
// first few, and then the summary. The log hides a command's properties, so
// the message gives the place again.
func github(out io.Writer, report *validate.Report, options Options) error {
	w := textWriter{bufio.NewWriter(out), options}
	message := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	findings := slices.Concat(report.Findings, gapsAsFindings(report.Summary))
	for _, severity := range [...]validate.Severity{validate.Error, validate.Warning, validate.Info} {
		command := strings.Replace(string(severity), "info", "notice", 1)
		for _, f := range findings {
			if f.Severity != severity {
				continue
			}
			file := Inert(options.InRepository(f.File))
			place := fmt.Sprintf("file=%s,line=%d,endLine=%[2]d,col=%d,endColumn=%d,",
				property.Replace(file), f.Line, f.Column, f.EndColumn)
			if f.File == "-" {
				place = ""
			}
			w.line("::", command, " ", place, "title=", f.Rule, "::", message.Replace(fmt.Sprintf("%s:%d: %s", file, f.Line, sentence(f))))
		}
	}
	w.summary(report.Summary)
	return w.Flush()
}
