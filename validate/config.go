package validate

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/settings"
	"github.com/bootvet/bootvet/internal/rules/inputrule"
)

// policy applies a config file, and the caller's own ignores, to one run.
type policy struct {
	*settings.File
	given givenIgnores
	paths []string
	// usedTargets and usedIgnores hold the index of each entry that matched something.
	usedTargets, usedIgnores map[int]bool
}

func readPolicy(fsys fs.FS, name string, paths []string) (*policy, error) {
	p := &policy{File: &settings.File{}, paths: paths, usedTargets: map[int]bool{}, usedIgnores: map[int]bool{}}
	if name == "" {
		return p, nil
	}
	text, err := input.ReadText(fsys, name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	in, err := folder.At(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	p.File, err = settings.Parse(text, in, ruleIDs())
	return p, err
}

// leavesOut says why a file or folder is not to be read, if it is not.
func (p *policy) leavesOut(name string) string {
	if p.Excludes(name) {
		return "excluded by " + p.Name
	}
	return ""
}

// job is a group of files, and how to load it.
type job struct {
	group *input.Group
	load  input.Options
}

// jobs gives each group its target. Files of one folder that have different targets become separate groups.
func (p *policy) jobs(groups []*input.Group, load input.Options, options Options) ([]job, error) {
	given := settings.Assumption{Flags: target.Flags(options.Target), Complete: options.Complete}
	sets := map[target.Flags]*target.Set{given.Flags: load.Target}
	var jobs []job
	for _, group := range groups {
		parts, assumed := []*input.Group{group}, []settings.Assumption{given}
		if len(p.Targets) > 0 {
			parts, assumed = input.Split(group, func(name string) settings.Assumption { return p.assume(name, given) })
		}
		for i, part := range parts {
			if flags := assumed[i].Flags; sets[flags] == nil {
				set, err := target.New(flags)
				if err != nil {
					return nil, fmt.Errorf("%s, for %s: %w", p.Name, part.Name, err)
				}
				sets[flags] = set
			}
			load.Target, load.Complete = sets[assumed[i].Flags], assumed[i].Complete
			jobs = append(jobs, job{part, load})
		}
	}
	if options.OneCluster && len(jobs) > 0 {
		return p.join(jobs, groups)
	}
	return jobs, nil
}

func (p *policy) assume(name string, given settings.Assumption) settings.Assumption {
	assumed, entries := p.Assume(name, given)
	for _, i := range entries {
		p.usedTargets[i] = true
	}
	return assumed
}

func (p *policy) join(jobs []job, groups []*input.Group) ([]job, error) {
	first := jobs[max(slices.IndexFunc(jobs, func(j job) bool { return j.group.HasFiles() }), 0)]
	for _, j := range jobs {
		if j.group.HasFiles() && (j.load.Target != first.load.Target || j.load.Complete != first.load.Complete) {
			return nil, fmt.Errorf("files in %s and in %s cannot be one cluster: %s gives them different targets",
				first.group.Name, j.group.Name, p.Name)
		}
	}
	return []job{{input.Join(groups), first.load}}, nil
}

// apply sets severities and marks what is ignored, and adds a finding for each ignore that matched nothing.
func (p *policy) apply(findings []pending, skipped []Skipped) []pending {
	if p.Name == "" && len(p.given) == 0 {
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f pending) bool { return p.Excludes(f.File) })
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
		if !p.usedTargets[i] && p.CoversTarget(p.paths, entry) {
			notes = append(notes, fmt.Sprintf("%s:%d: the paths of this target match nothing", p.Name, entry.Line))
		}
	}
	return notes
}
