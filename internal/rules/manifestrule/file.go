package manifestrule

import (
	"fmt"
	"path"
	"slices"
	"strings"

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
every file, and stops at a subfolder. The agent-based installer reads only the YAML in openshift/.`,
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
	name, extension := say.Quote(f.InstallPath), path.Ext(f.InstallPath)
	finding := fault.Fault{Outcome: fault.Unintended, At: firstLine(f), Effect: "it is silently ignored, and never applied"}
	switch f.Omission {
	case input.InSubfolder:
		finding.Message, finding.Hint = name+" is in a subfolder, which openshift-install leaves out", "move it up into "+path.Dir(path.Dir(f.InstallPath))+"/"
		if !input.FiltersByName.In(p.Cluster.Target.NewestRelease()) {
			finding.Outcome, finding.Message, finding.Effect = fault.Fails, name+" is in a subfolder", "before 4.6 openshift-install fails to read the directory"
			return finding
		}
	case input.Hidden:
		finding.Message, finding.Hint = name+" is a hidden file, which bootkube does not copy", "take the dot off its name"
	case input.NotForAgent:
		finding.Message, finding.Hint = "the agent-based installer does not read "+name, "put it in openshift/, with the extension .yaml"
	default:
		finding.Message = fmt.Sprintf("%s has the extension %s, so openshift-install leaves it out", name, say.Quote(extension))
		finding.Hint = "end its name with .yaml, .yml or .json, in lowercase"
	}
	first := firstDocument(f)
	switch butane := input.IsButane(first); {
	case !butane && first.Get("kind") == nil && first.Get("ignition") == nil, isTakenElsewhere(p, first):
		finding.Outcome = fault.Nothing
	case isSetAside(f):
		finding.Outcome = fault.Harmless
	case butane:
		finding.Message, finding.Hint = name+" is a Butane source, which openshift-install leaves out", butaneHint
	case first.Get("kind") == nil:
		finding.Message, finding.Hint = name+" is an Ignition config, which openshift-install leaves out", ignitionHint
	}
	return finding
}

const (
	butaneHint   = "transpile it with butane, and put the MachineConfig that comes out here as a .yaml file"
	ignitionHint = "wrap it in a MachineConfig, under spec.config"
)

// isSetAside reports whether a file's name says that it is not to be used as it is.
func isSetAside(f *input.File) bool {
	extension := path.Ext(f.Text.File)
	return strings.HasSuffix(extension, "~") || slices.Contains([]string{
		".bak", ".backup", ".orig", ".old", ".disabled", ".off", ".sample", ".example", ".j2", ".tmpl", ".template",
	}, extension)
}

// isTakenElsewhere reports whether a document is a source or a copy of an object that does reach the cluster.
func isTakenElsewhere(p *rule.Pass, document *source.Node) bool {
	kind := document.Get("kind").Str()
	if input.IsButane(document) {
		kind = "MachineConfig"
	}
	return takenNames(p)[[2]string{kind, document.Get("metadata", "name").Str()}]
}

var takenNames = rule.Shared(func(p *rule.Pass) map[[2]string]bool {
	names := map[[2]string]bool{}
	for _, o := range p.Cluster.Objects {
		names[[2]string{o.Kind, o.Name}] = true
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
	Bad:  installDirectory + "-- manifests/site.yaml --" + configMap + "\n-- openshift/site.yaml --\napiVersion: v1\nkind: Namespace\nmetadata: {name: site}",
	Good: installDirectory + "-- manifests/site.yaml --" + configMap + "\n-- openshift/site-namespace.yaml --\napiVersion: v1\nkind: Namespace\nmetadata: {name: site}",
	Check: func(p *rule.Pass) {
		for _, f := range p.Cluster.Files {
			if f.Omission != input.Overwritten {
				continue
			}
			winner := "openshift/" + path.Base(f.InstallPath)
			finding := fault.Fault{Outcome: fault.Unintended, At: firstLine(f),
				Message: fmt.Sprintf("%s is overwritten by %s, which has the same file name", f.InstallPath, winner),
				Effect:  "what it holds is silently lost", Hint: "rename or remove one of the two"}
			if slices.ContainsFunc(p.Cluster.Files, func(other *input.File) bool { return other.InstallPath == winner && other.Text.Data == f.Text.Data }) {
				finding.Outcome, finding.Effect = fault.Harmless, ""
			}
			p.Report(finding)
		}
	},
}

var notAnObject = &rule.Rule{
	ID:       "manifest/not-an-object",
	Severity: fault.Error,
	Summary:  "A file among the install manifests does not hold one Kubernetes object",
	Explanation: `cluster-bootstrap reads every file before it creates anything, and gives up if one is empty, is
a List, or has no kind, as a Butane source or a kustomization has none that is served. Then no manifest
at all is created.`,
	Bad:  installDirectory + "-- openshift/site.yaml --\n# to do",
	Good: installDirectory + "-- openshift/site.yaml --" + configMap,
	Check: func(p *rule.Pass) {
		holders := map[*input.File]bool{}
		for _, o := range objects(p) {
			holders[o.File] = holders[o.File] || o.Document == 0 && o.Wrapper == nil && !o.isList()
		}
		for _, f := range p.Cluster.Files {
			if f.IsInstalled() && !f.Broken && !holders[f] && (!f.Split || input.IsButane(firstDocument(f))) {
				p.Report(unloadable(f))
			}
		}
	},
}

func unloadable(f *input.File) fault.Fault {
	first, name := firstDocument(f), path.Base(f.InstallPath)
	finding := fault.Fault{Outcome: fault.Fails, At: firstLine(f), Hint: "move the file out of the install directory",
		Effect: "cluster-bootstrap cannot load it, so no manifest at all is created and the install times out"}
	switch kind := first.Get("kind"); {
	case !slices.ContainsFunc(f.Documents, (*source.Node).IsSet):
		finding.Message, finding.Hint = name+" is empty, or holds only comments", "remove the file"
	case !first.IsSet():
		finding.Message, finding.Hint = "the first document of "+name+" is empty", "keep at most one --- before the object"
	case input.IsButane(first):
		finding.At, finding.Message, finding.Hint = first.Nearest("variant"), name+" is a Butane source, with no kind or apiVersion", butaneHint
	case first.Get("ignition") != nil:
		finding.Message, finding.Hint = name+" is a bare Ignition config, with no kind or apiVersion", ignitionHint
	case strings.HasSuffix(kind.Str(), "List"):
		finding.At, finding.Message, finding.Hint = kind.Span(), name+" holds a "+kind.Value+", and not one object", "give each of its items a file of its own"
	case kind.Str() != "":
		finding.At, finding.Message = kind.Span(), fmt.Sprintf("%s is a tool's %s file, which no API server serves", name, say.Quote(kind.Value))
		finding.Effect = "bootkube retries it until the install times out"
	default:
		finding.Message, finding.Hint = name+" is not a Kubernetes object, as its kind is missing", "add apiVersion and kind, or "+finding.Hint
	}
	return finding
}

var utf16 = &rule.Rule{
	ID:       "manifest/utf-16",
	Severity: fault.Error,
	Summary:  "An install manifest is saved as UTF-16",
	Explanation: `Windows PowerShell writes little-endian UTF-16 when output is redirected. oc reads that, but the
Machine Config Operator's bootstrap splits every manifest into lines as bytes, and fails with "incomplete
UTF-16 character". A byte-order mark in front of UTF-8 does no harm.`,
	Bad:  installDirectory + "-- openshift/site.yaml --\n␛UTF16" + configMap,
	Good: installDirectory + "-- openshift/site.yaml --\n␛BOM" + configMap,
	Check: func(p *rule.Pass) {
		for _, f := range p.Cluster.Files {
			if f.IsInstalled() && f.Text.BOM == "\xff\xfe" {
				p.Report(fault.Fault{Outcome: fault.Fails, At: firstLine(f),
					Message: path.Base(f.InstallPath) + " has the encoding UTF-16",
					Effect:  "the Machine Config Operator's bootstrap cannot read it, so the control plane machines get no config",
					Hint:    "save it as UTF-8"})
			}
		}
	},
}

var extraDocument = &rule.Rule{
	ID:       "manifest/extra-document",
	Severity: fault.Warning,
	Summary:  "An install manifest holds more than one object",
	Explanation: `cluster-bootstrap creates the first YAML document of each file, and drops the others without a
word. The Machine Config Operator's bootstrap reads them all, so a later MachineConfig for the control
plane is on its machines but not in the cluster, and their pool degrades.`,
	Bad:  installDirectory + "-- openshift/site.yaml --\napiVersion: v1\nkind: Namespace\nmetadata: {name: site}\n---" + configMap,
	Good: installDirectory + "-- openshift/site-namespace.yaml --\napiVersion: v1\nkind: Namespace\nmetadata: {name: site}\n-- openshift/site.yaml --" + configMap,
	Check: func(p *rule.Pass) {
		lost := map[*input.File][]*object{}
		for _, o := range objects(p) {
			if o.lost && o.Wrapper == nil && firstDocument(o.File).IsSet() {
				lost[o.File] = append(lost[o.File], o)
			}
		}
		for _, f := range p.Cluster.Files {
			if len(lost[f]) > 0 {
				p.Report(lostDocuments(p, lost[f]))
			}
		}
	},
}

func lostDocuments(p *rule.Pass, lost []*object) fault.Fault {
	names := lost[0].String() + " is"
	if len(lost) > 1 {
		names = fmt.Sprintf("%s and %d more are", lost[0], len(lost)-1)
	}
	finding := fault.Fault{Outcome: fault.Unintended, At: lost[0].Root.Span(), Hint: "give each object a file of its own",
		Message: "this file has multiple YAML documents, and bootkube creates only the first object",
		Effect:  names + " silently lost"}
	for _, o := range lost {
		switch {
		case o.IsMCO("MachineConfig") && o.Labels().Get(input.MCOGroup+"/role").Str() == "master":
			finding.Effect += ", though the control plane boots with it, so the master pool degrades"
		case o.is("", "Namespace") && neededNames(p)[o.Name], o.Kind == "CustomResourceDefinition" && neededNames(p)[o.Name]:
			finding.Effect += ", so the manifests that need " + o.Name + " are retried until the install times out"
		default:
			continue
		}
		finding.Outcome = fault.Fails
		break
	}
	return finding
}

// neededNames holds the namespaces and CRDs that the installed objects wait for.
var neededNames = rule.Shared(func(p *rule.Pass) map[string]bool {
	needed := map[string]bool{}
	for _, o := range objects(p) {
		if o.installed && o.isNamespaced() && !isStockNamespace(o.Namespace) {
			needed[o.Namespace] = true
		}
		if o.installed && o.crd != nil && len(o.stock) == 0 {
			needed[o.crd.Name] = true
		}
	}
	for _, o := range objects(p) {
		if o.installed && (o.Kind == "Namespace" || o.Kind == "CustomResourceDefinition") {
			delete(needed, o.Name)
		}
	}
	return needed
})
