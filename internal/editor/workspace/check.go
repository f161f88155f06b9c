package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/focus"
	"github.com/bootvet/bootvet/internal/load/readlog"
	"github.com/bootvet/bootvet/internal/rules/inputrule"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/validate"
)

// File is a text with its findings. One that is not about a config, such as a mistake in .bootvet.yaml, has no rule.
type File struct {
	Name, Real, Text string
	Findings         []validate.Finding
}

// Note is something to say that belongs to no place in a file.
type Note struct {
	Text string
	// IsProblem is set if the findings are not all that they should be.
	IsProblem bool
}

// result is one check of some clusters. The open files that have the same clusters share it.
type result struct {
	tree *tree
	own  []*cluster
	// edits is the workspace's count at the time.
	edits int
	// files are those that have findings, and asked is what filesIn returns. Both are by real name.
	files map[string]*File
	asked map[string]bool
	notes []Note
}

func (r *result) reads(real string) bool {
	if r == nil {
		return false
	}
	_, found := r.asked[real]
	return found
}

func newNote(isProblem bool, text string) Note { return Note{secret.Prose(text), isProblem} }

func (r *run) note(isProblem bool, text string) { r.notes = append(r.notes, newNote(isProblem, text)) }

// Stale returns an open file whose findings are out of date, the one that was edited last first.
func (w *Workspace) Stale() (name string, found bool) {
	var latest *buffer
	for _, b := range w.buffers {
		if b.isStale && (latest == nil || b.edit > latest.edit) {
			latest = b
		}
	}
	if latest == nil {
		return "", false
	}
	return latest.name, true
}

// Check brings the findings of an open file's clusters up to date. It fails only if ctx ends, and the file then stays stale.
func (w *Workspace) Check(ctx context.Context, name string) error {
	b := w.buffer(name)
	if b == nil || !b.isStale {
		return nil
	}
	found, err := w.checkSafely(ctx, name)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		found = &result{notes: []Note{newNote(true, name+" was not checked: "+err.Error())}}
	}
	w.give(b, found)
	for _, other := range w.buffers {
		// The edit may have brought it into the cluster.
		isBehind := other.result != nil && other.result.edits < b.edit
		other.isStale = other.isStale || isBehind && found.asked[other.real]
		if other.isStale && len(found.own) > 0 && other.tree == found.tree && slices.Equal(found.tree.readers[other.real], found.own) {
			w.give(other, found)
		}
	}
	return nil
}

func (w *Workspace) give(b *buffer, found *result) {
	w.touch(b)
	b.result, b.tree, b.isStale = found, found.tree, false
	w.touch(b)
}

func (w *Workspace) checkSafely(ctx context.Context, name string) (found *result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in bootvet itself, not in your files: %v", cause)
		}
	}()
	r, err := w.start(ctx, name)
	if err != nil {
		return nil, err
	}
	defer r.end()
	for _, other := range w.buffers {
		if old := other.result; !other.isStale && old.tree == r.tree && old.edits == w.edits && slices.Equal(old.own, r.own) {
			return old, nil
		}
	}
	return r.judge(ctx)
}

// judge checks the run's clusters.
func (r *run) judge(ctx context.Context) (*result, error) {
	found := &result{tree: r.tree, own: r.own, edits: r.edits, files: map[string]*File{}}
	log := new(readlog.Log)
	report, err := validate.Check(focus.With(ctx, r.focus()), r.files.logging(log), r.tree.paths(), r.check)
	if err != nil {
		return nil, err
	}
	if r.tree.config != "" {
		log.Add(r.tree.config, readlog.Missed)
	}
	found.asked = r.filesIn(log)
	if err := r.settings().Settle(report); err != nil {
		r.note(true, err.Error())
	}
	for _, fault := range report.Summary.Faults {
		r.note(true, "a fault in bootvet itself, not in your files, kept some checks from finishing: "+fault)
	}
	findings := slices.DeleteFunc(slices.Concat(report.Findings, r.gaps(report.Summary)), r.isBeyond)
	if r.broken != nil {
		found.files[r.disk.Real(r.broken.Name)] = r.broken
	}
	for _, f := range findings {
		name, real := r.identify(f.File)
		if found.files[real] == nil {
			found.files[real] = &File{Name: name, Text: r.textOf(f.File)}
		}
		f.Message, f.Hint = r.shorten(f.Message), r.shorten(f.Hint)
		for i, name := range f.Clusters {
			f.Clusters[i] = r.shorten(name)
		}
		found.files[real].Findings = append(found.files[real].Findings, f)
	}
	found.notes = r.notes
	return found, nil
}

// shorten names the files in a sentence as a check in the project's folder does.
func (r *run) shorten(sentence string) string {
	if len(r.tree.root) <= len("/") {
		return sentence
	}
	return strings.NewReplacer(r.tree.root+"/ ", "./ ", r.tree.root+"/;", "./;", r.tree.root+"/", "").Replace(sentence)
}

// gaps returns what was not checked as findings, where that fails a run. Elsewhere it makes notes of them.
func (r *run) gaps(summary validate.Summary) (findings []validate.Finding) {
	for _, gap := range summary.Gaps() {
		if !summary.FailOnGap {
			r.note(false, "not checked: "+gap.File+": "+gap.Reason)
			continue
		}
		line := max(gap.Line, 1)
		findings = append(findings, validate.Finding{Severity: validate.Error, Message: "not checked: " + gap.Reason,
			File: gap.File, Line: line, Column: 1, EndLine: line + 1, EndLineColumn: 1})
	}
	return findings
}

// isBeyond reports whether only a check of more clusters could say that a finding holds.
func (r *run) isBeyond(f validate.Finding) bool {
	real := r.disk.Real(f.File)
	readsIt := func(c *cluster) bool { return c.has(real) }
	if f.Rule == inputrule.UnusedIgnore.ID && (slices.ContainsFunc(r.rest, readsIt) || f.File == r.tree.config) {
		return true
	}
	return slices.ContainsFunc(r.near, readsIt) && !slices.ContainsFunc(r.own, readsIt)
}

// Findings returns an open file with the findings of its last check.
func (w *Workspace) Findings(name string) File {
	b := w.buffer(name)
	if b == nil {
		return File{Name: name}
	}
	return w.fileOf(b.real, name)
}

// fileOf gives an open file the findings of its own clusters. Any other has those of each open file's clusters.
func (w *Workspace) fileOf(real, name string) File {
	if b := w.buffers[real]; b != nil {
		file := File{Name: b.name, Real: real, Text: b.text}
		if b.result != nil && b.result.files[real] != nil {
			file.Findings = b.result.files[real].Findings
		}
		return file
	}
	file, seen := File{Name: name, Real: real}, map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(w.buffers)) {
		result := w.buffers[key].result
		if result == nil || result.files[real] == nil {
			continue
		}
		file.Text = cmp.Or(file.Text, result.files[real].Text)
		for _, f := range result.files[real].Findings {
			if key := fmt.Sprint(f.Rule, f.Line, f.Column, f.Within, f.Message); !seen[key] {
				seen[key] = true
				file.Findings = append(file.Findings, f)
			}
		}
	}
	return file
}

// TakeChanges returns the files whose findings may have changed since the last call, and all that there is to say now.
// Call it when no file is stale.
func (w *Workspace) TakeChanges() (files []File, notes []Note) {
	for _, real := range slices.Sorted(maps.Keys(w.touched)) {
		files = append(files, w.fileOf(real, w.touched[real]))
	}
	clear(w.touched)
	for _, key := range slices.Sorted(maps.Keys(w.buffers)) {
		if result := w.buffers[key].result; result != nil {
			notes = append(notes, result.notes...)
		}
	}
	return files, notes
}
