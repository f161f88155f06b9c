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
	first := firstDocument(f)
	name := path.Base(f.InstallPath)
	finding := fault.Fault{
		At:      firstLine(f),
		Outcome: fault.Fails,
		Effect:  "cluster-bootstrap cannot load it, so no manifest at all is created and the install times out",
		Stalls:  true,
		Hint:    "move the file out of the install directory",
	}
	kind := first.Get("kind")
	switch {
	case !slices.ContainsFunc(f.Documents, (*source.Node).IsSet):
		finding.Message = name + " is empty, or holds only comments"
		finding.Hint = "remove the file"
	case !first.IsSet():
		finding.Message = "the first document of " + name + " is empty"
		finding.Hint = "keep at most one --- before the object"
	case input.IsButane(first):
		finding.At = first.Nearest("variant")
		finding.Message = name + " is a Butane source, with no kind or apiVersion"
		finding.Hint = butaneHint
	case first.Get("ignition") != nil:
		finding.Message = name + " is a bare Ignition config, with no kind or apiVersion"
		finding.Hint = ignitionHint
	case strings.HasSuffix(kind.Str(), "List"):
		finding.At = kind.Span()
		finding.Message = name + " holds a " + kind.Value + ", and not one object"
		finding.Hint = "give each of its items a file of its own"
	case kind.Str() != "":
		finding.At = kind.Span()
		finding.Message = fmt.Sprintf("%s is a tool's %s file, which no API server serves", name, say.Quote(kind.Value))
		finding.Effect = "bootkube retries it until the install times out"
	default:
		finding.Message = name + " is not a Kubernetes object, as its kind is missing"
		finding.Hint = "add apiVersion and kind, or " + finding.Hint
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
				p.Report(fault.Fault{
					At:      firstLine(f),
					Outcome: fault.Fails,
					Message: path.Base(f.InstallPath) + " has the encoding UTF-16",
					Effect:  "the Machine Config Operator's bootstrap cannot read it, so the control plane machines get no config",
					Hint:    "save it as UTF-8",
				})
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
	Bad:  installDirectory + "-- openshift/site.yaml --" + siteNamespace + "\n---" + configMap,
	Good: installDirectory + "-- openshift/site-namespace.yaml --" + siteNamespace + "\n-- openshift/site.yaml --" + configMap,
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
	finding := fault.Fault{
		At:      lost[0].Root.Span(),
		Outcome: fault.Unintended,
		Message: "this file has multiple YAML documents, and bootkube creates only the first object",
		Effect:  names + " silently lost",
		Hint:    "give each object a file of its own",
	}
	for _, o := range lost {
		switch {
		case o.isForMasters():
			finding.Effect += ", though the control plane boots with it, so the master pool degrades"
		case o.is("", "Namespace") && neededNames(p)[o.Name], o.Kind == "CustomResourceDefinition" && neededNames(p)[o.Name]:
			finding.Effect += ", so the manifests that need " + o.Name + " are retried until the install times out"
			finding.Stalls = true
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
