package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/bootvet/bootvet/validate"
)

// lines writes one finding a line, in the form that editors know from compilers.
func lines(out io.Writer, report *validate.Report, _ Options) error {
	w := textWriter{Writer: bufio.NewWriter(out)}
	for _, f := range report.Findings {
		w.line(fmt.Sprintf("%s:%d:%d: %s: %s [%s]", leading(f.File), f.Line, f.Column, f.Severity, sentence(f), f.Rule))
	}
	return w.Flush()
}
