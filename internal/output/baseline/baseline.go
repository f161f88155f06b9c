// Package baseline records the findings that a repository already has, so that only new ones fail a run.
package baseline

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/atomicfile"
	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/validate"
)

// version is the newest form of the file. Every older one must still be read.
const version = 1

// entry is one known finding. It holds nothing of the input but the file's name.
type entry struct {
	File        string            `json:"file"`
	Rule        string            `json:"rule"`
	Severity    validate.Severity `json:"severity"`
	Fingerprint string            `json:"fingerprint"`
	// Wording is a hash of the message. It only decides which of several findings with one fingerprint is the new one.
	Wording string `json:"wording"`
	// Grading says by which release's measure the severity was given. 0.1.0 wrote none.
	Grading int `json:"grading,omitempty"`
}

// grading goes up with a release that makes findings more severe.
const grading = 2

// regraded are the families in which some warnings of 0.1.0 are errors now.
const regraded table.Words = "exec file ignition input manifest node"

// migrated returns the entry as it counts today. A finding that bootvet itself has made more severe is still known.
func (e entry) migrated() entry {
	if family, _, _ := strings.Cut(e.Rule, "/"); e.Grading < grading && regraded.Has(family) {
		e.Severity = validate.Error
	}
	e.Grading = grading
	return e
}

// Baseline is the known findings, with their files named from the folder that holds it.
type Baseline struct {
	// Unjudged, if set, picks the entries that a run did not look for. They are kept, and are not called gone.
	Unjudged func(file, rule string) bool

	name    string
	folder  folder.Folder
	entries []entry
}

// Name returns the name of the file.
func (b *Baseline) Name() string { return b.name }

// Read reads a baseline.
func Read(name string) (*Baseline, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the baseline: %w; make one with --write-baseline", err)
	}
	return parse(name, data)
}

// ReadToRewrite is Read for a file that may not exist yet. It refuses to take
// any other kind of file for an empty baseline, since Write would destroy it.
func ReadToRewrite(name string) (*Baseline, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return empty(name)
	} else if err != nil {
		return nil, fmt.Errorf("cannot write the baseline: %w", err)
	}
	b, err := parse(name, data)
	if err != nil {
		return nil, fmt.Errorf("%w; it was left as it is, so remove it or name another file", err)
	}
	return b, nil
}

func empty(name string) (*Baseline, error) {
	in, err := folder.At(filepath.Dir(name))
	return &Baseline{name: name, folder: in}, err
}

func parse(name string, data []byte) (*Baseline, error) {
	var file struct {
		Version  int             `json:"version"`
		Findings json.RawMessage `json:"findings"`
	}
	b, err := empty(name)
	if err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	switch syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &file)); {
	case broken:
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("%s is not a bootvet baseline: line %d is not valid JSON: %w", name, line, syntax)
	case file.Version > version:
		return nil, fmt.Errorf("%s is a baseline of version %d, and this bootvet reads version %d: upgrade bootvet",
			name, file.Version, version)
	case file.Version < 1 || json.Unmarshal(file.Findings, &b.entries) != nil || slices.ContainsFunc(b.entries, entry.isIncomplete):
		const needs = "a version, and findings with a file, a rule, a severity and a fingerprint"
		return nil, fmt.Errorf("%s is not a bootvet baseline: it needs %s", name, needs)
	}
	return b, nil
}

func (e entry) isIncomplete() bool {
	return e.File == "" || e.Rule == "" || e.Severity == "" || e.Fingerprint == ""
}

func (b *Baseline) entryOf(f validate.Finding) entry {
	sum := sha256.Sum256([]byte(f.Message))
	return entry{b.folder.Relative(f.File), f.Rule, f.Severity, f.Fingerprint, hex.EncodeToString(sum[:2]), grading}
}

// within returns a test of whether a check of the paths would see an entry's file.
func (b *Baseline) within(paths []string) func(entry) bool {
	checked := make([]string, len(paths))
	for i, name := range paths {
		checked[i] = b.folder.Relative(name)
	}
	return func(e entry) bool {
		return slices.ContainsFunc(checked, func(outer string) bool { return folder.Holds(outer, e.File) })
	}
}

func (b *Baseline) isJudged(e entry) bool {
	return b.Unjudged == nil || !b.Unjudged(filepath.Join(filepath.Dir(b.name), e.File), e.Rule)
}

// Write records the findings of a check of the paths. What it knew of other files is kept.
func (b *Baseline) Write(findings []validate.Finding, paths []string) error {
	fresh, files, checked := make([]entry, len(findings)), map[string]bool{}, b.within(paths)
	for i, f := range findings {
		fresh[i] = b.entryOf(f)
		files[fresh[i].File] = true
	}
	isReplaced := func(e entry) bool { return (files[e.File] || checked(e)) && b.isJudged(e) }
	b.entries = append(slices.DeleteFunc(b.entries, isReplaced), fresh...)
	slices.SortFunc(b.entries, func(a, b entry) int {
		return cmp.Or(strings.Compare(a.File, b.File), strings.Compare(a.Rule, b.Rule), strings.Compare(a.Fingerprint, b.Fingerprint),
			cmp.Compare(a.Severity, b.Severity), strings.Compare(a.Wording, b.Wording))
	})
	// One entry a line keeps diffs and merges small.
	data, separator := fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"findings\": [", version), ""
	for _, e := range b.entries {
		line, err := json.Marshal(e)
		if err != nil {
			return err
		}
		data, separator = fmt.Appendf(data, "%s\n    %s", separator, line), ","
	}
	if err := atomicfile.Write(b.name, append(data, "\n  ]\n}\n"...)); err != nil {
		return fmt.Errorf("cannot write the baseline: %w", err)
	}
	return nil
}
