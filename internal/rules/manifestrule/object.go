package manifestrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// object is an input.Object, with what the API server knows of its kind.
type object struct {
	*input.Object
	apiVersion string
	stock      discovery.Kind
	// crd is the definition in the input of its group and kind, or nil.
	crd *input.Object
	// installed is set when bootkube will try to create it, and lost when bootkube never reads it.
	installed, lost bool
	// loose is set when nothing says that it is applied as it stands: it may be a base, a fragment or a sample.
	loose bool
}

type groupKind struct{ group, kind string }

var objects = rule.Shared(func(p *rule.Pass) []*object {
	c := p.Cluster
	crds := map[groupKind]*input.Object{}
	for _, o := range c.Objects {
		if spec := o.Root.Get("spec"); o.Kind == "CustomResourceDefinition" && !o.Partial {
			crds[groupKind{spec.Get("group").Str(), spec.Get("names", "kind").Str()}] = o
		}
	}
	all, block := make([]*object, len(c.Objects)), make([]object, len(c.Objects))
	for i, in := range c.Objects {
		o := &block[i]
		all[i], o.Object, o.apiVersion, o.crd = o, in, in.Root.Get("apiVersion").Str(), crds[groupKind{in.Group, in.Kind}]
		o.stock = discovery.FindKind(o.apiVersion, o.Kind)
		if isInstalled(c, o.File) {
			o.lost = o.File.IsInstalled() && !o.File.Split && o.Document > 0
			o.installed = !o.lost && (o.Wrapper == nil || o.File.Split && o.Wrapper.Kind == "List")
		}
		o.loose = !o.installed && !o.lost && !c.Complete
	}
	return all
})

// isInstalled reports whether a file is among an install's manifests, by its place or by the user's word.
func isInstalled(c *input.Cluster, f *input.File) bool {
	return f.IsInstalled() || !c.Install && c.Target.Named.Stage && c.Target.Stages[0] == target.Install
}

// isAPIObject reports whether the object is surely bound for an API server, and no tool's config file.
func (o *object) isAPIObject() bool {
	if o.loose && o.Root.Get("sops") != nil {
		// Its values are encrypted.
		return false
	}
	if o.loose && o.Annotation("config.kubernetes.io/local-config").Str() == "true" {
		// It only holds values for kustomize, which leaves it out.
		return false
	}
	return len(o.stock) > 0 || o.crd != nil || o.installed && o.File.IsInstalled() && o.Kind != "" && !o.isList()
}

func (o *object) isList() bool {
	return o.Root.Get("items") != nil && strings.HasSuffix(o.Kind, "List")
}

func (o *object) is(group string, kinds ...string) bool {
	return o.Group == group && slices.Contains(kinds, o.Kind)
}

// isNamespaced reports whether the object's kind is known to live in a namespace.
func (o *object) isNamespaced() bool {
	if len(o.stock) > 0 {
		return o.stock[0].Namespaced
	}
	return o.crd != nil && o.crd.Root.Get("spec", "scope").Str() == "Namespaced"
}

// refused says what comes of an object that the API server will not take.
func (o *object) refused(where string) string {
	if o.installed {
		return "the API server refuses the object" + where + ", and bootkube retries it until the install times out"
	}
	return "the API server refuses the object" + where
}

// weigh lowers the severity of a fault in a loose object that a later step may well mend.
// Of what such an object lacks, only that counts which no one is known to leave to an overlay.
func (o *object) weigh(severity fault.Outcome, at source.Span, lacking bool) fault.Outcome {
	switch {
	case o.Kind == "Secret" && at.IsSecret() && !lacking && (o.loose || template.Within(at) != template.None):
		// Secrets are blanked before they are shared.
		if o.loose && template.Within(at) != template.None {
			return min(severity, fault.Harmless)
		}
		return min(severity, fault.Unintended)
	case o.loose && o.IsMCO("ControllerConfig"):
		// The operator alone writes it, each release with other fields.
		return min(severity, fault.Harmless)
	case o.loose && lacking && !o.isSelfContained(), o.loose && !lacking && template.At(at) != template.None:
		// An overlay may add to it, or it is a sample.
		return min(severity, fault.Harmless)
	}
	return severity
}

func (o *object) isSelfContained() bool {
	return o.Root.Get("spec").IsSet() && o.Root.Get("status") == nil && (o.Group == input.MCOGroup || o.Kind == "CustomResourceDefinition" ||
		o.is(operatorsGroup, "ImageContentSourcePolicy") || o.is(configGroup, "ImageDigestMirrorSet", "ImageTagMirrorSet"))
}

// known returns a string that no template has yet to fill in, or "".
func known(n *source.Node) string {
	if n == nil || n.Unknown {
		return ""
	}
	return n.Str()
}

// mayCreate reports whether the manifests run a program with the right to create a resource.
func mayCreate(p *rule.Pass, resource string) bool {
	rights := creatable(p)
	return rights[resource] || rights["*"]
}

var creatable = rule.Shared(func(p *rule.Pass) map[string]bool {
	rights, runs := map[string]bool{}, false
	for _, o := range objects(p) {
		switch o.Kind {
		case "Subscription", "ClusterExtension", "ClusterServiceVersion":
			return map[string]bool{"*": true}
		case "Deployment", "DaemonSet", "StatefulSet", "Job", "Pod":
			runs = true
		case "ClusterRoleBinding":
			rights["*"] = rights["*"] || o.Root.Get("roleRef", "name").Str() == "cluster-admin"
		case "ClusterRole":
			for _, grant := range o.Root.Get("rules").List() {
				creates := slices.ContainsFunc(grant.Get("verbs").List(), func(verb *source.Node) bool { return verb.Value == "create" || verb.Value == "*" })
				for _, resource := range grant.Get("resources").List() {
					rights[resource.Value] = rights[resource.Value] || creates
				}
			}
		}
	}
	if !runs {
		return nil
	}
	return rights
})

// features returns the choices that the input shows, where a manifest outranks install-config.yaml.
var features = rule.Shared(func(p *rule.Pass) *discovery.Features {
	f := &discovery.Features{}
	capabilities := func(n *source.Node) {
		if n.IsSet() {
			f.Baseline, f.Capabilities = n.Get("baselineCapabilitySet").Str(), nil
			for _, name := range n.Get("additionalEnabledCapabilities").List() {
				f.Capabilities = append(f.Capabilities, name.Value)
			}
		}
	}
	for _, config := range p.Cluster.InstallConfigs {
		f.FeatureSet, f.NetworkType = config.Get("featureSet").Str(), known(config.Get("networking", "networkType"))
		f.InPlace = config.Get("bootstrapInPlace", "installationDisk").IsSet()
		capabilities(config.Get("capabilities"))
	}
	for _, o := range objects(p) {
		switch spec := o.Root.Get("spec"); {
		case o.Group != configGroup:
		case o.Kind == "ClusterVersion":
			capabilities(spec.Get("capabilities"))
		case o.Kind == "FeatureGate" && spec.Get("featureSet").Str() != "":
			f.FeatureSet = spec.Get("featureSet").Str()
		case o.Kind == "Network" && spec.Get("networkType").IsSet():
			f.NetworkType = known(spec.Get("networkType"))
		}
	}
	return f
})

const (
	configGroup    = "config.openshift.io"
	operatorsGroup = "operator.openshift.io"
	machineGroup   = "machine.openshift.io"
	olmGroup       = "operators.coreos.com"
)
