package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/bootvet/bootvet/internal/base/atomicfile"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

type reportFile struct{ format, name string }

func reportFiles(c *cli.Context) ([]reportFile, error) {
	var files []reportFile
	for _, pair := range c.StringSlice("report") {
		format, name, _ := strings.Cut(pair, "=")
		switch {
		case name == "":
			return nil, fmt.Errorf("--report takes FORMAT=FILE, such as sarif=bootvet.sarif, not %q", pair)
		case !slices.Contains(report.Formats(), format):
			return nil, unknownName("format", format, report.Formats())
		case name == "-":
			return nil, errors.New("--report writes a file: for standard output, use --format " + format)
		}
		files = append(files, reportFile{format, name})
	}
	return files, nil
}

// keepApart returns an error if a report would replace another, or one of the files that are taken.
func keepApart(files []reportFile, taken []string) error {
	for _, file := range files {
		if slices.ContainsFunc(taken, func(other string) bool { return filepath.Clean(other) == filepath.Clean(file.name) }) {
			return fmt.Errorf("--report %s=%s would replace a file that this run also uses", file.format, file.name)
		}
		taken = append(taken, file.name)
	}
	return nil
}

// writeReports writes standard output and each file, even if another fails.
func writeReports(c *cli.Context, result *validate.Report, files []reportFile) error {
	options := report.Options{Verbose: c.Bool("verbose"), Version: version(), InRepository: inRepository(),
		FailOn: validate.Severity(strings.Replace(result.Summary.FailOn, "never", "error", 1))}
	// What --fix has left, it has held back.
	options.OffersFix = !c.Bool("fix") && !c.IsSet("stdin-filename") && !slices.Contains(c.Args().Slice(), input.Stdin)
	var failures []error
	for _, file := range files {
		var data bytes.Buffer
		err := report.Write(&data, file.format, result, options)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(file.name), 0o777)
		}
		if err == nil {
			err = atomicfile.Write(file.name, data.Bytes())
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("cannot write the report %s: %w", file.name, err))
		}
	}
	options.Color, options.Width, options.Quiet = wantsColor(c.App.Writer), widthOf(c.App.Writer), c.Bool("quiet")
	return errors.Join(append(failures, report.Write(c.App.Writer, c.String("format"), result, options))...)
}

// inRepository returns a function that names a file as a forge does: from the
// root of the repository, with links resolved. With no repository, the root is the working folder.
func inRepository() func(file string) string {
	files := boundary.Of(nil)
	root := sync.OnceValue(func() string { return cmp.Or(files.WorkTree("."), files.Real(".")) })
	known := map[string]string{"-": "-"}
	return func(file string) string {
		if known[file] == "" {
			name := files.Real(file)
			if way, err := filepath.Rel(root(), name); err == nil && filepath.IsLocal(way) {
				name = way
			}
			known[file] = filepath.ToSlash(name)
		}
		return known[file]
	}
}
