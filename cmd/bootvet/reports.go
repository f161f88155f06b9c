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
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/validate"
)

type reportFile struct{ format, name string }

func reportFiles(c *cli.Context) ([]reportFile, error) {
	var files []reportFile
	taken := append(c.Args().Slice(), c.String("config"), c.String("baseline"), c.String("write-baseline"))
	for _, pair := range c.StringSlice("report") {
		format, name, _ := strings.Cut(pair, "=")
		switch {
		case name == "":
			return nil, fmt.Errorf("--report takes FORMAT=FILE, such as sarif=bootvet.sarif, not %q", pair)
		case !slices.Contains(report.Formats(), format):
			return nil, unknownName("format", format, report.Formats())
		case name == "-":
			return nil, errors.New("--report writes a file: for standard output, use --format " + format)
		case slices.ContainsFunc(taken, func(other string) bool { return filepath.Clean(other) == filepath.Clean(name) }):
			return nil, fmt.Errorf("--report %s would replace a file that this run also uses", pair)
		}
		files, taken = append(files, reportFile{format, name}), append(taken, name)
	}
	return files, nil
}

// writeReports writes standard output and each file, even if another fails.
func writeReports(c *cli.Context, result *validate.Report, files []reportFile) error {
	options := report.Options{Verbose: c.Bool("verbose"), Version: version(), InRepository: inRepository(),
		FailOn: validate.Severity(strings.Replace(c.String("fail-on"), "never", "error", 1))}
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
	options.Color = wantsColor(c.App.Writer)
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
