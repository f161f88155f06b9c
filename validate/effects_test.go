package validate_test

import "testing"

const helper = "-- /opt/bin/helper 0644 --\n#!/bin/sh\n"

func runningScript(code string) string {
	return enabledService("app", whenOnline, "ExecStart=/opt/bin/main") + "-- /opt/bin/main 0755 --\n#!/usr/bin/env bash\n" + code + "\n"
}

func TestCallsOfAScript(t *testing.T) {
	const denied, lacks = "warning node/script-call: not executable", "warning node/script-call: does not ship wget"
	var cases []onNode
	for code, want := range map[string]string{
		"f() { /opt/bin/helper; }; f":                               denied,
		"date | (/opt/bin/helper)":                                  denied,
		`echo "$(/opt/bin/helper)"`:                                 denied,
		"if ! sudo -u core /opt/bin/helper; then :; fi":             denied,
		"bash -euo pipefail -c '/opt/bin/helper --now'":             denied,
		"trap /opt/bin/helper EXIT":                                 denied,
		"chmod +x /etc/profile; exec /opt/bin/helper":               denied,
		"# chmod +x /opt/bin/helper\n/opt/bin/helper":               denied,
		"[ -f /opt/bin/helper ] && /opt/bin/helper":                 denied,
		"[ -x /opt/bin/helper ] && /opt/bin/helper":                 "",
		"chmod +x /opt/bin/*; /opt/bin/helper":                      "",
		"cd /opt/bin; chmod +x helper; /opt/bin/helper":             "",
		"F=/opt/bin/helper; chmod +x $F; /opt/bin/helper":           "",
		"install -m 755 /bin/true /opt/bin/helper; /opt/bin/helper": "",
		"bash /opt/bin/helper; . /opt/bin/helper":                   "",
		"chroot /sysroot /opt/bin/helper":                           "",
		"podman run image \\\n/opt/bin/helper":                      "",
		"exit 0\n/opt/bin/helper":                                   "",
		"true && . /opt/bin/helpr":                                  "warning node/script-call: did you mean",
		"if [ -f /opt/bin/helpr ]; then . /opt/bin/helpr; fi":       "",
		"cd /tmp && wget https://example.com":                       lacks,
		"# type it in\nwget https://example.com || exit":            lacks,
		"curl https://example.com || wget https://example.com":      "",
		"command -v wget && wget https://example.com":               "",
		"wget() { curl -O \"$@\"; }; wget https://example.com":      "",
		". /etc/os-release; [ $ID = debian ] && wget example.com":   "",
	} {
		cases = append(cases, onNode{code, "--os fcos" + runningScript(code) + helper, want})
	}
	checkOnNode(t, append(cases,
		onNode{"in a script that is called", runningScript(". /opt/lib") + "-- /opt/lib --\n/opt/bin/helper\n" + helper, denied},
		onNode{"in a script that calls itself", runningScript("/opt/bin/main; /opt/bin/helper") + helper, denied},
		onNode{"with no interpreter line", running("/bin/bash /opt/job") + "-- /opt/job --\n/opt/bin/helper\n" + helper, denied},
		onNode{"tmpfiles.d", runningScript("/opt/bin/helper") + helper + "-- /etc/tmpfiles.d/a.conf --\nz /opt/bin/helper 0755\n", ""},
		onNode{"another path in tmpfiles.d", runningScript("/opt/bin/helper") + helper + "-- /etc/tmpfiles.d/a.conf --\nd /run/a\n", denied},
	))
}

func TestCallsOfACommand(t *testing.T) {
	const fails, denied = "error node/not-executable: /opt/bin/helper", "warning node/script-call: not executable"
	var cases []onNode
	for command, want := range map[string]string{
		"/bin/sh -ec /opt/bin/helper":                                    fails,
		"/bin/bash -euo pipefail -c '/opt/bin/helper %H'":                fails,
		"/usr/bin/env A=1 sh -c 'exec /opt/bin/helper'":                  fails,
		"/usr/bin/timeout 5 /opt/bin/helper":                             fails,
		"/bin/sh -c 'sleep 1 && /opt/bin/helper'":                        denied,
		"/bin/sh -c '/opt/bin/helper || true'":                           denied,
		"/bin/sh -c 'chmod +x /opt/bin/helper; /opt/bin/helper'":         "",
		"/bin/sh -e /opt/bin/helper":                                     "",
		"/usr/bin/podman exec app sh -c /opt/bin/helper":                 "",
		"/bin/sh -c '${ROOT}/opt/bin/helper'\nEnvironmentFile=-/run/env": "",
	} {
		cases = append(cases, onNode{command, running(command) + helper, want})
	}
	checkOnNode(t, cases)
}

func TestWhatMayBringAProgram(t *testing.T) {
	const missing = "error node/missing-program: /opt/bin/agent"
	var cases []onNode
	for file, want := range map[string]string{
		"/etc/motd 0755 --\nSee /opt/bin/agent, and do not tar the logs":              missing,
		"/opt/job.sh 0755 --\n#!/bin/sh\ncat >/etc/motd <<E\nDo not tar the agent\nE": missing,
		"/etc/profile.d/hello.sh --\necho Run /opt/bin/agent":                         missing,
		"/etc/udev/rules.d/90-a.rules --\n# RUN+=\"/opt/bin/agent\"":                  missing,
		"/etc/issue.d/a.issue --\nagent":                                              missing,
		"/etc/app.conf --\nname = agent\nformat = tar\nengine = podman":               missing,
		"/etc/app.conf --\n; /opt/bin/agent\na = 1 # /opt/bin/agent":                  missing,
		"/etc/app.conf --\nlog = /var/log/agent":                                      missing,
		"/etc/app.xml --\n<a><!--\n/opt/bin/agent\n--></a>":                           missing,
		"/etc/sysconfig/app --\n# agent\nA=1":                                         missing,
		"/etc/tmpfiles.d/a.conf --\n# C /opt/bin/agent":                               missing,
		"/etc/containers/systemd/pod.d/a.conf --\n[Unit]\nDescription=agent":          missing,
		"/opt/job.sh 0755 --\n#!/bin/sh\ntrue # tar agent":                            missing,
		"/opt/job.sh 0755 --\n#!/bin/sh\necho 'Do not tar the agent logs'":            missing,
		"/opt/job.py 0755 --\n#!/usr/bin/python3\nprint(1)  # tar agent":              missing,
		"/opt/job.py 0755 --\n#!/usr/bin/python3\nfetch('agent')":                     "",
		"/opt/job.sh 0755 --\n#!/bin/sh\nfetch \"$DIR/agent\"":                        "",
		"/opt/job.sh 0755 --\n#!/bin/sh\necho 'the agent' | fetch":                    "",
		"/opt/job.sh 0755 --\n#!/bin/sh\nretry tar xf /tmp/a":                         "",
		"/opt/job.sh 0755 --\n#!/bin/sh\ncurl https://example.com |\n  sh":            "",
		"/etc/app.conf --\nunpack_to = \"/opt/bin\"":                                  "",
		"/etc/sysconfig/app --\nTOOLS='agent other'":                                  "",
		"/etc/tmpfiles.d/a.conf --\nL /opt/bin/agent - - - - /usr/bin/true":           "",
	} {
		cases = append(cases, onNode{file, running("/opt/bin/agent") + "-- " + file + "\n", want})
	}
	checkOnNode(t, cases)
}

func TestVariablesOfAllServices(t *testing.T) {
	const unset = "warning exec/unset-variable: ZONE"
	var cases []onNode
	for file, want := range map[string]string{
		"/opt/job.sh 0755 --\n#!/bin/sh\nsystemctl set-environment ZONE=$(date)":               "",
		"/opt/job.sh 0755 --\n#!/bin/sh\nsystemctl set-environment $(cat /run/env)":            "",
		"/opt/job.sh 0755 --\n#!/bin/sh\nsystemctl set-environment RACK=1":                     unset,
		"/opt/job.sh 0755 --\n#!/bin/sh\n# systemctl set-environment ZONE=a":                   unset,
		"/etc/systemd/system.conf.d/a.conf --\n[Manager]\nDefaultEnvironment=A=1 \"ZONE=a\"":   "",
		"/etc/systemd/system.conf.d/a.conf --\n[Manager]\nDefaultEnvironment=A=1 \\\n  ZONE=a": "",
		"/etc/systemd/system.conf.d/a.conf --\n[Manager]\n#DefaultEnvironment=ZONE=a":          unset,
	} {
		cases = append(cases, onNode{file, running("/usr/bin/echo ${ZONE}") + "-- " + file + "\n", want})
	}
	checkOnNode(t, cases)
}

func TestNamesCountByWholeWords(t *testing.T) {
	const options = "\nEnvironment=\"OPTIONS=-a -b\""
	stopped := func(start string) string { return running(start + "\nType=oneshot\nExecStop=/usr/bin/sync") }
	checkOnNode(t, []onNode{
		{"an option for options", running("/usr/bin/sync --extra-args ${OPTIONS}" + options), ""},
		{"another option", running("/usr/bin/sync --large ${OPTIONS}" + options), "warning exec/unsplit-options: OPTIONS"},
		{"a rule is added", stopped("/usr/sbin/iptables -w -A INPUT -j DROP"), "warning exec/stopped-at-once: ExecStop"},
		{"a job with -d", stopped("/usr/bin/date -d tomorrow"), ""},
	})
}
