package manifestrule

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const siteMap = "-- openshift/site.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: site"

var resourceVersion = &rule.Rule{
	ID:       "manifest/resource-version",
	Severity: fault.Error,
	Summary:  "An install manifest was exported from a cluster, and still has its resourceVersion",
	Explanation: `oc create and oc apply clear the field, but bootkube sends the object as it is, and the API server
answers "resourceVersion should not be set on objects to be created".`,
	Bad:  installDirectory + siteMap + "\n  namespace: default\n  resourceVersion: \"48113\"",
	Good: installDirectory + siteMap + "\n  namespace: default",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			version := o.Root.Get("metadata", "resourceVersion")
			if !o.installed || o.File.Split || strings.Trim(version.Str(), "0") == "" {
				continue
			}
			finding := fault.Fault{
				At:      version.Span(),
				Outcome: fault.Fails,
				Message: "metadata.resourceVersion should not be set on an object that is to be created",
				Effect:  o.refused(""),
				Stalls:  o.installed,
				Hint:    "remove it, and the other fields that the old cluster filled in",
			}
			if o.Name == "cluster" || !o.File.IsInstalled() {
				finding.Doubted(fault.Unsure)
				finding.Effect = "unless the object exists already, " + finding.Effect
			}
			p.Report(finding)
		}
	},
}

var duplicateObject = &rule.Rule{
	ID:       "manifest/duplicate-object",
	Severity: fault.Warning,
	Summary:  "Two different objects have the same kind and name",
	Explanation: `Only one of them can exist. bootkube creates the one whose file name sorts first and skips the other,
while oc apply leaves the last. Outside an install only the Machine Config Operator's kinds are reported,
since a folder often holds alternatives of the others. Variants for the same pool, of which a script picks one, are an info.`,
	Bad: installDirectory + siteMap + "\n  namespace: default\n-- openshift/team.yaml --\n" +
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: site, namespace: default}\ndata: {team: edge}",
	Good: installDirectory + siteMap + "\n  namespace: default\n-- openshift/team.yaml --\n" +
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: team, namespace: default}\ndata: {team: edge}",
	Check: func(p *rule.Pass) {
		var candidates []*object
		for _, o := range objects(p) {
			if mustBeUnique(o) {
				candidates = append(candidates, o)
			}
		}
		if p.Cluster.Install {
			slices.SortStableFunc(candidates, func(a, b *object) int {
				return strings.Compare(path.Base(a.File.InstallPath), path.Base(b.File.InstallPath))
			})
		}
		type identity struct{ group, kind, name, namespace string }
		first := make(map[identity]*object, len(candidates))
		for _, o := range candidates {
			id := identity{group: o.Group, kind: o.Kind, name: o.Name}
			if o.isNamespaced() {
				id.namespace = o.Namespace
			}
			if earlier := first[id]; earlier == nil {
				first[id] = o
			} else if !bytes.Equal(earlier.Root.AppendJSON(nil), o.Root.AppendJSON(nil)) {
				p.Report(duplicate(earlier, o))
			}
		}
	},
}

// mustBeUnique reports whether a second object of the same name would be a rival, and no alternative or patch.
func mustBeUnique(o *object) bool {
	unwrapped := o.Wrapper == nil || o.Wrapper.Kind == "List"
	applied := o.installed || o.Group == input.MCOGroup && !o.lost && unwrapped
	return applied && !o.Partial && known(o.Root.Get("metadata", "name")) != "" && !input.IsSetAside(o.File.Text.File)
}

func duplicate(earlier, later *object) fault.Fault {
	other := earlier.File.InstallPath
	if other == "" {
		other = path.Base(earlier.At().File())
	}
	finding := fault.Fault{
		At:      later.At(),
		Outcome: fault.Unintended,
		Message: fmt.Sprintf("%s is a duplicate: the same name is already defined in %s", later, other),
		Effect:  "whichever is applied last replaces the other",
		Hint:    "give each its own name, or merge them into one",
	}
	if !later.installed && later.loose && !later.IsKustomized() && areVariants(earlier, later) {
		finding.Doubted(fault.Unlikely)
		finding.Hint = "apply only one of them"
	}
	if !later.installed {
		return finding
	}
	finding.Effect = "bootkube creates that one, and silently skips this"
	if later.isForMasters() {
		finding.Outcome = fault.Fails
		finding.Effect += ", though the control plane boots with it, so the master pool degrades"
	}
	return finding
}

// areVariants reports whether two objects of one name look like alternatives, of which a person or a script picks one.
// They are for the same pools, and either each file is named after the object or both set the same thing.
// A copy whose name was not changed is for another pool, or does another job.
func areVariants(a, b *object) bool {
	same := func(keys ...string) bool {
		return bytes.Equal(a.Root.Get(keys...).AppendJSON(nil), b.Root.Get(keys...).AppendJSON(nil))
	}
	if a.File == b.File || !same("metadata", "labels") || !same("spec", "machineConfigPoolSelector") {
		return false
	}
	subjects := subjectsOf(a)
	isShared := func(subject string) bool { _, found := slices.BinarySearch(subjects, subject); return found }
	return isNamedAfter(a) && isNamedAfter(b) || slices.ContainsFunc(subjectsOf(b), isShared)
}

// isNamedAfter reports whether a file's name starts with the words of its object's name.
func isNamedAfter(o *object) bool {
	name := slices.Collect(spelling.Words(o.Name))
	file := slices.Collect(spelling.Words(path.Base(o.File.Text.File)))
	return len(file) > len(name) && slices.Equal(file[:len(name)], name)
}

// subjectsOf returns the files and units that an object delivers, and the settings that it gives to the kubelet or CRI-O.
func subjectsOf(o *object) (subjects []string) {
	spec := o.Root.Get("spec")
	for _, item := range slices.Concat(spec.Get("config", "storage", "files").List(), spec.Get("config", "systemd", "units").List()) {
		subjects = append(subjects, item.Get("path").Str()+item.Get("name").Str())
	}
	for _, key := range [...]string{"kubeletConfig", "containerRuntimeConfig"} {
		if settings := spec.Get(key); settings != nil {
			for _, setting := range settings.Fields {
				subjects = append(subjects, setting.Key.Value)
			}
		}
	}
	slices.Sort(subjects)
	return subjects
}

var ignoredName = &rule.Rule{
	ID:       "manifest/ignored-name",
	Severity: fault.Warning,
	Summary:  "A cluster-wide setting is not named cluster, so nothing reads it",
	Explanation: `OpenShift's operators read one object of each configuration kind, such as Proxy, Image or Network, by
the name cluster. One with any other name has no effect.`,
	Bad: "-- scheduler.yaml --\napiVersion: config.openshift.io/v1\nkind: Scheduler\nmetadata: {name: default}\n" +
		"spec: {mastersSchedulable: true}",
	Good: scheduler + "mastersSchedulable: true",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			name := o.Root.Get("metadata", "name")
			if o.Partial || known(name) == "" || o.Name == "cluster" || !discovery.IsOpenShiftGroup(o.Group) {
				continue
			}
			if lists.Get("singletons").Has(o.Kind + "." + o.Group) {
				p.Report(fault.Fault{
					At:      name.Span(),
					Outcome: fault.Unintended,
					Message: fmt.Sprintf("this %s has the name %s, but only the one named cluster is read", o.Kind, say.Quote(o.Name)),
					Effect:  "it is ignored",
					Hint:    "write name: cluster, and keep the settings of the cluster's own " + o.Kind + ", which this then changes",
				})
			}
		}
	},
}
