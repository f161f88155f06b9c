package manifestrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var missingKind = &rule.Rule{
	ID:          "manifest/missing-kind",
	Severity:    fault.Error,
	Summary:     "An object has no apiVersion or no kind",
	Explanation: `The two say which API the object goes to. Without either, oc and bootkube cannot create it.`,
	Bad:         installDirectory + "-- openshift/site.yaml --\napiversion: v1\nkind: Namespace\nmetadata: {name: site}",
	Good:        installDirectory + "-- openshift/site.yaml --\napiVersion: v1\nkind: Namespace\nmetadata: {name: site}",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			for _, key := range [...]string{"apiVersion", "kind"} {
				if value := o.Root.Get(key); value.Str() == "" && (value == nil || !value.Unknown) && !o.Partial {
					p.Report(withoutKey(o, key))
				}
			}
		}
	},
}

func withoutKey(o *object, key string) fault.Fault {
	finding := fault.Fault{At: o.Root.Nearest(key), Message: "the object's " + key + " is missing", Hint: "add " + key, Effect: "it cannot be created"}
	for _, f := range o.Root.Entries() {
		if f.Key.Value != key && spelling.Same(f.Key.Value, key) {
			finding.Outcome, finding.At, finding.Fix = fault.Fails, f.Key.Span(), f.Rename(key)
			finding.Message, finding.Hint = say.Quote(f.Key.Value)+" is not read as "+key, "write "+key
		}
	}
	// Elsewhere it may be a tool's config, or a dump from a cluster, which leaves these out.
	if o.installed {
		finding.Outcome, finding.Effect = fault.Fails, "the bootstrap cannot load the file, and the install times out"
	} else if o.IsMCO("MachineConfig") && o.Root.Get("metadata", "uid") == nil && o.Root.Get("spec") != nil {
		finding.Outcome = max(finding.Outcome, fault.Unintended)
	}
	return finding
}

// noMatch says what comes of an object whose kind is not served.
func (o *object) noMatch() string {
	if o.installed {
		return fmt.Sprintf("bootkube logs 'no matches for kind %s' until the install times out", say.Quote(o.Kind))
	}
	return fmt.Sprintf("creating it fails with 'no matches for kind %s'", say.Quote(o.Kind))
}

var unknownKind = &rule.Rule{
	ID:       "manifest/unknown-kind",
	Severity: fault.Error,
	Summary:  "Nothing will ever serve an object's kind",
	Explanation: `bootkube retries each manifest until it is created, and the install does not finish before that.
The kinds of an add-on are served only once its operator runs, so their objects belong after the install,
or beside their CRD. With a Subscription among the manifests the outcome is a race, and this is a warning.
Outside an install, only a near miss of a known kind or apiVersion is reported, and any unknown kind in
the Machine Config Operator's group.`,
	Bad:  installDirectory + "-- openshift/disks.yaml --\napiVersion: local.storage.openshift.io/v1\nkind: LocalVolume\nmetadata: {name: disks, namespace: default}",
	Good: installDirectory + "-- after-install/disks.yaml --\napiVersion: local.storage.openshift.io/v1\nkind: LocalVolume\nmetadata: {name: disks, namespace: default}",
	Check: func(p *rule.Pass) {
		misses := map[[2]string]*discovery.Serving{}
		for _, o := range objects(p) {
			if len(o.stock) > 0 || known(o.Root.Get("apiVersion")) == "" || known(o.Root.Get("kind")) == "" || o.isList() {
				continue
			}
			name := [2]string{o.apiVersion, o.Kind}
			if _, done := misses[name]; !done && o.crd == nil {
				misses[name] = discovery.NearMiss(o.apiVersion, o.Kind)
			}
			finding := unserved(p, o, misses[name])
			if p.Cluster.Target.Newer.Release {
				finding.Outcome = min(finding.Outcome, fault.Unintended)
			}
			p.Report(finding)
		}
	},
}

func unserved(p *rule.Pass, o *object, meant *discovery.Serving) fault.Fault {
	finding := fault.Fault{Outcome: fault.Fails, At: o.Root.Nearest("kind"), Effect: o.noMatch(),
		Message: fmt.Sprintf("the kind %s is not served in the apiVersion %s", say.Quote(o.Kind), say.Quote(o.apiVersion))}
	switch {
	case o.crd != nil:
		versions := servedVersions(o.crd.Root.Get("spec"))
		if len(versions) == 0 || slices.Contains(versions, o.Version) || slices.Contains(versions, "") {
			return fault.Fault{}
		}
		finding.At, finding.Hint = o.Root.Nearest("apiVersion"), fmt.Sprintf("its CRD, %s, serves %s", o.crd.Name, say.Or(versions))
		if !o.installed {
			finding.Outcome = fault.Unintended
		}
	case meant != nil && meant.Kind != o.Kind:
		finding.Hint = "write kind: " + meant.Kind
		if spelling.Same(meant.Kind, o.Kind) {
			finding.Fix = o.Root.Get("kind").Replace(meant.Kind)
		} else if !o.installed && !discovery.IsReserved(o.Group) {
			finding.Outcome = fault.Unintended
		}
	case meant != nil:
		finding.At, finding.Hint = o.Root.Nearest("apiVersion"), "write apiVersion: "+meant.APIVersion
		// OpenShift 3 had these in the core group, and older versions of oc convert them.
		if !o.installed && o.apiVersion == "v1" && len(discovery.FindKind("authorization.openshift.io/v1", o.Kind)) > 0 {
			finding.Outcome = fault.Unintended
		}
	case !o.installed && o.IsMCO(o.Kind):
		// No add-on defines kinds in the operator's group, but a newer release may.
		finding.Outcome, finding.Hint = fault.Unintended, "write a kind that oc api-resources lists for this group, such as MachineConfig or KubeletConfig"
	case !o.installed:
		return fault.Fault{}
	default:
		finding.Message += ", and no CRD for it is among the manifests"
		finding.Hint = "create it after the install, once its operator runs, or add its CustomResourceDefinition to the manifests"
		if mayCreate(p, "customresourcedefinitions") {
			finding.Outcome, finding.Effect = fault.Unintended, "unless an operator among the manifests defines it in time, "+finding.Effect
		} else if !p.Cluster.Complete || discovery.HasGroup(o.Group) && !discovery.IsReserved(o.Group) {
			finding.Outcome, finding.Effect = fault.Unintended, "unless something else defines it, "+finding.Effect
		}
	}
	return finding
}

// servedVersions lists those of a CRD. One that is not known is "".
func servedVersions(spec *source.Node) (versions []string) {
	for _, version := range spec.Get("versions").List() {
		if !version.Get("served").IsFalse() {
			versions = append(versions, known(version.Get("name")))
		}
	}
	if single := spec.Get("version"); single != nil && versions == nil {
		return []string{known(single)}
	}
	return versions
}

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
	t, name := p.Cluster.Target, o.Kind+" of "+o.apiVersion
	finding := fault.Fault{At: o.Root.Nearest("apiVersion"), Hint: "remove the object"}
	reach, release := t.OnRelease(o.stock.RemovedBy), t.NewestRelease()
	if reach.Extent != target.Nowhere {
		finding.Message = fmt.Sprintf("%s was removed after OpenShift %s, and is no longer served%s", name, o.stock.Newest().Last, reach.Where)
	} else {
		reach, release = t.OnRelease(func(r target.Release) bool { return o.stock.In(r) == nil }).UnlessTooNew(), t.Releases[0]
		finding.Message = fmt.Sprintf("%s first comes with OpenShift %s, and is not served%s", name, o.stock[0].First, reach.Where)
	}
	if slices.ContainsFunc(o.stock, func(s discovery.Serving) bool { return !s.Sure }) ||
		!discovery.IsReserved(o.Group) && (!p.Cluster.Complete || mayCreate(p, "customresourcedefinitions")) {
		reach = reach.AtMostSomewhere()
	}
	switch other := o.stock.Successor(release); {
	case other != "":
		finding.Hint = "use apiVersion: " + other + ", and check its fields"
	case o.Kind == "PodSecurityPolicy":
		finding.Hint = "remove it; on OpenShift, SecurityContextConstraints do its work"
	case strings.HasSuffix(o.Kind, "MirrorSet"):
		finding.Hint = "use an ImageContentSourcePolicy of operator.openshift.io/v1alpha1"
	}
	finding.Outcome, finding.Effect = rule.Failure(reach), o.noMatch()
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
	withoutConsole = installDirectory + "-- install-config.yaml --\napiVersion: v1\nbaseDomain: example.com\ncapabilities: {baselineCapabilitySet: None"
	banner         = "\napiVersion: console.openshift.io/v1\nkind: ConsoleNotification\nmetadata: {name: banner}\nspec: {text: Production}"
)

func disabled(p *rule.Pass, o *object) fault.Fault {
	const inPlace = "bootstrapInPlace"
	chosen, need := features(p), ""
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
	finding := fault.Fault{Outcome: rule.Failure(reach.UnlessTooNew()), At: o.Root.Nearest("kind"), Effect: o.noMatch()}
	switch {
	case need == "":
		return fault.Fault{}
	case need == inPlace:
		finding.Message, finding.Hint = "an operator that runs, and a single node with bootstrapInPlace runs none during bootstrap", "create it after the install"
	case need == discovery.Preview:
		finding.Message, finding.Hint = "a preview feature set", "set featureSet: TechPreviewNoUpgrade in install-config.yaml, or remove the object"
	case discovery.IsNetworkType(need):
		finding.Message, finding.Hint = fmt.Sprintf("the networkType %s, and this cluster has %s", need, chosen.NetworkType), "remove the object"
		finding.Outcome = min(finding.Outcome, fault.Unintended)
	default:
		finding.Outcome = rule.Failure(reach.AsBadValue())
		finding.Message, finding.Hint = "the capability "+need+", which is disabled", "add "+need+" to additionalEnabledCapabilities, or remove the object"
	}
	finding.Message = fmt.Sprintf("%s is not served%s, as it needs %s", o.Kind, reach.Where, finding.Message)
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
			if !o.installed || serving == nil || said[groupKind{o.Group, o.Kind}] || serving.Timing == discovery.Builtin || serving.Timing == discovery.Bootstrap {
				continue
			}
			said[groupKind{o.Group, o.Kind}] = true
			p.Report(fault.Fault{Outcome: fault.Harmless, At: o.Root.Nearest("kind"),
				Message: fmt.Sprintf("%s is served only once %s", o.Kind, serving.Timing.Wait()),
				Effect:  fmt.Sprintf("until then bootkube logs 'no matches for kind %q in version %q', which is harmless", o.Kind, o.apiVersion),
				Hint:    "there is nothing to change"})
		}
	},
}
