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

func TestWhatIsPlainlyToBeFilledIn(t *testing.T) {
	source := func(settings string) string {
		return "\n-- node.bu --\nvariant: fcos\nversion: 1.5.0\nstorage: {files: [{path: /etc/hostname, contents: {inline: '<host name>'}}]}\n" + settings
	}
	policy := func(address string) string {
		return manifestFile("a.yaml", manifestDocument("nmstate.io/v1", "NodeNetworkConfigurationPolicy", "name: a",
			"spec: {desiredState: {dns-resolver: {config: {server: ["+address+"]}}}}"))
	}
	checkOnNode(t, []onNode{
		{"one name that was forgotten", source(""), "warning file/bad-value: <host name>"},
		{"a form", source("passwd: {users: [{name: core, gecos: '<your name>', ssh_authorized_keys: ['<your key>']}]}"), ""},
		{"an address with letters", policy("10.0.Y.Y"), "warning network/bad-value: 10.0.Y.Y"},
		{"a wrong address", policy("10.0.1"), "error network/bad-value: 10.0.1"},
		{"a backup on the node", "--os fcos\n-- /etc/sysctl.d/site.conf.bak --\nvm.swappiness=1\n", ""},
		{"a unit of an OS that is not known", withSections(`"systemd": {"units": [{"name": "lvm2-lvmetad.socket", "enabled": true}]}`), ""},
	})
}

func TestWhatIsLikelyOutOfSight(t *testing.T) {
	uses := func(name string) string { return enabledService(name, "", "ExecStart=/usr/bin/echo ${SITE_DOMAIN}") }
	const compose = "ExecStart=/usr/bin/docker-compose up"
	checkOnNode(t, []onNode{
		{"a variable of one unit", uses("a"), "warning exec/unset-variable: SITE_DOMAIN"},
		{"a variable that three count on", uses("a") + uses("b") + uses("c"), ""},
		{"a variable of a Quadlet by itself", "\n-- web/a.container --\n[Container]\nImage=quay.io/a/b\nEnvironment=URL=https://${SITE_DOMAIN}\n", ""},
		{"a program that the OS lacks", "--os fcos" + enabledService("a", "", compose), "error node/missing-program: docker-compose"},
		{"the same on an assumed OS", enabledService("a", "", compose), "warning node/missing-program: docker-compose"},
	})
}
