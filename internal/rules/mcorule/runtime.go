package mcorule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var runtimeValue = &rule.Rule{
	ID:       "mco/runtime-value",
	Severity: fault.Error,
	Summary:  "A ContainerRuntimeConfig has a value that the operator refuses",
	Explanation: `pidsLimit is at least 20, logSizeMax is more than 8 KiB or negative, and overlaySize is not negative.
One bad value keeps all of the object from being applied. From OpenShift 4.14 it also stops the pool from rendering.`,
	Bad:  runtimeSpec + "pidsLimit: -1",
	Good: runtimeSpec + "pidsLimit: 4096",
	Check: forFaults(func(_ *rule.Pass, f mco.Fault, finding *fault.Fault) {
		finding.Hint = map[string]string{
			"pidsLimit":      "write 20 or more, or set podPidsLimit in a KubeletConfig",
			"logSizeMax":     "write a quantity such as 50Mi, or -1 for no limit",
			"overlaySize":    "write a positive quantity such as 10G",
			"logLevel":       "write fatal, panic, error, warn, info or debug, or from OpenShift 4.8 trace",
			"defaultRuntime": "write crun from OpenShift 4.12, or runc up to RHEL 9",
		}[f.Field]
	}, mco.RuntimeValue),
}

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
	Check: forFaults(func(_ *rule.Pass, f mco.Fault, finding *fault.Fault) {
		switch {
		case f.Kind == mco.Mirror:
			finding.Effect = breaksPulls
			finding.Hint = "write a registry or repository, such as mirror.example.com:5000/ocp, or remove the entry"
		case f.Other != nil:
			finding.Hint = "give every rule for this source the same mirrorSourcePolicy"
		default:
			finding.Hint = "remove this mirror, or allow the source"
		}
	}, mco.Mirror, mco.MirrorPolicy),
}

var registrySources = &rule.Rule{
	ID:       "mco/registry-sources",
	Severity: fault.Error,
	Summary:  "The Image configuration has registry lists that the operator refuses",
	Explanation: `allowedRegistries and blockedRegistries exclude each other. An entry may not be empty, and the only
wildcard is a leading "*." on a domain.`,
	Bad:  imageSources + "insecureRegistries: [\"registry.*\"]",
	Good: imageSources + "insecureRegistries: [\"*.example.com\"]",
	Check: forFaults(func(_ *rule.Pass, f mco.Fault, finding *fault.Fault) {
		if f.Field == "blockedRegistries" {
			finding.Hint = "keep allowedRegistries, which blocks all the others"
		} else {
			finding.Effect, finding.Hint = breaksPulls, "write one registry, repository or *.DOMAIN, or remove the entry"
		}
	}, mco.RegistrySources),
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
		covers := func(n *source.Node) bool {
			return n.Unknown || strings.HasPrefix(n.Value, "quay.io") || n.Value == "*.io"
		}
		for _, o := range p.Cluster.Objects {
			if o.Kind != "Image" || o.Group != "config.openshift.io" || o.Partial {
				continue
			}
			if allowed := o.Root.Get("spec", "registrySources").Field("allowedRegistries"); len(allowed.Value.List()) > 0 && !slices.ContainsFunc(allowed.Value.Items, covers) {
				p.Report(fault.Fault{Outcome: fault.Unintended, At: allowed.Key.Span(),
					Message: "allowedRegistries does not list quay.io, where OpenShift's release images are",
					Effect:  `nodes refuse to pull them with "Source image rejected"`,
					Hint:    "add quay.io and registry.redhat.io, even if they are mirrored"})
			}
		}
	},
}

const policyActions = `-- policy.yaml --
apiVersion: operator.openshift.io/v1
kind: MachineConfiguration
metadata:
  name: cluster
spec:
  nodeDisruptionPolicy:
    files:
    - path: /etc/chrony.conf
      actions:
      - type: Restart
        restart: `

var disruptionPolicy = &rule.Rule{
	ID:       "mco/disruption-policy",
	Severity: fault.Error,
	Summary:  "The API server refuses a node disruption policy",
	Explanation: `Reboot and None must be the only action of their list. Reload and Restart each need the field of the
same name, and no other action may have it. A unit is named with its suffix. Without the policy, the change that it
was written for reboots the nodes.`,
	Bad:  policyActions + "{serviceName: chronyd}",
	Good: policyActions + "{serviceName: chronyd.service}",
	Check: func(p *rule.Pass) {
		policy := mco.DisruptionPolicy(p.Cluster)
		for _, entry := range slices.Concat(policy.Get("files").List(), policy.Get("units").List(), []*source.Node{policy.Get("sshkey")}) {
			checkUnitName(p, entry.Get("name"))
			actions := entry.Get("actions").List()
			for _, action := range actions {
				checkAction(p, action, len(actions))
			}
		}
	},
}

func refusePolicy(p *rule.Pass, at source.Span, message, remedy string) {
	p.Report(fault.Fault{Outcome: fault.Fails, At: at, Message: message, Effect: "the API server refuses the node disruption policy", Hint: remedy})
}

func checkAction(p *rule.Pass, action *source.Node, count int) {
	kind := action.Get("type")
	if kind.Str() == "" || kind.Unknown {
		return
	}
	if count > 1 && (kind.Value == "Reboot" || kind.Value == "None") {
		refusePolicy(p, kind.Span(), "the action "+kind.Value+" can only be specified standalone", "remove it, or the other actions")
	}
	for _, key := range [...]string{"reload", "restart"} {
		f, needed := action.Field(key), strings.EqualFold(kind.Value, key)
		switch {
		case needed && !f.Value.IsSet():
			refusePolicy(p, kind.Span(), key+" is required when type is "+kind.Value, "add "+key+": {serviceName: NAME.service}")
		case !needed && f.Value.IsSet():
			refusePolicy(p, f.Key.Span(), key+" is forbidden when type is "+say.Quote(kind.Value), "remove it, or make it an action of its own")
		default:
			checkUnitName(p, f.Value.Get("serviceName"))
		}
	}
}

func checkUnitName(p *rule.Pass, name *source.Node) {
	dot := strings.LastIndexByte(name.Str(), '.')
	const suffixes = ".service .socket .device .mount .automount .swap .target .path .timer .snapshot .slice .scope"
	if name.Str() != "" && (dot < 0 || !slices.Contains(strings.Fields(suffixes), name.Value[dot:])) {
		refusePolicy(p, name.Span(), "the service name "+say.Quote(name.Value)+" has no unit suffix", "write "+say.Quote(name.Value+".service"))
	}
}
