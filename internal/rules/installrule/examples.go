package installrule

// The parts of the examples.
const (
	// installConfig lacks a platform.
	installConfig = `-- install-config.yaml --
apiVersion: v1
baseDomain: example.com
metadata: {name: site}
pullSecret: '{"auths": {"mirror.example.com:8443": {"auth": "cm9ib3Q6ZXhhbXBsZQ=="}}}'
`
	noPlatform     = installConfig + "platform: {none: {}}\n"
	machineNetwork = "networking: {machineNetwork: [{cidr: 192.0.2.0/24}]}\n"
	oneNode        = "controlPlane: {replicas: 1}\ncompute: [{name: worker, replicas: 0}]\n"

	agentConfig = `-- agent-config.yaml --
apiVersion: v1beta1
kind: AgentConfig
`
	// dhcpHost is an agent config that ends within its one host.
	dhcpHost = agentConfig + `rendezvousIP: 192.0.2.10
hosts:
- interfaces: [{name: eno1, macAddress: "00:00:5e:00:53:10"}]
`
	// staticHost ends before the host's routes.
	staticHost = `hosts:
- interfaces: [{name: eno1, macAddress: "00:00:5e:00:53:10"}]
  networkConfig:
    interfaces:
    - name: eno1
      type: ethernet
      ipv4: {enabled: true, address: [{ip: 192.0.2.10, prefix-length: 24}]}
    dns-resolver: {config: {server: [192.0.2.2]}}
`
	defaultRoute = "    routes: {config: [{destination: 0.0.0.0/0, next-hop-address: 192.0.2.1, next-hop-interface: eno1}]}\n"

	mirrors = noPlatform + `imageDigestSources:
- source: quay.io/openshift-release-dev/ocp-v4.0-art-dev
  mirrors: [mirror.example.com:8443/ocp/release]
`
	releaseMirror = "- source: quay.io/openshift-release-dev/ocp-release\n  mirrors: "
)
