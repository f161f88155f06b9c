package validate_test

import (
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

// Each of these is close to the bad example of a rule, and works.
func TestWhatOnlyLooksLikeAMistakeIsLetBe(t *testing.T) {
	const app = "\n-- app.service --\n[Install]\nWantedBy=multi-user.target\n[Service]\n"
	for _, c := range []struct{ name, rule, input string }{
		{"detached and remaining", "exec/container-lifetime", app + "RemainAfterExit=yes\nExecStart=/usr/bin/podman run -d quay.io/example/app"},
		{"the container's own -d", "exec/container-lifetime", app + "ExecStart=/usr/bin/podman run --rm quay.io/example/app -d"},
		{"capitals in an option's value", "exec/container-arguments", app + "ExecStart=/usr/bin/podman run -ite Mode=Fast --name App quay.io/example/app:RC1"},
		{"the container's own -p", "exec/container-arguments", app + "ExecStart=/usr/bin/podman run quay.io/example/app -p 8080"},
		{"forced removal", "exec/failing-preparation", app + "ExecStartPre=/usr/bin/podman rm -f app\nExecStart=/usr/bin/podman run quay.io/example/app"},
		{"removed beforehand", "exec/container-name", app + "Restart=always\nExecStartPre=-/usr/bin/podman rm app\nExecStart=/usr/bin/podman run --name app quay.io/example/app"},
		{"a module's parameter", "exec/tool-arguments", app + "ExecStart=/usr/sbin/modprobe bonding mode=1"},
		{"cleaning up after a job", "exec/stopped-at-once", app + "Type=oneshot\nExecStart=/usr/bin/tar -cf /var/a.tar /etc\nExecStop=/usr/bin/rm /var/a.tar"},
		{"a volume made beforehand", "node/missing-file", app + "ExecStartPre=/usr/bin/mkdir -p /var/srv/app\nExecStart=/usr/bin/podman run -v /var/srv/app:/app quay.io/example/app"},
		{"docker makes its volumes", "node/missing-file", app + "ExecStart=/usr/bin/docker run -v /var/srv/app:/app quay.io/example/app"},
		{"the immutable flag is lifted", "node/read-only-write", "--os fcos" + app + "Type=oneshot\nExecStart=/usr/bin/chattr -i /\nExecStart=/usr/bin/mkdir /data"},
		{"a sourced script", "node/script-call", app + "ExecStart=/opt/bin/a.sh\n-- /opt/bin/a.sh 0755 --\n#!/bin/sh\n. /opt/bin/b.sh\n-- /opt/bin/b.sh 0644 --\nB=1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, f := range ruletest.Check(t, c.input) {
				if f.Rule == c.rule {
					t.Errorf("got %s: %s", f.Rule, f.Message)
				}
			}
		})
	}
}
