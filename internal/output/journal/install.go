package journal

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/install"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/manifestrule"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/validate"
)

// Install is what is known of the install whose log is read.
type Install struct {
	// releases are those that it may be of, oldest first. There is at least one.
	releases []target.Release
	// manifests go by their names on the bootstrap machine, which have no folder.
	manifests map[string]manifest
	files     files
}

// manifest is what a check of the install directory says of one file.
type manifest struct {
	// place is the user's file, with the line of the fault if there is one.
	place string
	// fault is why the file will never be created, or "".
	fault string
	// sound is set when nothing casts doubt on it.
	sound bool
}

// Learn checks an install directory or a bootstrap.ign, if one is named, for what the filter can use.
func Learn(ctx context.Context, directory string, options validate.Options) (Install, error) {
	var load input.Options
	confined, err := load.Confine(options.Root, options.Config)
	if err != nil {
		return Install{}, err
	}
	defer confined.Close()
	scope, err := input.ReadScope(load.FS, options.Config, target.Flags(options.Target), false, nil)
	if err != nil {
		return Install{}, err
	}
	if directory == "" {
		assumed, _ := scope.Assume(input.Stdin, scope.Given)
		set, err := target.New(assumed.Flags)
		if err != nil {
			return Install{}, err
		}
		return Install{releases: set.Releases}, nil
	}
	groups, err := scope.Find(ctx, load.FS, []string{directory})
	if err != nil {
		return Install{}, err
	}
	jobs, err := scope.Jobs(groups, load)
	if err != nil {
		return Install{}, err
	}
	c := clusterToInstall(jobs)
	if c == nil {
		return Install{}, fmt.Errorf("%s holds no install manifests: "+
			"name the directory with install-config.yaml, manifests/ or bootstrap.ign in it", directory)
	}
	checked, err := validate.Check(ctx, nil, []string{directory}, options)
	if err != nil {
		return Install{}, err
	}
	return Install{releases: c.Target.Releases, manifests: manifestsOf(ctx, c), files: filesOf(c, checked.Findings)}, nil
}

// clusterToInstall returns the first cluster that has manifests for bootkube, or else the first that describes an install.
func clusterToInstall(jobs []input.Job) (described *input.Cluster) {
	for _, job := range jobs {
		for _, c := range job.Clusters() {
			if slices.ContainsFunc(c.Files, (*input.File).IsInstalled) {
				return c
			}
			if described == nil && len(install.Read(c)) > 0 {
				described = c
			}
		}
	}
	return described
}

func manifestsOf(ctx context.Context, c *input.Cluster) map[string]manifest {
	pass := &rule.Pass{Context: ctx, Cluster: c, Pools: mco.Pools(c)}
	for _, each := range manifestrule.Rules {
		pass.Run(each)
	}
	stalling := map[*source.Text][]rule.Finding{}
	for _, finding := range pass.Findings() {
		for at := finding.At.InPart(); finding.Stalls && !at.IsZero(); at = at.Text.Parent.InPart() {
			stalling[at.Text] = append(stalling[at.Text], finding)
		}
	}
	all := map[string]manifest{}
	for _, f := range c.Files {
		if f.IsInstalled() {
			all[path.Base(f.InstallPath)] = manifestOf(f, stalling[f.Text], c.Complete)
		}
	}
	return all
}

// manifestOf describes a file, given the findings in it that keep bootkube from creating it.
func manifestOf(f *input.File, stalling []rule.Finding, complete bool) manifest {
	m := manifest{place: f.Text.All().File(), sound: complete && len(stalling) == 0}
	if f.Text.File == "" {
		m.place += " › " + f.InstallPath
	}
	i := slices.IndexFunc(stalling, func(finding rule.Finding) bool { return finding.Severity() == fault.Error })
	if i < 0 {
		return m
	}
	finding := stalling[i]
	m.fault = secret.Sentence(finding.Message+"; "+finding.Hint, finding.At)
	if f.Text.File != "" {
		m.place = lineOf(finding.At)
	}
	return m
}
