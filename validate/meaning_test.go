package validate_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func linking(name, target string) string {
	return withSections(fmt.Sprintf(`"storage": {"links": [{"path": %q, "target": %q}],
  "files": [{"path": "/etc/gateway/site.conf", "contents": {"source": "data:,"}}]}`, name, target))
}

func TestSlipsInLinks(t *testing.T) {
	const fcos, units, stock = "--os fcos", "/etc/systemd/system/", "/usr/lib/systemd/system/"
	disabling := func(name string) string {
		return fcos + withSections(`"systemd": {"units": [{"name": "`+name+`", "enabled": false}]}`)
	}
	checkOnNode(t, []onNode{
		{"from its own name", linking("/etc/credstore/bundle.crt", "/etc/app/bundel.crt"), "warning ignition/link-target: /etc/app/bundle.crt"},
		{"a plural", linking("/etc/app/setting.conf", "/var/app/settings.conf"), ""},
		{"a hidden name", linking("/etc/app/.profile", "/var/app/profile"), ""},
		{"in the folder", linking("/etc/a.conf", "/etc/gatway/site.conf"), "warning ignition/link-target: /etc/gateway/site.conf"},
		{"a type too many", fcos + linking(units+"zincati.service.target", "/dev/null"), `warning node/missing-unit: "zincati.service"`},
		{"no type", fcos + linking(units+"zincati", "/dev/null"), `warning node/missing-unit: "zincati.service"`},
		{"a mask", fcos + linking(units+"zincati.service", "/dev/null"), ""},
		{"a mask for another OS", fcos + linking(units+"locksmithd.service", "/dev/null"), ""},
		{"wanted", fcos + linking(units+"timers.target.wants/fstrim.timer", stock+"fstrim.timer"), ""},
		{"wanted and misspelt", fcos + linking(units+"timers.target.wants/fstirm.timer", stock+"fstrim.timer"), "warning node/missing-unit: fstrim.timer"},
		{"a misnamed folder", fcos + linking(units+"timers.wants/fstrim.timer", stock+"fstrim.timer"), "warning node/missing-unit: timers.target"},
		{"disabled and misspelt", disabling("zincatti.service"), "warning node/missing-unit: is disabled"},
		{"a misspelt role", fcos + linking(units+"timers.target.want/fstrim.timer", stock+"fstrim.timer"), "warning node/missing-unit: timers.target.wants"},
		{"a time zone", linking("/etc/localtime", "../usr/share/zoneinfo/Europe/Berln"), "warning ignition/link-target: Europe/Berlin"},
		{"a user's", linking("/etc/systemd/user/timers.target.wants/a.timer", "/etc/systemd/user/a.timer"), "warning node/missing-unit: the user has no"},
		{"disabled", disabling("zincati.service"), ""},
	})
}

func TestSlipsInPathsAndURLs(t *testing.T) {
	fetching := func(pairs ...string) string {
		var files []string
		for i := 0; i < len(pairs); i += 2 {
			files = append(files, fmt.Sprintf(`{"path": %q, "contents": {"source": %q}}`, pairs[i], pairs[i+1]))
		}
		return withSections(`"storage": {"files": [` + strings.Join(files, ",") + `]}`)
	}
	const raw, tree = "https://raw.githubusercontent.com/example/nodes/", "-- files/a.txt --\n-- files/b.txt --\n"
	own := func(third string) string {
		return fetching("/etc/a", raw+"main/files/a.txt", "/etc/b", raw+"refs/heads/main/files/b.txt", "/etc/c", raw+third)
	}
	checkOnNode(t, []onNode{
		{"a second path", fetching("/var/cat /etc/app.conf", "data:,"), "warning ignition/stray-text-in-path: second absolute path"},
		{"a comma", fetching("/etc/app.conf,", "data:,"), "warning ignition/stray-text-in-path: ends in"},
		{"a space", fetching("/etc/app/my notes", "data:,"), ""},
		{"mirrored", fetching("/etc/gateway/a.conf", "https://example.com/etc/gatewya/a.conf"), "warning ignition/remote-source: gatewya"},
		{"a plural", fetching("/etc/script/a.conf", "https://example.com/scripts/a.conf"), ""},
		{"only the name", fetching("/etc/app/hostsfile", "https://example.com/hostfile"), ""},
		{"not in the tree", own("main/files/c.txt") + tree, "warning ignition/remote-source: files/c.txt"},
		{"at a tag", own("v1/files/c.txt") + tree, ""},
		{"another repository", own("main/files/c.txt"), ""},
	})
}

func TestWhatDoesNothing(t *testing.T) {
	const job = "\n-- job@.service --\n[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/usr/bin/sync\n-- job@.path --\n[Path]\nUnit=job@%i.service\n"
	const template = "\n-- base.bu --\nvariant: fcos\nversion: 1.5.0\n-- part.bu --\nsystemd:\n  units:\n  - name: job@.service\n    enabled: true\n" +
		`    contents: "[Service]\nExecStart=/usr/bin/sync\n[Install]\nWantedBy=multi-user.target\n"` + "\n"
	oneshot := func(lines string) string { return enabledService("app", "", "Type=oneshot\n"+lines) }
	code := func(text string) string { return oneshot("ExecStart=/bin/bash -c '" + text + "'") }
	checkOnNode(t, []onNode{
		{"a template in a fragment", template, "warning node/never-started: starts no instance"},
		{"with an instance", template + "  - {name: job@a.service, enabled: true}\n", ""},
		{"rerun on a change", job + "PathChanged=/etc/%i", "warning node/idle-timer: RemainAfterExit"},
		{"run when it exists", job + "PathExists=/etc/%i", ""},
		{"a timer that nothing starts", withSections(`"systemd": {"units": [{"name": "a.timer", "contents": "[Timer]\nOnCalendar=daily"},
  {"name": "a.service", "contents": "[Service]\nExecStart=/usr/bin/sync"}]}`), "warning node/idle-timer: nothing starts it"},
		{"a wildcard behind sudo", oneshot("ExecStart=/usr/bin/sudo rm -f /var/tmp/a*"), "warning exec/shell-syntax: wildcard"},
		{"a search and an action", code("lsmod | grep -q zram && sync"), "warning exec/trailing-test: grep"},
		{"two for one companion", running("/usr/bin/sync\nRestartSec=5\nRestartPreventExitStatus=2"), "warning exec/idle-setting: RestartSec"},
		{"off on purpose", running("/usr/bin/sync\nRestartSec=5\nRestart=no"), ""},
		{"a misspelt companion", running("/usr/bin/sync\nRestartSec=5\nRestrat=always"), "warning unit/unknown-directive: Restrat"},
		{"in a drop-in", "\n-- sshd.service.d/10-delay.conf --\n[Service]\nRestartSec=5", ""},
		{"an open list", running("/usr/bin/sync\nIPAddressAllow=localhost"), "warning exec/idle-setting: IPAddressDeny"},
		{"a relative wildcard", oneshot("ExecStart=/usr/bin/rm -f *.sha512"), "warning exec/shell-syntax: wildcard"},
		{"a wildcard for a checksum", oneshot("ExecStart=/usr/bin/sha256sum -c /var/tmp/*.sum"), "warning exec/shell-syntax: wildcard"},
		{"a pattern for find", oneshot("ExecStart=/usr/bin/find /var/tmp -name *.sum"), ""},
		{"a test and an action", code("sync; [[ -e /run/a ]] && touch /run/b && sync"), "warning exec/trailing-test: /run/a"},
		{"two tests", code("test -e /run/a && test -e /run/b"), ""},
		{"a check that speaks", code("test -e /run/a && echo ready"), ""},
		{"with another way", code("test -e /run/a && sync || true"), ""},
		{"two actions", code("sync && touch /run/b"), ""},
		{"tried until it holds", oneshot("Restart=on-failure\nExecStart=/bin/sh -c 'test -e /run/a && sync'"), ""},
		{"at a script's end", oneshot("ExecStart=/opt/a.sh") + "-- /opt/a.sh 0755 --\n#!/bin/sh\n[ -e /run/a ] && sync\n", "warning exec/trailing-test: /run/a"},
		{"joined to a value", running("/usr/bin/env --chdir=/var--unset=A sync"), "warning exec/joined-option: --unset"},
		{"a volume of LVM", running("/usr/bin/ls /dev/mapper/data--vg-root data--vg"), ""},
	})
}

func TestAContainersOwnWords(t *testing.T) {
	quadlet := func(lines string) string {
		return "\n-- app.container --\n[Container]\nImage=quay.io/example/app\n" + lines + "\n"
	}
	run := func(words string) string { return running("/usr/bin/podman run --rm " + words) }
	const stamped = "Type=oneshot\nExecStart=/usr/bin/podman run --name setup --pull never quay.io/example/app\nExecStartPost=/usr/bin/touch /var/done"
	const module = "\n-- main.tf --\nlocals {\n  app = templatefile(\"${path.module}/app.container.tftpl\", {})\n}\n" +
		"-- app.container.tftpl --\n[Container]\nImage=quay.io/example/app\nEnvironment=DB=app\nHealthCmd=ready $${DB}\n"
	checkOnNode(t, []onNode{
		{"the entrypoint again", run("--entrypoint /bin/kubectl quay.io/example/app kubectl get"), "warning exec/container-arguments: repeats"},
		{"the entrypoint once", run("--entrypoint /bin/kubectl quay.io/example/app get"), ""},
		{"an entrypoint with words", run(`--entrypoint "sh -c" quay.io/example/app ls`), "warning exec/container-arguments: program's name"},
		{"below the host's path", run("-v /etc/app:/conf quay.io/example/app /etc/app/a.yaml"), "warning exec/container-arguments: /conf/a.yaml"},
		{"beside an absent network", quadlet("Network=web.network\nExec=start--tls off"), "warning exec/joined-option: --tls"},
		{"an absent network alone", quadlet("Network=web.network\nVolume=data.volume:/data"), ""},
		{"wait and attach", running("/bin/sh -c 'podman wait web && podman attach web'"), "warning exec/container-arguments: has stopped"},
		{"wait until it runs", running("/bin/sh -c 'podman wait --condition running web && podman attach web'"), ""},
		{"tried until it is stamped", enabledService("app", "ConditionPathExists=!/var/done", stamped), "warning exec/container-name: setup"},
		{"its variable through Terraform", module, "warning exec/unset-variable: DB"},
		{"a folder that may be a share", "--os fcos" + quadlet("Volume=/var/mnt/share:/share"), ""},
	})
}

func TestLeftoversAndPodmansFiles(t *testing.T) {
	const network, script = "\n-- /etc/containers/networks/web.json --\n", "\n-- /opt/a.sh 0755 --\n#!/bin/sh\n"
	id := `"id": "` + strings.Repeat("0", 64) + `"`
	const joined = "\n-- ansible.cfg --\n-- templates/mc.yaml.j2 --\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  {{ more }}\ndata:\n" +
		"  a: {% if x %}one{% else %}two{% endif %}\n  b: three\n"
	checkOnNode(t, []onNode{
		{"in a unit", running("/usr/bin/sync\nEnvironment=QUERY=a&amp;b"), "warning file/html-entity: &amp;"},
		{"a script that escapes", script + "sed 's/&/\\&amp;/g' /etc/motd\n", ""},
		{"a script that writes a page", script + "echo 'a &amp; b' > /run/index.html\n", ""},
		{"in a comment", script + "# a &gt; b\nsync\n", ""},
		{"a network", network + `{"Name": "web", ` + id + `}`, ""},
		{"no id", network + `{"name": "web"}`, "warning file/missing-setting: no id"},
		{"a short id", network + `{"name": "web", "id": "1"}`, "warning file/bad-value: 1 character"},
		{"another name", network + `{"name": "app", ` + id + `}`, "warning file/bad-value: not that of its file"},
		{"no subnet", network + `{"name": "web", "subnets": [{"subnet": "10.0.0.0"}], ` + id + `}`, "warning file/bad-value: not a subnet"},
		{"a drop-in for storage", "--os fcos:42\n-- /etc/containers/storage.conf.d/root.conf --\n[storage]\n", "warning file/never-read: Podman 6"},
		{"keys that a tag joins", joined, "warning input/syntax: not valid YAML"},
	})
}

func TestUndoingTheOS(t *testing.T) {
	const key = `"sshAuthorizedKeys": ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDfmlA76BS+0TqY4a5fh1sVNDmsqNrutl+KP/oQVnoks"]`
	sshd := func(name, text string) string {
		return withSections(fmt.Sprintf(`"passwd": {"users": [{"name": "core", %s}]}, "storage": {"files": [
  {"path": "/etc/ssh/sshd_config.d/%s.conf", "contents": {"source": "data:,%s"}}]}`, key, name, url.PathEscape(text+"\n")))
	}
	masking := func(name, more string) string {
		return withSections(`"systemd": {"units": [{"name": "` + name + `.service", "mask": true}` + more + `]}`)
	}
	wiping := func(device, more string) string {
		return "--os fcos" + withSections(`"storage": {"disks": [{"device": "`+device+`", "wipeTable": true}`+more+`]}`)
	}
	const files, command = "AuthorizedKeysFile .ssh/authorized_keys", "AuthorizedKeysCommand /usr/bin/keys\nAuthorizedKeysCommandUser nobody"
	checkOnNode(t, []onNode{
		{"the keys' folder", "--os fcos" + sshd("10-own", files), "warning file/drops-stock-setting: authorized_keys.d"},
		{"after the stock drop-in", "--os fcos" + sshd("90-own", files), ""},
		{"with the folder", "--os fcos" + sshd("10-own", files+" .ssh/authorized_keys.d/*"), ""},
		{"while a helper reads it", "--os fcos:41" + sshd("10-own", files), ""},
		{"the helper replaced", "--os fcos:41" + sshd("10-own", command), "warning file/drops-stock-setting: ssh-key-dir"},
		{"Flatcar joins the keys", "--os flatcar" + sshd("10-own", files), ""},
		{"no keys at all", sshd("10-own", "PubkeyAuthentication no"), "warning file/drops-stock-setting: PubkeyAuthentication"},
		{"other users", sshd("10-own", "AllowUsers admin"), "warning file/drops-stock-setting: add core"},
		{"on a later line", sshd("10-own", "AllowUsers admin\nAllowUsers co*@10.0.0.1"), ""},
		{"the resolver", "--os flatcar" + masking("systemd-resolved", ""), "warning node/essential-unit-off: resolv.conf"},
		{"the network", "--os fcos" + masking("NetworkManager", ""), "warning node/essential-unit-off: NetworkManager"},
		{"another OS's", "--os fcos" + masking("systemd-networkd", ""), ""},
		{"the first disk", wiping("/dev/vda", ""), "warning ignition/first-disk-wiped: /dev/vda"},
		{"a disk that may be for data", wiping("/dev/nvme0n1", ""), ""},
		{"beside the boot disk", wiping("/dev/vda", `, {"device": "/dev/disk/by-id/coreos-boot-disk"}`), ""},
	})
}
