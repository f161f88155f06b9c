package lsp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/testkit/lsptest"
	"github.com/bootvet/bootvet/internal/testkit/property"
)

var (
	pieces = rapid.SampledFrom([]string{"", "a", "é", "😀", "\n", "\r\n", "\r", " ", "  - ", ": ", "|", "\"", "[", "=", "\\", "#", "{{", "0", "---\n", "\uFEFF", "@@ -"})
	typing = rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "pieces"), "") })
)

// cut draws an offset that a position can name.
func cut(t *rapid.T, text string, from, to int) int {
	at := rapid.IntRange(from, min(to, len(text))).Draw(t, "offset")
	for at > 0 && at < len(text) && (!utf8.RuneStart(text[at]) || text[at-1:at+1] == "\r\n") {
		at--
	}
	return at
}

func TestEditsTurnOneTextIntoAnother(t *testing.T) {
	lines := rapid.SliceOfN(typing, 0, 40)
	property.Check(t, func(t *rapid.T) {
		parts := lines.Draw(t, "before")
		before := strings.Join(parts, "\n")
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			at := rapid.IntRange(0, len(parts)).Draw(t, "at")
			parts = slices.Replace(parts, at, min(at+rapid.IntRange(0, 2).Draw(t, "removed"), len(parts)), rapid.SliceOfN(typing, 0, 2).Draw(t, "added")...)
		}
		var edits []lsptest.TextEdit
		sent, _ := json.Marshal(editsBetween(newRuler(before, inUTF16), strings.Join(parts, "\n")))
		if json.Unmarshal(sent, &edits) != nil || lsptest.Apply(before, edits) != strings.Join(parts, "\n") {
			t.Fatalf("%s gives %q", sent, lsptest.Apply(before, edits))
		}
	})
}

var sampleTexts = map[string]string{
	"base/kustomization.yaml": "resources:\n- script.yaml\n",
	"base/script.yaml":        script("0644"),
	"site/kustomization.yaml": "resources:\n- ../base\n- run.yaml\n",
	"site/run.yaml":           runner,
	"hosts/node.bu":           motd("644") + "systemd:\n  units:\n  - name: a.service\n    contents_local: a.service\n",
	"hosts/a.service":         "[Service]\nExecStart=/bin/echo \\\n  a \\\nRestart=always\n",
	"hosts/kubelet.yaml":      "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nmaxPods: '1'\n",
}

// Whatever was opened, typed, asked and closed, the editor shows what it would if it had just opened the same texts.
func TestASessionEndsAsANewOneStarts(t *testing.T) {
	disk := &session{t: t, root: t.TempDir()}
	for name, text := range sampleTexts {
		disk.write(name, text)
	}
	names := rapid.SampledFrom(slices.Sorted(maps.Keys(sampleTexts)))
	property.Check(t, func(t *rapid.T) {
		s, fresh, open := connect(t, disk.root), connect(t, disk.root), map[string]string{}
		defer func() { _, _ = s.end(), fresh.end() }()
		s.Initialize(markdown, s.root)
		for range rapid.IntRange(1, 25).Draw(t, "steps") {
			name := names.Draw(t, "name")
			text, isOpen := open[name]
			start := cut(t, text, 0, len(text))
			end := cut(t, text, start, start+8)
			at := lsptest.Range{Start: lsptest.PositionOf(text, start), End: lsptest.PositionOf(text, end)}
			switch step := rapid.SampledFrom([]string{"type", "type", "type", "wait", "hover", "completion", "definition", "codeAction", "close"}).Draw(t, "step"); {
			case !isOpen:
				open[name] = sampleTexts[name]
				s.open(name)
			case step == "type" || step == "wait":
				typed := typing.Draw(t, "typed")
				open[name] = text[:start] + typed + text[end:]
				if version := s.Type(s.uri(name), object{"range": at, "text": typed}); step == "wait" {
					s.Checked(s.uri(name), version)
				}
			case step == "close":
				delete(open, name)
				s.Notify("textDocument/didClose", lsptest.In(s.uri(name)))
			default:
				params := lsptest.At(s.uri(name), at.Start)
				params["range"] = at
				s.Call("textDocument/"+step, params, new(json.RawMessage))
			}
		}
		s.Open("untitled:last", "")
		fresh.Initialize(markdown, s.root)
		for _, name := range slices.Sorted(maps.Keys(open)) {
			fresh.Open(s.uri(name), open[name])
		}
		if !reflect.DeepEqual(s.Diagnostics, fresh.Diagnostics) || slices.ContainsFunc(s.Heard, isFault) {
			t.Fatalf("shows %+v\nwant %+v", s.Diagnostics, fresh.Diagnostics)
		}
	})
}

// FuzzServer opens any text, asks all there is to ask at one place, and then sends any bytes.
func FuzzServer(f *testing.F) {
	extensions := []string{".bu", ".yaml", ".service", ".container", ".ign", ".bu.j2"}
	for _, text := range sampleTexts {
		for kind := range 3 {
			f.Add(text, uint8(kind), uint16(len(text)-9), lsptest.Frame(`{"method":"textDocument/didSave","params":{}}`))
		}
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, kind uint8, offset uint16, raw string) {
		// The bytes must not lead the server to this machine's own files.
		if lower := strings.ToLower(raw); strings.Contains(lower, "file") || strings.Contains(lower, `\u`) || strings.Contains(lower, "rootpath") {
			raw = ""
		}
		uri := lsptest.URI(root + "/a" + extensions[int(kind)%len(extensions)])
		at := lsptest.PositionOf(text, int(offset)%(len(text)+1))
		params := object{"textDocument": object{"uri": uri, "text": text}, "position": at, "range": lsptest.Range{Start: at, End: at}}
		var in, out bytes.Buffer
		send := func(message object) {
			body, _ := json.Marshal(message)
			in.WriteString(lsptest.Frame(string(body)))
		}
		send(object{"id": 0, "method": "initialize"})
		send(object{"method": "textDocument/didOpen", "params": params})
		methods := []string{"hover", "completion", "definition", "codeAction"}
		for _, method := range methods {
			send(object{"id": "to " + method, "method": "textDocument/" + method, "params": params})
		}
		in.WriteString(raw)
		options := workspace.Options{NoConfig: true}
		options.Root = root
		_ = Serve(t.Context(), &in, &out, "", options)
		for _, method := range methods {
			if !strings.Contains(out.String(), fmt.Sprintf(`{"id":"to %s","result":`, method)) && !strings.Contains(raw, "cancel") {
				t.Fatalf("%s has no result: %s", method, &out)
			}
		}
		if strings.Contains(out.String(), "a fault in bootvet") && !strings.Contains(text+raw, "a fault in bootvet") {
			t.Fatal(&out)
		}
	})
}
