package validate_test

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/validate"
)

// BenchmarkFaultyUnit grows a unit in each direction. The time for one repetition should not grow with it.
func BenchmarkFaultyUnit(b *testing.B) {
	const start = "[Unit]\n[Service]\nType=oneshot\nExecStart=/bin/true"
	for _, shape := range []struct{ name, head, repeated string }{
		{"sound", start, "\nExecStart=/bin/true a"},
		{"escapes", start, " \\. \\\n"},
		{"commands", start, " $A ; \\\n/bin/true"},
		{"variables", start, " ${A}"},
		{"assignments", start + "\nEnvironment=A=1", " b \\\n"},
		{"dependencies", start + "\n[Unit]\nAfter=", " b"},
		{"misplaced", start, "\nAfter=a.service"},
		{"unknown", start, "\nFooooo=1"},
		{"stranded", start, "\n --a"},
		{"swallowed", start, "\nExecStart=/bin/true kubelet \\\nRestart=no"},
	} {
		for _, n := range []int{200, 2000} {
			unit := base64.StdEncoding.EncodeToString([]byte(shape.head + strings.Repeat(shape.repeated, n) + "\n"))
			files := fstest.MapFS{"a.ign": {Data: fmt.Appendf(nil, `{"ignition": {"version": "3.2.0"}, "storage": {"files": [
				{"path": "/etc/systemd/system/a.service", "contents": {"source": "data:;base64,%s"}}]}}`, unit)}}
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				for b.Loop() {
					if _, err := validate.Check(b.Context(), files, []string{"a.ign"}, validate.Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/repetition")
			})
		}
	}
}

// BenchmarkFaultyNode gives one node many units that have the same mistake. The time for one should not grow.
func BenchmarkFaultyNode(b *testing.B) {
	for _, shape := range []struct{ name, lines string }{
		{"sound", "ExecStart=/usr/bin/true"},
		{"directive", "ExecStart=/usr/bin/true\nRestartSecs=5"},
		{"program", "ExecStart=/opt/bin/strat-NUMBER.sh"},
		{"stock program", "ExecStart=/usr/bin/toolNUMBER"},
		{"user", "ExecStart=/usr/bin/true\nUser=absentNUMBER"},
		{"environment", "ExecStart=/usr/bin/true\nEnvironmentFile=/etc/app/NUMBER.env"},
		{"requirement", "ExecStart=/usr/bin/true\n[Unit]\nRequires=pap-NUMBER.service"},
		{"ordering", "ExecStart=/usr/bin/true\n[Unit]\nWants=network-online.target\nBefore=basic.target"},
	} {
		for _, n := range []int{500, 5000} {
			var units, scripts []string
			for i := range n {
				lines := strings.ReplaceAll(shape.lines, "NUMBER", strconv.Itoa(i))
				text := "[Install]\nWantedBy=multi-user.target\n[Service]\n" + lines
				units = append(units, fmt.Sprintf(`{"name": "app-%d.service", "enabled": true, "contents": %q}`, i, text))
				const script = `{"path": "/opt/bin/start-%d.sh", "mode": 493, "contents": {"source": "data:,%%23!/bin/sh"}}`
				scripts = append(scripts, fmt.Sprintf(script, i))
			}
			const config = `{"ignition": {"version": "3.4.0"}, "systemd": {"units": [%s]}, "storage": {"files": [%s]}}`
			files := fstest.MapFS{"a.ign": {Data: fmt.Appendf(nil, config, strings.Join(units, ",\n"), strings.Join(scripts, ",\n"))}}
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				for b.Loop() {
					if _, err := validate.Check(b.Context(), files, []string{"a.ign"}, validate.Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/unit")
			})
		}
	}
}
