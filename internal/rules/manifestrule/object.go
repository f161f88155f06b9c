package manifestrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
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
	// besideKube is set when a Quadlet beside its file gives YAML to podman.
	besideKube bool
}

type (
	groupKind   struct{ group, kind string }
	versionKind struct{ apiVersion, kind string }
)

var objects = rule.Shared(func(p *rule.Pass) []*object {
	c := p.Cluster
	crds := map[groupKind]*input.Object{}
	for _, o := range c.Objects {
		if spec := o.Root.Get("spec"); o.Kind == "CustomResourceDefinition" && !o.Partial {
			crds[groupKind{spec.Get("group").Str(), spec.Get("names", "kind").Str()}] = o
		}
	}
	all := make([]*object, len(c.Objects))
	// One allocation serves them all.
	block := make([]object, len(c.Objects))
	for i, in := range c.Objects {
		o := &block[i]
		all[i] = o
		o.Object = in
		o.apiVersion = in.Root.Get("apiVersion").Str()
		o.crd = crds[groupKind{in.Group, in.Kind}]
		o.stock = discovery.FindKind(o.apiVersion, o.Kind)
		if isInstalled(c, o.File) {
			o.lost = o.File.IsInstalled() && !o.File.Split && o.Document > 0
			o.installed = !o.lost && (o.Wrapper == nil || o.File.Split && o.Wrapper.Kind == "List")
		}
		o.loose = !o.installed && !o.lost && !c.Complete
		o.besideKube = o.loose && o.is("", "Pod") && c.IsBesideKube(o.File.Text.File)
	}
	return all
})

// isInstalled reports whether a file is among an install's manifests, by its place or by the user's word.
func isInstalled(c *input.Cluster, f *input.File) bool {
	return f.IsInstalled() || !c.Install && c.Target.Named.Stage && c.Target.Stages[0] == target.Install
}

// isPodmans reports whether podman wrote the object.
func (o *object) isPodmans() bool {
	isOwn := func(f source.Field) bool { return strings.HasPrefix(f.Key.Value, "io.podman.annotations.") }
	return slices.ContainsFunc(o.Root.Get("metadata", "annotations").Entries(), isOwn)
}

// isAPIObject reports whether the object is surely bound for an API server, and no tool's config file.
func (o *object) isAPIObject() bool {
	if o.loose && o.Root.Get("sops") != nil {
		// Its values are encrypted.
		return false
	}
	if o.loose && o.isPodmans() || o.besideKube {
		// It is for podman's kube play, which takes names and values that the API server refuses.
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

// doubtOfValue says how likely it is that a later step mends a wrong value.
func (o *object) doubtOfValue(at source.Span) fault.Doubt {
	if o.Kind == "Secret" && at.IsSecret() {
		// Secrets are blanked before they are shared.
		blanked := template.Within(at) != template.None
		if o.loose && blanked {
			return fault.Unlikely
		}
		if o.loose || blanked {
			return fault.Unsure
		}
	}
	isBlank := at.String() == `""` || at.String() == "''"
	if o.isOperatorsDump() || o.loose && (template.At(at) != template.None || isBlank && o.IsSourceCR()) {
		return fault.Unlikely
	}
	return fault.Sure
}

// doubtOfOmission says how likely it is that an overlay adds what the object lacks, or that it is only a sample.
func (o *object) doubtOfOmission() fault.Doubt {
	if o.isOperatorsDump() || o.loose && !o.isSelfContained() {
		return fault.Unlikely
	}
	return o.DoubtOfOmission()
}

// isOperatorsDump reports whether the object is one that the operator alone writes, each release with other fields.
func (o *object) isOperatorsDump() bool { return o.loose && o.IsMCO("ControllerConfig") }

// isSelfContained reports whether no one is known to leave parts of such an object to an overlay.
func (o *object) isSelfContained() bool {
	if !o.Root.Get("spec").IsSet() || o.Root.Get("status") != nil {
		return false
	}
	return o.Group == input.MCOGroup ||
		o.Kind == "CustomResourceDefinition" ||
		o.is(operatorsGroup, "ImageContentSourcePolicy") ||
		o.is(configGroup, "ImageDigestMirrorSet", "ImageTagMirrorSet")
}

// isForMasters reports whether the object is a MachineConfig that the control plane boots with.
func (o *object) isForMasters() bool {
	return o.IsMCO("MachineConfig") && mco.Role(o.Object) == mco.Master
}

// known returns a string that no template has yet to fill in, or "".
func known(n *source.Node) string {
	if n == nil || n.Unknown {
		return ""
	}
	return n.Str()
}

const (
	configGroup    = "config.openshift.io"
	operatorsGroup = "operator.openshift.io"
	machineGroup   = "machine.openshift.io"
	olmGroup       = "operators.coreos.com"
)
