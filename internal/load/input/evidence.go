package input

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// GeneratedBy is the annotation on the MachineConfigs that the operator makes.
const GeneratedBy = MCOGroup + "/generated-by-controller-version"

// narrow works out, from what the user said and the input shows, where the cluster may run.
func (c *Cluster) narrow(said *target.Set) {
	t := said
	if c.Install || slices.ContainsFunc(c.Objects, isForOpenShift4) {
		t = t.ForOpenShift()
	}
	if c.Install {
		t = t.WithStage(target.Install)
	}
	if c.Dump {
		t = t.ForOpenShift().WithStage(target.Day2)
	}
	t = c.withStatedRelease(t)
	t = c.boundedByObjects(t)
	for _, machine := range c.Ignitions {
		if machine.Bootstrap && c.Install {
			t = t.Bounded(func(r target.Release) bool { return slices.Contains(r.Facts().BootImage, machine.Config.Spec) })
		}
	}
	c.Target = t
	for _, machine := range c.Ignitions {
		switch {
		case c.Install || machine.Object != nil:
			machine.Target = t.WithoutWorkers()
		case machine.Bootstrap:
			machine.Target = said.ForOpenShift().WithoutWorkers()
		default:
			machine.Target = cmp.Or(c.loader.machines[machine.Name], said)
		}
	}
}

// withStatedRelease takes the release from an object that states it.
func (c *Cluster) withStatedRelease(t *target.Set) *target.Set {
	for _, states := range [...]func(*Object) *source.Node{clusterVersion, installerVersion, releaseImage, operatorVersion} {
		for _, o := range c.Objects {
			evidence := states(o)
			if release, stated := releaseIn(evidence.Str()); stated {
				t = t.WithRelease(release, "from "+evidence.Span().File())
			}
		}
	}
	return t
}

// boundedByObjects keeps the releases that could have read or written the objects.
func (c *Cluster) boundedByObjects(t *target.Set) *target.Set {
	for _, o := range c.Objects {
		if o.Config == nil {
			continue
		}
		if o.Config.Spec != 0 && !t.Known.Release {
			t = t.Bounded(func(r target.Release) bool { return slices.Contains(r.Facts().Accepts, o.Config.Spec) })
		}
		if o.Annotation(GeneratedBy) != nil && lists.Get("operator.base-configs").Has(o.Name) {
			t = t.Bounded(func(r target.Release) bool { return r.Facts().Renders == o.Config.Spec })
		}
	}
	// OKD's channel and version name no release, so this is all that shows an old one.
	if slices.ContainsFunc(c.Objects, isBetaNetworkCRD) {
		t = t.Bounded(betaCRDs.In)
	}
	return t
}

func isBetaNetworkCRD(o *Object) bool {
	return o.File.InstallPath == "manifests/cluster-network-01-crd.yml" && o.Version == "v1beta1"
}

func isForOpenShift4(o *Object) bool {
	return strings.HasSuffix(o.Group, ".openshift.io") || o.IsMCO("MachineConfig")
}

func clusterVersion(o *Object) *source.Node {
	if o.Kind != "ClusterVersion" || o.IsSourceCR() {
		return nil
	}
	if desired := o.Root.Get("spec", "desiredUpdate", "version"); desired.Str() != "" {
		return desired
	}
	// A cluster is put on the next release's channel long before it is upgraded.
	if running := o.Root.Get("status", "desired", "version"); running.Str() != "" {
		return running
	}
	return o.Root.Get("spec", "channel")
}

func installerVersion(o *Object) *source.Node {
	if o.Kind != "ConfigMap" || !lists.Get("install.version-maps").Has(o.Name) {
		return nil
	}
	return o.Root.Get("data", "version")
}

// releaseImage reads the tag of the agent-based installer's image, as in ocp-release:4.16.3-x86_64.
func releaseImage(o *Object) *source.Node {
	image := o.Root.Get("spec", "releaseImage")
	if o.Kind != "ClusterImageSet" || o.File.InstallPath == "" || image == nil {
		return nil
	}
	return source.New(source.String, image.Value[strings.LastIndexByte(image.Value, ':')+1:], image.Span())
}

// operatorVersion leaves out rendered configs, which outlive the release that made them.
func operatorVersion(o *Object) *source.Node {
	if !o.IsMCO("MachineConfig") || strings.HasPrefix(o.Name, "rendered-") {
		return nil
	}
	if version := o.Annotation(MCOGroup + "/release-image-version"); version != nil {
		return version
	}
	return o.Annotation(GeneratedBy)
}

// releaseIn reads the release in a version such as v4.16.3, or a channel such as stable-4.16.
func releaseIn(text string) (target.Release, bool) {
	if text == "" {
		return 0, false
	}
	if text[0] != 'v' && (text[0] < '0' || text[0] > '9') {
		text = text[strings.LastIndexByte(text, '-')+1:]
	}
	if exception.EarlyChannel.Covers(text) {
		return target.Releases()[0], true
	}
	release, err := target.ParseRelease(text)
	return release, err == nil
}
