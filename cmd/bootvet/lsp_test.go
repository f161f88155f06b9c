package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bootvet/bootvet/internal/testkit/lsptest"
)

// startServer runs a program's server in a folder, until the test ends.
func startServer(t testing.TB, program, folder string, flags ...string) *lsptest.Editor {
	server := exec.Command(program, append([]string{"lsp"}, flags...)...)
	server.Dir = folder
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = in.Close(), server.Wait() })
	editor := lsptest.New(t, out, in)
	editor.Initialize(nil, folder)
	return editor
}

// hoverOnSource returns all that the server says of a config, up to a hover on its first source.
func hoverOnSource(config string) string {
	params := lsptest.At("untitled:1", lsptest.PositionOf(config, strings.Index(config, `"source"`)))
	params["textDocument"] = lsptest.Object{"uri": "untitled:1", "text": config}
	both, _ := json.Marshal(params)
	return output(lsptest.Frame(`{"id":1,"method":"initialize"}`)+
		lsptest.Frame(fmt.Sprintf(`{"method":"textDocument/didOpen","params":%s}`, both))+
		lsptest.Frame(fmt.Sprintf(`{"id":2,"method":"textDocument/hover","params":%s}`, both)), "lsp")
}

func TestServerExitStatus(t *testing.T) {
	initialize, shutdown := lsptest.Frame(`{"id":1,"method":"initialize"}`), lsptest.Frame(`{"id":2,"method":"shutdown"}`)
	exit := lsptest.Frame(`{"method":"exit"}`)
	for _, c := range []struct {
		flag, input string
		status      int
	}{
		{"--stdio", initialize + shutdown + exit, 0},
		{"--stdio", initialize + exit, 1},
		{"--stdio", initialize, 1},
		{"--openshift=four", "", 2},
		{"--root=absent", "", 2},
		{"--config=absent", "", 2},
		{"folder", "", 2},
	} {
		server := exec.Command("bootvet", "lsp", c.flag)
		server.Stdin = strings.NewReader(c.input)
		if out, _ := server.CombinedOutput(); server.ProcessState.ExitCode() != c.status {
			t.Errorf("%+v: %v\n%s", c, server.ProcessState, out)
		}
	}
}

func TestServerFlagsWinOverTheConfigFile(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "own.yaml"), []byte("version: 1\ntargets: [{systemd: 257}]\nseverity: {ignition/decimal-mode: error}\n"), 0o600))
	editor := startServer(t, "bootvet", folder, "--config", "own.yaml", "--systemd", "239")
	found := editor.Open(lsptest.URI(folder+"/node.bu"), "variant: fcos\nversion: 1.5.0\nstorage:\n  files: [{path: /etc/a, mode: 644}]\n"+
		"systemd:\n  units:\n  - name: a.service\n    contents: |\n      [Service]\n      ExecStart=/bin/true\n      RestartSteps=2\n")
	if len(found) != 2 || found[0].Severity != 1 || !strings.Contains(found[1].Message, "239") {
		t.Errorf("%+v", found)
	}
}

// task returns a sound MachineConfig with a script and a unit that no other has.
func task(name string) string {
	script := "#!/bin/bash\nset -euo pipefail\n" +
		strings.Repeat("if [ -e /sys/class/net/ens1 ]; then\n  ip link set dev ens1 mtu \"$1\" alias "+name+"\nfi\n", 8)
	return fmt.Sprintf(`apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 60-%[1]s
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  config:
    ignition:
      version: 3.2.0
    storage:
      files:
      - path: /usr/local/bin/%[1]s.sh
        mode: 0755
        overwrite: true
        contents:
          source: data:;base64,%[2]s
    systemd:
      units:
      - name: %[1]s.service
        enabled: true
        contents: |
          [Unit]
          Wants=network-online.target
          After=network-online.target
          [Service]
          Type=oneshot
          ExecStart=/usr/local/bin/%[1]s.sh 1400
          [Install]
          WantedBy=multi-user.target
`, name, base64.StdEncoding.EncodeToString([]byte(script)))
}

// BenchmarkEdit times one edit in a cluster of 20 open manifests, from sending it to reading its finding, in turn with
// a new check of that cluster. Both are processes of the built command. The medians are reported, and their ratio.
func BenchmarkEdit(b *testing.B) {
	program := filepath.Join(b.TempDir(), "bootvet")
	if out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, clusters := range []int{1, 500} {
		b.Run(fmt.Sprint("clusters=", clusters), func(b *testing.B) {
			root := b.TempDir()
			for i := range clusters * 20 {
				name := filepath.Join(root, fmt.Sprintf("site-%d/task-%d.yaml", i/20, i))
				if os.MkdirAll(filepath.Dir(name), 0o700) != nil || os.WriteFile(name, []byte(task(fmt.Sprint("task-", i))), 0o600) != nil {
					b.Fatal("cannot write", name)
				}
			}
			editor, uri := startServer(b, program, root), lsptest.URI(root+"/site-0/task-0.yaml")
			opening := timed(func() { editor.Open(uri, task("task-0")) })
			for i := 1; i < 20; i++ {
				editor.Open(lsptest.URI(fmt.Sprintf("%s/site-0/task-%d.yaml", root, i)), task(fmt.Sprint("task-", i)))
			}
			var edits, checks []float64
			for b.Loop() {
				edits = append(edits, timed(func() {
					wrong := fmt.Sprint("oneshot", len(edits))
					found := editor.Change(uri, strings.Replace(task("task-0"), "oneshot", wrong, 1))
					if len(found) != 1 || !strings.Contains(found[0].Message, wrong) {
						b.Fatalf("%+v", found)
					}
				}))
				checks = append(checks, timed(func() {
					if err := exec.Command(program, "check", filepath.Join(root, "site-0")).Run(); err != nil {
						b.Fatal(err)
					}
				}))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(opening, "ms/open")
			b.ReportMetric(median(edits), "ms/edit")
			b.ReportMetric(median(checks), "ms/check")
			b.ReportMetric(median(edits)/median(checks), "edit/check")
		})
	}
}

func timed(work func()) (milliseconds float64) {
	start := time.Now()
	work()
	return time.Since(start).Seconds() * 1000
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
