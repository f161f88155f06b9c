package manifestrule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var kindNotInRelease = &rule.Rule{
	ID:       "manifest/kind-not-in-release",
	Severity: fault.Error,
	Summary:  "An object's apiVersion was removed, or has yet to come",
	Explanation: `Kubernetes removes beta versions, as it did extensions/v1beta1 by 4.9 and PodSecurityPolicy in
4.12, and OpenShift adds kinds in most releases. With a range such as --openshift 4.10..4.14, the finding
names the releases that lack the kind.`,
	Bad:  "--openshift 4.12\n-- budget.yaml --\napiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: app}",
	Good: "--openshift 4.12\n-- budget.yaml --\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: app}",
	Check: func(p *rule.Pass) {
		t := p.Cluster.Target
		for _, o := range objects(p) {
			// On a running cluster an add-on may serve what OpenShift itself does not.
			if !t.OpenShift || len(o.stock) == 0 || o.crd != nil || !o.installed && !discovery.IsReserved(o.Group) {
				continue
			}
			if o.stock.In(t.Releases[0]) == nil || o.stock.In(t.NewestRelease()) == nil {
				p.Report(absentKind(p, o))
			}
		}
	},
}

func absentKind(p *rule.Pass, o *object) fault.Fault {
	t := p.Cluster.Target
	name := o.Kind + " of " + o.apiVersion
	finding := fault.Fault{
		At:      o.Root.Nearest("apiVersion"),
		Outcome: fault.Fails,
		Reach:   new(t.OnRelease(o.stock.RemovedBy)),
		Effect:  o.noMatch(),
		Stalls:  o.installed,
		Hint:    "remove the object",
	}
	// The hint is for a release that lacks the kind.
	release := t.NewestRelease()
	if finding.Extent() != target.Nowhere {
		finding.Message = fmt.Sprintf("%s was removed after OpenShift %s, and is no longer served", name, o.stock.Newest().Last)
	} else {
		release = t.Releases[0]
		finding.Reach = new(t.OnRelease(func(r target.Release) bool { return o.stock.In(r) == nil }))
		finding.Age = fault.TooNew
		finding.Message = fmt.Sprintf("%s first comes with OpenShift %s, and is not served", name, o.stock[0].First)
	}
	finding.Message += finding.Where()
	unconfirmed := slices.ContainsFunc(o.stock, func(s discovery.Serving) bool { return !s.Sure })
	addOnMayServe := !discovery.IsReserved(o.Group) && (!p.Cluster.Complete || mayCreate(p, "customresourcedefinitions"))
	if unconfirmed || addOnMayServe {
		finding.Doubted(fault.Unsure)
	}
	switch other := o.stock.Successor(release); {
	case other != "":
		finding.Hint = "use apiVersion: " + other + ", and check its fields"
	case o.Kind == "PodSecurityPolicy":
		finding.Hint = "remove it; on OpenShift, SecurityContextConstraints do its work"
	case o.is(configGroup, "ImageDigestMirrorSet", "ImageTagMirrorSet"):
		finding.Hint = "use an ImageContentSourcePolicy of operator.openshift.io/v1alpha1"
	}
	return finding
}

var kindDisabled = &rule.Rule{
	ID:       "manifest/kind-disabled",
	Severity: fault.Error,
	Summary:  "An install manifest needs a part of OpenShift that this install leaves out",
	Explanation: `Some kinds are served only with a preview feature set, a capability or one network plugin. A single
node that bootstraps in place runs no operators until bootkube is done, so it lacks the kinds that they
provide. bootkube waits for such a kind for ever.`,
	Bad:  withoutConsole + "}\n-- openshift/banner.yaml --" + banner,
	Good: withoutConsole + ", additionalEnabledCapabilities: [Console]}\n-- openshift/banner.yaml --" + banner,
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			if o.installed && o.crd == nil && p.Cluster.Complete && len(o.stock) > 0 {
				p.Report(disabled(p, o))
			}
		}
	},
}

const (
	withoutConsole = installDirectory + "-- install-config.yaml --\napiVersion: v1\nbaseDomain: example.com\n" +
		"capabilities: {baselineCapabilitySet: None"
	banner = "\napiVersion: console.openshift.io/v1\nkind: ConsoleNotification\n" +
		"metadata: {name: banner}\nspec: {text: Production}"
)

func disabled(p *rule.Pass, o *object) fault.Fault {
	// inPlace stands among the needs for an install in which operators run.
	const inPlace = "bootstrapInPlace"
	chosen := p.Features()
	// need is what the newest release that fails lacks.
	need := ""
	reach := p.Cluster.Target.OnRelease(func(r target.Release) bool {
		serving := o.stock.In(r)
		if serving == nil {
			return !p.Cluster.Target.Known.Release && r < o.stock[0].First
		}
		lack := chosen.Lacks(serving, r)
		if lack == "" && chosen.InPlace && serving.Timing == discovery.Running {
			lack = inPlace
		}
		if lack != "" {
			need = lack
		}
		return lack != ""
	})
	if need == "" {
		return fault.Fault{}
	}
	finding := fault.Fault{
		At:      o.Root.Nearest("kind"),
		Outcome: fault.Fails,
		Reach:   &reach,
		Age:     fault.TooNew,
		Message: o.Kind + " is not served" + reach.Where + ", as it needs ",
		Effect:  o.noMatch(),
		Stalls:  o.installed,
	}
	switch {
	case need == inPlace:
		finding.Message += "an operator that runs, and a single node with bootstrapInPlace runs none during bootstrap"
		finding.Hint = "create it after the install"
	case need == discovery.Preview:
		finding.Message += "a preview feature set"
		finding.Hint = "remove the object; featureSet: TechPreviewNoUpgrade would serve it, but blocks upgrades for good"
	case discovery.IsNetworkType(need):
		finding.Doubted(fault.Unsure)
		finding.Message += "the networkType " + need + ", and this cluster has " + chosen.NetworkType
		finding.Hint = "remove the object"
	default:
		finding.Age = fault.Invalid
		finding.Message += "the capability " + need + ", which is disabled"
		finding.Hint = "add " + need + " to additionalEnabledCapabilities, or remove the object"
	}
	return finding
}

var kindServedLater = &rule.Rule{
	ID:       "manifest/kind-served-later",
	Severity: fault.Info,
	Summary:  "bootkube will log errors about a kind until it is served, which does no harm",
	Explanation: `The CRDs of MachineConfig, Machine and many other kinds are created some minutes into the install.
Until then bootkube logs "no matches for kind" five times a second. If that never ends, the cause is
elsewhere: bootvet journal folds these lines away, so that it can be seen.`,
	Bad:  installDirectory + "-- openshift/banner.yaml --" + banner,
	Good: installDirectory + "-- openshift/site.yaml --" + configMap,
	Check: func(p *rule.Pass) {
		said := map[groupKind]bool{}
		for _, o := range objects(p) {
			serving := o.stock.In(p.Cluster.Target.NewestRelease())
			if !o.installed || serving == nil || said[groupKind{o.Group, o.Kind}] {
				continue
			}
			if serving.Timing == discovery.Builtin || serving.Timing == discovery.Bootstrap {
				continue
			}
			said[groupKind{o.Group, o.Kind}] = true
			p.Report(fault.Fault{
				At:      o.Root.Nearest("kind"),
				Outcome: fault.Harmless,
				Message: fmt.Sprintf("%s is served only once %s", o.Kind, serving.Timing.Wait()),
				Effect: "until then bootkube logs 'no matches for kind " + say.Quote(o.Kind) +
					" in version " + say.Quote(o.apiVersion) + "', which is harmless",
				Hint: "there is nothing to change",
			})
		}
	},
}
