package validate_test

import (
	"fmt"
	"slices"
	"testing"
)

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
		{"an address with letters", policy("10.0.Y.Y"), ""},
		{"an address with letters, to be applied", "--complete\n" + policy("10.0.Y.Y"), "warning network/bad-value: 10.0.Y.Y"},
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

func TestWhatOnlyLooksLikeAFault(t *testing.T) {
	const (
		fcos = "--os fcos"
		uids = "\n-- a.bu --\nvariant: fcos\nversion: 1.5.0\npasswd:\n  users:\n  - {name: runner, uid: 1000}\n"
		unit = "\n-- a.bu --\nvariant: fcos\nversion: 1.5.0\n" +
			"storage: {files: [{path: /etc/application.conf, contents: {local: application.conf}}]}\n"
		pod = "\n-- pod.yaml --\napiVersion: v1\nkind: Pod\nmetadata: {name: a, annotations: {%s: b}}\n" +
			"spec: {containers: [{name: a, image: quay.io/a/b}], volumes: [{name: a.conf, emptyDir: {}}]}\n"
	)
	checkOnNode(t, []onNode{
		{"sed's address", fcos + running("/usr/bin/sed -i '/updates/,/fedora/ s/0/1/' /etc/yum.repos.d/a.repo"), ""},
		{"sed's file", fcos + running("/usr/bin/sed -i /a/d /usr/lib/os-release"), "warning node/read-only-write: os-release"},
		{"sed's file after -e", fcos + running("/usr/bin/sed -i -e /a/d /usr/lib/os-release"), "warning node/read-only-write: os-release"},
		{"an operator in a label", appContainer("Label=rule=a || b"), "warning file/bad-value: a space ends"},
		{"an operator in a container's command", appContainer("Exec=app --verbose || true"), "warning exec/shell-syntax: ||"},
		{"the uid of core", uids, "error ignition/account-exists: 1000"},
		{"the same, where a template may renumber core", uids + "  - name: ${user}\n    uid: 1001\n", ""},
		{"the mode of a link", butaneWith("  links: [{path: /etc/a, target: /etc/hosts, mode: 0755}]\n"), ""},
		{"a local file beside its template", unit + "-- application.conf.tpl --\n", ""},
		{"a local file beside a near miss", unit + "-- aplication.conf --\n", "warning input/local-missing: aplication.conf"},
		{
			"a template that wants the network",
			enabledService("a@", "Wants=network-online.target\nAfter=network-online.target", "ExecStart=/usr/bin/sync"),
			"warning node/never-started: template",
		},
		{"a pod for Kubernetes", "--complete" + fmt.Sprintf(pod, "a"), "error manifest/invalid-workload: a.conf"},
		{"a pod that podman wrote", fmt.Sprintf(pod, "io.podman.annotations.init/a"), ""},
	})
}

func TestAMisplacedKeyIsSentToTheMapBesideIt(t *testing.T) {
	const config = `apiVersion: v1
baseDomain: example.com
metadata: {name: site}
compute: [{name: worker, platform: {aws: {}, zones: [us-east-1a]}}]
platform: {aws: {region: us-east-1}}
`
	var hints []string
	for _, f := range (inputFiles{"install-config.yaml": config}).check(t).Findings {
		if f.Rule == "install/unknown-key" {
			hints = append(hints, f.Hint)
		}
	}
	if !slices.Equal(hints, []string{"indent zones under aws"}) {
		t.Errorf("got %q", hints)
	}
}
