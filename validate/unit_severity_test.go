package validate_test

import (
	"testing"
)

func TestOnlyACommandThatTheStartNeedsIsAnError(t *testing.T) {
	const files = "-- /opt/closed.sh --\n#!/bin/sh\n-- /opt/bare.sh 0755 --\necho ready\n"
	var cases []onNode
	for start, severity := range map[string]string{
		"ExecStartPre=":  "error",
		"ExecStartPost=": "error",
		"ExecStartPre=-": "warning",
		"ExecReload=":    "warning",
		"ExecStop=":      "warning",
		"ExecStopPost=":  "warning",
	} {
		for command, rule := range map[string]string{
			"/opt/closed.sh":       "node/not-executable",
			"/opt/bare.sh":         "node/interpreter-line",
			"/opt/bin/agent":       "node/missing-program",
			"source /etc/profile":  "exec/not-a-program",
			"/bin/sh -c 'if true'": "exec/script-syntax",
			"/bin/sh 'echo ready'": "exec/tool-arguments",
		} {
			input := enabledService("app", "", "ExecStart=/usr/bin/sync\n"+start+command) + files
			cases = append(cases, onNode{start + command, input, severity + " " + rule + ": "})
		}
	}
	checkOnNode(t, cases)
}

func TestASocketsStopCommandIsNoError(t *testing.T) {
	socket := func(key string) string {
		return "\n-- app.socket --\n[Socket]\nListenStream=8080\n" + key + "=/bin/sh -c 'if true'\n" +
			"[Install]\nWantedBy=sockets.target" + running("/usr/bin/sync")
	}
	checkOnNode(t, []onNode{
		{"start", socket("ExecStartPre"), "error exec/script-syntax: "},
		{"stop", socket("ExecStopPre"), "warning exec/script-syntax: "},
	})
}

func TestAUnitThatNothingStartsGetsNoError(t *testing.T) {
	const masked = "-- /etc/systemd/system/other.service --\n"
	var cases []onNode
	for _, c := range []struct{ lines, files, rule string }{
		{"ExecStart=/opt/a.sh", "-- /opt/a.sh --\n#!/bin/sh\n", "node/not-executable"},
		{"ExecStart=/opt/bin/strat.sh", "-- /opt/bin/start.sh 0755 --\n#!/bin/sh\n", "node/missing-program"},
		{"ExecStart=/opt/bin/podman", "", "node/missing-program"},
		{"ExecStart=/usr/bin/sync\nUser=croe", "", "node/missing-user"},
		{"ExecStart=/usr/bin/sync\nEnvironmentFile=/etc/app/apq.env", "-- /etc/app/app.env --\nA=1\n", "node/missing-environment-file"},
		{"ExecStart=/usr/bin/mkdir -p /var/b\nExecStartPre=/usr/bin/mkdir -p /var/a\nWorkingDirectory=/var/a", "",
			"node/missing-working-directory"},
		{"ExecStart=/usr/bin/sync\n[Unit]\nRequires=other.service", masked, "node/missing-requirement"},
	} {
		unit := "--os fcos\n-- app.service --\n[Service]\n" + c.lines + "\n"
		cases = append(cases,
			onNode{"wanted " + c.rule, unit + "[Install]\nWantedBy=multi-user.target\n" + c.files, "error " + c.rule + ": "},
			onNode{"idle " + c.rule, unit + c.files, "warning " + c.rule + ": "})
	}
	checkOnNode(t, cases)
}

func TestAProbableFailureIsAWarning(t *testing.T) {
	const replaceDocker = "\n-- docker.service.d/10.conf --\n[Service]\nExecStart=/usr/bin/sync\n"
	metadata := enabledService("app", "", "EnvironmentFile=/run/metadata/afterburn\nExecStart=/usr/bin/sync")
	checkOnNode(t, []onNode{
		{"a path with a space", running("/bin/sh '/opt/my script'"), "warning exec/tool-arguments: without -c"},
		{"a later line of a script", running(`/bin/sh -c 'true\nfi'`), "warning exec/script-syntax: "},
		{"sysctl", running("/usr/sbin/sysctl -w vm.swappiness = 1"), "warning exec/tool-arguments: three words"},
		{"a race for metadata", "--os fcos" + metadata, "warning node/missing-environment-file: does not wait"},
		{"another OS's metadata", "--os flatcar" + metadata, "error node/missing-environment-file: does not exist"},
		{"a unit that the OS has", "--os flatcar" + replaceDocker, "error node/second-exec-start: "},
		{"an unknown group", enabledService("app", "", "Group=exporters\nExecStart=/usr/bin/sync"), "warning node/missing-user: group"},
	})
}

func TestAFaultOfOldSystemdCountsByItsAge(t *testing.T) {
	const commented = "ExecStart=/usr/bin/logger \\\n# --stderr \\\n  ready"
	const restarting = "Type=oneshot\nRestart=on-failure\nExecStart=/usr/bin/sync"
	const swallowing = "ExecStart=/usr/bin/logger ready \\\n\nRestart=no"
	quoted := func(program string) string {
		return workerService("", "ExecStart=/usr/bin/"+program+` --v="3"`)
	}
	checkOnNode(t, []onNode{
		{"too new", enabledService("app", "", commented), ""},
		{"on RHEL 8", workerService("", commented), "warning exec/comment-as-arguments: on systemd 239"},
		{"wrong in itself", enabledService("app", "", swallowing), "warning exec/swallowed-directive: 240 to 242"},
		{"the kubelet on RHEL 7", quoted("kubelet"), "warning exec/kept-quotes: RHEL workers"},
		{"another program on RHEL 7", quoted("logger"), ""},
		{"the early build", "--systemd 239" + enabledService("app", "", restarting),
			"warning unit/conflicting-settings: systemd 239 of RHEL 8.1 (OpenShift 4.4 and earlier)"},
		{"a backport", "--systemd 239" + enabledService("app", "", "ExecStart=/usr/bin/sync\nAllowedCPUs=0"),
			"warning unit/unknown-directive: the systemd 239 of a later RHEL 8, or systemd 252"},
		{"a release without it", "--openshift 4.10" + enabledService("app", "", restarting), ""},
	})
}
