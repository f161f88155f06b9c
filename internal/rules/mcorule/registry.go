package mcorule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const breaksPulls = "it is refused, or the nodes get a registry configuration with which they cannot pull images"

const mirrorSet = `-- mirrors.yaml --
apiVersion: config.openshift.io/v1
kind: ImageDigestMirrorSet
metadata:
  name: site
spec:
  imageDigestMirrors:
  - source: quay.io/openshift-release-dev
    mirrorSourcePolicy: NeverContactSource
    mirrors: `

var mirror = &rule.Rule{
	ID:       "mco/mirror",
	Severity: fault.Error,
	Summary:  "A mirror or its source is malformed, or their policies conflict",
	Explanation: `Mirror sets and ImageContentSourcePolicies go into every node's registries.conf. Each name is a host
with an optional port and repository, and no scheme, tag or trailing slash. Old releases write a bad one to the nodes,
which then pull no image. All the rules for one source must agree on mirrorSourcePolicy.`,
	Bad:  mirrorSet + "[quay.io/openshift-release-dev]",
	Good: mirrorSet + "[mirror.example.com:5000/ocp]",
	Check: forFaults(func(_ *target.Set, f *mco.ObjectFault) {
		switch f.Code {
		case mco.Mirror:
			f.Effect = breaksPulls
			f.Hint = "write a registry or repository, such as mirror.example.com:5000/ocp, or remove the entry"
		case mco.MirrorPolicies:
			f.Hint = "give every rule for this source the same mirrorSourcePolicy"
		case mco.BlockedMirror:
			f.Hint = "remove this mirror, or allow the source"
		}
	}, mco.Mirror, mco.MirrorPolicies, mco.BlockedMirror),
}

var registrySources = &rule.Rule{
	ID:       "mco/registry-sources",
	Severity: fault.Error,
	Summary:  "The Image configuration has registry lists that the operator refuses",
	Explanation: `allowedRegistries and blockedRegistries exclude each other. An entry may not be empty, and the only
wildcard is a leading "*." on a domain.`,
	Bad:  imageSources + "insecureRegistries: [\"registry.*\"]",
	Good: imageSources + "insecureRegistries: [\"*.example.com\"]",
	Check: forFaults(func(_ *target.Set, f *mco.ObjectFault) {
		if f.Code == mco.AllowedAndBlocked {
			f.Hint = "keep allowedRegistries, which blocks all the others"
			return
		}
		f.Effect = breaksPulls
		f.Hint = "write one registry, repository or *.DOMAIN, or remove the entry"
	}, mco.RegistryScope, mco.AllowedAndBlocked),
}

var blockedRelease = &rule.Rule{
	ID:       "mco/release-registry-not-allowed",
	Severity: fault.Warning,
	Summary:  "allowedRegistries leaves out the registry of OpenShift's own images",
	Explanation: `Nodes reject every image that the list does not cover. OpenShift's images keep their quay.io names even
when they come from a mirror, so without that entry a node cannot pull them after its next reboot.`,
	Bad:  imageSources + "allowedRegistries: [registry.example.com]",
	Good: imageSources + "allowedRegistries: [registry.example.com, quay.io, registry.redhat.io]",
	Check: func(p *rule.Pass) {
		for _, o := range p.Cluster.Objects {
			if o.Kind != "Image" || o.Group != "config.openshift.io" || o.Partial {
				continue
			}
			allowed := o.Root.Get("spec", "registrySources").Field("allowedRegistries")
			if len(allowed.Value.List()) > 0 && !slices.ContainsFunc(allowed.Value.Items, mayCoverRelease) {
				p.Report(fault.Fault{
					At:      allowed.Key.Span(),
					Outcome: fault.Fails,
					Doubt:   fault.Unsure,
					Message: "allowedRegistries does not list quay.io, where OpenShift's release images are",
					Effect:  `nodes refuse to pull them with "Source image rejected"`,
					Hint:    "add quay.io and registry.redhat.io, even if they are mirrored",
				})
			}
		}
	},
}

// mayCoverRelease reports whether an entry of allowedRegistries may let OpenShift's images through.
func mayCoverRelease(scope *source.Node) bool {
	address, _, _ := strings.Cut(scope.Value, "/")
	host, _, _ := strings.Cut(address, ":")
	return scope.Unknown || host == "quay.io" || scope.Value == "*.io"
}
