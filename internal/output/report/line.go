package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/bootvet/bootvet/validate"
)

// lines writes one finding or gap a line, in the form that editors know from compilers.
func lines(out io.Writer, report *validate.Report, _ Options) error {
	w := textWriter{Writer: bufio.NewWriter(out)}
	for _, f := range slices.Concat(report.Findings, gapsAsFindings(report.Summary)) {
		w.whole(asLine(f))
	}
	return w.Flush()
}

func asLine(f validate.Finding) string {
	return fmt.Sprintf("%s:%d:%d: %s: %s [%s]", leading(f.File), f.Line, f.Column, f.Severity, sentence(f), f.Rule)
}
