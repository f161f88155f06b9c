package validate

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/settings"
	"github.com/bootvet/bootvet/internal/rules/inputrule"
)

// policy applies a config file, and the caller's own ignores, to one run.
type policy struct {
	*input.Scope
	given    givenIgnores
	excluded settings.Exclusion
	// paths are those that the run covers whole.
	paths []string
	// usedIgnores holds the index of each entry that matched something.
	usedIgnores map[int]bool
}

func readPolicy(fsys fs.FS, paths []string, options Options) (*policy, error) {
	scope, err := input.ReadScope(fsys, options.Config, target.Flags(options.Target), options.Complete, ruleIDs())
	if err != nil {
		return nil, err
	}
	p := &policy{Scope: scope, usedIgnores: map[int]bool{}}
	if p.excluded, err = settings.NewExclusion(options.Exclude); err != nil {
		return nil, err
	}
	if p.excluded.IsEmpty() {
		p.paths = paths
	}
	if p.FilesDir != "" && options.FilesDir == "" {
		return p, p.checkFilesDir(fsys)
	}
	return p, nil
}

func (p *policy) checkFilesDir(fsys fs.FS) error {
	info, err := fs.Stat(boundary.Of(fsys).From(p.Name), p.FilesDir)
	switch {
	case errors.Is(err, boundary.ErrOutside):
		return fmt.Errorf("the files-dir %s of %s %s: name it with --files-dir", p.FilesDir, p.Name, boundary.Beyond)
	case err != nil || !info.IsDir():
		return fmt.Errorf("%s: files-dir takes a folder, and %s is none", p.Name, p.FilesDir)
	}
	return nil
}

// leavesOut says why a file or folder is not to be read, if it is not.
func (p *policy) leavesOut(name string) string {
	if p.excluded.Excludes(name) {
		return "excluded by --exclude"
	}
	return p.LeavesOut(name)
}

func (p *policy) jobs(groups []*input.Group, load input.Options, oneCluster bool) ([]input.Job, error) {
	jobs, err := p.Jobs(groups, load)
	if !oneCluster || len(jobs) == 0 {
		return jobs, err
	}
	first := jobs[max(slices.IndexFunc(jobs, input.Job.HasFiles), 0)]
	for _, j := range jobs {
		if j.HasFiles() && (j.Options.Target != first.Options.Target || j.Options.Complete != first.Options.Complete) {
			return nil, fmt.Errorf("files in %s and in %s cannot be one cluster: %s gives them different targets",
				first.Name, j.Name, p.Name)
		}
	}
	return []input.Job{{Group: input.Join(groups), Options: first.Options}}, nil
}

// apply sets severities and marks what is ignored, and adds a finding for each ignore that matched nothing.
func (p *policy) apply(findings []pending, skipped []Skipped) []pending {
	if p.Name == "" && len(p.given) == 0 && p.excluded.IsEmpty() {
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f pending) bool { return p.leavesOut(f.File) != "" })
	for i := range findings {
		p.judge(&findings[i])
	}
	for i, entry := range p.Ignores {
		isUnused := !p.usedIgnores[i] && entry.Rule != inputrule.UnusedIgnore.ID && p.CoversIgnore(p.paths, entry)
		if isUnused && !p.isForUnchecked(i, skipped) {
			unused := pending{Finding: new(describer).describe(inputrule.Unused(entry.Rule, entry.At))}
			p.judge(&unused)
			findings = append(findings, unused)
		}
	}
	return findings
}

// isForUnchecked reports whether an ignore may be meant for what the run passed over.
func (p *policy) isForUnchecked(i int, skipped []Skipped) bool {
	entry := p.Ignores[i]
	return inputrule.IsNarrowed(entry.Rule) || slices.ContainsFunc(skipped, func(s Skipped) bool {
		isLeftOut := input.IsLeftOut(s.Reason)
		if isLeftOut && p.CoversIgnore([]string{s.File}, entry) {
			return true
		}
		mayHaveHad := isLeftOut || inputrule.IsAboutAnyFile(entry.Rule)
		return mayHaveHad && entry.HasPaths() && slices.Contains(p.Ignoring(entry.Rule, s.File, nil), i)
	})
}

func (p *policy) judge(f *pending) {
	if severity, changed := p.Severity[f.Rule]; changed {
		f.Severity = Severity(severity)
	}
	f.ignored = f.ignored || p.given.match(f)
	for _, i := range p.Ignoring(f.Rule, f.File, f.trail) {
		f.ignored, p.usedIgnores[i] = true, true
	}
}

// notes name the targets that matched nothing, since a typo in a path would otherwise go unseen.
func (p *policy) notes() (notes []string) {
	for i, entry := range p.Targets {
		if !p.Used[i] && p.CoversTarget(p.paths, entry) {
			notes = append(notes, fmt.Sprintf("%s:%d: the paths of this target match nothing", p.Name, entry.Line))
		}
	}
	return notes
}
