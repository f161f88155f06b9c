package lsp

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/lsptest"
)

// expectation is a text with a cursor, and what the answer has and lacks.
type expectation struct {
	name, text string
	has, lacks []string
}

func words(list string) []string { return strings.Split(list, "|") }

func inPayload(path, contents string) string {
	return strings.Replace(machineConfig("60-a", delivering(path, "0600", contents)), "base64,", "base64,‸", 1)
}

func TestHover(t *testing.T) {
	const password = "hunter2hunter2"
	inner := `{"ignition": {"version": "3.2.0"}, "passwd": {"users": [{"name": "a", "passwordHash": "` + password + `"}]},
		"storage": {"files": [{"path": "/etc/a.env", "contents": {"source": "` + strings.TrimPrefix(inBase64("TOKEN="+password), "source: ") + `"}}]}}`
	for _, c := range []expectation{
		{"rule.bu", motd("6‸44"), words("**ignition/decimal-mode**|JSON has no octal|1204 in octal|-w----r-T"), nil},
		{"key.bu", strings.Replace(motd("0755"), "mode", "mo‸de", 1), words("0755 in octal, 493 in decimal: rwxr-xr-x"), words("decimal-mode")},
		{"mode.ign", `{"ignition": {"version": "3.4.0"}, "storage": {"directories": [{"path": "/var/😀", "mode": 4‸48}]}}`, words("0700"), nil},
		{"spec2.ign", `{"ignition": {"version": "2.2.0"}, "storage": {"files": [{"filesystem": "root", "path": "/a", "mode": ‸420}]}}`, words("0644"), nil},
		{"ignored.bu", motd("644 # bootvet:ignore ignition/deci‸mal-mode known"), words("JSON has no octal"), nil},
		{"base64.yaml", inPayload("/etc/a.env", inBase64("A=1\nDB_PASSWORD="+password+"\n")), words("```text\nA=1\nDB_PASSWORD=***\n```"), words(password)},
		{"gzip.yaml", inPayload("/etc/a", inGzip("unpacked\n")), words("decompressed, 9 bytes|unpacked"), nil},
		{"percent.yaml", machineConfig("60-a", delivering("/etc/a", "0644", "source: data:,a%2‸0b%0A")), words("\na b\n"), nil},
		{"key.yaml", inPayload("/etc/shadow", inGzip(password)), words("secret content"), words(password)},
		{"binary.yaml", inPayload("/etc/a", inBase64("\x00\xff")), words("2 bytes that are not text"), nil},
		{"long.yaml", inPayload("/etc/a", inGzip(strings.Repeat("é", 1<<20)+"end")), words("this is the start"), words("end")},
		{"markup.yaml", inPayload("/etc/a", inBase64("````\n![a](http://a)\x1b[2J\u202e")), words("`````text\n````\n![a](http://a)\\x1b[2J\\u202e\n`````"), nil},
		{"merged.ign", `{"ignition": {"version": "3.2.0", "config": {"merge": [{"sou‸rce": "` + strings.TrimPrefix(inBase64(inner), "source: ") + `"}]}}}`,
			words("/etc/a.env"), []string{password, inBase64("TOKEN=" + password)[25:]}},
		{"exec.bu", withUnit("a.service", "[Service]\nEnvironment=\"A=1 2\" TOKEN="+password+"\nExecStartPre=/bin/true\nExecStart=/bin/echo $A \\\n  \"b‸ c\" ${TOKEN}\n"),
			words("0  /bin/echo\n   1  1\n   2  2\n   3  \"b c\"\n   4  ***"), words(password + "|/bin/true")},
		{"exec.service", "[Service]\r\nExec‸Start=/bin/echo a\r\n", words("1  a\n"), nil},
		{"exec.ign", `{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "a.service", "contents": "[Service]\nExecStart=/bin/ec‸ho a\n"}]}}`, words("1  a\n"), nil},
		{"web.container", "[Container]\nIm‸age=quay.io/a/b\n", words("podman|quay.io/a/b"), nil},
		{"nothing.bu", "vari‸" + motd("0644")[4:], nil, nil},
		{"inline.bu", strings.Replace(motd("0644"), "hello", "hel‸lo", 1), nil, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := start(t, "")
			_, at := s.openAt(c.name, c.text)
			var got *hover
			s.Call("textDocument/hover", at, &got)
			if (got == nil) != (c.has == nil) {
				t.Fatalf("got %+v", got)
			}
			c.check(t, got, func(part string) bool { return strings.Contains(got.Contents.Value, part) })
		})
	}
}

func (c expectation) check(t *testing.T, got any, has func(string) bool) {
	for _, part := range slices.Concat(c.has, c.lacks) {
		if has(part) != slices.Contains(c.has, part) {
			t.Errorf("has %q: %t, in %.2000v", part, has(part), got)
		}
	}
}

func TestHoverIsPlainForAnEditorWithNoMarkdown(t *testing.T) {
	s := prepare(t, "")
	s.Initialize(nil, s.root)
	_, at := s.openAt("a.yaml", inPayload("/etc/a", inBase64("text\n")))
	var got hover
	s.Call("textDocument/hover", at, &got)
	if got.Contents != (markup{"plaintext", "Decoded, 5 bytes\n\ntext"}) {
		t.Errorf("%+v", got)
	}
}

type item struct {
	Label    string
	TextEdit lsptest.TextEdit
}

func (s *session) completions(at object) []item {
	var list struct{ Items []item }
	s.Call("textDocument/completion", at, &list)
	return list.Items
}

func TestCompletion(t *testing.T) {
	const (
		targets = "-- .bootvet.yaml --\nversion: 1\ntargets:\n- {paths: [old], systemd: 239, kubelet: 1.20}\n- {paths: [rhcos], openshift: 4.14}\n"
		crd     = "apiVersion: machineconfiguration.openshift.io/v1\nkind: KubeletConfig\nmetadata:\n  name: a\nspec:\n  kubeletConfig:\n"
		own     = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	)
	inline := func(path, text string) string {
		return butaneHead + delivering(path, "0644", "inline: |\n"+indented(text, 2))
	}
	for _, c := range []expectation{
		{"service.bu", withUnit("a.service", "[Service]\nResta‸\n"), words("Restart|RestartSteps|ExecStart"), words("WantedBy|After|OnCalendar|MemoryLimit|ReadOnlyDirectories")},
		{"old/service.bu", withUnit("a.service", "[Service]\nResta‸\n"), words("Restart"), words("RestartSteps")},
		{"blank.bu", withUnit("a.timer", "[Unit]\n[Timer]\n‸\n[Install]\n"), words("OnCalendar"), words("ExecStart|WantedBy")},
		{"last.bu", withUnit("a.service", "[Install]\n‸"), words("WantedBy"), nil},
		{"crlf.bu", strings.ReplaceAll(withUnit("a.service", "[Unit]\n‸\n"), "\n", "\r\n"), words("After"), nil},
		{"broken.bu", withUnit("a.service", "[Unit]\nAf‸\n") + "  - name: [\n", words("After"), nil},
		{"sorted.yaml", machineConfig("a", "systemd:\n  units:\n  - dropins:\n    - contents: |-\n        [Socket]\n        L‸\n      name: a.conf\n    name: b.socket\n"), words("ListenStream"), nil},
		{"nameless.bu", butaneHead + "systemd:\n  units:\n  - contents: |\n      [Service]\n      ‸\n", words("ExecStart"), nil},
		{"file.bu", inline("/etc/systemd/system/a.service.d/b.conf", "[Service]\n‸"), words("Environment"), nil},
		{"section.bu", withUnit("a.mount", "[‸\n"), words("Unit|Mount|Install"), words("Service")},
		{"value.bu", withUnit("a.service", "[Service]\nType=‸\n"), words("oneshot|notify-reload"), nil},
		{"old/value.bu", withUnit("a.service", "[Service]\nType=no‸\n"), words("notify"), words("notify-reload")},
		{"a.service", "[Service]\nEx‸", words("ExecStart"), nil},
		{"b.service.d/c.conf", "[Unit]\n‸", words("Wants"), nil},
		{"c.service.j2", "{% if a %}\n[Unit]\n‸\n{% endif %}\n", words("Wants"), nil},
		{"web.container", "[Container]\nIm‸", words("Image|AddHost"), words("ExecStart")},
		{"copied.container", "[Container]\nImage=a\n[Service]\n‸", words("Restart"), words("Image")},
		{"quadlet.bu", inline("/etc/containers/systemd/a.volume", "[Volume]\n‸"), words("VolumeName"), words("PublishPort")},
		{"rhcos/web.container", "[Container]\nImage=a\n‸", words("PublishPort"), words("AddHost")},
		{"crd.yaml", crd + "    podPidsLimit: 1\n    maxP‸\n    cpuManagerPolicy: static\n", words("maxPods|systemReserved"), words("podPidsLimit|clusterDNS|apiVersion")},
		{"nested.yaml", own + "authentication:\n  webhook:\n    ‸", words("cacheTTL"), words("maxPods")},
		{"top.yaml", "kind: Pod\n---\n" + own + "‸\n---\nkind: Pod\n", words("clusterDNS|memorySwap"), nil},
		{"old/top.yaml", own + "‸", words("clusterDNS"), words("memorySwap")},
		{"choice.yaml", own + "cpuManagerPolicy: s‸", words("static|none"), nil},
		{"kubelet.bu", inline("/etc/kubernetes/kubelet.yaml", own+"evic‸"), words("evictionHard"), nil},
		{"spec.yaml", strings.TrimSuffix(crd, "kubeletConfig:\n") + "‸", nil, nil},
		{"comment.bu", withUnit("a.service", "[Service]\n# Re‸\n"), nil, nil},
		{"continued.bu", withUnit("a.service", "[Service]\nExecStart=/bin/a \\\nRe‸\n"), nil, nil},
		{"after.bu", withUnit("a.service", "[Service]\n") + "    en‸", nil, nil},
		{"networkd.bu", inline("/etc/systemd/network/a.network", "[Network]\n‸"), nil, nil},
		{"other.bu", inline("/etc/other.ini", "[Service]\n‸"), nil, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := start(t, targets)
			_, at := s.openAt(c.name, c.text)
			items := s.completions(at)
			if c.has == nil && len(items) > 0 {
				t.Errorf("got %+v", items[0])
			}
			c.check(t, items, func(label string) bool {
				return slices.ContainsFunc(items, func(i item) bool { return i.Label == label })
			})
		})
	}
}

func TestACompletionReplacesItsWord(t *testing.T) {
	s := start(t, "")
	for _, c := range [][3]string{
		{"[Service]\n  Re‸\n", "Restart", "[Service]\n  Restart=\n"},
		{"[Service]\nRe‸strat=always\n", "Restart", "[Service]\nRestart=always\n"},
		{"[Service]\nRestart=on-f‸\n", "on-failure", "[Service]\nRestart=on-failure\n"},
		{"\uFEFF[Ser‸]\n", "Service", "\uFEFF[Service]\n"},
	} {
		text, at := s.openAt("a.service", c[0])
		items := s.completions(at)
		chosen := items[slices.IndexFunc(items, func(i item) bool { return i.Label == c[1] })]
		if got := lsptest.Apply(text, []lsptest.TextEdit{chosen.TextEdit}); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func TestDefinition(t *testing.T) {
	files := "-- site/script.yaml --\n" + script("0755") + "-- site/run.yaml --\n" + runner +
		"-- base/kustomization.yaml --\n-- hosts/files/a.txt --\n-- shared/b.txt --\n-- hosts/child.bu --\n" + butaneHead +
		"-- units/db.container --\n[Container]\nImage=quay.io/a/db\n-- units/app.network --\n[Network]\n-- units/pool@.service --\n[Service]\nExecStart=/bin/true\n"
	needing := func(line string) string {
		return machineConfig("60-new", "systemd:\n  units:\n  - name: new.service\n    contents: |\n      [Unit]\n      "+line+"\n")
	}
	local := func(name string) string { return butaneHead + delivering("/etc/a", "0644", "local: "+name) }
	for _, c := range []struct{ name, text, file, covered string }{
		{"site/unit.yaml", needing("After=a.service tu‸ne.service"), "site/run.yaml", "tune.service"},
		{"site/path.yaml", needing("ConditionPathExists=!/usr/local/bin/tu‸ne.sh"), "site/script.yaml", "/usr/local/bin/tune.sh"},
		{"site/link.yaml", needing("ExecStart=-/var/usrlocal/bin/tune.sh‸ a"), "site/script.yaml", "/usr/local/bin/tune.sh"},
		{"site/stock.yaml", needing("After=network-on‸line.target"), "", ""},
		{"elsewhere/unit.yaml", needing("After=tu‸ne.service"), "", ""},
		{"json/a.ign", `{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "b.service", "contents": "[Unit]\n"},
			{"name": "a.service", "contents": "[Unit]\nAfter=b.ser‸vice\nWants=c.service\n"}]}}`, "json/a.ign", `"b.service"`},
		{"units/web.container", "[Unit]\nAfter=d‸b.service\n[Container]\nImage=quay.io/a/b\n", "units/db.container", ""},
		{"units/net.container", "[Container]\nImage=quay.io/a/b\nNetwork=ap‸p.network\n", "units/app.network", ""},
		{"units/a.service", "[Unit]\nWants=po‸ol@1.service\n", "units/pool@.service", ""},
		{"hosts/beside.bu", local("files/a.t‸xt"), "hosts/files/a.txt", ""},
		{"hosts/above.bu", local("shared/b.t‸xt"), "shared/b.txt", ""},
		{"hosts/merge.bu", butaneHead + "ignition:\n  config:\n    merge:\n    - local: chi‸ld.ign\n", "hosts/child.bu", ""},
		{"hosts/outside.bu", local("../../sec‸ret"), "", ""},
		{"a/kustomization.yaml", "resources:\n- ../site/ru‸n.yaml\n", "site/run.yaml", ""},
		{"b/kustomization.yaml", "resources:\n- '../ba‸se'\n", "base/kustomization.yaml", ""},
		{"c/kustomization.yaml", "configMapGenerator:\n- name: a\n  files: [key=../shared/b.t‸xt]\n", "shared/b.txt", ""},
		{"d/kustomization.yaml", "resources:\n- ../ba‸se\n- [\n", "base/kustomization.yaml", ""},
		{"e/kustomization.yaml", "resources:\n- ../../sec‸ret\n", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := start(t, files+"-- ../secret --\n")
			text, at := s.openAt(c.name, c.text)
			var got []struct {
				URI   string
				Range lsptest.Range
			}
			s.Call("textDocument/definition", at, &got)
			if c.file == "" && len(got) == 0 {
				return
			}
			if c.file != c.name && c.file != "" {
				text = s.read(c.file)
			}
			if len(got) != 1 || got[0].URI != s.uri(c.file) || covered(text, got[0].Range) != c.covered {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestARequestAboutAClosedDocumentGetsNothing(t *testing.T) {
	s := start(t, "-- node.bu --\n"+motd("644"))
	for method, want := range map[string]string{"hover": "null", "definition": "null", "codeAction": "[]", "completion": `{"isIncomplete":false,"items":[]}`} {
		var got json.RawMessage
		s.Call("textDocument/"+method, lsptest.At(s.uri("node.bu"), lsptest.Position{Line: 5, Character: 11}), &got)
		if string(got) != want {
			t.Errorf("%s: %s", method, got)
		}
	}
}
