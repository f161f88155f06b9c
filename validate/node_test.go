package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

// onNode is an input, and the one warning or error that it should get as "severity rule: words", or none.
type onNode struct{ name, input, want string }

func checkOnNode(t *testing.T, cases []onNode) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var got []string
			for _, f := range ruletest.Check(t, c.input) {
				if f.Severity != "info" {
					got = append(got, fmt.Sprintf("%s %s: %s; %s", f.Severity, f.Rule, f.Message, f.Hint))
				}
			}
			start, part, _ := strings.Cut(c.want, ": ")
			if c.want == "" && len(got) > 0 || c.want != "" && (len(got) != 1 || !strings.HasPrefix(got[0], start+":") || !strings.Contains(got[0], part)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func enabledService(name, unit, service string) string {
	return "\n-- " + name + ".service --\n[Unit]\n" + unit + "\n[Service]\n" + service + "\n[Install]\nWantedBy=multi-user.target\n"
}

const whenOnline = "Wants=network-online.target\nAfter=network-online.target"

func running(command string) string { return enabledService("app", "", "ExecStart="+command) }

func ordered(unit string) string { return enabledService("app", unit, "ExecStart=/usr/bin/sync") }

func withSections(sections string) string {
	return "\n-- node.ign --\n" + `{"ignition": {"version": "3.4.0"}, ` + sections + "}\n"
}

func workerConfigOf(sections string) string {
	return "\n-- mc.yaml --\napiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\n" +
		"metadata: {name: 60-site, labels: {machineconfiguration.openshift.io/role: worker}}\n" +
		`spec: {config: {"ignition": {"version": "3.2.0"}, ` + sections + "}}\n"
}

func workerService(unit, service string) string {
	text := "[Unit]\n" + unit + "\n[Service]\n" + service + "\n[Install]\nWantedBy=multi-user.target\n"
	return workerConfigOf(fmt.Sprintf(`"systemd": {"units": [{"name": "app.service", "enabled": true, "contents": %q}]}`, text))
}

func TestPrograms(t *testing.T) {
	checkOnNode(t, []onNode{
		{"through the OS's link", "--os fcos" + running("/usr/local/bin/a.sh") + "-- /var/usrlocal/bin/a.sh 0755 --\n#!/bin/sh\n", ""},
		{"no exec bit through a link", "--os fcos" + running("/opt/a.sh") + "-- /var/opt/a.sh --\n#!/bin/sh\n", "error node/not-executable: 0644"},
		{"made executable at boot", enabledService("app", "", "ExecStartPre=/usr/bin/chmod +x /opt/a.sh\nExecStart=/opt/a.sh") + "-- /opt/a.sh --\n#!/bin/sh\n", ""},
		{"closed to the user", enabledService("app", "", "User=core\nExecStart=/opt/a.sh") + "-- /opt/a.sh 0700 --\n#!/bin/sh\n", "error node/not-executable: only by root"},
		{"given to a shell", running("/bin/bash /opt/a.sh") + "-- /opt/a.sh --\necho ready\n", ""},
		{"run by a shell", running("/bin/sh -c '/opt/a.sh > /run/a.log'") + "-- /opt/a.sh --\necho ready\n", "error node/not-executable: 0644"},
		{"no interpreter line", running("/opt/a.sh") + "-- /opt/a.sh 0755 --\necho ready\n", "error node/interpreter-line: shebang"},
		{"blank first line", running("/opt/a.sh") + "-- /opt/a.sh 0755 --\n\n#!/bin/sh\necho ready\n", "error node/interpreter-line: very start"},
		{"no Python", "--os fcos" + running("/opt/a") + "-- /opt/a 0755 --\n#!/usr/bin/env python3\n", "error node/interpreter-line: python3"},
		{"not delivered", running("/opt/bin/agent"), "error node/missing-program: /opt/bin/agent"},
		{"downloaded at boot", enabledService("app", "", "ExecStartPre=/usr/bin/curl --retry 5 --create-dirs -o /opt/bin/agent https://example.com/a\nExecStartPre=chmod +x /opt/bin/agent\nExecStart=/opt/bin/agent"), ""},
		{"layered at boot", "--os fcos" + running("/usr/bin/wget --version") + enabledService("layer", whenOnline, "ExecStart=/usr/bin/rpm-ostree install -A -y --idempotent wget"), ""},
		{"awaited", enabledService("app", "ConditionPathExists=/opt/bin/agent", "ExecStart=/opt/bin/agent"), ""},
		{"bare name off the path", running("agent") + "-- /opt/bin/agent 0755 --\n#!/bin/sh\n", "error node/missing-program: /opt/bin/agent"},
		{"in another config", workerService("", "ExecStart=/usr/local/bin/agent"), ""},
		{"the operator's", "--complete --openshift 4.16" + workerService("", "ExecStart=/usr/local/bin/kubenswrapper /usr/bin/sync"), ""},
		{"in sbin", workerService("", "ExecStart=/usr/bin/sysctl --system"), "error node/missing-program: /usr/sbin/sysctl"},
	})
}

func TestNeeds(t *testing.T) {
	needing := func(lines string) string { return enabledService("app", "", lines+"\nExecStart=/usr/bin/sync") }
	checkOnNode(t, []onNode{
		{"misnamed environment", needing("EnvironmentFile=/etc/app/app.env") + "-- /etc/app.env --\nA=1\n", "error node/missing-environment-file: /etc/app.env"},
		{"stock environment", needing("EnvironmentFile=/etc/os-release"), ""},
		{"environment of another unit", needing("EnvironmentFile=/etc/app/env") + enabledService("gen", "", "ExecStart=/usr/bin/touch /etc/app/env"), ""},
		{"writer not awaited", needing("EnvironmentFile=/run/app.env") + enabledService("gen", "", "Type=oneshot\nExecStart=/bin/sh -c 'echo A=1 > /run/app.env'"), "warning node/missing-environment-file: After=gen.service"},
		{"writer goes first", needing("EnvironmentFile=/run/app.env") + enabledService("gen", "Before=app.service", "Type=oneshot\nExecStart=/bin/sh -c 'echo A=1 > /run/app.env'"), ""},
		{"metadata not awaited", "--os fcos" + needing("EnvironmentFile=/run/metadata/afterburn"), "warning node/missing-environment-file: Requires=afterburn.service"},
		{"another OS's metadata", "--os fcos" + needing("EnvironmentFile=/run/metadata/coreos"), "error node/missing-environment-file: afterburn"},
		{"user of sysusers", needing("User=app") + "-- /etc/sysusers.d/app.conf --\nu app -\n", ""},
		{"user and group", needing("User=exporter\nGroup=exporter"), "warning node/missing-user: exporter"},
		{"home", needing("WorkingDirectory=/home/core"), ""},
		{"parent of a file", needing("WorkingDirectory=/opt/app") + "-- /var/opt/app/etc/a --\n1\n", ""},
	})
}

func TestDependencies(t *testing.T) {
	checkOnNode(t, []onNode{
		{"unlisted", ordered("Requires=telemetry.service"), "warning node/missing-requirement: telemetry.service"},
		{"wrong type", ordered("Requires=network-online.service\nAfter=network-online.service"), "error node/missing-requirement: network-online.target"},
		{"rendered by the operator", ordered("Requires=crio.service") + "-- /etc/mco/proxy.env --\n-- zincati.service.d/mco-disabled.conf --\n[Unit]\nConditionPathExists=/enoent\n", ""},
		{"of one OS", ordered("Requires=coreos-metadata.service"), ""},
		{"generated", ordered("Requires=db.service") + "-- /etc/containers/systemd/db.container --\n[Container]\nImage=quay.io/a/db:1\n", ""},
		{"ordered for several systems", "--os fcos" + ordered("After=systemd-networkd.service NetworkManager.service syslog.target"), ""},
		{"ordered for another system", workerService("Before=docker.service", "ExecStart=/usr/bin/sync"), "warning node/idle-ordering: crio.service"},
		{"network wanted by Docker", "--os flatcar" + ordered("Requires=docker.service\nAfter=network-online.target"), ""},
		{"network through another", ordered("Wants=network-online.target\nAfter=b.service") + enabledService("b", "After=network-online.target", "ExecStart=/usr/bin/sync"), ""},
		{"after its own target", ordered("After=multi-user.target"), ""},
		{"after one that is", ordered("After=multi-user.target") + enabledService("b", "After=app.service", "ExecStart=/usr/bin/sync"), "error node/ordering-cycle: multi-user.target → b.service"},
		{"around the kubelet", "--openshift 4.16" + workerService("After=kubelet.service\nBefore=crio.service", "ExecStart=/usr/bin/sync"), "error node/ordering-cycle: crio.service"},
		{"ring that never starts", "\n-- a.service --\n[Unit]\nBefore=basic.target\n[Service]\nExecStart=/usr/bin/sync\n", ""},
		{"mount after the network", "--os fcos\n-- var-a.mount --\n[Unit]\nWants=network-online.target\nAfter=network-online.target\n[Mount]\nWhat=/dev/vdb\nWhere=/var/a\n[Install]\nWantedBy=multi-user.target\n", "error node/ordering-cycle: _netdev"},
		{"no desktop", "\n-- a.service --\n[Service]\nExecStart=/usr/bin/sync\n[Install]\nWantedBy=graphical.target\n", "warning node/never-started: graphical.target"},
		{"socket without a template", "\n-- a.socket --\n[Socket]\nListenStream=99\nAccept=yes\n[Install]\nWantedBy=sockets.target\n-- a.service --\n[Service]\nExecStart=/usr/bin/cat\n", "error node/missing-service: a@.service"},
		{"second command of a oneshot", "--os fcos\n-- afterburn.service.d/a.conf --\n[Service]\nExecStart=/usr/bin/sync\n", ""},
		{"drop-in without .conf", "\n-- /etc/systemd/system/sshd.service.d/override --\n[Service]\nNice=1\n", "warning node/unread-unit-file: override.conf"},
	})
}

func TestPathsAndAccounts(t *testing.T) {
	file := func(path, more string) string {
		return `"storage": {"files": [{"path": "` + path + `", "contents": {"source": "data:,"}` + more + `}]}`
	}
	checkOnNode(t, []onNode{
		{"local on Flatcar", "--os flatcar" + withSections(file("/usr/local/bin/a", "")), "error ignition/read-only-path: /opt/bin/a"},
		{"local on any OS", withSections(file("/usr/local/bin/a", "")), ""},
		{"OS shown by a unit", withSections(file("/usr/local/bin/a", "") + `, "systemd": {"units": [{"name": "locksmithd.service", "mask": true}]}`), "error ignition/read-only-path: Flatcar"},
		{"through /lib", "--os fcos" + withSections(file("/lib/firmware/a", "")), "error ignition/read-only-path: read-only"},
		{"an OS that is only assumed", withSections(file("/lib/firmware/a", "")), "warning ignition/read-only-path: read-only"},
		{"another OS", withSections(`"storage": {"files": [{"path": "/etc/zypp/zypp.conf"}, {"path": "/data/a"}]}`), ""},
		{"a subvolume of another OS's root", withSections(`"storage": {"filesystems": [{"device": "/dev/disk/by-label/ROOT",
			"format": "btrfs", "mountOptions": ["subvol=/@/home"], "path": "/home"}]}`), ""},
		{"usermod skips a group under /usr", "--os flatcar" + withSections(`"passwd": {"users": [{"name": "core", "groups": ["dialout"]}]}`),
			"warning ignition/unknown-group: does not become a member"},
		{"useradd fails on it", "--os flatcar" + withSections(`"passwd": {"users": [{"name": "ops", "groups": ["adm"]}]}`),
			"error ignition/unknown-group: useradd fails"},
		{"a typo of one's own group, on any OS", withSections(`"passwd": {"groups": [{"name": "sensors"}],
			"users": [{"name": "ops", "groups": ["sensor"]}]}`), "error ignition/unknown-group: did you mean"},
		{"OEM", "--os flatcar" + withSections(file("/usr/share/oem/a", "")), ""},
		{"top level on any OS", withSections(file("/data/a", "")), "warning ignition/new-top-level-path: RHCOS and Fedora CoreOS"},
		{"folder on a link", "--os fcos" + withSections(`"storage": {"directories": [{"path": "/opt"}]}`), "error ignition/missing-overwrite: /var/opt"},
		{"time zone", "--os fcos" + withSections(`"storage": {"links": [{"path": "/etc/localtime", "target": "../usr/share/zoneinfo/CET"}]}`), ""},
		{"skeleton", "--os fcos" + withSections(`"passwd": {"users": [{"name": "ada"}]}, `+file("/home/ada/.bashrc", "")), "error ignition/missing-overwrite: .bashrc"},
		{"overwrite before 4.12", "--openshift 4.8" + workerConfigOf(file("/etc/motd", "")), "error ignition/missing-overwrite: new node"},
		{"overwrite from 4.12", "--openshift 4.12" + workerConfigOf(file("/etc/motd", "")), ""},
		{"overwrite in any release", workerConfigOf(file("/etc/motd", "")), ""},
		{"owner under /usr", "--os fcos" + withSections(file("/etc/a", `, "group": {"name": "dialout"}`)), ""},
		{"owner as a number", withSections(file("/etc/a", `, "user": {"name": "1000"}`)), "error ignition/unknown-owner: user.id"},
		{"group of an earlier user", withSections(`"passwd": {"users": [{"name": "ada"}, {"name": "bob", "groups": ["ada"]}]}`), ""},
		{"core's uid", "--os fcos" + withSections(`"passwd": {"users": [{"name": "ada", "uid": 1000}]}`), "error ignition/account-exists: core"},
		{"uid that core leaves", "--os fcos" + withSections(`"passwd": {"users": [{"name": "core", "shouldExist": false}, {"name": "ada", "uid": 1000}]}`), ""},
	})
}

func TestDisks(t *testing.T) {
	disk := func(device, partitions, filesystems string) string {
		return withSections(`"storage": {"disks": [{"device": ` + device + `, "partitions": [` + partitions + `]}], "filesystems": [` + filesystems + `]}`)
	}
	const boot, wiped = `"/dev/disk/by-id/coreos-boot-disk"`, `"/dev/vdb", "wipeTable": true`
	checkOnNode(t, []onNode{
		{"root and var", disk(boot, `{"label": "root", "number": 4, "sizeMiB": 8192, "resize": true}, {"label": "var"}`, ""), ""},
		{"root fills the disk", disk(boot, `{"label": "root", "number": 4, "sizeMiB": 0, "resize": true}, {"label": "var"}`, ""), "error ignition/partition-has-no-room: var"},
		{"number of the OS", disk(boot, `{"label": "var", "number": 4, "startMiB": 25000}`, ""), "error ignition/boot-disk-conflict: 5 or higher"},
		{"overlap", disk(wiped, `{"label": "a", "sizeMiB": 500}, {"label": "b", "startMiB": 500}`, ""), "error ignition/partition-has-no-room: 501"},
		{"root on a second disk", "--os flatcar" + disk(wiped, `{"label": "ROOT"}`, `{"device": "/dev/vdb1", "format": "ext4", "label": "ROOT"}`), ""},
		{"label of the wrong kind", disk(wiped, `{"label": "data"}`, `{"device": "/dev/disk/by-label/data", "format": "xfs"}`), "error ignition/device-never-made: by-partlabel/data"},
		{"number never made", disk(wiped, `{"label": "data"}`, `{"device": "/dev/vdb2", "format": "xfs"}`), "error ignition/device-never-made: no partition 2"},
		{"label that a disk brings", withSections(`"storage": {"filesystems": [{"device": "/dev/disk/by-partlabel/old", "format": "xfs"}]}`), ""},
		{"swap never used", disk(wiped, `{"label": "swap"}`, `{"device": "/dev/disk/by-partlabel/swap", "format": "swap"}`), "warning ignition/filesystem-never-mounted: swap unit"},
	})
}
