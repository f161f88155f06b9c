package rule

import (
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Features returns the choices that the input shows, where a manifest outranks install-config.yaml.
func (p *Pass) Features() *discovery.Features { return features(p) }

var features = Shared(func(p *Pass) *discovery.Features {
	f := &discovery.Features{}
	for _, config := range p.Cluster.InstallConfigs {
		f.FeatureSet = config.Get("featureSet").Str()
		readNetworkType(f, config.Get("networking", "networkType"))
		f.InPlace = config.Get("bootstrapInPlace", "installationDisk").IsSet()
		readCapabilities(f, config.Get("capabilities"))
	}
	for _, o := range p.Cluster.Objects {
		if o.Group != "config.openshift.io" {
			continue
		}
		spec := o.Root.Get("spec")
		switch {
		case o.Kind == "ClusterVersion":
			readCapabilities(f, spec.Get("capabilities"))
		case o.Kind == "FeatureGate" && spec.Get("featureSet").Str() != "":
			f.FeatureSet = spec.Get("featureSet").Str()
		case o.Kind == "Network" && spec.Get("networkType").IsSet():
			readNetworkType(f, spec.Get("networkType"))
		}
	}
	return f
})

func readCapabilities(f *discovery.Features, capabilities *source.Node) {
	if !capabilities.IsSet() {
		return
	}
	f.Baseline = capabilities.Get("baselineCapabilitySet").Str()
	f.Capabilities = nil
	for _, name := range capabilities.Get("additionalEnabledCapabilities").List() {
		f.Capabilities = append(f.Capabilities, name.Value)
	}
}

func readNetworkType(f *discovery.Features, name *source.Node) {
	f.NetworkType = ""
	if name != nil && !name.Unknown {
		f.NetworkType = name.Str()
	}
}
