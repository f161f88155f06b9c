package manifestrule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/load/input"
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
		for _, root := range p.Cluster.InstallConfigs {
			if root.Get("apiVersion") == nil {
				p.Report(withoutInstallVersion(root))
			}
		}
	},
}

func withoutInstallVersion(root *source.Node) fault.Fault {
	finding := fault.Fault{
		At:      root.Nearest("baseDomain"),
		Outcome: fault.Fails,
		// A script may join it to the rest.
		Doubt:   fault.Unsure,
		Message: "the install-config's apiVersion is missing",
		Effect:  "openshift-install refuses it",
		Hint:    "add apiVersion: v1",
	}
	blameMisspelt(&finding, root, "apiVersion")
	return finding
}

// blameMisspelt moves the finding of a missing key to the one that was meant for it, if there is one.
func blameMisspelt(finding *fault.Fault, root *source.Node, key string) {
	f := schema.Misspelt(root, key)
	if f.Key == nil {
		return
	}
	finding.Outcome, finding.Doubt = fault.Fails, fault.Sure
	finding.At = f.Key.Span()
	finding.Fix = f.Rename(key)
	finding.Message = say.Quote(f.Key.Value) + " is not read as " + key
	finding.Hint = "write " + key
}

// looksHandWritten reports whether an object without its kind or apiVersion is surely meant for a cluster or a kubelet.
func (o *object) looksHandWritten() bool {
	switch {
	case o.Root.Get("metadata", "uid") != nil:
		return false
	case o.Group == "kubelet.config.k8s.io":
		return true
	case o.Kind == "":
		return o.HasBody() && (o.Group == "" || discovery.HasGroup(o.Group))
	}
	return o.HasBody() && discovery.FindKind(input.MCOGroup+"/v1", o.Kind) != nil
}

func withoutKey(o *object, key string) fault.Fault {
	finding := fault.Fault{
		At:      o.Root.Nearest(key),
		Message: "the object's " + key + " is missing",
		Effect:  "it cannot be created",
		Hint:    "add " + key,
	}
	blameMisspelt(&finding, o.Root, key)
	// Elsewhere it may be a tool's config, or a dump from a cluster, which leaves these out.
	if o.installed {
		finding.Outcome = fault.Fails
		finding.Effect = "the bootstrap cannot load the file, and the install times out"
		finding.Stalls = true
	}
	if finding.Outcome == fault.Nothing && o.looksHandWritten() {
		finding.Outcome = fault.Fails
		finding.Doubted(fault.Unsure)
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

const localVolume = `
apiVersion: local.storage.openshift.io/v1
kind: LocalVolume
metadata: {name: disks, namespace: default}`

var unknownKind = &rule.Rule{
	ID:       "manifest/unknown-kind",
	Severity: fault.Error,
	Summary:  "Nothing will ever serve an object's kind",
	Explanation: `bootkube retries each manifest until it is created, and the install does not finish before that.
The kinds of an add-on are served only once its operator runs, so their objects belong after the install,
or beside their CRD. With a Subscription among the manifests the outcome is a race, and this is a warning.
Outside an install, only a near miss of a known kind or apiVersion is reported, and any unknown kind in
the Machine Config Operator's group.`,
	Bad:  installDirectory + "-- openshift/disks.yaml --" + localVolume,
	Good: installDirectory + "-- after-install/disks.yaml --" + localVolume,
	Check: func(p *rule.Pass) {
		misses := map[versionKind]*discovery.Serving{}
		for _, o := range objects(p) {
			if len(o.stock) > 0 || known(o.Root.Get("apiVersion")) == "" || known(o.Root.Get("kind")) == "" || o.isList() {
				continue
			}
			name := versionKind{o.apiVersion, o.Kind}
			if _, done := misses[name]; !done && o.crd == nil {
				misses[name] = discovery.NearMiss(o.apiVersion, o.Kind)
			}
			finding := unserved(p, o, misses[name])
			if p.Cluster.Target.Newer.Release {
				finding.Doubted(fault.Unsure)
			}
			p.Report(finding)
		}
	},
}

func unserved(p *rule.Pass, o *object, meant *discovery.Serving) fault.Fault {
	finding := fault.Fault{
		At:      o.Root.Nearest("kind"),
		Outcome: fault.Fails,
		Message: fmt.Sprintf("the kind %s is not served in the apiVersion %s", say.Quote(o.Kind), say.Quote(o.apiVersion)),
		Effect:  o.noMatch(),
		Stalls:  o.installed,
	}
	switch {
	case o.crd != nil:
		versions := servedVersions(o.crd.Root.Get("spec"))
		if len(versions) == 0 || slices.Contains(versions, o.Version) || slices.Contains(versions, "") {
			return fault.Fault{}
		}
		finding.At = o.Root.Nearest("apiVersion")
		finding.Hint = fmt.Sprintf("its CRD, %s, serves %s", o.crd.Name, say.Or(versions))
		if !o.installed {
			finding.Doubted(fault.Unsure)
		}
	case meant != nil && meant.Kind != o.Kind:
		finding.Hint = "write kind: " + meant.Kind
		if spelling.Same(meant.Kind, o.Kind) {
			finding.Fix = o.Root.Get("kind").Replace(meant.Kind)
		} else if !o.installed && !discovery.IsReserved(o.Group) {
			finding.Doubted(fault.Unsure)
		}
	case meant != nil && o.isUngrouped() && o.Wrapper != nil && o.Wrapper.Kind == "Template":
		// Processing a Template moves it into its group.
		return fault.Fault{}
	case meant != nil:
		finding.At = o.Root.Nearest("apiVersion")
		finding.Hint = "write apiVersion: " + meant.APIVersion
		// Older versions of oc convert these. RBAC's kind of the same name has other fields.
		if !o.installed && o.isUngrouped() && len(discovery.FindKind(authorizationVersion, o.Kind)) > 0 {
			finding.Hint = "write apiVersion: " + authorizationVersion + ", which has the same fields"
			finding.Doubted(fault.Unsure)
		}
	case !o.installed && o.IsMCO(o.Kind):
		// No add-on defines kinds in the operator's group, but a newer release may.
		finding.Doubted(fault.Unsure)
		finding.Hint = "write a kind that oc api-resources lists for this group, such as MachineConfig or KubeletConfig"
	case !o.installed:
		return fault.Fault{}
	default:
		finding.Message += ", and no CRD for it is among the manifests"
		finding.Hint = "create it after the install, once its operator runs, or add its CustomResourceDefinition to the manifests"
		if mayCreate(p, "customresourcedefinitions") {
			finding.Doubted(fault.Unsure)
			finding.Effect = "unless an operator among the manifests defines it in time, " + finding.Effect
		} else if !p.Cluster.Complete || discovery.HasGroup(o.Group) && !discovery.IsReserved(o.Group) {
			finding.Doubted(fault.Unsure)
			finding.Effect = "unless something else defines it, " + finding.Effect
		}
	}
	return finding
}

const authorizationVersion = "authorization.openshift.io/v1"

// isUngrouped reports whether the object is of a kind that OpenShift 3 served in the core group.
func (o *object) isUngrouped() bool {
	return o.apiVersion == "v1" && lists.Get("ungrouped-kinds").Has(o.Kind)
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
