package installrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/install"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const siteNamespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: site}"

var unreadManifest = &rule.Rule{
	ID:       "install/unread-manifest",
	Severity: fault.Error,
	Summary:  "A file in cluster-manifests/ is none that the agent-based installer reads",
	Explanation: `The installer reads six files from that folder, each by its name, and says nothing of the others.
Manifests for the new cluster go in openshift/.`,
	Bad:   noPlatform + machineNetwork + oneNode + dhcpHost + "-- cluster-manifests/site.yaml --\n" + siteNamespace,
	Good:  noPlatform + machineNetwork + oneNode + dhcpHost + "-- openshift/site.yaml --\n" + siteNamespace,
	Check: reports(install.Unread),
}

var unknownKey = &rule.Rule{
	ID:       "install/unknown-key",
	Severity: fault.Error,
	Summary:  "A file of an install has a key that its reader does not know, or has one twice",
	Explanation: `The keys are those of each release's own types. openshift-install refuses an unknown one in
agent-config.yaml and cluster-manifests/. In install-config.yaml it does so on 4.10 to 4.13 and from 4.22, and
otherwise names the first alone and goes on. A hub drops one from a SiteConfig or a ClusterInstance.`,
	Bad:        dhcpHost + "  rootDeviceHint: {deviceName: /dev/sdb}",
	Good:       dhcpHost + "  rootDeviceHints: {deviceName: /dev/sdb}",
	Structural: true,
	Check:      reports(install.UnknownKey),
}

var wrongType = &rule.Rule{
	ID:       "install/wrong-type",
	Severity: fault.Error,
	Summary:  "A setting of an install is of the wrong type",
	Explanation: `The installer cannot decode a string where it wants a list, a map, a number or a boolean. Where it wants
a string it takes a number, but prints it anew: a WWN such as 0x5000c500a1b2c3d4 comes out in decimal.`,
	Bad:   dhcpHost + "  rootDeviceHints: {wwn: 0x5000c500a1b2c3d4}",
	Good:  dhcpHost + `  rootDeviceHints: {wwn: "0x5000c500a1b2c3d4"}`,
	Check: reports(install.WrongType),
}

var invalidValue = &rule.Rule{
	ID:       "install/invalid-value",
	Severity: fault.Error,
	Summary:  "A setting of an install has a value that is refused",
	Explanation: `This covers choices, the cluster's name and domain, addresses, NTP sources, feature gates, the type of the
SSH key under FIPS, a BMC's driver, and the JSON that a hub takes in a string.`,
	Bad:   noPlatform + "controlPlane: {architecture: x86_64}",
	Good:  noPlatform + "controlPlane: {architecture: amd64}",
	Check: reports(install.BadValue),
}

var missingSetting = &rule.Rule{
	ID:       "install/missing-setting",
	Severity: fault.Error,
	Summary:  "A setting that an install needs is absent",
	Explanation: `Nothing follows from what a template lacks. An absent pull secret is only an info, since it is kept out
of Git.`,
	Bad:   installConfig + "platform: {aws: {}}",
	Good:  installConfig + "platform: {aws: {region: eu-west-1}}",
	Check: reports(install.Missing),
}

var invalidPlatform = &rule.Rule{
	ID:       "install/invalid-platform",
	Severity: fault.Error,
	Summary:  "The platform is not one, or does not fit the rest of the install",
	Explanation: `An install config names exactly one platform, and a key with nothing after it names none. The agent-based
installer supports only some, and a single node only on none or external. Each platform has its own demands, such
as a provisioning network that fits its BMCs, or full paths in vCenter.`,
	Bad:   installConfig + "platform:\n  none:",
	Good:  installConfig + "platform:\n  none: {}",
	Check: reports(install.BadPlatform),
}

var invalidPool = &rule.Rule{
	ID:       "install/invalid-pool",
	Severity: fault.Error,
	Summary:  "A machine pool has a name, a size or an architecture that is refused",
	Explanation: `A pool with no replicas has three, and so has the worker pool if compute is left out. An agent-based
single node can have none. A control plane of two needs an arbiter or fencing.`,
	Bad:   noPlatform + machineNetwork + "controlPlane: {replicas: 1}\n" + dhcpHost,
	Good:  noPlatform + machineNetwork + oneNode + dhcpHost,
	Check: reports(install.BadPool),
}

var missingCapability = &rule.Rule{
	ID:       "install/capability",
	Severity: fault.Error,
	Summary:  "A capability that the release needs is left out, or one is too new for it",
	Explanation: `Each release makes more of the cluster optional, so a list that was enough for one may be refused by
the next: marketplace needs OperatorLifecycleManager from 4.15, and every cluster needs Ingress from 4.16.`,
	Bad:   "--openshift 4.16\n" + noPlatform + "capabilities: {baselineCapabilitySet: None}",
	Good:  "--openshift 4.16\n" + noPlatform + "capabilities: {baselineCapabilitySet: None, additionalEnabledCapabilities: [Ingress]}",
	Check: reports(install.BadCapability),
}

var ignoredSetting = &rule.Rule{
	ID:       "install/ignored-setting",
	Severity: fault.Warning,
	Summary:  "The agent-based installer ignores a setting of install-config.yaml",
	Explanation: `It takes no hyperthreading and no bootstrapInPlace. It takes the hosts of install-config.yaml only from
4.15, and only if agent-config.yaml lists none.`,
	Bad:   noPlatform + machineNetwork + oneNode + "bootstrapInPlace: {installationDisk: /dev/sdb}\n" + dhcpHost,
	Good:  noPlatform + machineNetwork + oneNode + dhcpHost + "  rootDeviceHints: {deviceName: /dev/sdb}",
	Check: reports(install.Ignored),
}
