package installrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/install"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var invalidNetwork = &rule.Rule{
	ID:       "install/invalid-network",
	Severity: fault.Error,
	Summary:  "A network of the cluster is malformed, too small, or overlaps another",
	Explanation: `The machine, pod and service networks must be apart from each other and from OVN-Kubernetes' own, and
the defaults count: 10.0.0.0/16, 10.128.0.0/14 and 172.30.0.0/16. The assisted service also wants 128 pod addresses
for each node. A third party's network plugin needs its manifests.`,
	Bad:   noPlatform + "networking: {machineNetwork: [{cidr: 10.130.4.0/24}]}",
	Good:  noPlatform + machineNetwork,
	Check: reports(install.BadNetwork),
}

var addressFamily = &rule.Rule{
	ID:       "install/address-family",
	Severity: fault.Error,
	Summary:  "The cluster's networks do not agree on IPv4 and IPv6",
	Explanation: `The service networks decide the families. The machine and pod networks need the same ones, in the same
order. The assisted service takes one machine network of each family, unless the load balancer is the user's.`,
	Bad:   noPlatform + "networking: {serviceNetwork: [172.30.0.0/16, fd02::/112]}",
	Good:  noPlatform + "networking: {serviceNetwork: [172.30.0.0/16]}",
	Check: reports(install.BadFamily),
}

var virtualAddress = &rule.Rule{
	ID:       "install/virtual-address",
	Severity: fault.Error,
	Summary:  "A virtual address of the API or of ingress is missing, taken, or outside the machine network",
	Explanation: `Unless the load balancer is the user's, the hosts themselves answer for the two. So they must differ,
lie in the machine network, and be neither a host's own address nor the broadcast address.`,
	Bad:   installConfig + machineNetwork + "platform: {baremetal: {apiVIPs: [192.0.2.5], ingressVIPs: [192.0.2.5]}}",
	Good:  installConfig + machineNetwork + "platform: {baremetal: {apiVIPs: [192.0.2.5], ingressVIPs: [192.0.2.6]}}",
	Check: reports(install.BadVIP),
}

var mirrorSource = &rule.Rule{
	ID:       "install/mirror-source",
	Severity: fault.Warning,
	Summary:  "The mirrors do not cover the release",
	Explanation: `A release is one image in ocp-release, and its components in ocp-v4.0-art-dev. A disconnected install
needs a mirror for both, under exactly those names.`,
	Bad:   mirrors,
	Good:  mirrors + releaseMirror + "[mirror.example.com:8443/ocp/release-images]",
	Check: reports(install.MirrorSource),
}

var mirrorCredentials = &rule.Rule{
	ID:       "install/mirror-credentials",
	Severity: fault.Warning,
	Summary:  "The pull secret has no credentials for the mirror of the release",
	Explanation: `Credentials go by the mirror's host and port, just as they are written. Those for quay.io are not sent
to a mirror of it. Ignore this rule for a registry that lets anyone pull.`,
	Bad:   mirrors + releaseMirror + "[mirror.example.com/ocp/release-images]",
	Good:  mirrors + releaseMirror + "[mirror.example.com:8443/ocp/release-images]",
	Check: reports(install.MirrorLogin),
}

var mirrorTrust = &rule.Rule{
	ID:       "install/mirror-trust",
	Severity: fault.Warning,
	Summary:  "The release is mirrored, and the install trusts no private authority",
	Explanation: `Without additionalTrustBundle the hosts trust only the public authorities. It is a warning for a mirror
on a port of its own, an IP address or a private domain, and otherwise an info.`,
	Bad:           noPlatform + "imageDigestSources: [{source: quay.io, mirrors: [mirror.example.com:8443/quay]}]",
	Good:          noPlatform,
	OfCredentials: true,
	Check:         reports(install.MirrorTrust),
}

var proxy = &rule.Rule{
	ID:       "install/proxy",
	Severity: fault.Warning,
	Summary:  "The proxy is refused, or the cluster's own traffic goes through it",
	Explanation: `The installer exempts the machine, pod and service networks and api-int, and nothing else of the
cluster's. So machineNetwork must be the nodes' real one, and noProxy needs any other subnet of theirs, and the
cluster's domain. The assisted service refuses a repeated entry from 4.19.`,
	Bad:   noPlatform + "proxy: {httpProxy: 'http://proxy.example.com:3128', noProxy: .example.com}",
	Good:  noPlatform + machineNetwork + "proxy: {httpProxy: 'http://proxy.example.com:3128', noProxy: .example.com}",
	Check: reports(install.BadProxy),
}
