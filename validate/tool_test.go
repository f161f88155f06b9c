package validate_test

import "testing"

// provisioning is a unit of Fedora CoreOS that runs commands once the network is up.
func provisioning(name, unit string, commands ...string) string {
	service := "Type=oneshot"
	for _, command := range commands {
		service += "\nExecStart=" + command
	}
	return enabledService(name, "ConditionFirstBoot=yes\nWants=network-online.target\nAfter=network-online.target\n"+unit, service)
}

func provisions(commands ...string) string { return "--os fcos" + provisioning("app", "", commands...) }

func TestCommandsAreFoundWhereverTheyAre(t *testing.T) {
	const misspelt = "warning exec/tool-option: daemon-reload"
	const script = "\n-- /usr/local/bin/by-hand 0755 --\n#!/bin/sh\n"
	checkOnNode(t, []onNode{
		{"in sh -c", running("/bin/sh -c 'sync && timeout 5 systemctl daemon-relaod'"), misspelt},
		{"through a variable", runningScript("verb=daemon-relaod\nsystemctl $verb"), misspelt},
		{"in a script that no unit runs", script + "systemctl daemon-relaod", misspelt},
		{"such a script's arguments", script + `systemctl start "$@"; chmod $1 /a; cp $*`, ""},
		{"a function of the name", runningScript("install() { :; }\ninstall --everything"), ""},
		{"a program of the configs", running("mount --everything") + "-- /usr/local/bin/mount 0755 --\n#!/bin/sh\n", ""},
		{"an operator with no shell", running("/usr/bin/sleep 1 && sync --now"), "warning exec/shell-syntax: "},
		{"an unset variable", running("/usr/bin/sleep $PAUSE"), "warning exec/unset-variable: "},
		{"an unknown start", enabledService("app", "", "EnvironmentFile=-/run/a\nRestart=on-failure\nExecStart=/usr/bin/curl -f ${URL}/start"), ""},
		{"sed prints to the log", running("/usr/bin/sed s/a/b/ /etc/hosts"), "warning exec/tool-arguments: write sed -i"},
		{"sed prints to a pipe", runningScript("sed s/a/b/ /etc/hosts | sort"), ""},
		{"tar is fed", runningScript("cat /etc/hosts | tar -xz member"), ""},
	})
}

func TestPackageRequests(t *testing.T) {
	const install, remove = "/usr/bin/rpm-ostree install ", "/usr/bin/rpm-ostree override remove "
	const rebase = "/usr/bin/rpm-ostree rebase --bypass-driver --reboot ostree-unverified-registry:quay.io/example/os"
	checkOnNode(t, []onNode{
		{"present", provisions(install + "--idempotent tmux nano"), `warning node/package-request: "nano" already`},
		{"not yet present", "--os fcos:34" + provisioning("app", "", install+"nano"), ""},
		{"asked first", provisions("/bin/sh -c 'rpm -q nano || " + install + "nano'"), ""},
		{"removed", provisions(remove + "moby-engine zincati"), ""},
		{"misspelt", provisions(remove + "moby-engin"), `warning node/package-request: "moby-engine"`},
		{"never there", provisions(remove + "firefox"), "warning node/package-request: no package"},
		{"on another image", "--os fcos" + provisioning("a", "", rebase) + provisioning("b", "After=a.service", remove+"firefox"), ""},
		{"dnf", provisions("/usr/bin/dnf -y install tmux"), "warning node/read-only-packages: rpm-ostree install"},
		{"dnf on an overlay", provisions("/usr/bin/rpm-ostree usroverlay", "/usr/bin/dnf -y install tmux"), ""},
		{"a query", provisions("/usr/bin/rpm -qi podman"), ""},
	})
}

func TestZincatiDrivesUpdates(t *testing.T) {
	const upgrade, refused = "/usr/bin/rpm-ostree upgrade", "warning node/update-driver: --bypass-driver"
	const fragment = "-- /etc/zincati/config.d/90-site.toml --\n[updates]\n"
	const timer = "-- app.timer --\n[Timer]\nOnCalendar=daily\n[Install]\nWantedBy=timers.target\n"
	checkOnNode(t, []onNode{
		{"before the target", provisions(upgrade), refused},
		{"after the target", "--os fcos" + provisioning("app", "After=multi-user.target", upgrade), refused},
		{"from a timer", provisions(upgrade) + timer, refused},
		{"with another setting", provisions(upgrade) + timer + fragment + `strategy = "immediate"`, refused},
		{"turned off", provisions(upgrade) + timer + fragment + "enabled = false", ""},
		{"stopped", provisions("/usr/bin/systemctl disable --now zincati", upgrade) + timer, ""},
		{"ordered before", "--os fcos" + enabledService("app", "Before=zincati.service\nWants=network-online.target\n"+
			"After=network-online.target", "ExecStart="+upgrade), ""},
	})
}

func TestTransactionsTakeTurns(t *testing.T) {
	const install, kargs = "/usr/bin/rpm-ostree install tmux", "/usr/bin/rpm-ostree kargs"
	first := "--os fcos" + provisioning("a", "", install)
	checkOnNode(t, []onNode{
		{"at once", first + provisioning("b", "", kargs+" --append=quiet"), "warning node/concurrent-transactions: After=a.service"},
		{"only a look", first + provisioning("b", "", kargs), ""},
		{"before", first + provisioning("b", "Before=a.service", install), ""},
		{"through a third", first + provisioning("b", "After=a.service", "/usr/bin/sync") + provisioning("c", "After=b.service", install), ""},
	})
}

func TestSwapFiles(t *testing.T) {
	const mkswap, small = "/usr/sbin/mkswap /var/swap", "warning node/unusable-swap-file: "
	checkOnNode(t, []onNode{
		{"blocks of 512", provisions("/usr/bin/dd if=/dev/zero of=/var/swap count=4096", mkswap), small + "2097152 bytes"},
		{"blocks of 1M", provisions("/usr/bin/dd if=/dev/zero of=/var/swap bs=1M count=4096", mkswap), ""},
		{"in bytes", provisions("/usr/bin/fallocate -l 4294967296 /var/swap", mkswap), ""},
		{"holes", provisions("/usr/bin/truncate -s 4G /var/swap", mkswap), small + "holes"},
		{"emptied first", provisions("/usr/bin/truncate -s 0 /var/swap", "/usr/bin/fallocate -l 4GiB /var/swap", mkswap), ""},
		{"another file", provisions("/usr/bin/fallocate -l 4096 /var/other", "/usr/bin/fallocate -l 1G /var/swap", mkswap), ""},
	})
}

func TestAnExtensionKeepsItsName(t *testing.T) {
	linked := func(name string) string {
		return "--os flatcar" + withSections(`"storage": {"links": [{"path": "/etc/extensions/`+name+`", "target": "/opt/k.raw"}],
			"files": [{"path": "/opt/k.raw", "contents": {"source": "https://example.com/kubernetes-v1.33.2-x86-64.raw"}}]}`)
	}
	checkOnNode(t, []onNode{
		{"its own", linked("kubernetes.raw"), ""},
		{"with a version", linked("kubernetes_1.33.raw"), ""},
		{"another", linked("k8s.raw"), "warning node/extension-name: /etc/extensions/kubernetes.raw"},
		{"no suffix", linked("kubernetes"), "warning node/extension-name: /etc/extensions/kubernetes.raw"},
	})
}
