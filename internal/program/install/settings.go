package install

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

func (k *checker) checkInstallConfig() {
	k.checkSchema(k.Config, schema.Lookup("installer", "InstallConfig"), forgiving, "")
	k.checkOmitted(k.Config)
	k.checkVersion(k.Config, "v1", "v1beta3", "v1beta4")
	for _, needed := range []Value{k.Name, k.BaseDomain} {
		k.require(needed, "the install config").unsureIf(!k.in.Install)
	}
	// It is kept out of Git, and added for the install.
	k.require(k.Config.Get("pullSecret"), "the install config").Doubted(fault.Unlikely)
	k.checkSSHKey()
	k.checkFeatureGates()
	k.checkPublishing()
	k.checkPlatform()
	k.checkPools()
	k.checkCapabilities(k.Config.Get("capabilities"))
}

// require reports a setting that is absent. Otherwise the draft is of no fault.
func (k *checker) require(v Value, owner string) draft {
	isUnwritten := v.guessed && v.Node == nil && !k.in.MayRender(v.at, v.Key)
	if !v.IsAbsent() && !isUnwritten {
		return draft{&fault.Fault{}, k.in.Target}
	}
	missing := k.refuse(Missing, v, owner+" has no "+v.Key, "add "+v.Key)
	missing.unsureIf(isUnwritten)
	return missing
}

func (k *checker) checkVersion(config Value, versions ...string) {
	if v := config.Get("apiVersion"); v.Text() != "" && !slices.Contains(versions, v.Text()) {
		k.refuse(BadValue, v, "the installer cannot read the apiVersion "+say.Quote(v.Text()), "write "+versions[0])
	}
}

// checkOmitted looks for the marker that Ansible's omit leaves in a template's output.
func (k *checker) checkOmitted(config Value) {
	const marker = "__omit_place_holder__"
	if !strings.Contains(config.Node.Span().Text.Data, marker) {
		return
	}
	for n := range config.Node.Walk() {
		if strings.HasPrefix(n.Str(), marker) && !n.Span().IsRendered() {
			k.fail(BadValue, n.Span(), "this value is the placeholder that Ansible's omit leaves in a template",
				"the installer takes it for a real value", "leave the key out, with a condition round its line")
		}
	}
}

// longestName leaves room in a DNS label for what the installer adds to a cluster's name.
const longestName = 54

func (k *checker) checkNames() {
	const subdomain = "use lower-case letters, digits, hyphens and dots, with a letter or a digit at each end"
	name, domain := k.Name.Text(), k.BaseDomain.Text()
	invalid := func(reason, hint string) draft {
		return k.refuse(BadValue, k.Name, "the cluster's name "+say.Quote(name)+" "+reason, hint)
	}
	switch {
	case name == "":
	case !label.IsDNSSubdomain(name):
		invalid("is not a DNS name", subdomain)
	case len(name) > longestName:
		invalid("is too long", "use at most "+strconv.Itoa(longestName)+" characters")
	case strings.Contains(name, ".") && lists.Get("platforms.name-without-dots").Has(k.Platform):
		invalid("has a dot, which platform "+k.Platform+" does not allow",
			"move what follows the dot to baseDomain").on("refuses-dotted-name")
	case name[0] < 'a' && lists.Get("platforms.name-starts-with-letter").Has(k.Platform):
		invalid("starts with a digit, which platform "+k.Platform+" does not allow", "start it with a letter")
	}
	if domain != "" && !isDomain(domain) {
		k.refuse(BadValue, k.BaseDomain, "baseDomain "+say.Quote(domain)+" is not a DNS name", subdomain)
	}
}

func isDomain(name string) bool { return label.IsDNSSubdomain(strings.TrimSuffix(name, ".")) }

func (k *checker) checkSSHKey() {
	keys := k.Config.Get("sshKey")
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(keys.Text()))
	if err != nil {
		return
	}
	if k.Config.Get("fips").Node.IsTrue() {
		if key.Type() != ssh.KeyAlgoRSA && !strings.HasPrefix(key.Type(), "ecdsa-") {
			k.refuse(BadValue, keys, "sshKey is of type "+key.Type()+", which FIPS mode does not allow",
				"use an RSA or an ECDSA key: ssh-keygen -t ecdsa").on("checks-fips-key")
		}
		return
	}
	for line := range keys.Node.Text().Lines() {
		_, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line.String()))
		if err != nil && line.Trim().String() != "" {
			k.refuse(BadValue, Value{at: line}, "this line of sshKey is not a public key, as each must be",
				"leave only whole keys, one on each line").onlyOn("checks-every-key")
		}
	}
}

func (k *checker) checkFeatureGates() {
	const custom = "CustomNoUpgrade"
	gates, set := k.Config.Get("featureGates"), k.Config.Get("featureSet")
	if len(gates.Items()) > 0 && (set.IsAbsent() || set.Text() != "" && set.Text() != custom) {
		k.refuse(BadValue, gates, "featureGates needs featureSet: "+custom,
			"remove it, or choose that set, with which a cluster cannot be upgraded")
	}
	for _, gate := range gates.Items() {
		_, enabled, _ := strings.Cut(gate.Text(), "=")
		if _, err := strconv.ParseBool(enabled); err != nil && gate.Text() != "" {
			k.refuse(BadValue, gate, "the feature gate "+say.Quote(gate.Text())+" is not NAME=true or NAME=false",
				"end it with =true or =false")
		}
	}
}

func (k *checker) checkPublishing() {
	publish, strategy := k.Config.Get("publish"), k.Config.Get("operatorPublishingStrategy")
	unsupported := "publish: " + publish.Text() + " is not supported by platform " + k.Platform
	switch {
	case k.Platform == "":
	case publish.Text() == "Internal" && !lists.Get("platforms.internal").Has(k.Platform):
		k.refuse(BadPlatform, publish, unsupported, "remove publish").onlyOn("checks-publish")
	case publish.Text() == "Mixed" && k.Platform != azure:
		k.refuse(BadPlatform, publish, unsupported, "remove publish")
	case publish.Text() == "Mixed":
		k.require(strategy, "an install config with publish: Mixed")
	case strategy.IsGiven() && (publish.IsAbsent() || publish.Text() != ""):
		k.refuse(BadValue, strategy, "operatorPublishingStrategy needs publish: Mixed", "remove it, or set publish: Mixed")
	}
}

func (k *checker) checkNTPSources() {
	for _, v := range slices.Concat(k.NTPSources.Items(), k.Config.Get("platform", bareMetal, "additionalNTPServers").Items()) {
		// A hub joins the sources with commas before it checks them.
		for server := range strings.SplitSeq(v.Text(), ",") {
			isList := server != v.Text() && k.Method != Hub
			if _, err := netip.ParseAddr(server); isList || server != "" && err != nil && !isDomain(server) {
				k.refuse(BadValue, v, "the NTP source "+say.Quote(v.Text())+" is no domain name or IP address",
					"write one server in each item, in lower case and with no scheme or port")
				break
			}
		}
	}
}

func (k *checker) checkAgentConfig() {
	config := k.AgentConfig
	k.checkSchema(config, schema.Lookup("installer", "AgentConfig"), strict, "")
	k.checkOmitted(config)
	k.checkVersion(config, "v1beta1", "v1alpha1")
	k.require(config.Get("apiVersion"), "the agent config").Hint = "add apiVersion: v1beta1"
	base := config.Get("bootArtifactsBaseURL")
	if address, err := url.Parse(base.Text()); base.Text() != "" && (err != nil || !address.IsAbs()) {
		k.refuse(BadValue, base, "bootArtifactsBaseURL is not a URL", "start it with http:// or https://")
	}
	if k.Config.Node != nil {
		k.checkAgentPlatform()
		k.checkIgnored()
	}
}

// checkIgnored reports what install-config.yaml says to no effect in an agent-based install.
func (k *checker) checkIgnored() {
	ignored := func(v Value, what, hint string) {
		k.warn(Ignored, v.At(), what, "the agent-based installer ignores it", hint)
	}
	for _, pool := range k.pools() {
		if v := pool.Get("hyperthreading"); v.Text() == "Disabled" {
			ignored(v, "hyperthreading stays enabled",
				"turn it off in the firmware, or with the kernel argument nosmt in a MachineConfig")
		}
	}
	hasHints := func(h *Host) bool { return !h.DiskHints.IsAbsent() }
	if v := k.Config.Get("bootstrapInPlace", "installationDisk"); v.IsGiven() && !k.HostList.open &&
		!slices.ContainsFunc(k.Hosts, hasHints) {
		ignored(v.keyAt(), "installationDisk does not choose the disk", "give the host rootDeviceHints in agent-config.yaml")
	}
	others := k.Config.Get("platform", bareMetal, "hosts")
	if others.Node == k.HostList.Node || k.HostList.open {
		return
	}
	for _, key := range [...]string{"rootDeviceHints", "networkConfig"} {
		isRepeated := func(h *Host) bool { return !h.Entry.Get(key).IsAbsent() }
		if slices.ContainsFunc(k.Hosts, isRepeated) {
			continue
		}
		for _, host := range others.Items() {
			if v := host.Get(key); v.IsGiven() {
				ignored(v.keyAt(), key+" is given for a host in install-config.yaml, whose hosts are not used",
					"move it to the host in agent-config.yaml")
			}
		}
	}
}

// checkSpec is for what only the kinds of a hub and of cluster-manifests/ have.
func (k *checker) checkSpec() {
	if k.kind == siteConfig {
		k.require(k.Name, "the cluster").Doubted(k.doubtOfOverlay())
	}
	k.checkOverrides(k.Spec.Get("installConfigOverrides"))
	for _, h := range k.Hosts {
		k.checkInstallerArgs(h.Entry.Get("installerArgs"))
	}
	if k.kind != agentClusterInstall {
		k.checkSiteRoles()
		return
	}
	choice := k.Networking.Get("userManagedNetworking")
	if choice.Node.IsFalse() && (k.Platform == none || k.Platform == external) {
		k.refuse(BadPlatform, choice, "platform "+k.Platform+" needs user-managed networking", "write true, or remove the key")
	}
	k.checkControlPlaneSize()
}

// parseJSON returns what a string holds, or nil. It reports one that is not JSON.
func (k *checker) parseJSON(v Value, hint string) *source.Node {
	if !v.Node.Is(source.String) || v.Text() == "" || template.Holds(v.Text()) {
		return nil
	}
	root, err := source.ParseJSON(v.Node.Text())
	if err != nil {
		k.refuse(BadValue, v, v.Key+" is not valid JSON", hint)
		return nil
	}
	return root
}

// checkOverrides judges the JSON that a hub lays over the install config which it writes.
func (k *checker) checkOverrides(v Value) {
	root := k.parseJSON(v, `write one JSON object, as in '{"fips": true}'`)
	if root == nil {
		return
	}
	k.checkSchema(document(root, true), schema.Lookup("installer", "InstallConfig"), strict, v.Key)
	k.checkCapabilities(document(root, false).Get("capabilities"))
}

func (k *checker) checkInstallerArgs(v Value) {
	const hint = `write a JSON list of strings, as in '["--append-karg", "nosmt"]'`
	root := k.parseJSON(v, hint)
	if root != nil && !root.Is(source.List) {
		k.refuse(BadValue, v, "installerArgs is not a list", hint)
	}
}
