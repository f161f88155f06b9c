package validate_test

import (
	"fmt"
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

func TestFlatcarExtensions(t *testing.T) {
	const (
		flatcar = "--os flatcar"
		enabled = "-- /etc/flatcar/enabled-sysext.conf --\n"
		missing = "warning node/missing-extension: "
		unknown = "warning node/unknown-extension: "
		quadlet = "\n-- /etc/containers/systemd/web.container --\n[Container]\nImage=quay.io/example/web:1\n" + installed
		script  = "-- /opt/bin/a 0755 --\n"
	)
	podman := running("/usr/bin/podman info")
	withLink := func(name, to, command string) string {
		return flatcar + withSections(fmt.Sprintf(`"storage": {"links": [{"path": "/etc/extensions/%s.raw", "target": %q}]}, `+
			`"systemd": {"units": [{"name": "a.service", "enabled": true, "contents": %q}]}`,
			name, to, "[Service]\nExecStart="+command+"\n"+installed))
	}
	checkOnNode(t, []onNode{
		{"a command", flatcar + podman, missing + "the line podman"},
		{"a Quadlet and a command", flatcar + quadlet + podman, missing + "Quadlet"},
		{"a user's Quadlet", flatcar + "\n-- /etc/containers/systemd/users/a.volume --\n[Volume]\n",
			missing + "Quadlet"},
		{"enabled", flatcar + quadlet + podman + enabled + "# ours\nzfs podman # both\n", ""},
		{"another is enabled", flatcar + podman + enabled + "python\n", missing + "podman"},
		{"in a comment", flatcar + podman + enabled + "#podman\n", missing + "podman"},
		{"disabled again", flatcar + podman + enabled + "podman\n-podman\n", missing + "podman"},
		{"on any OS", podman, ""},
		{"too old a release", "--os flatcar:3815" + podman, missing + "Flatcar 3975 or later"},
		{"an interpreter", flatcar + running("/opt/bin/a") + script + "#!/usr/bin/env python3\nprint(1)\n", missing + "python"},
		{"in a script", flatcar + running("/opt/bin/a") + script + "#!/bin/sh\nzpool import -a\n", missing + "zfs"},
		{"sought first", flatcar + running("/opt/bin/a") + script + "#!/bin/sh\ncommand -v podman && podman info\n", ""},
		{"a required unit", flatcar + ordered("Requires=zfs-mount.service"), missing + "zfs"},
		{"the user's own extension", withLink("tools", "/opt/tools.raw", "/usr/bin/podman info"), ""},
		{"Docker turned off", withLink("docker-flatcar", "/dev/null", "/usr/bin/docker info"), missing + "turns off"},
		{"Docker turned off and unused", withLink("docker-flatcar", "/dev/null", "/usr/bin/ctr version"), ""},
		{"a misspelt name", flatcar + "\n" + enabled + "pyhton\n", unknown + `"python"`},
		{"the name of its file", flatcar + "\n" + enabled + "flatcar-zfs.raw\n", unknown + `"zfs"`},
		{"CRLF", flatcar + "\n" + enabled + "zfs␍\npodman␍\n", unknown + "CRLF"},
		{"built in", flatcar + "\n" + enabled + "docker\n", unknown + "already"},
		{"a newer one", flatcar + "\n" + enabled + "nvidia-drivers-580\n", ""},
		{"not yet offered", "--os flatcar:4230\n" + enabled + "incus\n", unknown + "4459 or later"},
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
