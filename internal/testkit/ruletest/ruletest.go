// Package ruletest runs, for tests, an input in the form that rule.Example describes.
package ruletest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"flag"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/bootvet/bootvet/validate"
)

var twoMegabytes = strings.Repeat("x", 2e6)

// Check returns the findings of an example.
func Check(t *testing.T, example string) []validate.Finding {
	t.Helper()
	files, options := Unpack(t, example)
	NeedPrograms(t, options)
	report, err := validate.Check(t.Context(), files, []string{"."}, options)
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Summary.Faults) > 0 || report.Summary.Files+len(report.Findings) == 0 {
		t.Fatalf("the example was not checked: %+v", report.Summary)
	}
	return report.Findings
}

// NeedPrograms skips the test if the options ask for a program that is not installed.
func NeedPrograms(t *testing.T, options validate.Options) {
	t.Helper()
	if _, err := exec.LookPath("shellcheck"); err != nil && options.ShellCheck {
		t.Skip(err)
	}
}

// Unpack returns the files of an example, and the options that its first line gives.
func Unpack(t *testing.T, example string) (fstest.MapFS, validate.Options) {
	t.Helper()
	archive := txtar.Parse([]byte(strings.NewReplacer("␍", "\r", "␛BOM", "\uFEFF", "␛2MB", twoMegabytes).Replace(example)))
	files := fstest.MapFS{}
	var config Config
	for _, file := range archive.Files {
		if !config.Add(file.Name, string(file.Data)) {
			files[file.Name] = &fstest.MapFile{Data: encode(t, file.Data)}
		}
	}
	options := Options(t, string(archive.Comment))
	if len(config.Storage.Files)+len(config.Systemd.Units) > 0 {
		config.Ignition.Version = "3.2.0"
		data, err := json.Marshal(config)
		if err != nil {
			t.Fatal(err)
		}
		files["example.ign"] = &fstest.MapFile{Data: data}
	}
	return files, options
}

func encode(t *testing.T, data []byte) []byte {
	t.Helper()
	text, wide := bytes.CutPrefix(data, []byte("␛UTF16"))
	if !wide {
		return data
	}
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// Options returns what a line of flags says.
func Options(t *testing.T, line string) validate.Options {
	t.Helper()
	options := validate.Options{Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	flags := flag.NewFlagSet("example", flag.ContinueOnError)
	flags.StringVar(&options.Target.OpenShift, "openshift", "", "")
	flags.StringVar(&options.Target.OS, "os", "", "")
	flags.StringVar(&options.Target.Systemd, "systemd", "", "")
	flags.StringVar(&options.Target.Kubelet, "kubelet", "", "")
	flags.StringVar(&options.Target.Stage, "stage", "", "")
	flags.StringVar(&options.FilesDir, "files-dir", "", "")
	flags.BoolVar(&options.Complete, "complete", false, "")
	flags.BoolVar(&options.OneCluster, "one-cluster", false, "")
	flags.BoolVar(&options.ShellCheck, "shellcheck", false, "")
	flags.TextVar(&options.Now, "at", options.Now, "")
	flags.Func("remote", "", func(pair string) error {
		url, file, _ := strings.Cut(pair, "=")
		options.Remote = map[string]string{url: file}
		return nil
	})
	if err := flags.Parse(strings.Fields(line)); err != nil || flags.NArg() > 0 {
		t.Fatalf("the example's first line %q is not flags: %v", line, err)
	}
	return options
}

// Config is an Ignition config that is built from files and units.
type Config struct {
	Ignition struct {
		Version string `json:"version"`
	} `json:"ignition"`
	Storage struct {
		Files []File `json:"files,omitempty"`
	} `json:"storage"`
	Systemd struct {
		Units []Unit `json:"units,omitempty"`
	} `json:"systemd"`
}

// File is a file of a Config.
type File struct {
	Path      string            `json:"path"`
	Mode      int64             `json:"mode"`
	Overwrite bool              `json:"overwrite"`
	Contents  map[string]string `json:"contents"`
}

// Unit is a unit or a drop-in of a Config.
type Unit struct {
	Name     string `json:"name"`
	Enabled  bool   `json:"enabled,omitempty"`
	Contents string `json:"contents,omitempty"`
	Dropins  []Unit `json:"dropins,omitempty"`
}

// Add reports whether the name is that of a file or unit on the node. A unit with [Install] is enabled.
func (c *Config) Add(name, text string) bool {
	if strings.HasPrefix(name, "/") {
		file, octal, _ := strings.Cut(name, " ")
		mode, err := strconv.ParseInt(octal, 8, 32)
		if err != nil {
			mode = 0o644
		}
		c.Storage.Files = append(c.Storage.Files, File{file, mode, true,
			map[string]string{"source": "data:;base64," + base64.StdEncoding.EncodeToString([]byte(text))}})
		return true
	}
	name, dropin, isDropin := strings.Cut(name, ".d/")
	if !slices.Contains(strings.Fields(".service .socket .timer .path .mount .automount .swap .target .slice .scope"), path.Ext(name)) {
		return false
	}
	i := slices.IndexFunc(c.Systemd.Units, func(u Unit) bool { return u.Name == name })
	if i < 0 {
		i, c.Systemd.Units = len(c.Systemd.Units), append(c.Systemd.Units, Unit{Name: name})
	}
	if unit := &c.Systemd.Units[i]; isDropin {
		unit.Dropins = append(unit.Dropins, Unit{Name: dropin, Contents: text})
	} else {
		unit.Contents, unit.Enabled = text, strings.Contains(text, "[Install]")
	}
	return true
}
