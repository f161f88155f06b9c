package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"

	"github.com/bootvet/bootvet/validate"
)

type gitlabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// gitlab writes a Code Quality report.
func gitlab(out io.Writer, report *validate.Report, options Options) error {
	severities := map[validate.Severity]string{validate.Error: "critical", validate.Warning: "minor", validate.Info: "info"}
	findings := slices.Concat(report.Findings, gapsAsFindings(report.Summary))
	issues, seen := make([]gitlabIssue, len(findings)), identities{}
	for i, f := range findings {
		path := options.InRepository(f.File)
		issues[i] = gitlabIssue{
			Description: sentence(f),
			CheckName:   f.Rule,
			Fingerprint: seen.next(path, f),
			Severity:    severities[f.Severity],
		}
		issues[i].Location.Path, issues[i].Location.Lines.Begin = path, f.Line
	}
	return JSON(out, issues)
}

// identities counts the findings that share a file and a fingerprint.
type identities map[[2]string]int

// next returns a name for the finding that is unique in the run, and holds no line number.
func (seen identities) next(path string, f validate.Finding) string {
	key := [2]string{path, f.Fingerprint}
	seen[key]++
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%d", path, f.Fingerprint, seen[key]))
	return hex.EncodeToString(sum[:16])
}
