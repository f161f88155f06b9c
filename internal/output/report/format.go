// Package report writes the result of a check in each output format.
package report

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/validate"
)

// Options adjust a report.
type Options struct {
	// Verbose also lists infos and skipped files.
	Verbose bool
	// Quiet leaves out the summary, but for the gaps.
	Quiet bool
	Color bool
	// Width is that of the terminal, to which text is wrapped. Zero wraps nothing.
	Width int
	// OffersFix says in the summary how many findings have a fix.
	OffersFix bool
	// FailOn is the least severity that fails the run.
	FailOn validate.Severity
	// Version is bootvet's.
	Version string
	// InRepository turns a file's name into its path from the root of the repository.
	InRepository func(file string) string
}

type format struct {
	name  string
	write func(io.Writer, *validate.Report, Options) error
}

var formats = []format{
	{"text", text},
	{"json", func(out io.Writer, report *validate.Report, _ Options) error { return JSON(out, report) }},
	{"line", lines},
	{"github", github},
	{"gitlab", gitlab},
	{"sarif", sarif},
	{"junit", junit},
}

// Formats returns the names of the formats, the default first.
func Formats() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Write writes the report in one of Formats. Only JSON has the infos unasked.
func Write(out io.Writer, name string, report *validate.Report, options Options) error {
	// An info asks for no change, so it would be a false alert in a forge.
	if name != "json" && !options.Verbose && options.FailOn != validate.Info && report.Summary.Infos > 0 {
		report = &validate.Report{Findings: WithoutInfos(report.Findings), Summary: report.Summary}
	}
	return formats[slices.Index(Formats(), name)].write(out, report, options)
}

// WithoutInfos returns the errors and warnings.
func WithoutInfos(findings []validate.Finding) []validate.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f validate.Finding) bool { return f.Severity == validate.Info })
}

// sentence is all that a finding says, on one inert line.
func sentence(f validate.Finding) string {
	said := f.Message
	if f.Hint != "" {
		said += "; " + f.Hint
	}
	if len(f.Within) > 0 {
		said += " (in " + strings.Join(f.Within, " › ") + ")"
	}
	return Inert(said)
}

// leading returns a file's name in a form that may start a line: a runner obeys "::" there.
func leading(file string) string {
	file = Inert(file)
	if startsCommand(file) {
		return "." + string(filepath.Separator) + file
	}
	return file
}
