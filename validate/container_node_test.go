package validate_test

import (
	"strings"
	"testing"
)

func quadlet(name, lines string) string {
	return "-- /etc/containers/systemd/" + name + ".container --\n[Install]\nWantedBy=default.target\n" +
		"[Container]\nImage=quay.io/example/app\n" + lines + "\n"
}

func TestAFindingOnAQuadletNamesItsKey(t *testing.T) {
	for lines, want := range map[string]string{
		"Pull=allways":                      "not a value of Pull=",
		"StopTimeout=30s":                   "not a value of StopTimeout=",
		"PodmanArgs=--pull=nevr":            "not a value of --pull",
		"Network=systemd-n":                 "write Network=n.network",
		"Volume=/run/podman/podman.sock:/s": "SecurityLabelDisable=true",
		"[Service]\nPrivateTmp=1":           "ReadOnly=",
	} {
		example := "--os fcos\n-- /etc/containers/systemd/n.network --\n[Network]\n" + quadlet("a", lines)
		if _, words := containerFindings(t, example); !strings.Contains(words, want) {
			t.Errorf("%s: no %q in:\n%s", lines, want, words)
		}
	}
}

func TestContainersOfANode(t *testing.T) {
	const (
		run     = "ExecStart=/usr/bin/podman run --rm "
		oneshot = "Type=oneshot; RemainAfterExit=yes; "
		data    = "-- /var/srv/a/file --\nx\n"
		network = "-- /etc/containers/systemd/n.network --\n[Network]\n"
		compose = "ExecStart=/usr/bin/docker compose -f /etc/a/compose.yaml up"
	)
	a := func(lines string) string { return containerService("a", lines) }
	b := func(lines string) string { return containerService("b", lines) }
	for name, c := range map[string]struct{ files, want string }{
		"a script that no unit runs": {"-- /usr/local/bin/a 0755 --\n#!/bin/sh\npodman run --priviledged x", "warning exec/container-option"},
		"a function of that name":    {"-- /usr/local/bin/a 0755 --\n#!/bin/sh\npodman() { :; }\npodman run --priviledged x", ""},
		"a script's variables": {
			a("ExecStart=/usr/local/bin/a") + "-- /usr/local/bin/a 0755 --\n#!/bin/sh\nP=80:x\nexec podman run -p $P x", "error exec/container-value",
		},
		"export in a file of variables": {a(run+"--env-file /etc/a.env x") + "-- /etc/a.env --\nexport A=1", "warning exec/container-environment"},

		"start without attach":   {a("ExecStartPre=podman create --replace --name a x; ExecStart=podman start a"), "warning exec/container-lifetime"},
		"start with attach":      {a("ExecStartPre=podman create --replace --name a x; ExecStart=podman start -a a"), ""},
		"a oneshot's pod":        {a("Type=oneshot; ExecStart=podman pod create p; ExecStop=podman pod rm p"), "warning exec/stopped-at-once"},
		"left for the next boot": {a("ExecStart=podman run --name a x"), "warning exec/container-name"},
		"left after one run":     {a("ExecStart=podman run --name a x; [Unit]; ConditionFirstBoot=yes"), "info exec/container-name"},
		"another is removed":     {a("ExecStartPre=-podman rm b; ExecStart=podman run --name a x"), "warning exec/container-name"},
		"removed in sh -c":       {a("ExecStartPre=/bin/sh -c 'podman rm a || :'; ExecStart=podman run --name a x"), ""},

		"a sandbox":            {a("ProtectSystem=strict; PrivateTmp=yes; " + run + "x"), "warning exec/container-sandbox"},
		"a sandbox of docker":  {a("PrivateTmp=yes; ExecStart=docker run --rm x"), ""},
		"outside of a sandbox": {a("PrivateTmp=yes; ExecStart=+podman run --rm x"), ""},

		"a port in a range":    {a(run+"-p 80-90:80-90 x") + b(run+"-p 127.0.0.1:85:80 x"), "warning node/port-conflict"},
		"two addresses":        {a(run+"-p 192.0.2.1:80:80 x") + b(run+"-p 192.0.2.2:80:80 x"), ""},
		"two protocols":        {a(run+"-p 53:53 x") + b(run+"-p 53:53/udp x"), ""},
		"one stops the other":  {a(run+"-p 80:80 x; [Unit]; Conflicts=b.service") + b(run+"-p 80:80 x"), ""},
		"one is a passing job": {a(oneshot+run+"-p 80:80 x") + b(run+"-p 80:80 x"), ""},

		"an image before its build": {a(oneshot+"ExecStart=podman build -t app /etc") + b(run+"localhost/app:latest"), "warning node/container-order"},
		"a pod before it is made":   {a(oneshot+"ExecStart=podman pod create p") + b(run+"--pod p x"), "warning node/container-order"},
		"it tries again":            {a(oneshot+"ExecStart=podman pod create p") + b("Restart=always; "+run+"--pod p x"), "info node/container-order"},
		"the maker is ordered":      {a(oneshot+"ExecStart=podman pod create p; [Unit]; Before=b.service") + b(run+"--pod p x"), ""},
		"no such network":           {a(run + "--network backend x"), "warning node/missing-container"},
		"a script may make it":      {a(run+"--network backend x") + "-- /usr/local/bin/a 0755 --\n#!/bin/sh\npodman network create $1", ""},
		"stopped, never started":    {a(oneshot+"ExecStart=/usr/bin/true; ExecStop=podman stop db") + b(run+"--name web x"), "warning node/missing-container"},

		"no source":               {a("ExecStartPre=/bin/rm -f /run/a.id; " + run + "-v /opt/a:/a x"), "warning node/missing-file"},
		"no source to relabel":    {a(run + "-v /var/lib/app:/a:Z x"), "warning node/missing-file"},
		"no source of a mount":    {a("ExecStart=docker run --rm --mount type=bind,src=/opt/a,dst=/a x"), "warning node/missing-file"},
		"docker makes the source": {a("ExecStart=docker run --rm -v /opt/a:/a x"), ""},
		"the unit makes it":       {a("ExecStartPre=/bin/mkdir -p /var/lib/app; " + run + "-v /var/lib/app:/a:Z x"), ""},

		"no label":                {data + a(run+"-v /srv/a:/a:ro x"), "warning node/unlabelled-volume"},
		"no label is needed":      {data + a(run+"--security-opt label=disable -v /srv/a:/a x") + b(run+"--privileged -v /srv/a:/a x"), ""},
		"another labels it":       {data + a(run+"-v /srv/a/file:/a x") + b(run+"-v /var/srv/a:/a:z x"), ""},
		"SELinux is set":          {data + a(run+"-v /srv/a:/a x") + "-- /etc/selinux/config --\nSELINUX=permissive", ""},
		"podman's socket":         {a(run + "-v /run/podman/podman.sock:/s:z x"), "warning node/unlabelled-volume"},
		"Z within another's z":    {data + a(run+"-v /srv/a/file:/a:Z x") + b(run+"-v /srv/a:/a:z x"), "warning node/volume-relabel"},
		"Z in a job that is over": {data + a(oneshot+run+"-v /srv/a:/a:Z x") + b(run+"-v /srv/a:/a:Z x; [Unit]; After=a.service"), ""},
		"z on the system's":       {a(run + "-v /var/log:/a:z x"), "warning node/volume-relabel"},
		"Z on a home":             {a(run + "-v /home/core:/a:Z x"), "warning node/volume-relabel"},

		"Quadlets on one port":            {quadlet("a", "PublishPort=80:80") + quadlet("users/1000/b", "PublishPort=80:81"), "warning node/port-conflict"},
		"a Quadlet's network by its file": {network + quadlet("a", "Network=n.network"), ""},
		"a Quadlet's network by its name": {network + quadlet("a", "Network=systemd-n"), "warning node/container-order"},
		"a Quadlet's network by its stem": {network + quadlet("a", "Network=n"), "warning node/missing-container"},
		"a Quadlet without a label":       {data + quadlet("a", "Volume=/srv/a:/a"), "warning node/unlabelled-volume"},
		"a Quadlet that needs none":       {data + quadlet("a", "Volume=/srv/a:/a\nSecurityLabelDisable=true"), ""},

		"Compose without a label": {
			a(compose) + "-- /etc/a/compose.yaml --\nservices: {a: {image: x, volumes: [{type: bind, source: /srv/a, target: /a}]}}\n" + data,
			"warning node/unlabelled-volume",
		},
		"Compose with one port twice": {
			a(compose) + "-- /etc/a/compose.yaml --\nservices: {a: {ports: ['80:80']}, b: {ports: ['80:81'], volumes: [./b:/b]}}",
			"warning node/port-conflict",
		},
	} {
		if found, words := containerFindings(t, "--os fcos\n"+c.files); found != c.want {
			t.Errorf("%s: got %q, want %q\n%s", name, found, c.want, words)
		}
	}
	if found, words := containerFindings(t, "--os flatcar\n"+data+a("ExecStart=docker run --rm -v /var/srv/a:/a x")); found != "" {
		t.Errorf("Flatcar does not enforce SELinux: %s", words)
	}
}
