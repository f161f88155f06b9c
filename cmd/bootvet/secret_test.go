package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/testkit/property"
)

// plainPath is a file whose path says nothing of its content.
const plainPath = "/etc/app/settings"

// secretCase is a node's file, with FAKE where a secret stands.
type secretCase struct{ path, content string }

// output runs the command, and returns all that it prints.
// urfave/cli keeps its help flag in a global, so no test that calls this may be parallel.
func output(stdin string, args ...string) string {
	var out strings.Builder
	run(context.Background(), append([]string{"bootvet"}, args...), strings.NewReader(stdin), &out, &out)
	return out.String()
}

// printer runs each command that prints a part of a file, in each way that the file can be written down.
type printer struct {
	t      *testing.T
	folder string
}

func (p printer) write(name, content string) string {
	name = filepath.Join(p.folder, name)
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		p.t.Fatal(err)
	}
	return name
}

// outputs returns what is printed, by the command's name. Each shows the file's last lines unless they are secret.
func (p printer) outputs(c secretCase) map[string]string {
	const ignition = `{"ignition": {"version": "3.4.0"}, "storage": {"files": [` + "\n" + `{"path": %q, "contents": {"source": %q}%s}]}}`
	// The decimal mode has a fix, which brings the lines above it into the diff.
	const butane = "variant: fcos\nversion: 1.5.0\nstorage:\n  files:\n  - path: %s\n    contents:\n      inline: %s\n    mode: 644\n"
	percent := "data:," + url.PathEscape(c.content)
	encoded := "data:;base64," + base64.StdEncoding.EncodeToString([]byte(c.content))
	block := "|2\n        " + strings.ReplaceAll(c.content, "\n", "\n        ")
	empty := p.write("empty.ign", `{"ignition": {"version": "3.4.0"}}`)
	return map[string]string{
		"diff":                   output("", "diff", empty, p.write("a.ign", fmt.Sprintf(ignition, c.path, encoded, ""))),
		"hover of base64":        hoverOnSource(fmt.Sprintf(ignition, c.path, encoded, "")),
		"hover of a data URL":    hoverOnSource(fmt.Sprintf(ignition, c.path, percent, "")),
		"check of broken JSON":   output(fmt.Sprintf(ignition, c.path, percent, ","), "check", "-"),
		"--diff of a block":      output("", "--diff", p.write("a.bu", fmt.Sprintf(butane, c.path, block))),
		"--diff of a string":     output("", "--diff", p.write("b.bu", fmt.Sprintf(butane, c.path, strconv.Quote(c.content)))),
		"--diff of a data URL":   output("", "--diff", p.write("b.ign", fmt.Sprintf(ignition, c.path, percent, `, "mode": 644`))),
		"--diff of a CRLF block": output("", "--diff", p.write("c.bu", strings.ReplaceAll(fmt.Sprintf(butane, c.path, block), "\n", "\r\n"))),
	}
}

func paragraphs(t *testing.T, name string) []string {
	data, err := os.ReadFile(filepath.Join("testdata/secrets", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n\n")[1:]
}

func secretTable(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("../../internal/text/secret", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantHidden(t *testing.T, cases []secretCase) {
	p := printer{t, t.TempDir()}
	for _, c := range cases {
		for command, out := range p.outputs(c) {
			if strings.Contains(strings.ToUpper(out), "FAKE") || !strings.Contains(out, "***") && !strings.Contains(out, "secret content") {
				t.Errorf("%s does not mask %s holding %q:\n%s", command, c.path, c.content, out)
			}
		}
	}
}

func wantShown(t *testing.T, cases []secretCase) {
	p := printer{t, t.TempDir()}
	for _, c := range cases {
		last := c.content[strings.LastIndexByte(c.content, '\n')+1:]
		for command, out := range p.outputs(c) {
			isPlain := command == "diff" || strings.HasSuffix(command, "block")
			if strings.Contains(out, "***") || isPlain && !strings.Contains(out, last) {
				t.Errorf("%s hides a part of %s holding %q:\n%s", command, c.path, c.content, out)
			}
		}
	}
}

func inPlainFile(contents ...string) (cases []secretCase) {
	for _, content := range contents {
		cases = append(cases, secretCase{plainPath, content})
	}
	return cases
}

func TestSecretsAreHidden(t *testing.T) {
	wantHidden(t, inPlainFile(paragraphs(t, "hidden.txt")...))
}

func TestWhatIsNoSecretIsShown(t *testing.T) {
	wantShown(t, inPlainFile(paragraphs(t, "shown.txt")...))
}

func TestEachWordOfTheNamesTable(t *testing.T) {
	hides := map[string]string{
		"anywhere": "%s_root=FAKE", "last": "db_%s=FAKE", "qualified": "db_%s=FAKE", "alone": "%s=FAKE",
		"query": "https://example.com/?%s=FAKE", "form": "db_pass_%s=FAKE",
	}
	shows := map[string]string{
		"last": "%s_level=a", "qualified": "%s=a", "alone": "site_%s=a", "query": "%s=a",
		"about": "token_%s=a", "switch": "%s_token=a", "public": "%s=a",
	}
	var hidden, shown []string
	for row := range table.Rows(secretTable(t, "names.tsv")) {
		role := row.Get("role")
		if hides[role]+shows[role] == "" {
			t.Errorf("the role %s has no test", role)
		}
		var lines []string
		for _, phrase := range row.List("words") {
			word := strings.ReplaceAll(phrase, "+", "_")
			if hides[role] != "" {
				hidden = append(hidden, fmt.Sprintf(hides[role], word))
			}
			if shows[role] != "" {
				lines = append(lines, fmt.Sprintf(shows[role], word))
			}
		}
		if len(lines) > 0 {
			shown = append(shown, strings.Join(lines, "\n"))
		}
	}
	wantHidden(t, inPlainFile(hidden...))
	wantShown(t, inPlainFile(shown...))
}

func TestEachPathOfTheFilesTable(t *testing.T) {
	var hidden, shown []secretCase
	for row := range table.Rows(secretTable(t, "files.tsv")) {
		for _, pattern := range row.List("paths") {
			path := strings.ReplaceAll(pattern, "*", "a")
			if path[0] != '/' {
				path = "/etc/app/" + path
			}
			switch row.Get("hides") {
			case "code":
				shown = append(shown, secretCase{path, `# "auths"`})
			case "names":
				for _, name := range row.List("names") {
					hidden = append(hidden, secretCase{path, name + "=FAKE"})
					shown = append(shown, secretCase{plainPath, name + "=a"})
				}
			default:
				hidden = append(hidden, secretCase{path, "FAKE"})
			}
		}
	}
	wantHidden(t, hidden)
	wantShown(t, shown)
}

func TestEachOptionOfTheCommandsTable(t *testing.T) {
	forms := map[string]string{"next": "%s %s FAKE", "attached": "%s %sFAKE", "pair": "%s %s me:FAKE"}
	var contents []string
	for row := range table.Rows(secretTable(t, "commands.tsv")) {
		for _, word := range row.List("after") {
			for _, option := range row.List("options") {
				contents = append(contents, fmt.Sprintf(forms[row.Get("holds")], strings.ReplaceAll(word, "*", "curl"), option))
			}
			if row.Get("holds") == "input" {
				contents = append(contents, "echo FAKE | sudo "+word, "sudo "+word+" <<< FAKE")
			}
		}
	}
	wantHidden(t, inPlainFile(contents...))
}

func TestEachFormOfTheTokensTable(t *testing.T) {
	var contents []string
	for row := range table.Rows(secretTable(t, "tokens.tsv")) {
		for _, start := range row.List("starts") {
			contents = append(contents, "agent "+start+"FAKE0123456789ab")
		}
	}
	wantHidden(t, inPlainFile(contents...))
}

func TestEachKeyOfTheFieldsTable(t *testing.T) {
	// The line with the key also has a finding and a fix.
	const kubeletConfig = "apiVersion: machineconfiguration.openshift.io/v1\nkind: KubeletConfig\nmetadata: {name: a}\n" +
		"spec: {machineConfigPoolSelector: {matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ''}},\n" +
		"  kubeletConfig: {maxPods: '100', systemReserved: {%s: FAKE}}}\n"
	const config = `{"ignition": {"version": "3.4.0"},` + "\n" + `%s, "systemd": {"units": [{"name": "a.service", "mask": "true"}]}}`
	inputs := map[string]string{
		"passwordHash": `"passwd": {"users": [{"name": "core", "passwordHash": "FAKE"}]}`,
		"keyFile":      `"storage": {"luks": [{"name": "a", "device": "/dev/a", "keyFile": {"source": "data:,FAKE"}}]}`,
		"httpHeaders": `"storage": {"files": [{"path": "/a", "contents": {"source": "https://a", ` +
			`"httpHeaders": [{"name": "A", "value": "FAKE"}]}}]}`,
	}
	p := printer{t, t.TempDir()}
	for row := range table.Rows(secretTable(t, "fields.tsv")) {
		for _, key := range row.List("keys") {
			input := map[string]string{
				"config": fmt.Sprintf(config, inputs[key]),
				"object": fmt.Sprintf(kubeletConfig, key),
				"secret": "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n" + key + ": {a: FAKE}\nimmutable: 'true'\n",
			}[row.Get("in")]
			name := p.write("a.yaml", input)
			commands := [][]string{{"--diff", name}}
			// No node gets a Secret, and a finding in one has no excerpt.
			if row.Get("in") != "secret" {
				old := p.write("b.yaml", strings.ReplaceAll(input, "FAKE", "FAKE2"))
				commands = append(commands, []string{"check", name}, []string{"diff", old, name})
			}
			for _, args := range commands {
				out := output("", args...)
				if strings.Contains(out, "FAKE") || !strings.Contains(out, "***") && !strings.Contains(out, "secret content") {
					t.Errorf("%s does not mask %s:\n%s", args[0], key, out)
				}
			}
		}
	}
}

// TestAPlantedSecretIsNeverPrinted puts a password of any characters in a unit, beside a mistake or as one.
func TestAPlantedSecretIsNeverPrinted(t *testing.T) {
	const butane = "variant: fcos\nversion: 1.5.0\nsystemd:\n  units:\n  - name: kubelet.service\n    enabled: \"true\"\n" +
		"    contents: |\n      [Service]\n      %s\n"
	lines := []string{
		"Environment=NAME=VALUE\n      ExecStart=/usr/bin/kubelet $NAME",
		"Environment=NAME=VALUE\n      ExecStart=/usr/bin/kubelet --v=1${NAME}",
		"Environment=\"NAME=VALUE\n      ExecStart=/usr/bin/true",
		"Environment=NAME=one VALUE\n      ExecStart=/usr/bin/true",
		"Environment=HTTP_PROXY=http://me:VALUE@proxy stray\n      ExecStart=/usr/bin/true",
		"ExecStart=/usr/bin/kubelet --NAME=VALUE > /log",
		"ExecStart=/usr/bin/agent --NAME \\\n        VALUE | tee",
		"ExecStart=/usr/bin/agent\n      --NAME=VALUE",
		"NAME=VALUE",
	}
	p := printer{t, t.TempDir()}
	empty := p.write("empty.bu", "variant: fcos\nversion: 1.5.0\n")
	property.Check(t, func(t *rapid.T) {
		head, tail := rapid.StringMatching(`Zq[0-9]{4}`).Draw(t, "head"), rapid.StringMatching(`Xj[a-f]{4,120}`).Draw(t, "tail")
		value := head + rapid.StringMatching(`[-!#%&*+./:?@^_~'"\\$é]{0,2}`).Draw(t, "middle") + tail
		name := rapid.SampledFrom([]string{"DB_PASSWORD", "apiToken", "client_secret", "ENCRYPTION_KEY"}).Draw(t, "name")
		line := strings.NewReplacer("NAME", name, "VALUE", value).Replace(rapid.SampledFrom(lines).Draw(t, "line"))
		broken, sound := fmt.Sprintf(butane, line), strings.Replace(fmt.Sprintf(butane, line), `"true"`, "true", 1)
		file := p.write("a.bu", sound)
		format := rapid.SampledFrom([]string{"text", "json", "sarif", "junit", "github", "gitlab", "line"}).Draw(t, "format")
		out := output("", "--verbose", file) + output("", "--format", format, file) + output("", "diff", empty, file) +
			output("", "argv", "kubelet.service", file) + output("", "--diff", p.write("b.bu", broken))
		if strings.Contains(out, head) || strings.Contains(out, tail[:6]) || !strings.Contains(out, "***") {
			t.Fatalf("%s is printed:\n%s", value, out)
		}
	})
}
