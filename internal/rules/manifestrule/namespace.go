package manifestrule

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var missingNamespace = &rule.Rule{
	ID:          "manifest/missing-namespace",
	Severity:    fault.Error,
	Summary:     "An install manifest of a namespaced kind names no namespace",
	Explanation: `oc fills in the current project. bootkube has none, so its request can never succeed.`,
	Bad:         installDirectory + siteMap,
	Good:        installDirectory + siteMap + "\n  namespace: openshift-config",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			sentAsWritten := o.installed && (!o.File.Split || p.Cluster.Agent)
			if !sentAsWritten || o.Partial || !o.isNamespaced() || o.Name == "" {
				continue
			}
			if given := o.Root.Get("metadata", "namespace"); !given.IsSet() || given.Value == "" && !given.Unknown {
				p.Report(fault.Fault{
					At:      o.Root.Nearest("metadata", "namespace"),
					Outcome: fault.Fails,
					Message: o.String() + " has no namespace, and bootkube supplies no default",
					Effect:  o.refused(""),
					Stalls:  o.installed,
					Hint:    "add metadata.namespace",
				})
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
	Bad: installDirectory + siteMap + "\n  namespace: site",
	Good: installDirectory + siteMap + "\n  namespace: site\n" +
		"-- openshift/namespace.yaml --\napiVersion: v1\nkind: Namespace\nmetadata: {name: site}",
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
			if name == "" || made[name] || judged[name] || !o.isNamespaced() {
				continue
			}
			if o.installed || mayMeanStock(name) {
				judged[name] = true
				p.Report(absentNamespace(p, o, made))
			}
		}
	},
}

// shortestNearMiss is the length below which add-ons' namespaces are too like OpenShift's own to tell a typo.
const shortestNearMiss = len("openshift-confg")

// mayMeanStock reports whether a name is worth comparing with those of OpenShift's namespaces.
func mayMeanStock(name string) bool {
	return len(name) >= shortestNearMiss && strings.HasPrefix(name, "open")
}

func isStockNamespace(name string) bool {
	_, found := discovery.StockNamespace(name)
	return found
}

func absentNamespace(p *rule.Pass, o *object, made map[string]bool) fault.Fault {
	finding := fault.Fault{
		At:      o.Root.Nearest("metadata", "namespace"),
		Outcome: fault.Fails,
		Message: "the namespace " + say.Quote(o.Namespace) + " is not found among the manifests, and OpenShift does not create it",
		Effect:  o.refused(""),
		Stalls:  o.installed,
		Hint:    "add a Namespace manifest for it, in a file of its own",
	}
	if releases, stock := discovery.StockNamespace(o.Namespace); stock {
		reach := p.Cluster.Target.OnRelease(func(r target.Release) bool { return !releases.Has(r) })
		if !o.installed || reach.Extent != target.Surely {
			return fault.Fault{}
		}
		// The table of OpenShift's namespaces may be incomplete.
		finding.Doubted(fault.Unsure)
		finding.Message += reach.Where
		return finding
	}
	finding.Meant = meantNamespace(o.Namespace, made)
	near := finding.Meant != ""
	if near {
		finding.Hint = "write " + finding.Meant + ", or " + finding.Hint
	} else if !o.installed {
		return fault.Fault{}
	}
	if !o.installed || !p.Cluster.Complete || !near && mayComeLater(p, o) {
		finding.Doubted(fault.Unsure)
		finding.Effect = "unless something else does, " + finding.Effect
	}
	return finding
}

// meantNamespace returns the namespace, of OpenShift's or of those made, that a name is a near miss of, or "".
func meantNamespace(name string, made map[string]bool) string {
	nearest, _ := discovery.NearestNamespace(name, slices.Collect(maps.Keys(made)))
	if made[nearest] || len(name) >= shortestNearMiss && !exception.AddOnNamespace.Covers(name) {
		return nearest
	}
	return ""
}

// mayComeLater reports whether OpenShift, or a program among the manifests, may yet make the object's namespace.
func mayComeLater(p *rule.Pass, o *object) bool {
	if o.Group == olmGroup {
		return false
	}
	// The table of OpenShift's namespaces may be incomplete, but an operator from OLM never has one of them to itself.
	usedByOLM := func(other *object) bool { return other.Group == olmGroup && other.Namespace == o.Namespace }
	mayBeStock := strings.HasPrefix(o.Namespace, "openshift-") && !slices.ContainsFunc(objects(p), usedByOLM)
	return mayBeStock || mayCreate(p, "namespaces")
}
