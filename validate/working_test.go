package validate_test

import (
	"slices"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

// These inputs have the shapes of public configs that work as their authors meant.

func TestOKDPasses(t *testing.T) {
	extensions := func(name, list string) string {
		return manifestFile("a.yaml", manifestDocument("machineconfiguration.openshift.io/v1", "MachineConfig",
			"name: "+name+", labels: {machineconfiguration.openshift.io/role: worker}", "spec: {extensions: ["+list+"]}"))
	}
	zincati := func(name string) string {
		return "-- a.bu --\nvariant: fcos\nversion: 1.5.0\nstorage: {files: [{path: /etc/zincati/config.d/" + name +
			", mode: 0600, contents: {inline: \"[updates]\\nenabled = false\"}}]}\n"
	}
	pullSecret := func(registry string) string {
		return "-- a.bu --\nvariant: fcos\nversion: 1.5.0\nstorage: {files: [{path: /root/.docker/config.json, mode: 0600, contents: " +
			`{inline: '{"auths": {"` + registry + `": {"auth": "bar"}}}'}}]}`
	}
	checkOnNode(t, []onNode{
		{"a package as an extension", extensions("50-a", "glusterfs"), "warning mco/extension: glusterfs"},
		{"a package on a known release", "--openshift 4.16\n" + extensions("50-a", "glusterfs"), "error mco/extension: glusterfs"},
		{"a misspelt extension", extensions("50-a", "usbgaurd"), `error mco/extension: did you mean "usbguard"?`},
		{"OKD's own extensions", extensions("99-worker-okd-extensions", "glusterfs"), ""},
		{"the installer's Zincati fragment", zincati("90-disable-feature.toml"), ""},
		{"a user's Zincati fragment", zincati("55-updates.toml"), "error file/wrong-permissions: 0600"},
		{"the stand-in pull secret", pullSecret("fake"), ""},
		{"a real registry", pullSecret("quay.io"), "warning file/bad-value: not base64"},
	})
}

func TestTemplatesPass(t *testing.T) {
	const head = " --\nvariant: fcos\nversion: 1.5.0\n"
	socket := head + "systemd: {units: [{name: sshd.socket, dropins: [{name: port.conf, contents: \"[Socket]\\nListenStream=${port}\"}]}]}\n"
	bundle := "-- a.bu" + head + manifestFile("b.yaml", manifestDocument("v1", "ConfigMap", "name: a", "data:\n  ca.crt: |"))
	checkOnNode(t, []onNode{
		{"a variable in a template", "-- a.yaml.tmpl" + socket, ""},
		{"a variable in a finished file", "-- a.yaml" + socket, "warning unit/bad-value: ${port}"},
		{"a name in braces", "-- a.yaml.tmpl" + head + "passwd: {users: [{name: core, ssh_authorized_keys: [{SSH_KEY}]}]}\n", ""},
		{"Terraform's directives", "-- a.yaml" + head + `systemd:
  units:
    - name: a.service
      contents: |
        [Service]
        ExecStart=/usr/bin/echo \
          %{~ for word in words ~}
          --word=${word} \
          %{~ endfor ~}
          --last
        %{~ if restarts ~}
        Restart=always
        %{~ endif ~}
`, ""},
		{"a line for sed", bundle + "CA_BUNDLE\n  other: b\n", ""},
		{"an indented line for sed", bundle + "    a\n  <MORE_KEYS>\n  other: b\n", ""},
		{"a line for envsubst", bundle + "${bundle}\n  other: b\n", ""},
		{"a line that lost its indent", bundle + "MIIB\n  other: b\n", "error input/syntax: YAML"},
		{"multipart user data", "-- a.bu" + head + "-- b.yaml --\nMIME-Version: 1.0\n\n--//\napiVersion: v1\nkind: NodeConfig\n", ""},
	})
}

func TestLooseManifestsPass(t *testing.T) {
	loose := func(apiVersion, kind, metadata, rest string) string {
		return manifestFile("a.yaml", manifestDocument(apiVersion, kind, metadata, rest))
	}
	pool := manifestDocument("machineconfiguration.openshift.io/v1", "MachineConfigPool", "name: edge", "spec: {nodeSelector: {matchLabels: {a: b}}}")
	route := func(host string) string {
		return loose("route.openshift.io/v1", "Route", "name: a", "spec: {host: '"+host+"', to: {kind: Service, name: a}}")
	}
	checkOnNode(t, []onNode{
		{"a host left to the router", route(""), ""},
		{"a host left to a script", route("a.INGRESS_DOMAIN"), ""},
		{"a bad host", route("a_b.example.com"), "error manifest/invalid-value: a_b"},
		{"a termination with a capital", loose("route.openshift.io/v1", "Route", "name: a", "spec: {to: {kind: Service, name: a}, tls: {termination: Reencrypt}}"), ""},
		{"a patch without its kustomization", manifestFile("pool_patch.yaml", pool), ""},
		{"no patch", manifestFile("dispatch.yaml", pool), "error mco/pool-without-base: missing"},
		{"a List from before 4.1 came out", installOf("4.0") + "-- openshift/a.yaml --\napiVersion: v1\nkind: List\nitems: []\n", ""},
		{"a part of a CRD", loose("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: as.example.com", "spec: {conversion: {strategy: None}}"), ""},
		{"the operator's own config", loose("machineconfiguration.openshift.io/v1", "ControllerConfig", "name: a", "spec: {clusterDNSIP: 10.3.0.10}"), ""},
		{"the descheduler", loose("operator.openshift.io/v1", "KubeDescheduler", "name: cluster", ""), ""},
		{"a version that is off by default", loose("rbac.authorization.k8s.io/v1alpha1", "Role", "name: a", ""), ""},
		{"OpenShift 3's role", loose("v1", "ClusterRole", "name: a", ""), "warning manifest/unknown-kind: write apiVersion"},
	})
}

func TestAbsentLocalFileIsNoError(t *testing.T) {
	const local = "-- a.bu --\nvariant: fcos\nversion: 1.5.0\nstorage: {files: [{path: /etc/app.env, contents: {local: secrets.env}}]}\n"
	checkOnNode(t, []onNode{
		{"a local file kept out of git", local, ""},
		{"a misspelt local file", local + "-- secret.env --\nA=1\n", "warning input/local-missing: secret.env"},
	})
}

func TestMissingResourceMayBeGenerated(t *testing.T) {
	listing := func(name string) string {
		return "-- kustomization.yaml --\nresources: [site.yaml, " + name + "]\n" + manifestFile("site.yaml", manifestDocument("v1", "Namespace", "name: site", ""))
	}
	checkOnNode(t, []onNode{
		{"absent", listing("secret.yaml"), "warning input/missing-resource: secret.yaml"},
		{"another ending", listing("other.yml") + manifestFile("other.yaml", manifestDocument("v1", "Namespace", "name: other", "")), "error input/missing-resource: write other.yaml"},
	})
}

func TestWhatOtherToolsCompletePasses(t *testing.T) {
	const nameless = "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nspec: {kernelArguments: [audit=1]}\n"
	butane := func(rest string) string { return "-- a.bu --\nvariant: fcos\nversion: 1.5.0\n" + rest + "\n" }
	key := func(line string) string {
		return butane("passwd: {users: [{name: core, ssh_authorized_keys: [" + line + "]}]}")
	}
	checkOnNode(t, []onNode{
		{"a remediation", "-- a.yaml --\n# platform = multi_platform_rhcos\n" + nameless, ""},
		{"a nameless MachineConfig", "-- a.yaml --\n" + nameless, "error mco/missing-role: metadata.name"},
		{"values for kustomize", manifestFile("a.yaml", manifestDocument("v1", "ConfigMap",
			`name: a, annotations: {config.kubernetes.io/local-config: "true"}`, "data: {hosts: [a]}")), ""},
		{"a value for sed", butane("") + manifestFile("b.yaml", manifestDocument("v1", "ConfigMap", "name: a", "data:\n  image: @IMAGE@")), ""},
		{"a sample key in a source", key("ssh-rsa YOUR_KEY"), ""},
		{"a sample key in a config", withSections(`"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["ssh-rsa YOUR_KEY"]}]}`),
			"warning ignition/ssh-key: not a key type"},
		{"words for a key's body", key("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIyourkeyhere"), ""},
		{"a leftover key", butane("storage: {files: [{path: /etc/a, filesystem: root}]}"), ""},
		{"a key of Container Linux Config", butane("storage: {files: [{path: /etc/a, contents: {remote: {url: 'https://example.com/a'}}}]}"),
			"warning input/butane-unused-key: under source"},
		{"a unit from a local file", butane("systemd: {units: [{name: sshd.service, local: a.service}]}"),
			"warning input/butane-unused-key: write contents_local"},
		{"a directive as a key", butane("systemd: {units: [{name: sshd.service, environment: [A=b]}]}"),
			"warning input/butane-unused-key: write Environment="},
		{"an ungrouped kind in a Template", manifestFile("a.yaml", manifestDocument("template.openshift.io/v1", "Template", "name: a",
			"objects: [{apiVersion: v1, kind: RoleBinding, metadata: {name: a}, roleRef: {name: view}}]")), ""},
		{"an annotation that kustomize quotes", manifestFile("kustomization.yaml", "resources: [a.yaml]\n") +
			manifestFile("a.yaml", manifestDocument("v1", "ConfigMap", "name: a, annotations: {days: 90}", "data: {}")), ""},
		{"a key cut short", key("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQF"), "error ignition/ssh-key: cut short"},
		{"a static pod turned off", butane("storage: {files: [{path: /etc/kubernetes/manifests/keepalived.yaml, contents: {inline: '{}'}}]}"), ""},
		{"SELinux's compiler on RHCOS", "--os rhcos\n" + running("checkmodule -M -m -o /root/a.mod /root/a.te"), ""},
	})
}

func TestGateThatOnlyOldKubeletsLackIsNoFinding(t *testing.T) {
	const input = `-- a.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/kubernetes/kubelet.conf
      contents:
        inline: |
          apiVersion: kubelet.config.k8s.io/v1beta1
          kind: KubeletConfiguration
          podPidsLimit: 4096
    - path: /etc/kubernetes/kubelet-plugins/volume/exec/.dummy
`
	for flags, want := range map[string]bool{"": false, "--kubelet 1.13\n": true} {
		got := slices.ContainsFunc(ruletest.Check(t, flags+input), func(f validate.Finding) bool { return f.Rule == "kubelet/feature-gate-off" })
		if got != want {
			t.Errorf("with flags %q the gate is reported: %t, want %t", flags, got, want)
		}
	}
}

func TestCleaningUpAfterAJobPasses(t *testing.T) {
	oneshot := func(start string) string {
		return enabledService("app", "", "Type=oneshot\n"+start+"ExecStart=/usr/bin/true\nExecStop=/usr/bin/sync")
	}
	checkOnNode(t, []onNode{
		{"after a job", oneshot("ExecStart=-/usr/bin/sleep 1\n"), ""},
		{"meant for shutdown", oneshot(""), "warning exec/stopped-at-once: RemainAfterExit"},
	})
}

func TestWhatLosesNothingPasses(t *testing.T) {
	const fcos = "--os fcos"
	script := func(code string) string {
		return fcos + enabledService("app", "", "Type=oneshot\nExecStart=/usr/bin/bash -c '"+code+"'")
	}
	afterOnline := func(command string) string {
		return fcos + enabledService("app", "After=network-online.target", "Type=oneshot\nExecStart="+command)
	}
	setting := func(line string) string { return enabledService("app", "", line+"\nExecStart=/usr/bin/sync") }
	units := func(beside, unit string) string {
		return withSections(`"systemd": {` + beside + `"units": [` + unit + `]}`)
	}
	sysctls := func(mode string) string {
		return withSections(`"storage": {"files": [{"path": "/etc/sysctl.d/a.conf", "mode": ` + mode + `}]}`)
	}
	pod := func(fields string) string {
		return manifestFile("a.yaml", manifestDocument("v1", "Pod", "name: a",
			"spec: {"+fields+"containers: [{name: a, image: example.com/a, serviceAccountName: a}]}"))
	}
	runtime := func(args string) string {
		return `-- /etc/docker/daemon.json --` + "\n" + `{"runtimes": {"nvidia": {"path": "nvidia-container-runtime", "args": ` + args + "}}}"
	}
	checkOnNode(t, []onNode{
		{"stopping what the OS lacks", script("systemctl stop firewalld.service; sync"), ""},
		{"stopping it as the last command", script("sync; systemctl stop firewalld.service"), "warning node/misnamed-unit: firewalld"},
		{"starting it", script("systemctl start firewalld.service; sync"), "warning node/misnamed-unit: firewalld"},
		{"an idle order for local work", afterOnline("/usr/sbin/setsebool -P container_use_devices 1"), ""},
		{"an idle order for a download", afterOnline("/usr/bin/curl -f https://example.com"), "warning node/network-online-not-wanted: Wants="},
		{"an empty assignment", setting(`Environment=""`), ""},
		{"a comment after an assignment", setting("Environment=A=1 # why"), ""},
		{"a comment after a list", ordered("After=sshd.service # why"), ""},
		{"a comment after one value", setting("Restart=always # why"), "warning unit/bad-value: comment"},
		{"a default in the wrong section", ordered("User=root"), ""},
		{"another user there", ordered("User=core"), "warning unit/wrong-section: User="},
		{"an empty key that a program lacks", runtime("[]"), ""},
		{"one with a value", runtime(`["--debug"]`), "warning file/unknown-key: args"},
		{"an empty key given again", withSections(`"storage": {}, "storage": {"directories": [{"path": "/var/a"}]}`), ""},
		{"a key's letter case", withSections(`"Storage": {"directories": [{"path": "/var/a"}]}`), ""},
		{"an unknown directive with no value", setting("TTYArgs="), ""},
		{"one with a value", setting("TTYArgs=1"), "warning unit/unknown-directive: TTYArgs"},
		{"a unit that is active and enabled", units(``, `{"name": "podman.socket", "active": true, "enabled": true}`), ""},
		{"one that is only active", units(``, `{"name": "podman.socket", "active": true}`), "warning ignition/unused-key: active"},
		{"enabled above a drop-in", units(`"enabled": true, `, `{"name": "getty@.service", "dropins": []}`), ""},
		{"enabled above a unit", units(`"enabled": true, `, `{"name": "podman.socket"}`), "warning ignition/unused-key: enabled"},
		{"a pod's field in a container too", pod("serviceAccountName: a, "), ""},
		{"only there", pod(""), "warning manifest/unknown-field: serviceAccountName"},
		{"a mode that is enough for root", sysctls("400"), ""},
		{"one that keeps its owner out", sysctls("644"), "warning ignition/decimal-mode: 644"},
		{"ports on a pod that notes its ID", running("/usr/bin/podman pod create --replace --pod-id-file %t/a.id -p 80:80 a"), ""},
	})
}

func TestAConfigShowsItsSystem(t *testing.T) {
	source := func(version, rest string) string {
		return "-- a.bu --\nvariant: fcos\nversion: " + version + "\n" + rest
	}
	const network = `{path: /etc/systemd/network/10-a.network, contents: {inline: "[Match]\nName=eth0\n[Network]\nDHCP=yes\n"}}`
	const extensions = `{path: /etc/flatcar/enabled-sysext.conf, contents: {inline: zfs}}`
	const blankLine = `systemd: {units: [{name: a.service, contents: "[Service]\nExecStart=/usr/bin/sync \\\n\nRestart=always\n"}]}`
	checkOnNode(t, []onNode{
		{"Flatcar's settings in the variant fcos", source("1.5.0", "storage: {files: ["+network+", "+extensions+"]}"), ""},
		{"Container Linux's", source("1.5.0", "storage: {files: [{path: /etc/coreos/update.conf, contents: {inline: GROUP=stable}}]}"),
			"warning file/never-read: update.conf"},
		{"none of them", source("1.5.0", "storage: {files: ["+network+"]}"), "warning file/never-read: NetworkManager"},
		{"a spec that came after systemd 242", source("1.5.0", blankLine), ""},
		{"a spec that came before", source("1.0.0", blankLine), "warning exec/swallowed-directive: Restart"},
	})
}

func TestAnOpenValueIsNotMissed(t *testing.T) {
	disk := func(size string) string {
		return "-- a.bu --\nvariant: fcos\nversion: 1.5.0\nstorage:\n  disks:\n    - device: /dev/sdb\n      wipe_table: true\n" +
			"      partitions:\n        - label: swap\n          size_mib: " + size + "\n        - label: data\n"
	}
	files := func(list string) string {
		return "-- a.bu --\nvariant: fcos\nversion: 1.5.0\nstorage: {files: [" + list + "]}\n"
	}
	unit := func(enabled, program string) string {
		return "systemd: {units: [{name: a.service, " + enabled +
			`contents: "[Service]\nExecStart=` + program + `\n[Install]\nWantedBy=multi-user.target"}]}`
	}
	const script = `{path: /usr/local/bin/a, contents: {inline: "#!/bin/sh\nsync"}`
	const chrony = `{path: /etc/chrony.conf, contents: {inline: "pool a.example.com\n"}`
	const keyfile = `{path: /etc/NetworkManager/system-connections/a, contents: {inline: "[connection]\nid=a\ntype=ethernet\n"}`
	checkOnNode(t, []onNode{
		{"a script's mode", files(script+", mode: '${MODE}'}") + unit("enabled: true, ", "/usr/local/bin/a"), ""},
		{"no mode", files(script+"}") + unit("enabled: true, ", "/usr/local/bin/a"), "error node/not-executable: 0644"},
		{"a keyfile's mode", files(keyfile + ", mode: '${MODE}'}"), ""},
		{"overwrite", files(chrony + ", overwrite: '${REPLACE}'}"), ""},
		{"no overwrite", files(chrony + "}"), "error ignition/missing-overwrite: chrony"},
		{"enabled", files("") + unit("enabled: '${ON}', ", "/usr/bin/sync"), ""},
		{"not enabled", files("") + unit("", "/usr/bin/sync"), "warning node/not-enabled: a.service"},
		{"a path", files("{path: '${SCRIPT}'}") + unit("enabled: true, ", "/usr/local/bin/a"), ""},
		{"no such path", files("") + unit("enabled: true, ", "/usr/local/bin/a"), "error node/missing-program: /usr/local/bin/a"},
		{"what a unit wants", "--os fcos" + enabledService("a", "Wants={{ wants }}\nAfter=network-online.target", "ExecStart=/usr/bin/sync"), ""},
		{"a partition's number", disk("0\n          number: ${NUMBER}"), ""},
		{"a size that a template gives", disk("${SWAP}"), ""},
		{"no size", disk("0"), "error ignition/partition-has-no-room: swap"},
	})
}

func TestAlternativesPass(t *testing.T) {
	kubelet := func(file, settings string) string {
		return manifestFile(file, manifestDocument("machineconfiguration.openshift.io/v1", "KubeletConfig", "name: tuned",
			"spec: {machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ''}}, "+
				"kubeletConfig: {"+settings+"}}"))
	}
	checkOnNode(t, []onNode{
		{"two values of one setting", kubelet("small.yaml", "maxPods: 100") + kubelet("large.yaml", "maxPods: 500, podsPerCore: 0"), ""},
		{"two jobs", kubelet("pods.yaml", "maxPods: 100") + kubelet("pids.yaml", "podPidsLimit: 4096"), "warning manifest/duplicate-object: tuned"},
	})
}
