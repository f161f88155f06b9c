package manifestrule

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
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
			if version := o.Root.Get("metadata", "resourceVersion"); o.installed && !o.File.Split && strings.Trim(version.Str(), "0") != "" {
				finding := fault.Fault{Outcome: fault.Fails, At: version.Span(),
					Message: "metadata.resourceVersion should not be set on an object that is to be created",
					Effect:  o.refused(""), Hint: "remove it, and the other fields that the old cluster filled in"}
				if o.Name == "cluster" || !o.File.IsInstalled() {
					finding.Outcome, finding.Effect = fault.Unintended, "unless the object exists already, "+finding.Effect
				}
				p.Report(finding)
			}
		}
	},
}

var missingNamespace = &rule.Rule{
	ID:          "manifest/missing-namespace",
	Severity:    fault.Error,
	Summary:     "An install manifest of a namespaced kind names no namespace",
	Explanation: `oc fills in the current project. bootkube has none, so its request can never succeed.`,
	Bad:         installDirectory + siteMap,
	Good:        installDirectory + siteMap + "\n  namespace: openshift-config",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			if given := o.Root.Get("metadata", "namespace"); o.installed && (!o.File.Split || p.Cluster.Agent) && !o.Partial && o.isNamespaced() && o.Name != "" && (!given.IsSet() || given.Value == "" && !given.Unknown) {
				p.Report(fault.Fault{Outcome: fault.Fails, At: o.Root.Nearest("metadata", "namespace"),
					Message: o.String() + " has no namespace, and bootkube supplies no default",
					Effect:  o.refused(""), Hint: "add metadata.namespace"})
			}
		}
	},
}

var unknownNamespace = &rule.Rule{
	ID:       "manifest/unknown-namespace",
	Severity: fault.Error,
	Summary:  "An object is in a namespace that nothing creates",
	Explanation: `bootkube retries the object until its namespace exists. OpenShift makes its own namespaces during the
install, and any other needs a Namespace manifest. Outside an install, only a near miss of one of
OpenShift's is reported.`,
	Bad:  installDirectory + siteMap + "\n  namespace: site",
	Good: installDirectory + siteMap + "\n  namespace: site\n-- openshift/namespace.yaml --\napiVersion: v1\nkind: Namespace\nmetadata: {name: site}",
	Check: func(p *rule.Pass) {
		made := map[string]bool{}
		for _, o := range objects(p) {
			if o.is("", "Namespace") || o.is("project.openshift.io", "Project", "ProjectRequest") {
				made[o.Name] = true
			}
		}
		judged := map[string]bool{}
		for _, o := range objects(p) {
			name := known(o.Root.Get("metadata", "namespace"))
			if name != "" && !made[name] && !judged[name] && o.isNamespaced() && (o.installed || len(name) >= shortestSlip && strings.HasPrefix(name, "open")) {
				judged[name] = true
				p.Report(absentNamespace(p, o, made))
			}
		}
	},
}

// shortestSlip is the length below which add-ons' namespaces are too like OpenShift's own to tell a slip.
const shortestSlip = len("openshift-confg")

func isStockNamespace(name string) bool {
	_, found := discovery.StockNamespace(name)
	return found
}

func absentNamespace(p *rule.Pass, o *object, made map[string]bool) fault.Fault {
	finding := fault.Fault{Outcome: fault.Unintended, At: o.Root.Nearest("metadata", "namespace"),
		Message: "the namespace " + say.Quote(o.Namespace) + " is not found among the manifests, and OpenShift does not create it",
		Effect:  o.refused(""), Hint: "add a Namespace manifest for it, in a file of its own"}
	if releases, stock := discovery.StockNamespace(o.Namespace); stock {
		reach := p.Cluster.Target.OnRelease(func(r target.Release) bool { return !releases.Has(r) })
		if !o.installed || reach.Extent != target.Surely {
			return fault.Fault{}
		}
		finding.Message += reach.Where
		return finding
	}
	nearest, near := discovery.NearestNamespace(o.Namespace, slices.Collect(maps.Keys(made)))
	// The descheduler is an add-on, and no slip for the scheduler.
	if near = near && (made[nearest] || len(o.Namespace) >= shortestSlip && !strings.Contains(o.Namespace, "descheduler")); near {
		finding.Hint = "write " + nearest + ", or " + finding.Hint
	}
	// The list of OpenShift's namespaces may be incomplete, but an operator from OLM never has one of them to itself.
	mayBeStock := strings.HasPrefix(o.Namespace, "openshift-") && !near && !slices.ContainsFunc(objects(p), func(other *object) bool {
		return other.Group == olmGroup && other.Namespace == o.Namespace
	})
	switch {
	case !o.installed && !near:
		return fault.Fault{}
	case o.installed && p.Cluster.Complete && !mayBeStock && (o.Group == olmGroup || near || !mayCreate(p, "namespaces")):
		finding.Outcome = fault.Fails
	default:
		finding.Effect = "unless something else does, " + finding.Effect
	}
	return finding
}

var duplicateObject = &rule.Rule{
	ID:       "manifest/duplicate-object",
	Severity: fault.Warning,
	Summary:  "Two different objects have the same kind and name",
	Explanation: `Only one of them can exist. bootkube creates the one whose file name sorts first and skips the other,
while oc apply leaves the last. Outside an install only the Machine Config Operator's kinds are reported,
since a folder often holds alternatives of the others.`,
	Bad:  installDirectory + siteMap + "\n  namespace: default\n-- openshift/team.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: site, namespace: default}\ndata: {team: edge}",
	Good: installDirectory + siteMap + "\n  namespace: default\n-- openshift/team.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: team, namespace: default}\ndata: {team: edge}",
	Check: func(p *rule.Pass) {
		var candidates []*object
		for _, o := range objects(p) {
			if (o.installed || o.Group == input.MCOGroup && !o.lost && (o.Wrapper == nil || o.Wrapper.Kind == "List")) && !o.Partial && known(o.Root.Get("metadata", "name")) != "" && !isSetAside(o.File) {
				candidates = append(candidates, o)
			}
		}
		if p.Cluster.Install {
			slices.SortStableFunc(candidates, func(a, b *object) int {
				return strings.Compare(path.Base(a.File.InstallPath), path.Base(b.File.InstallPath))
			})
		}
		first := make(map[[4]string]*object, len(candidates))
		for _, o := range candidates {
			id := [4]string{o.Group, o.Kind, o.Name}
			if o.isNamespaced() {
				id[3] = o.Namespace
			}
			if earlier := first[id]; earlier == nil {
				first[id] = o
			} else if !bytes.Equal(earlier.Root.AppendJSON(nil), o.Root.AppendJSON(nil)) {
				p.Report(duplicate(earlier, o))
			}
		}
	},
}

func duplicate(earlier, later *object) fault.Fault {
	other := earlier.File.InstallPath
	if other == "" {
		other = path.Base(earlier.At().File())
	}
	finding := fault.Fault{Outcome: fault.Unintended, At: later.At(), Hint: "give each its own name, or merge them into one",
		Message: fmt.Sprintf("%s is a duplicate: the same name is already defined in %s", later, other),
		Effect:  "whichever is applied last replaces the other"}
	if !later.installed {
		return finding
	}
	finding.Effect = "bootkube creates that one, and silently skips this"
	if later.IsMCO("MachineConfig") && later.Labels().Get(input.MCOGroup+"/role").Str() == "master" {
		finding.Outcome, finding.Effect = fault.Fails, finding.Effect+", though the control plane boots with it, so the master pool degrades"
	}
	return finding
}

var ignoredName = &rule.Rule{
	ID:       "manifest/ignored-name",
	Severity: fault.Warning,
	Summary:  "A cluster-wide setting is not named cluster, so nothing reads it",
	Explanation: `OpenShift's operators read one object of each configuration kind, such as Proxy, Image or Network, by
the name cluster. One with any other name has no effect.`,
	Bad:  "-- scheduler.yaml --\napiVersion: config.openshift.io/v1\nkind: Scheduler\nmetadata: {name: default}\nspec: {mastersSchedulable: true}",
	Good: scheduler + "mastersSchedulable: true",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			singleton := o.is(configGroup, "APIServer", "Authentication", "Build", "Console", "DNS", "FeatureGate", "Image", "Infrastructure",
				"Ingress", "Network", "Node", "OAuth", "OperatorHub", "Project", "Proxy", "Scheduler") ||
				o.is(operatorsGroup, "Network", "MachineConfiguration", "Etcd", "KubeAPIServer", "CloudCredential") ||
				o.is("imageregistry."+operatorsGroup, "Config") || o.is(machineGroup, "ControlPlaneMachineSet")
			if name := o.Root.Get("metadata", "name"); singleton && !o.Partial && known(name) != "" && o.Name != "cluster" {
				p.Report(fault.Fault{Outcome: fault.Unintended, At: name.Span(), Fix: name.Replace("cluster"),
					Message: fmt.Sprintf("this %s has the name %s, but only the one named cluster is read", o.Kind, say.Quote(o.Name)),
					Effect:  "it is ignored", Hint: "write name: cluster"})
			}
		}
	},
}
