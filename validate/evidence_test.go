package validate_test

import "testing"

func TestEvidenceNarrowsTheTarget(t *testing.T) {
	kubelet := func(tag string) string {
		return "--os fcos" + enabledService("kubelet", "", "ExecStart=/usr/bin/podman run --rm quay.io/example/kubelet:"+tag+" --network-plugin=cni")
	}
	const flatcarInFCOS = `
-- node.bu --
variant: fcos
version: 1.5.0
storage: {files: [{path: /etc/chrony.conf, contents: {inline: pool example.com}}]}
systemd: {units: [{name: locksmithd.service, mask: true}]}
`
	checkOnNode(t, []onNode{
		{"a kubelet that has the flag", kubelet("v1.21.4"), ""},
		{"a kubelet that lacks it", kubelet("v1.30.1"), "error kubelet/removed-flag: --network-plugin"},
		{"a kubelet of any version", kubelet("latest"), "warning kubelet/removed-flag: --network-plugin"},
		{"Flatcar's units in the variant fcos", flatcarInFCOS, "warning ignition/missing-overwrite: on Fedora CoreOS"},
	})
}
