package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/bootvet/bootvet/internal/output/baseline"
	"github.com/bootvet/bootvet/internal/testkit/lsptest"
	"github.com/bootvet/bootvet/validate"
)

func TestUnsavedTextIsChecked(t *testing.T) {
	s := start(t, "-- node.bu --\n"+motd("0644"))
	s.want(s.open("node.bu"))
	found := s.Change(s.uri("node.bu"), motd("644"))
	s.want(found, decimalMode)
	if d := found[0]; covered(motd("644"), d.Range) != "644" || d.Severity != 2 || !strings.Contains(d.Message, "\nwrite 0644") {
		t.Errorf("%+v", d)
	}
	s.Notify("textDocument/didClose", lsptest.In(s.uri("node.bu")))
	s.want(s.Published(s.uri("node.bu")))
	if s.read("node.bu") != motd("0644") {
		t.Error("the file was written")
	}
}

func TestEveryKindOfDocumentIsChecked(t *testing.T) {
	s := start(t, "-- .gitignore --\nbuild/\n-- kept.txt --\n-- build/node.bu --\n-- testdata/node.bu --\n")
	for _, uri := range []string{
		s.uri("never/saved/node.bu"), s.uri("build/node.bu"), s.uri("testdata/node.bu"), s.uri("a #1?%20.bu"),
		strings.Replace(s.uri("spelt.bu"), "spelt", "%73pel%74", 1), strings.Replace(s.uri("host.bu"), "file://", "file://localhost", 1),
		lsptest.URI(filepath.Join(t.TempDir(), "outside.bu")), "untitled:Untitled-1", "vscode-vfs://github/a/b.bu", "file://", "%",
	} {
		s.want(s.Open(uri, motd("644")), decimalMode)
		s.want(s.Change(uri, motd("0644")))
	}
	s.want(s.Open("untitled:2", "[Service]\nExecStart=/bin/true\nRestrat=always\n"), "unit/unknown-directive")
	s.want(s.Open("untitled:3", ""))
	s.want(s.Open(s.uri("notes.md"), "# [Service]\n{{ mode: 644"))
}

func TestPositionsAreInTheEditorsEncoding(t *testing.T) {
	text := "\uFEFF" + `{"x": "é😀", "ignition": {"version": "3.4.0"},` + "\r" + `"storage": {"files": [{"path": "/é😀",` + "\r\n" +
		`"contents": {"source": "data:,"}}, {"path": "/é😀2", "mode": 644}]}}`
	for offered, column := range map[string]int{"utf-16": 61, "utf-8": 64, "utf-32": 60, "ebcdic": 61} {
		s := prepare(t, "")
		result := s.Initialize(object{"general": object{"positionEncodings": []string{offered, "utf-16"}}}, s.root)
		if got := result["capabilities"].(object)["positionEncoding"]; got != strings.Replace(offered, "ebcdic", "utf-16", 1) {
			t.Errorf("%s: chose %s", offered, got)
		}
		found := s.Open(s.uri("node.ign"), text)
		i := slices.IndexFunc(found, func(d lsptest.Diagnostic) bool { return d.Code == decimalMode })
		want := lsptest.Range{Start: lsptest.Position{Line: 2, Character: column}, End: lsptest.Position{Line: 2, Character: column + 3}}
		if i < 0 || found[i].Range != want {
			t.Fatalf("%s: %+v", offered, found)
		}
		after := s.Checked(s.uri("node.ign"), s.Type(s.uri("node.ign"), object{"range": want, "text": "420"}))
		if len(after) != len(found)-1 {
			t.Errorf("%s: after the edit: %+v", offered, after)
		}
	}
}

func TestAnEditReachesItsClusterAndNoOther(t *testing.T) {
	s := start(t, "-- a/run.yaml --\n"+runner+"-- a/script.yaml --\n"+script("0644")+"-- b/node.bu --\n"+motd("644")+"-- c/node.bu --\n"+motd("644"))
	s.want(s.open("b/node.bu"), decimalMode)
	s.want(s.open("a/run.yaml"))
	s.want(s.Diagnostics[s.uri("a/script.yaml")], "node/not-executable")
	// A check of b would now find nothing.
	s.write("b/.bootvet.yaml", "version: 1\nexclude: ['**']\n")
	s.Heard = nil
	s.Change(s.uri("a/run.yaml"), strings.Replace(runner, "ExecStart=", "ExecStart=/bin/sh ", 1))
	if len(s.Diagnostics) != 1 || len(s.Heard) != 2 {
		t.Fatalf("heard %+v", s.Heard)
	}
	s.Change(s.uri("a/run.yaml"), runner)
	s.Notify("textDocument/didClose", lsptest.In(s.uri("a/run.yaml")))
	s.Published(s.uri("a/run.yaml"))
	s.want(s.Diagnostics[s.uri("a/script.yaml")])
}

func TestClosingGoesBackToTheDisk(t *testing.T) {
	s := start(t, "-- run.yaml --\n"+runner+"-- script.yaml --\n"+script("0644"))
	s.open("run.yaml")
	s.want(s.Open(s.uri("script.yaml"), script("0755")))
	s.Notify("textDocument/didClose", lsptest.In(s.uri("script.yaml")))
	s.want(s.Published(s.uri("script.yaml")), "node/not-executable")
}

func TestFilesThatComeAndGoAreSeenWithNoWatcher(t *testing.T) {
	s := start(t, "-- run.yaml --\n"+runner)
	s.open("run.yaml")
	s.write("script.yaml", script("0644"))
	// A file system may keep times by the second.
	if err := os.Chtimes(s.root, time.Unix(1, 0), time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	s.Change(s.uri("run.yaml"), runner)
	s.want(s.Diagnostics[s.uri("script.yaml")], "node/not-executable")
	if err := os.Remove(filepath.Join(s.root, "script.yaml")); err != nil {
		t.Fatal(err)
	}
	s.want(s.Change(s.uri("run.yaml"), runner))
	s.want(s.Diagnostics[s.uri("script.yaml")])
}

func TestABaseIsCheckedThroughItsOverlays(t *testing.T) {
	s := start(t, "-- base/kustomization.yaml --\nresources: [script.yaml]\n-- base/script.yaml --\n"+script("0644")+
		"-- site/kustomization.yaml --\nresources: [../base, run.yaml]\n-- site/run.yaml --\n"+runner+
		"-- lab/kustomization.yaml --\nresources: [../base]\n")
	found := s.open("base/script.yaml")
	s.want(found, "node/not-executable")
	if !strings.HasSuffix(found[0].Message, "it reaches site") {
		t.Error(found[0].Message)
	}
	s.Open(s.uri("site/kustomization.yaml"), "resources: [run.yaml]\n")
	s.want(s.Diagnostics[s.uri("base/script.yaml")])
	s.Change(s.uri("site/kustomization.yaml"), "resources: [run.yaml, ../base]\n")
	s.want(s.Diagnostics[s.uri("base/script.yaml")], "node/not-executable")
}

func TestAnIgnoreThatAnotherOverlayUsesIsNotUnused(t *testing.T) {
	s := start(t, "-- base/kustomization.yaml --\nresources: [script.yaml]\n-- base/script.yaml --\n"+script("0644 # bootvet:ignore node/not-executable known")+
		"-- site/kustomization.yaml --\nresources: [../base, run.yaml]\n-- site/run.yaml --\n"+runner+
		"-- lab/kustomization.yaml --\nresources: [../base]\n")
	s.open("lab/kustomization.yaml")
	if len(s.Diagnostics) > 0 {
		t.Error(s.Diagnostics)
	}
}

func TestALocalFileIsCheckedAsWhatItBecomes(t *testing.T) {
	source := butaneHead + "storage:\n  files:\n  - path: /etc/containers/registries.conf.d/a.conf\n    contents:\n      local: "
	s := start(t, "-- .bootvet.yaml --\nversion: 1\nfiles-dir: files\n-- hosts/node.bu --\n"+source+"a.txt\n-- files/a.txt --\n-- files/b.txt --\n")
	s.want(s.Open(s.uri("files/b.txt"), "[[registry"))
	if len(s.Open(s.uri("files/a.txt"), "[[registry")) != 1 {
		t.Fatal(s.Diagnostics)
	}
	s.Open(s.uri("hosts/node.bu"), source+"b.txt\n")
	if len(s.Diagnostics) != 1 || len(s.Diagnostics[s.uri("files/b.txt")]) != 1 {
		t.Fatal(s.Diagnostics)
	}
	s.want(s.Change(s.uri("files/b.txt"), ""))
}

func TestTheConfigFileIsObeyed(t *testing.T) {
	const ignoring = "version: 1\nignore:\n- {rule: ignition/decimal-mode, reason: known}\n- {rule: tls/expired, reason: elsewhere}\n"
	s := start(t, "-- hosts/node.bu --\n"+motd("644"))
	node, config := s.uri("hosts/node.bu"), s.uri(".bootvet.yaml")
	s.want(s.open("hosts/node.bu"), decimalMode)
	s.write(".bootvet.yaml", ignoring)
	s.want(s.changedOnDisk(".bootvet.yaml", "hosts/node.bu"))
	s.want(s.open(".bootvet.yaml"))

	found := s.Change(config, ignoring+"exclde: []\n")
	if len(found) != 1 || found[0].Range.Start.Line != 4 || !strings.Contains(found[0].Message, `"exclude"`) {
		t.Fatalf("%+v", found)
	}
	s.want(s.Diagnostics[node])
	s.want(s.Change(config, "version: 1\nseverity: {ignition/decimal-mode: error}\n"))
	if found := s.Diagnostics[node]; len(found) != 1 || found[0].Severity != 1 {
		t.Fatalf("%+v", found)
	}
	s.Change(config, "version: 1\nexclude: [hosts]\n")
	s.want(s.Diagnostics[node])
}

func TestABrokenConfigFileIsSaidOnce(t *testing.T) {
	s := start(t, "-- .bootvet.yaml --\nversion: [\n-- node.bu --\n"+motd("644"))
	s.want(s.open("node.bu"), decimalMode)
	s.Change(s.uri("node.bu"), motd("0644"))
	said := slices.DeleteFunc(s.Heard, func(m lsptest.Message) bool { return m.Method != "window/showMessage" })
	if len(said) != 1 || len(s.Diagnostics[s.uri(".bootvet.yaml")]) != 1 {
		t.Errorf("said %+v, shows %+v", said, s.Diagnostics)
	}
}

func (s *session) writeBaseline(name string) {
	report, err := validate.Check(s.t.(*testing.T).Context(), nil, []string{s.root}, validate.Options{})
	if err != nil {
		s.t.Fatalf("%v", err)
	}
	known, err := baseline.ReadToRewrite(filepath.Join(s.root, name))
	if err != nil || known.Write(report.Findings, []string{s.root}) != nil {
		s.t.Fatalf("cannot write the baseline: %v", err)
	}
}

func TestTheBaselineIsObeyed(t *testing.T) {
	s := start(t, "-- .bootvet.yaml --\nversion: 1\nbaseline: known.json\n-- hosts/node.bu --\n"+motd("644"))
	s.want(s.open("hosts/node.bu"), decimalMode)
	if !slices.ContainsFunc(s.Heard, func(m lsptest.Message) bool { return strings.Contains(m.Params.Message, "cannot read the baseline") }) {
		t.Error("the missing baseline was not named")
	}
	s.writeBaseline("known.json")
	s.want(s.changedOnDisk("known.json", "hosts/node.bu"))
	text := "# moved\n" + motd("644") + "  - path: /etc/other\n    mode: 755\n"
	s.want(s.Change(s.uri("hosts/node.bu"), text), decimalMode)
	fixAll := s.actions("hosts/node.bu", 0, "source.fixAll")
	if got := s.applied(fixAll[0], "hosts/node.bu", text); got != strings.Replace(text, "755", "0755", 1) {
		t.Errorf("a known finding was fixed:\n%s", got)
	}
}

func TestEachFolderHasItsOwnProject(t *testing.T) {
	s := prepare(t, "-- site/kustomization.yaml --\nresources: [../base/script.yaml, run.yaml]\n-- site/run.yaml --\n"+runner+"-- base/script.yaml --\n"+script("0644"))
	s.Initialize(nil, filepath.Join(s.root, "base"))
	s.want(s.open("base/script.yaml"))
	s.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"removed": []object{{"uri": s.uri("base")}}, "added": []object{{"uri": s.uri(".")}}}})
	s.want(s.Published(s.uri("base/script.yaml")), "node/not-executable")
}

func TestLinksLeadToOneFile(t *testing.T) {
	s := prepare(t, "-- run.yaml --\n"+runner+"-- script.yaml --\n"+script("0644"))
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(s.root, link); err != nil {
		t.Fatal(err)
	}
	s.Initialize(nil, link)
	s.Open(lsptest.URI(link+"/run.yaml"), runner)
	s.want(s.Diagnostics[lsptest.URI(link+"/script.yaml")], "node/not-executable")
	s.want(s.Open(s.uri("script.yaml"), script("0755")))
	if len(s.Diagnostics) > 0 {
		t.Error(s.Diagnostics)
	}
}

func TestAnOpenFileBeyondTheBoundaryIsNotRead(t *testing.T) {
	s := start(t, "-- kustomization.yaml --\nresources: [../script.yaml, run.yaml]\n-- run.yaml --\n"+runner+"-- ../script.yaml --\n"+script("0644"))
	s.want(s.open("../script.yaml"))
	s.open("run.yaml")
	s.Notify("textDocument/didClose", lsptest.In(s.uri("../script.yaml")))
	s.Published(s.uri("../script.yaml"))
	isGap := func(m lsptest.Message) bool {
		return m.Method == "window/logMessage" && strings.Contains(m.Params.Message, "outside")
	}
	if len(s.Diagnostics) > 0 || !slices.ContainsFunc(s.Heard, isGap) {
		t.Error(s.Heard)
	}
}

func TestAGapIsShownWhereItFailsTheRun(t *testing.T) {
	s := start(t, "-- .bootvet.yaml --\nversion: 1\nfail-on-gap: true\n-- kustomization.yaml --\nresources:\n- https://example.com/base\n")
	if found := s.open("kustomization.yaml"); len(found) != 1 || found[0].Range.Start.Line != 1 {
		t.Errorf("%+v", found)
	}
}

// In the repository's own install directory, which no folder of the editor holds, and in the bad example of each rule.
func TestDiagnosticsAreTheFindingsOfACheck(t *testing.T) {
	s := prepare(t, "")
	s.Initialize(nil)
	install := filepath.Join(t.TempDir(), "install")
	if err := os.CopyFS(install, os.DirFS("../../../fixtures/broken")); err != nil {
		t.Fatal(err)
	}
	roots := []string{install}
	for _, rule := range validate.Rules() {
		if isOfPlainFiles(rule.Bad) {
			roots = append(roots, writeExample(t, rule.Bad))
		}
	}
	compared := 0
	for _, root := range roots {
		report, err := validate.Check(t.Context(), nil, []string{root}, validate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		byFile := map[string][]string{}
		for _, f := range report.Findings {
			byFile[f.File] = append(byFile[f.File], fmt.Sprint(f.Rule, f.Line, f.Column))
		}
		for name, want := range byFile {
			text, _ := os.ReadFile(name)
			var got []string
			for _, d := range s.Open(lsptest.URI(name), string(text)) {
				got = append(got, fmt.Sprint(d.Code, d.Range.Start.Line+1, d.Range.Start.Character+1))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
			s.Notify("textDocument/didClose", lsptest.In(lsptest.URI(name)))
			compared++
		}
	}
	if compared < 150 {
		t.Errorf("only %d files had findings", compared)
	}
}

func writeExample(t *testing.T, archive string) string {
	example := &session{t: t, root: t.TempDir()}
	example.write(".git/HEAD", "")
	for _, file := range txtar.Parse([]byte(archive + "\n")).Files {
		example.write(strings.Fields(file.Name)[0], string(file.Data))
	}
	return example.root
}

// isOfPlainFiles reports whether an example has no flag, and no file that is on the node.
func isOfPlainFiles(example string) bool {
	return strings.HasPrefix(example, "-- ") && !strings.Contains("\n"+example, "\n-- /")
}
