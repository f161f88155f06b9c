package journal

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/validate"
)

// Learn checks an install directory or a bootstrap.ign, if one is named, for what the filter can use.
func Learn(ctx context.Context, directory string, said validate.Target) (Options, error) {
	set, err := target.New(target.Flags(said))
	if err != nil {
		return Options{}, err
	}
	if directory == "" {
		return Options{Releases: set.Releases}, nil
	}
	groups, err := input.Find(ctx, input.OS{}, []string{directory})
	if err != nil {
		return Options{}, err
	}
	for _, group := range groups {
		for _, c := range group.Load(input.Options{FS: input.OS{}, Target: set}) {
			if !slices.ContainsFunc(c.Files, (*input.File).IsInstalled) {
				continue
			}
			report, err := validate.Check(ctx, nil, []string{directory}, validate.Options{Target: said})
			if err != nil {
				return Options{}, err
			}
			return Options{Releases: c.Target.Releases, Manifests: manifests(c, report.Findings)}, nil
		}
	}
	return Options{}, fmt.Errorf("%s holds no install manifests: name the directory with manifests/ or bootstrap.ign in it", directory)
}

func manifests(c *input.Cluster, findings []validate.Finding) map[string]Manifest {
	all := map[string]Manifest{}
	for _, f := range c.Files {
		if !f.IsInstalled() {
			continue
		}
		m := Manifest{Place: f.Text.All().File(), Sound: c.Complete}
		if f.Text.File == "" {
			m.Place += " › " + f.InstallPath
		}
		for _, finding := range findings {
			if isAbout(finding, f) {
				m = m.with(finding, f)
			}
		}
		all[path.Base(f.InstallPath)] = m
	}
	return all
}

func isAbout(finding validate.Finding, f *input.File) bool {
	return strings.HasPrefix(finding.Rule, "manifest/") && (finding.File == f.Text.File ||
		f.Text.File == "" && slices.ContainsFunc(finding.Within, func(step string) bool { return strings.Contains(step+":", f.InstallPath+":") }))
}

// with adds a finding to what is known of a manifest. Those that keep bootkube from creating it name bootkube's timeout.
func (m Manifest) with(finding validate.Finding, f *input.File) Manifest {
	if m.Fault != "" || !strings.HasSuffix(finding.Effect, "the install times out") {
		return m
	}
	if m.Sound = false; finding.Severity == validate.Error {
		m.Fault = strings.TrimSuffix(finding.Message, "; "+finding.Effect) + "; " + finding.Hint
		if f.Text.File != "" {
			m.Place = fmt.Sprintf("%s:%d", finding.File, finding.Line)
		}
	}
	return m
}
