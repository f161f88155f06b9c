package manifestrule

import (
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var fileLeftOut = &rule.Rule{
	ID:       "manifest/file-left-out",
	Severity: fault.Warning,
	Summary:  "The installer passes over a file among the manifests",
	Explanation: `From 4.6, openshift-install takes only the files named *.yaml, *.yml and *.json, in lowercase,
that lie directly in manifests/ and openshift/. It says nothing of the others. Up to 4.5 it takes
every file, and stops at a subfolder. The agent-based installer reads only the YAML in openshift/. A
manifest in a folder that the install never reads is an error.`,
	Bad:  installDirectory + "-- openshift/site.YML --" + configMap,
	Good: installDirectory + "-- openshift/site.yml --" + configMap,
	Check: func(p *rule.Pass) {
		for _, f := range p.Cluster.Files {
			if f.Omission != input.Taken && f.Omission != input.Overwritten {
				p.Report(leftOut(p, f))
			}
		}
	},
}

func leftOut(p *rule.Pass, f *input.File) fault.Fault {
	name := say.Quote(f.InstallPath)
	finding := fault.Fault{
		At:      firstLine(f),
		Outcome: fault.Unintended,
		Effect:  "it is silently ignored, and never applied",
	}
	switch f.Omission {
	case input.InSubfolder:
		finding.Message = name + " is in a subfolder, which openshift-install leaves out"
		finding.Hint = "move it up into " + path.Dir(path.Dir(f.InstallPath)) + "/, or out of the install directory if it is for later"
		finding.Outcome = fault.Fails
		if !input.FiltersByName.In(p.Cluster.Target.NewestRelease()) {
			finding.Message = name + " is in a subfolder"
			finding.Effect = "before " + input.FiltersByName.Since().String() + " openshift-install fails to read the directory"
			return finding
		}
	case input.Hidden:
		finding.Message = name + " is a hidden file, which bootkube does not copy"
		finding.Hint = "take the dot off its name"
	case input.NotForAgent:
		finding.Message = "the agent-based installer does not read " + name
		finding.Hint = "put it in openshift/, with the extension .yaml"
		finding.Outcome = fault.Fails
	default:
		finding.Message = name + " has the extension " + say.Quote(path.Ext(f.InstallPath)) + ", so openshift-install leaves it out"
		finding.Hint = "end its name with .yaml, .yml or .json, in lowercase"
	}
	first := firstDocument(f)
	butane := input.IsButane(first)
	switch {
	case !butane && first.Get("kind") == nil && first.Get("ignition") == nil, isTakenElsewhere(p, first):
		finding.Outcome = fault.Nothing
	case input.IsSetAside(f.Text.File):
		finding.Doubted(fault.Unlikely)
	case butane:
		finding.Message = name + " is a Butane source, which openshift-install leaves out"
		finding.Hint = butaneHint
	case first.Get("kind") == nil:
		finding.Message = name + " is an Ignition config, which openshift-install leaves out"
		finding.Hint = ignitionHint
	}
	return finding
}

const (
	butaneHint   = "transpile it with butane, and put the MachineConfig that comes out here as a .yaml file"
	ignitionHint = "wrap it in a MachineConfig, under spec.config"
)

// isTakenElsewhere reports whether a document is a source or a copy of an object that does reach the cluster.
func isTakenElsewhere(p *rule.Pass, document *source.Node) bool {
	kind := document.Get("kind").Str()
	if input.IsButane(document) {
		kind = "MachineConfig"
	}
	return takenNames(p)[kindAndName{kind, document.Get("metadata", "name").Str()}]
}

type kindAndName struct{ kind, name string }

var takenNames = rule.Shared(func(p *rule.Pass) map[kindAndName]bool {
	names := map[kindAndName]bool{}
	for _, o := range p.Cluster.Objects {
		names[kindAndName{o.Kind, o.Name}] = true
	}
	return names
})

func firstDocument(f *input.File) *source.Node {
	if len(f.Documents) == 0 {
		return nil
	}
	return f.Documents[0]
}

func firstLine(f *input.File) source.Span { return f.Text.Line(1) }

var fileOverwritten = &rule.Rule{
	ID:       "manifest/file-overwritten",
	Severity: fault.Warning,
	Summary:  "A file in manifests/ has the name of one in openshift/",
	Explanation: `The bootstrap machine copies openshift/ over manifests/ before it creates anything, so of two
files with one name only that in openshift/ is left.`,
	Bad:  installDirectory + "-- manifests/site.yaml --" + configMap + "\n-- openshift/site.yaml --" + siteNamespace,
	Good: installDirectory + "-- manifests/site.yaml --" + configMap + "\n-- openshift/site-namespace.yaml --" + siteNamespace,
	Check: func(p *rule.Pass) {
		for _, f := range p.Cluster.Files {
			if f.Omission != input.Overwritten {
				continue
			}
			winner := "openshift/" + path.Base(f.InstallPath)
			finding := fault.Fault{
				At:      firstLine(f),
				Outcome: fault.Unintended,
				Message: fmt.Sprintf("%s is overwritten by %s, which has the same file name", f.InstallPath, winner),
				Effect:  "what it holds is silently lost",
				Hint:    "rename or remove one of the two",
			}
			isCopy := func(other *input.File) bool { return other.InstallPath == winner && other.Text.Data == f.Text.Data }
			if slices.ContainsFunc(p.Cluster.Files, isCopy) {
				finding.Outcome = fault.Harmless
				finding.Effect = ""
			}
			p.Report(finding)
		}
	},
}
