package validate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

// TestUnitFindings gives each unit's unit/ and exec/ findings as "severity rule". One mistake has one.
func TestUnitFindings(t *testing.T) {
	const oneshot = "[Service]\nType=oneshot\n"
	for _, test := range []struct{ flags, unit, want string }{
		// What is too new for old versions counts only when they are named.
		{"", oneshot + "Restart=on-failure\nExecStart=/bin/true\nProtectProc=invisible", ""},
		{"--systemd 241", oneshot + "Restart=on-failure\nExecStart=/bin/true", "error unit/conflicting-settings"},
		{"--systemd 239", oneshot + "Restart=on-failure\nExecStart=/bin/true", "warning unit/conflicting-settings"},
		{"--systemd 249", oneshot + "Restart=on-failure\nExecStart=/bin/true", ""},
		{"--openshift 4.12", oneshot + "Restart=on-failure\nExecStart=/bin/true", ""},
		// A dropped line and the refusal that follows from it are one finding.
		{"", "[Service]\nexecstart=/bin/true", "error unit/unknown-directive"},
		{"", "[service]\nExecStart=/bin/true", "error unit/unknown-section"},
		{"", "[Service]\nType=OneShot\nExecStart=/bin/true\nExecStart=/bin/true", "error unit/bad-value"},
		{"", "[Service]\nExecStartPre=/bin/true \\\nExecStart=/bin/true", "error unit/broken-continuation"},
		{"", "[Service]\nExecStart=/bin/true \\\n[Install]\nWantedBy=multi-user.target", "warning unit/broken-continuation"},
		{"", "[Service]\nExecStart=/bin/true \\ \n  --a=1", "warning unit/broken-continuation"},
		{"", "[Service]\nEnvironment=A=b c d\nExecStart=/bin/true ${A}", "warning unit/bad-environment"},
		{"", oneshot + "ExecStart=/bin/sh -c 'date +%H:%M > /run/%N'", "warning exec/accidental-specifier"},
		{"", oneshot + "ExecStart=/bin/echo $(date) | tee /run/a", "warning exec/shell-syntax"},
		// These units are in base64, where no template can fill a variable in.
		{"", "[Service]\nExecStart=${bin_dir}/a", "error unit/bad-program"},
		{"", "[Service]\nEnvironment=DIR=/bin\nExecStart=${DIR}/a", "error unit/bad-program"},
		// These work.
		{"", oneshot + "ExecStart=/bin/systemctl set-property a.slice \\\n  AllowedCPUs=0-3", ""},
		{"", oneshot + `ExecStart=/bin/find /tmp -name *.log -exec rm {} \;`, ""},
		{"", oneshot + `ExecStart=/bin/bash -euo pipefail -c 'for i in 1 2; do echo $i $${i} %H $$(date +%%s); done'`, ""},
		{"", oneshot + `ExecStart=/bin/sh -c 'echo "$$1"' sh a`, ""},
		{"", oneshot + "ExecStart=/bin/podman inspect --format '{{.State.Status}}' a\nExecReload=/bin/kill -HUP $MAINPID", ""},
		{"", oneshot + "ExecStart=/bin/awk '{print $1, $NF}' /etc/hosts", ""},
		{"", oneshot + "EnvironmentFile=/run/a\nExecStart=/bin/sh -c '${TOOL} && echo ${OTHER}'", ""},
		{"", "[Service]\n{{ if .A }}\nExecStart=/bin/a\n{{ else }}\nExecStart={{ .B }} b\n{{ end }}\nUser={{ .User }}", ""},
	} {
		var got []string
		for _, f := range ruletest.Check(t, test.flags+"\n-- /etc/systemd/system/a.service --\n"+test.unit) {
			if strings.HasPrefix(f.Rule, "unit/") || strings.HasPrefix(f.Rule, "exec/") {
				got = append(got, string(f.Severity)+" "+f.Rule)
			}
		}
		if !slices.Equal(got, slices.DeleteFunc([]string{test.want}, func(want string) bool { return want == "" })) {
			t.Errorf("%s %q: %q, want %q", test.flags, test.unit, got, test.want)
		}
	}
}

func TestDropInsForAPrefixOrATypeAreCheckedByThemselves(t *testing.T) {
	var got []string
	for _, f := range ruletest.Check(t, `
-- /etc/systemd/system/user-.slice.d/10.conf --
[Slice]
TasksMax=100
-- /etc/systemd/system/crio-.scope.d/10.conf --
[Scope]
TimeoutStopSec=30
-- /etc/systemd/system/slice.d/10.conf --
[Slice]
MemoryMax=1Gi`) {
		got = append(got, f.Rule)
	}
	if want := []string{"unit/bad-value"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}
