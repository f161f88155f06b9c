package validate_test

import (
	"strings"
	"testing"
)

// oneshot is a Fedora CoreOS node with one enabled service. A line of it that has no key is an ExecStart=.
func oneshot(unit string, lines ...string) string { return "--os fcos" + stage("app", unit, lines...) }

func stage(name, unit string, lines ...string) string {
	service := "Type=oneshot"
	for _, line := range lines {
		if key, _, _ := strings.Cut(line, "="); strings.ContainsAny(key, " /") || key == line {
			line = "ExecStart=" + line
		}
		service += "\n" + line
	}
	return enabledService(name, unit, service)
}

// setUp is a node that runs a script once the network is up.
func setUp(code string) string {
	return oneshot(whenOnline, "/usr/local/bin/setup") + setUpScript(code)
}

func setUpScript(code string) string {
	return "-- /usr/local/bin/setup 0755 --\n#!/bin/bash\nset -e\n" + code + "\n"
}

const (
	untilDone = "ConditionPathExists=!/var/lib/%N.done"
	markDone  = "touch /var/lib/%N.done"
	reboot    = "systemctl --no-block reboot"
)

func TestStamps(t *testing.T) {
	const unwritten = "warning node/unwritten-stamp: "
	checkOnNode(t, []onNode{
		{"written", oneshot(untilDone, "sync", markDone), ""},
		{"never written", oneshot(untilDone, "sync"), unwritten + "nothing makes that"},
		{"another is written", oneshot(untilDone, "touch /var/lib/app.stamp"), unwritten + "it makes"},
		{"written through a variable", oneshot(untilDone, "/usr/local/bin/setup") + setUpScript("D=/var/lib\n: >$D/app.done"), ""},
		{"written under a name that is not known", oneshot(untilDone, "/usr/local/bin/setup") + setUpScript("touch /var/lib/$(hostname).done"), ""},
		{"written in a here-document's script", oneshot(untilDone, "/usr/local/bin/setup") + setUpScript("bash <<E\ntouch /var/lib/app.done\nE"), ""},
		{"written by another unit", oneshot(untilDone, "sync") + stage("other", "", "touch /var/lib/app.done"), ""},
		{"a switch for people", oneshot("ConditionPathExists=!/etc/app-disabled", "sync"), ""},
		{"lost in the reboot", oneshot("ConditionPathExists=!/run/app.done", "touch /run/app.done", reboot), unwritten + "empties"},
		{"once in each boot", oneshot("ConditionPathExists=!/run/app.done", "touch /run/app.done"), ""},
		{"after the reboot", oneshot(untilDone, reboot, markDone), "warning node/work-after-reboot: only then touch"},
		{"a later reboot", oneshot(untilDone, "shutdown -r +1", markDone), ""},
		{"a reboot in a branch", oneshot(untilDone, `sh -c 'if test -e /run/a; then reboot; fi'`, markDone), ""},
		{"no stamp", oneshot("", "sync", reboot), "warning node/reboot-loop: for ever"},
		{"first boot only", oneshot("ConditionFirstBoot=yes", reboot), ""},
		{"disables itself", oneshot("", "systemctl disable %n", reboot), ""},
		{"a guard in the script", setUp("[ -e /var/lib/a ] && exit\ntouch /var/lib/a\nreboot"), ""},
		{"installs another system", oneshot(whenOnline, "coreos-installer install /dev/sda", reboot), ""},
	})
}

func TestConditions(t *testing.T) {
	const unmet = "warning node/missing-file: "
	first := stage("first", "ConditionPathExists=!/var/lib/first.done", markDone)
	checkOnNode(t, []onNode{
		{"second stage", oneshot("ConditionPathExists=/var/lib/first.done\n"+untilDone, markDone) + first, ""},
		{"no first stage", oneshot("ConditionPathExists=/var/lib/first.done\n"+untilDone, markDone), unmet + "add the unit"},
		{"misspelt", oneshot("ConditionPathExists=/var/lib/frist.ok", "sync") + stage("first", "", "touch /var/lib/first.ok"), unmet + "did you mean"},
		{"put there by hand", oneshot("ConditionPathExists=/etc/app/key\n"+untilDone, markDone), ""},
		{"its own download", oneshot(whenOnline+"\nConditionPathExists=/var/srv/a", "curl -fo /var/srv/a https://example.com/a"), unmet + "only this unit"},
	})
}

func TestRepeats(t *testing.T) {
	const again = "warning node/fails-when-repeated: "
	preparing := func(settings, folder string) string {
		return "--os fcos" + enabledService("app", "", settings+"\nExecStartPre=mkdir "+folder+"\nExecStart=sleep 9")
	}
	checkOnNode(t, []onNode{
		{"mkdir", oneshot("", "mkdir /var/srv/a"), again + "add -p"},
		{"ln in a script", setUp("ln -s /etc/hosts /var/srv/a\ndate"), again + "add -f"},
		{"useradd", setUp("useradd -r app"), again + "next boot"},
		{"failure is ignored", oneshot("", "-/usr/bin/mkdir /var/srv/a"), ""},
		{"the script goes on", setUp("set +e\nmkdir /var/srv/a\ndate"), ""},
		{"tested first", setUp("id app || useradd app\n[ -d /var/srv/a ] || mkdir /var/srv/a"), ""},
		{"removed first", setUp("rm -rf /var/srv/a\nmkdir /var/srv/a"), ""},
		{"removed at the stop", oneshot("", "RemainAfterExit=yes", "podman network create a", "ExecStop=podman network rm a"), ""},
		{"in ExecStartPre=", preparing("", "/var/srv/a"), "warning exec/failing-preparation: write mkdir -p"},
		{"ExecStop= removes another", preparing("ExecStop=rmdir /var/srv/b", "/var/srv/a"), "warning exec/failing-preparation: write mkdir -p"},
		{"ExecStop= removes it", preparing("ExecStop=rmdir /var/srv/a", "/var/srv/a"), ""},
		{"systemd removes it", preparing("RuntimeDirectory=app", "/run/app/a"), ""},
		{"a condition asks", preparing("[Unit]\nConditionPathExists=!/var/srv/a\n[Service]", "/var/srv/a"), ""},
		{"gone by the next boot", oneshot("", "mkdir /run/a"), ""},
		{"stamped", oneshot(untilDone, "mkdir /var/srv/a", markDone), ""},
		{"restarted", "--os fcos" + enabledService("app", "", "Restart=always\nExecStartPre=ln -s /etc/hosts /run/a\nExecStart=sleep 9"), again + "restarted"},
	})
}

func TestPathsInOrder(t *testing.T) {
	const unmade = "warning node/path-not-made: "
	fetch := "curl -fo /usr/local/bin/tool https://example.com/tool"
	fetcher := stage("fetch", whenOnline, fetch, "chmod +x /usr/local/bin/tool")
	checkOnNode(t, []onNode{
		{"no folder", setUp("echo 1 >/var/srv/app/ready"), unmade + "echo in setup of app.service needs the folder"},
		{"folder made later", setUp("touch /opt/app/a\nmkdir -p /opt/app"), unmade + "only later"},
		{"folder made with its child", setUp("mkdir -p /opt/app/lib\ntouch /opt/app/a"), ""},
		{"folder from tmpfiles.d", setUp("touch /opt/app/a") + "-- /etc/tmpfiles.d/a.conf --\nd /var/opt/app\n", ""},
		{"folder from systemd", oneshot("", "StateDirectory=app", "touch /var/lib/app/a"), ""},
		{"an installer may make it", setUp("curl -f https://example.com | sh\ncat /opt/app/a"), ""},
		{"unpacked", setUp("cd /tmp\ncurl -fO https://example.com/a.tar\ntar xf a.tar\ncp a/b /usr/local/bin/"), ""},
		{"saved under its own name", setUp("cd /tmp\ncurl -fO https://example.com/app.tar\ntar -xf ap.tar -C /opt"), unmade + "did you mean"},
		{"misspelt", setUp("date >/tmp/release\ncat /tmp/relase"), unmade + `did you mean "/tmp/release"`},
		{"tested first", setUp("test -f /opt/a || exit 0\ncat /opt/a"), ""},
		{"a volume in another folder", setUp("mkdir -p /tmp/a-b\ndate >/tmp/a-b/now\npodman run --rm --privileged -v /tmp/a/b/now:/now quay.io/a/b"), unmade + "/tmp/a-b/now"},
		{"another unit makes it", oneshot("", "/usr/local/bin/tool") + fetcher, unmade + "After=fetch.service"},
		{"and is waited for", oneshot("After=fetch.service", "/usr/local/bin/tool") + fetcher, ""},
		{"but is no oneshot", oneshot("After=fetch.service", "/usr/local/bin/tool") +
			enabledService("fetch", whenOnline, "ExecStart=sh -c '"+fetch+" && chmod +x /usr/local/bin/tool'"), unmade + "Type=oneshot"},
		{"and gives up too soon", "--os fcos" + enabledService("app", "", "Restart=always\nExecStart=/usr/local/bin/tool") + fetcher, unmade + "does not wait"},
		{"and keeps trying", "--os fcos" + enabledService("app", "", "Restart=always\nRestartSec=5\nExecStart=/usr/local/bin/tool") + fetcher, ""},
		{"a folder in a new one", setUp("curl -f https://example.com | sh\nmkdir -p /etc/kubernetes/pki\ndate >/etc/kubernetes/pki/etcd/a"), unmade + "pki/etcd"},
		{"a forgotten script", oneshot("", "/opt/jobs/b.sh") + "-- /opt/jobs/other.sh 0755 --\n#!/bin/sh\nrpm-ostree status\n", unmade + "beside it"},
		{"an archive adds nothing to /usr", oneshot("", "tar -xf /etc/hosts -C /opt", "/usr/bin/wait.sh"), "warning node/missing-program: wait.sh"},
		{"no exec bit", oneshot(whenOnline, fetch, "/usr/local/bin/tool"), "warning node/download-not-executable: chmod"},
		{"moved with its label", oneshot(whenOnline, "curl -fo /tmp/tool https://example.com/tool", "chmod +x /tmp/tool", "mv /tmp/tool /usr/local/bin",
			"/usr/local/bin/tool"), "warning node/program-in-home: mv -Z"},
		{"in a folder for data", oneshot("", "/var/srv/run") + "-- /var/srv/run 0755 --\n#!/bin/sh\n", "warning node/program-in-home: for data"},
		{"read-only", setUp("T=/usr/bin/tool\ncurl -fo $T https://example.com/tool"), "warning node/read-only-write: curl in setup"},
	})
}

func TestNamesInScripts(t *testing.T) {
	timer := "-- publish.timer --\n[Timer]\nOnCalendar=daily\n[Install]\nWantedBy=timers.target\n-- publish.service --\n[Service]\nExecStart=sync\n"
	checkOnNode(t, []onNode{
		{"unit", setUp("systemctl start pubish.timer") + timer, "warning node/misnamed-unit: publish.timer"},
		{"unit that may be absent", setUp("systemctl stop pubish.timer || true") + timer, ""},
		{"program", setUp("mkdri -p /opt/a"), `warning node/script-call: "mkdir"`},
		{"a function of another file", setUp(". /etc/profile\nmkdri /opt/a"), ""},
		{"user", setUp("chown coer:core /opt"), `warning node/missing-user: "core"`},
		{"group", setUp("usermod -aG wheel,dokcer core"), `warning node/missing-user: "docker"`},
		{"user made before", setUp("id app || useradd app\nchown app: /opt"), ""},
		{"HOME", setUp("echo $HOME"), "warning node/script-environment: User=root"},
		{"HOME is exported", setUp("export HOME=/root\necho $HOME"), ""},
		{"variable", oneshot("", "Environment=DATA_DIR=/a", "/usr/local/bin/setup") + setUpScript("echo $DATADIR"), "warning node/script-environment: $DATA_DIR"},
		{"renamed unit", oneshot("Wants=disk-setup.service", "sync") + stage("site-disk-setup", "", "sync"), "warning node/missing-requirement: site-disk-setup"},
		{"layered", oneshot(whenOnline, "rpm-ostree install --idempotent tailscale", "systemctl start tailscaled"), "warning node/package-not-live: tailscale"},
		{"applied", oneshot(whenOnline, "rpm-ostree install --idempotent tailscale", "rpm-ostree apply-live", "systemctl start tailscaled"), ""},
	})
}

func TestRights(t *testing.T) {
	const denied = "warning node/not-permitted: "
	checkOnNode(t, []onNode{
		{"stamp", oneshot(untilDone, "User=core", markDone), denied + "/var/lib is root's"},
		{"at home", oneshot("", "User=core", "touch /home/core/a"), ""},
		{"with sudo", oneshot("", "User=core", "sudo touch /etc/a"), ""},
		{"given away first", oneshot("", "User=core", "ExecStartPre=+install -d -o core /var/lib/app", "touch /var/lib/app/a"), ""},
		{"a unit", oneshot("", "User=core", "systemctl restart chronyd"), denied + "only root"},
		{"PID file", oneshot("", "User=core", "dnsmasq --pid-file=/run/dns.pid"), denied + "/run/dns.pid"},
		{"a closed file", oneshot("", "User=core", "cat /etc/a") + "-- /etc/a 0600 --\na\n", denied + "only root may read"},
		{"user's bus", setUp("sudo -u core systemctl --user start podman.socket"), "warning node/no-user-bus: XDG_RUNTIME_DIR"},
		{"user's bus is given", setUp("sudo -u core XDG_RUNTIME_DIR=/run/user/1000 systemctl --user start podman.socket"), ""},
		{"sandbox", oneshot("", "ProtectSystem=full", "touch /etc/a"), "warning node/sandboxed-write: ProtectSystem=full"},
		{"outside the sandbox", oneshot("", "ProtectSystem=full", "touch /var/lib/a"), ""},
	})
}

func TestWaitingForServices(t *testing.T) {
	const early, unawaited = "warning node/download-before-network: ", "warning node/service-not-awaited: "
	share := "-- var-mnt-nas.mount --\n[Mount]\nWhat=nas:/a\nWhere=/var/mnt/nas\nType=nfs\n[Install]\nWantedBy=multi-user.target\n"
	socket := "podman run --rm --privileged -v /run/podman/podman.sock:/s quay.io/a/b"
	checkOnNode(t, []onNode{
		{"in a script", oneshot("", "/usr/local/bin/setup") + setUpScript("git -C /opt pull"), early + "git in setup"},
		{"after an early unit", oneshot("After=local-fs.target", "rpm-ostree install --idempotent htop"), early + "rpm-ostree"},
		{"after a unit that waits", oneshot("After=other.service", "git -C /opt pull") + stage("other", whenOnline, "sync"), ""},
		{"the script waits", oneshot("", "/usr/local/bin/setup") + setUpScript("until git -C /opt pull; do sleep 1; done"), ""},
		{"a client", oneshot("", "nmcli connection up eth0"), unawaited + "NetworkManager.service"},
		{"a client after the network", oneshot("After=network.target", "nmcli connection up eth0"), ""},
		{"podman's socket", oneshot(whenOnline, socket), unawaited + "nothing starts"},
		{"podman's socket is pulled in", oneshot(whenOnline+"\nRequires=podman.socket\nAfter=podman.socket", socket), ""},
		{"a share", oneshot("", "touch /var/mnt/nas/a") + share, unawaited + "RequiresMountsFor=/var/mnt/nas"},
		{"a share is awaited", oneshot("RequiresMountsFor=/var/mnt/nas", "touch /var/mnt/nas/a") + share, ""},
		{"a later unit", setUp("systemctl start web") + enabledService("web", "After=db.service", "ExecStart=sleep 9") +
			stage("db", "After=app.service", "sync"), "warning node/waits-for-later-unit: web.service → db.service → app.service"},
		{"a later unit in the background", setUp("systemctl start web &") + enabledService("web", "After=app.service", "ExecStart=sleep 9"), ""},
		{"the resolver is disabled", setUp("systemctl disable systemd-resolved"), "warning node/essential-unit-off: resolv.conf"},
		{"and replaced", setUp("systemctl disable systemd-resolved\nln -sf ../run/NetworkManager/resolv.conf /etc/resolv.conf"), ""},
		{"chronyd is stopped", oneshot("", "systemctl stop chronyd", "chronyd -q"), ""},
		{"the stub is off", "--os fcos" + running("podman run --rm -p 53:53/udp quay.io/a/b") +
			"-- /etc/systemd/resolved.conf.d/a.conf --\n[Resolve]\nDNSStubListener=no\n", ""},
	})
}
