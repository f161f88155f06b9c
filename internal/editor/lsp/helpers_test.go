package lsp

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/testkit/lsptest"
)

type object = lsptest.Object

// session is a server with its editor, and a folder of files.
type session struct {
	*lsptest.Editor
	t     lsptest.T
	root  string
	input io.Closer
	ended chan error
}

// connect starts a server that is not initialized. The caller ends it.
func connect(t lsptest.T, root string) *session { return connectWith(t, root, workspace.Options{}) }

func connectWith(t lsptest.T, root string, options workspace.Options) *session {
	fromEditor, toServer := io.Pipe()
	fromServer, toEditor := io.Pipe()
	s := &session{Editor: lsptest.New(t, fromServer, toServer), t: t, root: root, input: toServer, ended: make(chan error, 1)}
	go func() {
		s.ended <- Serve(context.Background(), fromEditor, toEditor, "test", options)
		_ = toEditor.Close()
	}()
	return s
}

func (s *session) end() error {
	_ = s.input.Close()
	err := <-s.ended
	s.ended <- err
	return err
}

// prepare writes the files of an archive, and starts a server that is not initialized.
func prepare(t *testing.T, archive string) *session {
	s := connect(t, filepath.Join(t.TempDir(), "my répo"))
	t.Cleanup(func() { _ = s.end() })
	s.write(".git/HEAD", "")
	for _, file := range txtar.Parse([]byte(archive)).Files {
		s.write(file.Name, string(file.Data))
	}
	return s
}

var markdown = object{"textDocument": object{"hover": object{"contentFormat": []string{"markdown"}}}}

func start(t *testing.T, archive string) *session {
	s := prepare(t, archive)
	s.Initialize(markdown, s.root)
	return s
}

func (s *session) uri(name string) string { return lsptest.URI(filepath.Join(s.root, name)) }

func (s *session) write(name, text string) {
	name = filepath.Join(s.root, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		s.t.Fatalf("%v", err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		s.t.Fatalf("%v", err)
	}
}

func (s *session) read(name string) string {
	data, err := os.ReadFile(filepath.Join(s.root, name))
	if err != nil {
		s.t.Fatalf("%v", err)
	}
	return string(data)
}

func (s *session) open(name string) []lsptest.Diagnostic { return s.Open(s.uri(name), s.read(name)) }

// openAt opens a text in which ‸ marks the cursor. It returns the text without that, and the parameters of a request.
func (s *session) openAt(name, marked string) (string, object) {
	text := strings.Replace(marked, "‸", "", 1)
	s.Open(s.uri(name), text)
	return text, lsptest.At(s.uri(name), lsptest.PositionOf(text, strings.Index(marked, "‸")))
}

// changedOnDisk tells of a change, and waits for the next diagnostics of a file.
func (s *session) changedOnDisk(changed, awaited string) []lsptest.Diagnostic {
	s.Notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": s.uri(changed), "type": 2}}})
	return s.Published(s.uri(awaited))
}

// want compares the rules of some diagnostics.
func (s *session) want(got []lsptest.Diagnostic, rules ...string) {
	s.t.Helper()
	var codes []string
	for _, d := range got {
		codes = append(codes, d.Code)
	}
	if !slices.Equal(codes, rules) {
		s.t.Fatalf("got %+v, want %q", got, rules)
	}
}

func covered(text string, r lsptest.Range) string {
	return text[lsptest.OffsetOf(text, r.Start):lsptest.OffsetOf(text, r.End)]
}

const (
	butaneHead  = "variant: fcos\nversion: 1.5.0\n"
	decimalMode = "ignition/decimal-mode"
)

// motd returns a Butane source with one file, of the mode.
func motd(mode string) string {
	return butaneHead + "storage:\n  files:\n  - path: /etc/greeting\n    mode: " + mode + "\n    contents:\n      inline: hello\n"
}

// withUnit returns a Butane source with one unit.
func withUnit(name, contents string) string {
	return butaneHead + "systemd:\n  units:\n  - name: " + name + "\n    contents: |\n" + indented(contents, 6)
}

func indented(text string, depth int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.Repeat(" ", depth) + line)
	}
	return out.String()
}

// machineConfig returns one for the workers, with more of its Ignition config.
func machineConfig(name, config string) string {
	return "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata:\n  name: " + name +
		"\n  labels:\n    machineconfiguration.openshift.io/role: worker\nspec:\n  config:\n    ignition:\n      version: 3.2.0\n" + indented(config, 4)
}

// delivering returns the part of a config that writes one file.
func delivering(path, mode, contents string) string {
	return "storage:\n  files:\n  - path: " + path + "\n    mode: " + mode + "\n    overwrite: true\n    contents:\n" + indented(contents, 6) + "\n"
}

func inBase64(text string) string {
	return "source: data:;base64," + base64.StdEncoding.EncodeToString([]byte(text))
}

func inGzip(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return "compression: gzip\n" + inBase64(packed.String())
}

// runner is a MachineConfig that runs the script of another.
var runner = machineConfig("60-run", "systemd:\n  units:\n  - name: tune.service\n    enabled: true\n    contents: |\n"+
	indented("[Service]\nType=oneshot\nExecStart=/usr/local/bin/tune.sh\n[Install]\nWantedBy=multi-user.target\n", 6))

func script(mode string) string {
	return machineConfig("60-script", delivering("/usr/local/bin/tune.sh", mode, inBase64("#!/bin/sh\necho tuned\n")))
}
