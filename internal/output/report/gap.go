package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/validate"
)

// mostUnfolded is how many gaps of one cause each get a line like a single one's.
const mostUnfolded = 3

// gaps names what looks like node config and was not checked, so that a clean run does not mislead.
func (w textWriter) gaps(gaps []validate.Skipped) {
	var causes []string
	byCause := map[string][]string{}
	for _, gap := range gaps {
		if byCause[gap.Cause] == nil {
			causes = append(causes, gap.Cause)
		}
		byCause[gap.Cause] = append(byCause[gap.Cause], gap.File+": "+gap.Reason)
	}
	for _, cause := range causes {
		lead, listed := "not checked: ", byCause[cause]
		if len(listed) > mostUnfolded {
			w.line(lead, strconv.Itoa(len(listed)), " ", input.GapCause(cause).Heading())
			lead = "  - "
		}
		for _, gap := range w.some(listed) {
			w.line(lead, Inert(gap))
		}
	}
}

// gapsAsFindings returns the gaps for a format that has no other place for them.
// Each is an error if it fails the run, and otherwise an info.
func gapsAsFindings(s validate.Summary) []validate.Finding {
	severity := validate.Info
	if s.FailOnGap {
		severity = validate.Error
	}
	var findings []validate.Finding
	for _, gap := range s.Gaps() {
		reason := strings.TrimPrefix(gap.Reason, fmt.Sprintf("line %d: ", gap.Line))
		line := cmp.Or(gap.Line, 1)
		findings = append(findings, validate.Finding{
			Rule: "gap/" + gap.Cause, Severity: severity, Message: "not checked: " + reason, Fingerprint: reason,
			File: gap.File, Line: line, Column: 1, EndColumn: 1, EndLine: line, EndLineColumn: 1,
		})
	}
	return findings
}
