package validate_test

import (
	"net/url"
	"testing"
)

func TestUnlistedPrograms(t *testing.T) {
	checkOnNode(t, []onNode{
		{"in a package of the image", "--os fcos" + running("/usr/sbin/vgremove -f old"), ""},
		{"by a package's pattern", "--os fcos" + running("/usr/bin/tpm2_pcrread"), ""},
		{"in no table", "--os fcos" + running("/usr/bin/loadkeys us"), ""},
		{"a typo of a packaged one", "--os fcos" + running("/usr/sbin/getsebol -a"), `warning node/missing-program: "getsebool"`},
		{"in a package that it lacks", "--os fcos" + running("/usr/sbin/nginx"), "warning node/missing-program: nginx-core"},
		{"and that Flatcar lacks", "--os flatcar" + running("/usr/bin/htop"), "warning node/missing-program: htop"},
		{"a script", "--os fcos" + running("/usr/bin/set-up.sh"), "warning node/missing-program: deliver it"},
		{"named as its unit", "--os fcos" + running("/usr/bin/app"), "warning node/missing-program: deliver it"},
		{"not in the release's list", "--openshift 4.18" + workerService("", "ExecStart=/usr/sbin/tcpdump"),
			"warning node/missing-program: tcpdump"},
		{"a release with no list", "--openshift 4.12" + workerService("", "ExecStart=/usr/sbin/tcpdump"), ""},
		{"runc on RHEL 10", "--openshift 5.0" + workerService("", "ExecStart=/usr/bin/runc list"), "warning node/missing-program: runc"},
		{"runc on RHEL 9", "--openshift 4.22" + workerService("", "ExecStart=/usr/bin/runc list"), ""},
		{"another's unit is no typo", "--os fcos" + ordered("Wants=zfs-mount.service"), ""},
		{"a typo in one word", "--os fcos" + ordered("Wants=nfs-mount.service"), "warning node/missing-requirement: nfs-mountd"},
	})
}

func TestSpecOfOSRelease(t *testing.T) {
	ignition := func(spec string) string { return "\n-- node.ign --\n" + `{"ignition": {"version": "` + spec + `"}}` }
	butane := func(variant, version string) string {
		return "\n-- node.bu --\nvariant: " + variant + "\nversion: " + version + "\n"
	}
	const refused = "error ignition/unsupported-spec: "
	checkOnNode(t, []onNode{
		{"too new", "--os flatcar:4081.3.2" + ignition("3.5.0"), refused + "spec 3.4.0"},
		{"old enough", "--os flatcar:4152" + ignition("3.5.0"), ""},
		{"before spec 3", "--os flatcar:3033" + ignition("3.0.0"), refused + "spec 2"},
		{"spec 2", "--os flatcar:4593" + ignition("2.3.0"), ""},
		{"through Butane", "--os fcos:39..42" + butane("fcos", "1.6.0"), refused + "on Fedora CoreOS 39; "},
		{"came within the release", "--os fcos:43" + butane("fcos", "1.7.0"), ""},
		{"beyond the tables", "--os flatcar:5000" + ignition("3.6.0"), ""},
		{"no release", "--os flatcar" + ignition("3.6.0"), ""},
	})
}

func TestRuncDropIn(t *testing.T) {
	dropIn := func(name, runtime string) string {
		text := url.PathEscape("[crio.runtime]\ndefault_runtime = \"" + runtime + "\"\n")
		return `{"path": "/etc/crio/crio.conf.d/` + name + `", "mode": 420, "contents": {"source": "data:,` + text + `"}}`
	}
	runc := workerConfigOf(`"storage": {"files": [` + dropIn("50-runc", "runc") + `]}`)
	pool := func(stream string) string {
		return "-- pool.yaml --\napiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfigPool\nmetadata: {name: worker}\n" +
			"spec:\n  machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: worker}}\n" +
			"  nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ''}}\n  osImageStream: {name: " + stream + "}\n"
	}
	checkOnNode(t, []onNode{
		{"RHEL 9", "--openshift 4.23" + runc, ""},
		{"RHEL 10 unless upgraded", "--openshift 5.0" + runc, "warning mco/runc-on-rhel10: 50-runc"},
		{"a pool on RHEL 10", "--openshift 4.23" + runc + pool("rhel-10"), "error mco/runc-on-rhel10: crun"},
		{"a pool on RHEL 9", "--openshift 5.0" + runc + pool("rhel-9"), ""},
		{"overridden", "--openshift 5.0" +
			workerConfigOf(`"storage": {"files": [`+dropIn("50-runc", "runc")+", "+dropIn("60-crun", "crun")+`]}`), ""},
	})
}
