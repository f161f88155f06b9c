package report

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/validate"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit writes a case for each finding and gap: failed if it fails the run, and otherwise
// skipped. One more stands for the run itself, since Jenkins fails a report with none.
func junit(out io.Writer, report *validate.Report, options Options) error {
	options.Color, options.Width = false, 0
	findings := slices.Concat(report.Findings, gapsAsFindings(report.Summary))
	suite := junitSuite{Name: "bootvet", Tests: len(findings) + 1}
	named := map[string]int{}
	for i, f := range findings {
		file := Inert(options.InRepository(f.File))
		c := junitCase{Class: f.Rule, Name: fmt.Sprintf("%s:%d:%d", file, f.Line, f.Column), File: file}
		// GitLab keeps only the first of the cases that have one name.
		named[c.Class+c.Name]++
		if named[c.Class+c.Name] > 1 {
			c.Name += fmt.Sprintf(" (%d)", named[c.Class+c.Name])
		}
		outcome := &junitOutcome{sentence(f), asText(options, func(w textWriter) { w.finding(f, nil) })}
		fails := f.Severity.AtLeast(options.FailOn)
		if isGap := i >= len(report.Findings); isGap {
			fails, outcome.Text = report.Summary.FailOnGap, outcome.Message
		}
		if fails {
			c.Failure, suite.Failures = outcome, suite.Failures+1
		} else {
			c.Skipped, suite.Skipped = outcome, suite.Skipped+1
		}
		suite.Cases = append(suite.Cases, c)
	}
	summary := asText(options, func(w textWriter) { w.summary(report.Summary) })
	run := junitCase{Class: "bootvet", Name: "all checks finished", Output: summary}
	if faults := Inert(strings.Join(report.Summary.Faults, "; ")); faults != "" {
		run.Error, suite.Errors = &junitOutcome{faults, faults}, 1
	}
	suite.Cases = append(suite.Cases, run)
	data, err := xml.MarshalIndent(suite, "  ", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s<testsuites>\n%s\n</testsuites>\n", xml.Header, data)
	}
	return err
}

// asText returns a part of the text format.
func asText(options Options, write func(textWriter)) string {
	var out strings.Builder
	w := textWriter{bufio.NewWriterSize(&out, 256), options}
	write(w)
	_ = w.Flush()
	return strings.TrimSpace(out.String())
}
