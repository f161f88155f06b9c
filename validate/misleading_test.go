package validate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

// misleading is an input with a gap, §, whose findings must not depend on which of two texts fills it.
type misleading struct {
	name, input      string
	plain, lookalike string
}

func TestACommentOrALongerWordChangesNoFinding(t *testing.T) {
	for _, c := range slices.Concat(misleadingUnits(), misleadingKubelets(), misleadingFiles(), misleadingConfigs()) {
		t.Run(c.name, func(t *testing.T) {
			want := verdicts(t, c.input, c.plain)
			got := verdicts(t, c.input, c.lookalike)
			if !slices.Equal(got, want) {
				t.Errorf("with %q: %q\nwith %q: %q", c.lookalike, got, c.plain, want)
			}
		})
	}
}

// verdicts returns the rule, severity and effect of each finding. A message may quote the gap, and so is left out.
func verdicts(t *testing.T, input, filling string) (all []string) {
	t.Helper()
	for _, f := range ruletest.Check(t, strings.ReplaceAll(input, "§", filling)) {
		all = append(all, fmt.Sprint(f.Rule, " ", f.Severity, " ", f.Effect))
	}
	slices.Sort(all)
	return all
}

const (
	installed  = "[Install]\nWantedBy=multi-user.target\n"
	appOnFCOS  = "--os fcos\n-- app.service --\n" + installed + "[Service]\n"
	webQuadlet = "-- /etc/containers/systemd/web.container --\n[Container]\nImage=quay.io/example/web\n"
)

func misleadingUnits() []misleading {
	const needsWeb = appOnFCOS + "ExecStart=/usr/bin/sleep 1\n[Unit]\nRequires=web.service\n"
	return []misleading{
		{"ServiceName in a file beside a Quadlet", needsWeb + "-- /etc/containers/systemd/db.env --\nA=1\n§=web",
			"Name", "ServiceName"},
		{"ServiceName in another section", needsWeb + webQuadlet + "[X-Notes]\n§=other", "Name", "ServiceName"},
		{"a header that starts a sentence", "--os fcos\n-- /etc/systemd/system/notes --\n§ is where commands go",
			"It", "[Service]"},
		{"ExecStart in a continued comment", "--systemd 239\n-- app.service --\n[Service]\n# no § here \\\nUser=root",
			"command", "ExecStart="},
		{"echo in a description", appOnFCOS + "ExecStart=/usr/bin/true\n[Unit]\nDescription=An § server \\\n  After=a.target",
			"idle", "echo"},
		{"a name that ends in echo", appOnFCOS + "ExecStart=/usr/bin/logger § \\\n  Restart=always", "hello", "gecho"},
		{"a name with set-property", appOnFCOS + "ExecStart=/usr/bin/logger § \\\nRestart=always", "hello", "reset-property"},
		{"unset-environment", appOnFCOS + "ExecStartPre=/usr/bin/systemctl § A\nExecStart=/usr/bin/logger ${MISSING}",
			"is-active", "unset-environment"},
		{"a word that ends in sed", appOnFCOS + "ExecStart=/usr/bin/logger § ip=$private_ipv4", "at", "advertised"},
		{"a name that ends in the placeholder's", appOnFCOS + "ExecStart=/usr/bin/logger §=$private_ipv4",
			"address", "my_private_ipv4"},
		{"cmd in an earlier parameter", appOnFCOS + "ExecStart=/usr/bin/curl https://example.com/?§=a&host=$(hostname)",
			"do", "cmd"},
		{"a folder that starts like the state directory",
			appOnFCOS + "WorkingDirectory=/var/lib/application\nStateDirectory=§\nExecStart=/usr/bin/true", "other", "app"},
		{"a second state directory", appOnFCOS + "WorkingDirectory=/var/lib/web\nStateDirectory=§\nExecStart=/usr/bin/true",
			"web", "other web"},
		{"bind in another option",
			"--os fcos\n-- var-a.mount --\n" + installed + "[Mount]\nWhat=/var/b\nWhere=/var/a\nType=none\nOptions=§",
			"x-systemd.after=a.service", "x-systemd.after=rpcbind.service"},
		{"a folder that starts with user", "--os fcos\n-- /etc/systemd/§@.service.d/a.conf --\n[Service]\nRestart=always",
			"getty", "user"},
	}
}

func misleadingKubelets() []misleading {
	const (
		unit    = "--kubelet 1.30\n-- kubelet.service --\n" + installed + "[Service]\n"
		bare    = unit + "ExecStart=/usr/bin/kubelet --kubeconfig=/etc/a\n"
		header  = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
		wrapped = unit + "ExecStart=/opt/bin/outer\n-- /opt/bin/inner 0755 --\n#!/bin/sh\nexec /usr/bin/kubelet --no-such-flag\n" +
			"-- /opt/bin/outer 0755 --\n#!/bin/sh\n"
	)
	return []misleading{
		{"kubeadm in a comment", bare + "-- /etc/kubernetes/config.yaml --\n# not for §\n" + header, "others", "kubeadm"},
		{"the kind in a comment", bare + "-- /etc/kubernetes/a.yaml --\n# not a §\na: 1", "list", "KubeletConfiguration"},
		{"the kind in a comment of broken YAML", "\n-- /etc/app/a.yaml --\n# kind: §\na: [", "List", "KubeletConfiguration"},
		{"the kubelet in a wrapper's comment", wrapped + "# runs §\nexec /opt/bin/inner", "it", "/usr/bin/kubelet"},
		{"the kubelet in a wrapper's argument", wrapped + "# /usr/bin/kubelet\nif true; then /opt/bin/inner /var/lib/§; fi",
			"node", "kubelet"},
		{"OpenShift's label as the end of another",
			unit + "ExecStart=/usr/bin/kubelet --node-labels=node-role.kubernetes.io/worker,§/os_id=a --kubeconfig=/etc/a\n" +
				"-- /etc/kubernetes/config.yaml --\n" + header,
			"example.com", "my.node.openshift.io"},
	}
}

const soundKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGJvb3R2ZXQgZXhhbXBsZSBrZXksIG5vdCBhIHJlYWwx"

func misleadingFiles() []misleading {
	return []misleading{
		{"Container in a comment beside a Quadlet", "\n-- /etc/containers/systemd/web.env --\n# for the § section\nA=1",
			"main", "[Container]"},
		{"a name that starts with kubeconfig", "\n-- /etc/app/§.yaml --\nclusters: [east, west]", "app", "kubeconfigurator"},
		{"a key's comment", "\n-- /root/.ssh/authorized_keys 0600 --\n" + soundKey + " its § is in the safe",
			"other half", "PRIVATE KEY"},
		{"home within root's", "\n-- /var/§/backup/root/.ssh/authorized_keys 0600 --\n" + soundKey, "srv", "home"},
		{"a name that starts like the folder of keys", "--os fcos\n-- /etc/ssh/sshd_config 0600 --\nAuthorizedKeysFile .ssh/§",
			"keys", "authorized_keys.deploy"},
		{"defaults in a filesystem's type", "\n-- /etc/fstab --\nsrc /var/a fuse.§ rw 0 0", "a", "defaultsfs"},
		{"Open vSwitch in a profile's name", "\n-- /etc/NetworkManager/system-connections/a.nmconnection 0600 --\n" +
			"[connection]\nid=§\ntype=ethernet\ninterface-name=a-very-long-interface", "uplink", "not-ovs-uplink"},
	}
}

func misleadingConfigs() []misleading {
	const ignition = "--os fcos\n-- a.ign --\n" + `{"ignition": {"version": "3.2.0"}, `
	return []misleading{
		{"Install in a Quadlet's comment", ignition + `"systemd": {"units": [{"name": "web.service", "enabled": true}]},
			"storage": {"files": [{"path": "/etc/containers/systemd/web.container", "mode": 420,
			"contents": {"source": "data:,%5BContainer%5D%0AImage=quay.io/example/web%0A%23%20no%20§%0A"}}]}}`,
			"section", "%5BInstall%5D"},
		{"BEGIN in a sample key", ignition + `"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["ADD A KEY TO §"]}]}}`,
			"START", "BEGIN"},
		{"an option that starts with hugepages", `--os fcos
-- a.ign --
{"ignition": {"version": "3.3.0"}, "kernelArguments": {"shouldExist": ["console=ttyS0,§"]}}`,
			"b", "hugepages-setup"},
		{"comment within a key", ignition + `"storage": {"files": [{"path": "/etc/a", "mode": 420, "§": "a"}]}}`,
			"unwrapped", "uncommented"},
		{"a folder named blob", ignition + `"storage": {"files": [{"path": "/etc/a", "mode": 420,
			"contents": {"source": "https://github.com/example/app/raw/main/§/a"}}]}}`, "data", "blob"},
		{"the comment of the installer's key", "\n-- install-config.yaml --\napiVersion: v1\nbaseDomain: example.com\n" +
			"metadata: {name: a}\nplatform: {none: {}}\nsshKey: " + soundKey + " its § is in the safe", "other half", "PRIVATE KEY"},
	}
}
