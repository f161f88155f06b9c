package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/lsptest"
	"github.com/bootvet/bootvet/validate"
)

type action struct {
	Title, Kind string
	IsPreferred bool
	Edit        struct {
		Changes         map[string][]lsptest.TextEdit
		DocumentChanges []struct{ TextDocument struct{ Version int } }
	}
}

func (s *session) actionsIn(uri string, line int, only ...string) (all []action) {
	params, at := lsptest.In(uri), lsptest.Position{Line: line}
	params["range"], params["context"] = lsptest.Range{Start: at, End: at}, object{"diagnostics": []object{}, "only": only}
	s.Call("textDocument/codeAction", params, &all)
	return all
}

func (s *session) actions(name string, line int, only ...string) []action {
	return s.actionsIn(s.uri(name), line, only...)
}

func (s *session) applied(a action, name, text string) string {
	return lsptest.Apply(text, a.Edit.Changes[s.uri(name)])
}

func TestAFixMendsOneFindingAndFixAllTheRest(t *testing.T) {
	s := start(t, "")
	text := strings.ReplaceAll(motd("644")+"  - {path: /etc/😀, mode: 755}\n", "\n", "\r\n")
	for _, uri := range []string{s.uri("node.bu"), "untitled:1"} {
		s.Open(uri, text)
		all := s.actionsIn(uri, 8)
		if len(all) != 3 || !all[0].IsPreferred || all[2].Kind != "source.fixAll.bootvet" || len(s.actionsIn(uri, 1)) > 0 {
			t.Fatalf("%+v", all)
		}
		if got := lsptest.Apply(text, all[0].Edit.Changes[uri]); got != strings.Replace(text, "755", "0755", 1) {
			t.Errorf("%q", got)
		}
		edits := s.actionsIn(uri, 0, "source")[0].Edit.Changes[uri]
		if len(edits) != 2 || edits[0].NewText != "0" {
			t.Errorf("%+v", edits)
		}
		s.want(s.Change(uri, lsptest.Apply(text, edits)))
	}
}

func TestAFixNamesTheVersionThatItIsFor(t *testing.T) {
	s := prepare(t, "")
	s.Initialize(object{"workspace": object{"workspaceEdit": object{"documentChanges": true}}}, s.root)
	s.Open(s.uri("node.bu"), "")
	version := s.Type(s.uri("node.bu"), object{"text": motd("644")})
	if edit := s.actions("node.bu", 5)[0].Edit; edit.Changes != nil || edit.DocumentChanges[0].TextDocument.Version != version {
		t.Errorf("%+v", edit)
	}
}

func TestAFixThatWouldBeHeldBackIsNotOffered(t *testing.T) {
	s := start(t, "-- node.bu --\n"+butaneHead+"storage:\n  files:\n  - {path: /etc/a, mode: &shared 644}\n  - {path: /etc/b, mode: *shared}\n")
	s.open("node.bu")
	if all := s.actions("node.bu", 4); len(all) != 1 || !strings.HasPrefix(all[0].Title, "Ignore") {
		t.Errorf("%+v", all)
	}
}

func TestFixesAreThoseOfTheCommand(t *testing.T) {
	s := prepare(t, "")
	s.Initialize(nil)
	roots := []string{writeExample(t, "-- packed.yaml --\n"+machineConfig("60-a", delivering("/usr/local/bin/a.sh", "0755", inGzip("#!/bin/sh\r\necho a\r\n"))))}
	for _, rule := range validate.Rules() {
		if isOfPlainFiles(rule.Bad) {
			roots = append(roots, writeExample(t, rule.Bad))
		}
	}
	compared := 0
	for i, root := range roots {
		repair, err := validate.Fix(t.Context(), nil, []string{root}, validate.Options{})
		if err != nil || i == 0 && len(repair.Files) == 0 {
			t.Fatal(err, repair)
		}
		for _, file := range repair.Files {
			text, _ := os.ReadFile(file.Name)
			uri := lsptest.URI(file.Name)
			s.Open(uri, string(text))
			all := s.actionsIn(uri, 0, "source.fixAll")
			if len(all) != 1 || lsptest.Apply(string(text), all[0].Edit.Changes[uri]) != string(file.Data) {
				t.Errorf("%s: %+v", filepath.Base(file.Name), all)
			}
			if !slices.ContainsFunc(s.actionsIn(uri, repair.Fixed[0].Line-1, "quickfix"), func(a action) bool { return a.IsPreferred }) {
				t.Errorf("%s has no quick fix", repair.Fixed[0].Rule)
			}
			s.Notify("textDocument/didClose", lsptest.In(uri))
			compared++
		}
	}
	if compared < 15 {
		t.Errorf("only %d files had fixes", compared)
	}
}

func TestAnIgnoreCommentLiesOutsideEveryValue(t *testing.T) {
	const unit = "[Service]\nExecStart=/bin/true\nRestrat=always\n"
	for _, c := range []struct{ name, text, above string }{
		{"mode.bu", motd("644"), "    mode"},
		{"crlf.bu", strings.ReplaceAll(motd("644"), "\n", "\r\n"), "    mode"},
		{"bom.bu", "\uFEFF" + motd("644"), "    mode"},
		{"block.bu", withUnit("a.service", unit), "    contents"},
		{"kept.bu", butaneHead + "storage:\n  files:\n  - path: /etc/a\n    contents:\n      inline: |+\n        a\n\n    mode: 644\n", "    mode"},
		{"quoted.bu", butaneHead + "systemd:\n  units:\n  - name: a.service\n    contents: \"[Service]\\nExecStart=/bin/true\\n\\\n      Restrat=always\"\n", "    contents"},
		{"packed.yaml", machineConfig("60-a", delivering("/etc/systemd/system/a.service", "0644", inGzip(unit))), "          source"},
		{"template.bu.j2", strings.Replace(withUnit("a.service", unit), "systemd:", "{% if a %}\nsystemd:", 1) + "{% endif %}\n", "    contents"},
		{"own.service", unit, "Restrat"},
		{"continued.service", "[Service]\nExecStart=/bin/echo \\\n  a \\\nRestart=always\n", "ExecStart"},
		{"node.ign", `{"ignition": {"version": "3.4.0"},` + "\n" + `"storage": {"files": [{"path": "/etc/a", "mode": 644}]}}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := start(t, "")
			found := slices.DeleteFunc(s.Open(s.uri(c.name), c.text), func(d lsptest.Diagnostic) bool { return d.Severity > 2 })
			if len(found) != 1 {
				t.Fatalf("%+v", found)
			}
			all := slices.DeleteFunc(s.actions(c.name, found[0].Range.Start.Line), func(a action) bool { return a.IsPreferred })
			if c.above == "" || len(all) != 1 {
				if c.above != "" || len(all) > 0 {
					t.Fatalf("%+v", all)
				}
				return
			}
			comment := c.above[:len(c.above)-len(strings.TrimSpace(c.above))] + "# bootvet:ignore " + found[0].Code + " TODO: say why\n"
			if strings.Contains(c.text, "\r") {
				comment = strings.Replace(comment, "\n", "\r\n", 1)
			}
			got := s.applied(all[0], c.name, c.text)
			if got != strings.Replace(c.text, "\n"+c.above, "\n"+comment+c.above, 1) {
				t.Fatal(got)
			}
			s.want(slices.DeleteFunc(s.Change(s.uri(c.name), got), func(d lsptest.Diagnostic) bool { return d.Severity > 2 }))
		})
	}
}

func TestNoCommentIsWrittenIntoADeliveredFile(t *testing.T) {
	s := start(t, "-- node.bu --\n"+butaneHead+"systemd:\n  units:\n  - {name: a.service, contents_local: a.service}\n"+
		"-- a.service --\n[Service]\nExecStart=/bin/true\nRestrat=always\n")
	if found := s.open("a.service"); len(found) == 0 || len(s.actions("a.service", 2)) > 0 {
		t.Errorf("%+v: %+v", found, s.actions("a.service", 2))
	}
}
