package installrule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

const (
	head = `-- install-config.yaml --
apiVersion: v1
baseDomain: example.com
metadata: {name: site}
pullSecret: '{"auths": {"mirror.example.com:8443": {"auth": "cm9ib3Q6ZXhhbXBsZQ=="}}}'
`
	networks = `networking:
  networkType: OVNKubernetes
  machineNetwork: [{cidr: 192.0.2.0/24}]
  clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}]
  serviceNetwork: [172.30.0.0/16]
`
	pools = "controlPlane: {name: master, replicas: 3}\ncompute: [{name: worker, replicas: 1}]\n"
	vips  = "baremetal: {apiVIPs: [192.0.2.5], ingressVIPs: [192.0.2.6]}"
)

// network is the NMState of host 10, 11 and so on.
func network(n int) string {
	return fmt.Sprintf(`{interfaces: [{name: eno1, type: ethernet, ipv4: {enabled: true, address: [{ip: 192.0.2.%d, prefix-length: 24}]}}], `+
		`dns-resolver: {config: {server: [192.0.2.2]}}, %s}`, n, route)
}

const route = "routes: {config: [{destination: 0.0.0.0/0, next-hop-address: 192.0.2.1, next-hop-interface: eno1}]}"

// fourHosts writes three masters and a worker. The format takes a number, a role and a network.
func fourHosts(format string) (hosts string) {
	for i, role := range []string{"master", "master", "master", "worker"} {
		hosts += fmt.Sprintf(format, 10+i, role, network(10+i))
	}
	return hosts
}

const table = `[{name: eno1, macAddress: "00:00:5e:00:53:%[1]d"}]`

var (
	userProvided = head + networks + pools + "platform: {none: {}}\n"
	agent        = head + networks + pools + "platform: {" + vips + "}\n" +
		"-- agent-config.yaml --\napiVersion: v1beta1\nrendezvousIP: 192.0.2.10\nhosts:\n" +
		fourHosts("- {hostname: node-%[1]d, role: %[2]s, interfaces: "+table+", networkConfig: %[3]s}\n")
	provisioned = head + networks + pools + `platform:
  baremetal:
    apiVIPs: [192.0.2.5]
    ingressVIPs: [192.0.2.6]
    provisioningNetwork: Disabled
    hosts:
` + fourHosts(`    - {name: node-%[1]d, role: %[2]s, bootMACAddress: "00:00:5e:00:53:%[1]d", networkConfig: %[3]s, `+
		`bmc: {address: "redfish-virtualmedia://198.51.100.%[1]d/", username: admin, password: hunter-two}}`+"\n")
	nodes = fourHosts(`      - {hostName: node-%[1]d, role: %[2]s, bootMACAddress: "00:00:5e:00:53:%[1]d", bmcCredentialsName: {name: bmc}, ` +
		`bmcAddress: "redfish://198.51.100.%[1]d/", nodeNetwork: {interfaces: ` + table + ", config: %[3]s}, REFS}\n")
	site = `    clusterName: site
    apiVIPs: [192.0.2.5]
    ingressVIPs: [192.0.2.6]
    machineNetwork: [{cidr: 192.0.2.0/24}]
    clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}]
    nodes:
`
	siteConfig = "-- site.yaml --\napiVersion: ran.openshift.io/v1\nkind: SiteConfig\nmetadata: {name: site}\nspec:\n  clusters:\n" +
		"  - serviceNetwork: [172.30.0.0/16]\n" + site + strings.ReplaceAll(nodes, ", REFS", "")
	templates       = "templateRefs: [{name: ai-cluster-templates-v1, namespace: hub}]"
	clusterInstance = "-- site.yaml --\napiVersion: siteconfig.open-cluster-management.io/v1alpha1\nkind: ClusterInstance\n" +
		"metadata: {name: site}\nspec:\n    baseDomain: example.com\n    clusterImageSetNameRef: img\n    pullSecretRef: {name: pull}\n    " +
		templates + "\n    serviceNetwork: [{cidr: 172.30.0.0/16}]\n" + site + strings.ReplaceAll(nodes, "REFS", templates)
	manifests = `-- cluster-manifests/agent-cluster-install.yaml --
apiVersion: extensions.hive.openshift.io/v1beta1
kind: AgentClusterInstall
metadata: {name: site}
spec:
  clusterDeploymentRef: {name: site}
  apiVIP: 192.0.2.5
  ingressVIP: 192.0.2.6
  provisionRequirements: {controlPlaneAgents: 3, workerAgents: 1}
  networking: {machineNetwork: [{cidr: 192.0.2.0/24}], serviceNetwork: [172.30.0.0/16]}
-- cluster-manifests/infraenv.yaml --
apiVersion: agent-install.openshift.io/v1beta1
kind: InfraEnv
metadata: {name: site}
spec: {clusterRef: {name: site}, pullSecretRef: {name: pull}, nmStateConfigLabelSelector: {matchLabels: {cluster: site}}}
-- cluster-manifests/nmstateconfig.yaml --
` + fourHosts("---\napiVersion: agent-install.openshift.io/v1beta1\nkind: NMStateConfig\n"+
		"metadata: {name: %[2]s-%[1]d, labels: {cluster: site}}\nspec: {interfaces: "+table+", config: %[3]s}\n")
	onHub = strings.ReplaceAll(manifests, "cluster-manifests/", "")
)

// change is a sound input with each old text replaced, and the install/ findings that it must give.
type change struct {
	release, want string
	oldNew        []string
}

func on(release, want string, oldNew ...string) change { return change{release, want, oldNew} }

// add is a change that puts lines into the install config.
func add(release, want, lines string) change {
	return on(release, want, "baseDomain:", lines+"\nbaseDomain:")
}

func check(t *testing.T, sound string, changes ...change) {
	t.Helper()
	for _, c := range append(changes, on("", ""), on("4.16", ""), on("4.22", "")) {
		input := sound
		for pair := range slices.Chunk(c.oldNew, 2) {
			if !strings.Contains(input, pair[0]) {
				t.Fatalf("the input has no %q", pair[0])
			}
			input = strings.ReplaceAll(input, pair[0], pair[1])
		}
		if c.release != "" {
			input = "--openshift " + c.release + "\n" + input
		}
		var got, messages []string
		for _, f := range ruletest.Check(t, input) {
			if name, isOurs := strings.CutPrefix(f.Rule, "install/"); isOurs {
				got = append(got, string(f.Severity)+" "+name)
				messages = append(messages, f.Message)
			}
			if text := fmt.Sprint(f); strings.Contains(text, "hunter-two") || strings.Contains(text, "cm9ib3Q6") {
				t.Errorf("%q: a secret is in %s", c.oldNew, text)
			}
		}
		slices.Sort(got)
		if strings.Join(slices.Compact(got), ", ") != c.want {
			t.Errorf("%q on %q: got %q, want %q\n%s", c.oldNew, c.release, got, c.want, strings.Join(messages, "\n"))
		}
	}
}

func TestKeysAndTypesGoByTheRelease(t *testing.T) {
	check(t, userProvided,
		add("4.16", "warning unknown-key", "fisp: true"),
		add("4.12", "error unknown-key", "fisp: true"),
		add("4.22", "error unknown-key", "fisp: true"),
		add("", "warning unknown-key", "fisp: true"),
		add("4.16", "", "FIPS: true"),
		add("4.16", "warning unknown-key", "osImageStream: rhel-9"),
		add("", "", "osImageStream: rhel-9"),
		add("4.16", "error unknown-key", "fips: true\nfips: true"),
		add("", "error wrong-type", `fips: "true"`),
		on("", "", "name: site", "name: 42"),
		on("", "warning wrong-type", "name: site", "name: 0x2a"),
		on("", "error invalid-value", "name: master,", "hyperthreading: enabled,"),
		on("", "", "name: master,", "architecture: s390x,"),
		on("4.16", "warning unknown-key", "none: {}", "aws: {region: eu-west-1, userTag: {a: b}}"),
		on("4.16", "warning invalid-value", "none: {}", "aws: {region: eu-west-1, lbType: nlb}"),
	)
	check(t, agent,
		on("4.16", "error unknown-key", "rendezvousIP:", "minimalISO: true\nrendezvousIP:"),
		on("4.18", "", "rendezvousIP:", "minimalISO: true\nrendezvousIP:"),
		on("", "error invalid-value", "role: worker", "role: infra"),
		on("", "error invalid-value", "apiVersion: v1beta1", "apiVersion: v1"),
	)
	check(t, "-- agent-config.yaml --\napiVersion: v1beta1\nkind: AgentConfig\nrendezvousIP: 192.0.2.10\nhosts: []\n",
		on("", "error wrong-type", "[]", "banana"),
		on("", "", "[]", "banana", "rendezvousIP", "model", "v1beta1", "tools.example.com/v1"),
	)
}

func TestWhatTheInstallerRefusesAtOnce(t *testing.T) {
	const capabilities = "capabilities: {baselineCapabilitySet: None, additionalEnabledCapabilities: "
	check(t, userProvided,
		on("", "error invalid-network, error invalid-pool, error invalid-value",
			"name: site", "name: Site", "name: worker", "name: infra", "192.0.2.0/24", "192.0.2.1/24"),
		on("", "", "name: site", "name: site.east"),
		on("", "error invalid-platform", "none: {}", "none: {}, aws: {region: eu-west-1}"),
		on("4.16", "error unknown-key", "none: {}", "vmware: {}"),
		on("", "error missing-setting", "none: {}", "gcp: {region: europe-west1, network: shared}"),
		on("", "error invalid-pool", "name: worker,", "name: worker, platform: {aws: {}},"),
		on("4.19", "error invalid-pool", "replicas: 3", "replicas: 2"),
		on("4.20", "", "replicas: 3}", "replicas: 2}\narbiter: {replicas: 1}"),
		add("4.16", "error invalid-platform", "publish: Internal"),
		add("", "error invalid-platform", "credentialsMode: Manual"),
		add("", "warning invalid-pool", "bootstrapInPlace: {installationDisk: /dev/sda}"),
		add("", "error invalid-value", "featureGates: [A=true]"),
		add("", "", "featureSet: CustomNoUpgrade\nfeatureGates: [A=true]"),
		add("4.14", "", capabilities+"[marketplace]}"),
		add("4.15", "error capability", capabilities+"[marketplace]}"),
		add("", "info capability", capabilities+"[marketplace]}"),
		add("4.15", "error capability", capabilities+"[Ingress]}"),
		add("4.18", "", capabilities+"[Ingress, marketplace, OperatorLifecycleManager]}"),
		on("", "error invalid-network", "192.0.2.0/24", "172.30.1.0/24"),
		on("", "error invalid-network", ", hostPrefix: 23", ""),
		on("", "", ", hostPrefix: 23", "", "OVNKubernetes", "Calico"),
		on("", "", "hostPrefix: 23", "hostPrefix: 26"),
		on("4.19", "error invalid-network", "192.0.2.0/24", "100.64.1.0/24"),
		on("4.19", "", "192.0.2.0/24", "100.64.1.0/24", "networking:", "networking:\n  ovnKubernetesConfig: {ipv4: {internalJoinSubnet: 100.70.0.0/16}}"),
		on("4.15", "error invalid-network", "OVNKubernetes", "OpenShiftSDN"),
		on("4.14", "", "OVNKubernetes", "OpenShiftSDN"),
		on("", "error address-family", "[172.30.0.0/16]", "[172.30.0.0/16, fd02::/112]"),
	)
	check(t, provisioned,
		on("", "error host-count", "replicas: 1", "replicas: 2"),
		on("", "", "replicas: 1", "replicas: 0"),
		on("4.16", "warning unknown-key", "password:", "pasword:"),
		on("", "warning unreachable-host", ", "+route, ""),
		on("", "warning repeated-host", "role: master", "role: master, rootDeviceHints: {wwn: '0x5000c500a1b2c3d4'}"),
		add("4.18", "warning capability", capabilities+"[Ingress, baremetal]}"),
		on("", "error repeated-host", "198.51.100.11", "198.51.100.10"),
		on("", "error invalid-platform", "redfish-virtualmedia:", "ipmi:"),
		on("", "", "redfish-virtualmedia:", "ipmi:", "Disabled", "Managed"),
		on("", "error invalid-value", "redfish-virtualmedia:", "redfish-virtual-media:"),
		on("", "error invalid-network", "provisioningNetwork: Disabled", "provisioningNetworkCIDR: 192.0.2.0/25"),
		on("", "error invalid-platform", "provisioningNetwork: Disabled", "provisioningDHCPRange: 172.23.0.10,172.23.0.20"),
		on("", "error virtual-address", "[192.0.2.5]", "[198.51.100.5]"),
		on("", "", "[192.0.2.5]", "[198.51.100.5]\n    loadBalancer: {type: UserManaged}"),
		on("", "", "cidr: 192.0.2.0/24}", "cidr: 192.0.2.0/24}, {cidr: 203.0.113.0/24}"),
	)
	check(t, strings.Replace(userProvided, "{none: {}}", `
  vsphere:
    vcenters: [{server: vc.example.com, datacenters: [east]}]
    failureDomains:
    - {name: a, region: r, zone: z, server: "vc.example.com",
       topology: {datacenter: east, computeCluster: /east/host/one, datastore: /east/datastore/one, networks: [vm]}}`, 1),
		on("", "error invalid-platform", `"vc.example.com"`, "vc2.example.com"),
		on("", "error invalid-platform", "/east/host/one", "/east/one"),
		on("", "", "/east/host/one", "one"),
		on("", "error virtual-address", "  vsphere:", "  vsphere:\n    apiVIPs: [192.0.2.5]"),
	)
}

// Whichever files list the hosts, the same mistakes in them are found.
func TestHostsAgainstEachOtherAndTheCluster(t *testing.T) {
	const second = "{name: eno2, type: ethernet, ipv4: {enabled: true, address: [{ip: 192.0.2.99, prefix-length: 25}]}}"
	for name, sound := range map[string]string{
		"agent": agent, "SiteConfig": siteConfig, "ClusterInstance": clusterInstance, "cluster-manifests": manifests, "hub": onHub,
	} {
		t.Run(name, func(t *testing.T) {
			check(t, sound,
				on("", "error repeated-host", "192.0.2.12", "192.0.2.11"),
				on("", "error repeated-host", "5e:00:53:12", "5E:00:53:11"),
				on("", "error mac-table", "00:00:5e:00:53:12", "00:00:5e:53:12"),
				on("", "error virtual-address", "192.0.2.5", "192.0.2.11"),
				on("", "error virtual-address", "192.0.2.5", "192.0.2.255"),
				on("", "error virtual-address", "192.0.2.5", "192.0.2.1"),
				on("", "error outside-machine-network", "192.0.2.12", "203.0.113.12"),
				on("", "warning outside-machine-network", "192.0.2.12, prefix-length: 24", "192.0.2.12, prefix-length: 23"),
				on("", "info outside-machine-network", "prefix-length: 24", "prefix-length: 26"),
				on("", "error outside-machine-network", "prefix-length: 24", "prefix-length: 29"),
				on("", "error unreachable-host", ", "+route, ""),
				on("", "", ", "+route, "", "enabled: true", "enabled: true, dhcp: true"),
				on("", "warning unreachable-host", "dns-resolver: {config: {server: [192.0.2.2]}}, ", ""),
				on("", "error unreachable-host", "192.0.2.11, prefix-length: 24}]}}", "192.0.2.11, prefix-length: 24}]}}, "+second),
				on("4.17", "error mac-table", "name: eno1, type", "name: eth0, type", "interface: eno1", "interface: eth0"),
				on("4.16", "warning mac-table", "name: eno1, type", "name: eth0, type", "interface: eno1", "interface: eth0"),
				on("4.17", "", "name: eno1, type", "name: ens3, type", "interface: eno1", "interface: ens3"),
				on("", "error address-family", "cidr: 192.0.2.0/24}", "cidr: 192.0.2.0/24}, {cidr: 203.0.113.0/24}"),
			)
		})
	}
	for _, sound := range []string{agent, siteConfig, clusterInstance} {
		check(t, sound,
			on("", "error repeated-host", "node-11", "node-10"),
			on("", "error invalid-hostname", "node-11", "Node-11"),
			on("", "error invalid-hostname", "node-11", "localhost"),
			on("", "error invalid-network", "hostPrefix: 23", "hostPrefix: 26"),
			on("", "error invalid-network", "10.128.0.0/14", "10.128.0.0/22"),
			on("", "error wrong-type", "role: worker", "role: worker, rootDeviceHints: {wwn: 0x5000c500a1b2c3d4}"),
			on("", "error root-device-hint", "role: worker", "role: worker, rootDeviceHints: {deviceName: sda}"),
		)
	}
}

func TestTheAgentsOwnDemands(t *testing.T) {
	const proxy = "proxy: {httpProxy: 'http://admin:hunter-two@proxy.example.com:3128', noProxy: "
	check(t, agent,
		on("", "error rendezvous", "rendezvousIP: 192.0.2.10", "rendezvousIP: 192.0.2.80"),
		on("", "error rendezvous", "rendezvousIP: 192.0.2.10", "rendezvousIP: 192.0.2.13"),
		on("", "", "rendezvousIP: 192.0.2.10\n", ""),
		on("", "error host-count", "replicas: 1", "replicas: 0"),
		on("", "warning host-count", "compute: [{name: worker, replicas: 1}]\n", ""),
		on("", "", "role: master, ", "", "role: worker, ", ""),
		on("", "warning invalid-hostname", "node-11", "node_11"),
		on("", "", vips, "none: {}", "192.0.2.13", "203.0.113.13"),
		on("", "error outside-machine-network", vips, "none: {}", "  machineNetwork: [{cidr: 192.0.2.0/24}]\n", ""),
		on("4.13", "error invalid-platform", vips, "none: {}"),
		on("", "error invalid-platform", vips, "aws: {region: eu-west-1}"),
		on("", "error outside-machine-network", "/24}]\n", "/24}, {cidr: 2001:db8::/64}]\n",
			"23}]", "23}, {cidr: fd01::/48, hostPrefix: 64}]", "/16]", "/16, fd02::/112]"),
		on("", "warning invalid-network", "OVNKubernetes", "Cilium"),
		on("", "", "OVNKubernetes", "Cilium", "-- agent", "-- openshift/cilium.yaml --\n{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n-- agent"),
		on("", "warning ignored-setting", "name: master,", "hyperthreading: Disabled,"),
		add("4.19", "error proxy", proxy+"'.example.com,.example.com'}"),
		add("4.18", "", proxy+"'.example.com,.example.com'}"),
		add("4.17", "warning proxy", proxy+".example.com}"),
		add("4.17", "", proxy+"192.0.2.0/24}"),
	)
	check(t, manifests,
		on("", "error unread-manifest", "nmstateconfig.yaml", "nmstate.yaml"),
		on("", "error invalid-value", "master-11, labels: {cluster: site}", "master-11, labels: {cluster: other}"),
		on("", "error unknown-key", "ingressVIP:", "holdInstalation: true\n  ingressVIP:"),
	)
}

func TestAHubsOwnDemands(t *testing.T) {
	check(t, clusterInstance,
		on("", "error host-count", "clusterName:", "clusterType: SNO\n    clusterName:"),
		on("", "error invalid-value", "clusterName:", "installConfigOverrides: '{fips: true}'\n    clusterName:"),
		on("", "error unknown-key", "clusterName:", `installConfigOverrides: '{"capabilites": {}}'`+"\n    clusterName:"),
		on("", "", ", "+route, "", "ai-cluster", "ibi-cluster"),
		on("", "warning outside-machine-network", "192.0.2.13", "203.0.113.13"),
	)
	check(t, siteConfig,
		on("", "warning unknown-key", "role: worker", "role: worker, bootmode: UEFI"),
		on("", "info unknown-key", "clusterName:", "clusterType: standard\n    clusterName:"),
	)
}

func TestADisconnectedInstall(t *testing.T) {
	const (
		release    = "- {source: quay.io/openshift-release-dev/ocp-release, mirrors: [mirror.example.com:8443/release]}\n"
		components = "- {source: quay.io/openshift-release-dev/ocp-v4.0-art-dev, mirrors: [mirror.example.com:8443/ocp]}\n"
		trust      = "additionalTrustBundle: ${CA}\n"
		proxy      = "proxy: {httpProxy: 'http://proxy.example.com:3128', noProxy: "
	)
	check(t, userProvided+trust+"imageDigestSources:\n"+release+components,
		on("", "warning mirror-source", release, ""),
		on("", "warning mirror-source", components, ""),
		on("", "", components, "", "/ocp-release", ""),
		on("", "", "quay.io/openshift-release-dev/ocp-release", "registry.ci.openshift.org/ocp/release"),
		on("", "error mirror-source", "quay.io/", "quay.io."),
		on("", "error mirror-source", "8443/ocp", "8443/ocp/"),
		on("", "warning mirror-credentials", "8443/ocp", "5000/ocp"),
		on("", "", `8443"`, `8443/ocp"`, "8443/release", "8443/ocp/release"),
		on("", "warning mirror-trust", trust, ""),
		add("", "warning proxy", proxy+".site.example.com}"),
		add("", "", proxy+".example.com}"),
		on("", "info mirror-trust", trust, "", ":8443", ""),
	)
	check(t, userProvided,
		add("", "", proxy+".example.com}"),
		add("", "", proxy+"'*'}"),
		add("", "warning proxy", proxy+".example.org}"),
		add("", "error proxy", proxy+"'.example.com, .example.org'}"),
		add("", "error proxy", "proxy: {noProxy: .example.com}"),
		add("", "error proxy", "proxy: {httpProxy: 'http://172.30.0.9:3128', noProxy: .example.com}"),
	)
}

func TestAPlaceholderIsNoValue(t *testing.T) {
	check(t, agent,
		on("", "", "192.0.2.0/24", "'${SUBNET}'"),
		on("", "", "192.0.2.11", "'${ADDRESS}'", "192.0.2.12", "'${ADDRESS}'"),
		on("", "", "node-11", "<name>", "node-12", "<name>"),
		on("", "", "replicas: 1", "replicas: '${WORKERS}'"),
		on("", "", "ip: 192.0.2.10", "ip: '${ADDRESS}'"),
		on("", "", "rendezvousIP: 192.0.2.10", "rendezvousIP: 192.0.x.x"),
		on("", "warning invalid-value", "rendezvousIP: 192.0.2.10", "rendezvousIP: FIRSTHOST"),
	)
	check(t, head+networks+pools+"platform: {"+vips+`}
-- agent-config.yaml.j2 --
apiVersion: v1beta1
kind: AgentConfig
rendezvousIP: 192.0.2.10
hosts:
{% for host in hosts %}
- hostname: {{ host.name }}
  role: master
  interfaces: [{name: eno1, macAddress: "{{ host.mac }}"}]
  networkConfig: `+network(20)+`
{% endfor %}
`,
		on("", "", "install-config.yaml", "install-config.yaml.j2", "name: site", "name: '{{ name }}'"),
		on("", "error unknown-key", "hostname:", "hostnme:"),
	)
}

func TestEachHostsNetworkIsJudged(t *testing.T) {
	for _, sound := range []string{agent, provisioned, siteConfig, clusterInstance, manifests, onHub} {
		input := strings.Replace(sound, "192.0.2.12, prefix-length", "192.0.2.12, prefix_length", 1)
		findings := ruletest.Check(t, input)
		if len(findings) != 1 || !strings.Contains(findings[0].Message, "prefix_length") {
			t.Errorf("got %v from\n%s", findings, input)
		}
	}
}

func TestAHoleMayStartAList(t *testing.T) {
	for _, f := range ruletest.Check(t, `-- agent-config.yaml.j2 --
{% import 'absent.yaml' as macros %}
apiVersion: v1beta1
rendezvousIP: 192.0.2.10
hosts:
- interfaces:
    {{ macros.first_row() }}
      macAddress: "00:00:5e:00:53:10"
  networkConfig:
    interfaces:
      {{ macros.first_link() }}
        ipv4: {enabled: true, dhcp: true}
`) {
		if f.Severity != "info" {
			t.Errorf("got %s", f.Message)
		}
	}
}

func TestTheImageSetNamesARelease(t *testing.T) {
	const overrides = `installConfigOverrides: '{"capabilities": {"baselineCapabilitySet": "None"}}'` + "\n    clusterName:"
	for name, want := range map[string]string{"openshift-4.16": "warning", "img4.14.3-x86-64": "info", "img": "info"} {
		findings := ruletest.Check(t, "\n"+strings.NewReplacer("clusterName:", overrides, "Ref: img", "Ref: "+name).Replace(clusterInstance))
		if len(findings) != 1 || findings[0].Rule != "install/capability" || string(findings[0].Severity) != want {
			t.Errorf("%s: got %+v, want one %s", name, findings, want)
		}
	}
}
