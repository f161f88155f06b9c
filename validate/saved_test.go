package validate_test

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// places lists the findings by rule and position, with every line moved up by shift.
func places(report *validate.Report, shift int) []string {
	var all []string
	for _, f := range report.Findings {
		all = append(all, fmt.Sprintf("%s %s %d:%d", f.Severity, f.Rule, f.Line-shift, f.Column))
	}
	return all
}

func TestAManifestAsPeopleSaveItGivesTheSameFindings(t *testing.T) {
	for _, fixture := range []string{"openshift/99-worker-kubelet.yaml", "openshift/99-worker-reserved.yaml", "manifests/cluster-build.yaml"} {
		data, err := os.ReadFile("../fixtures/broken/" + fixture)
		if err != nil {
			t.Fatal(err)
		}
		clean := string(data)
		want := check(t, oneFile("a.yaml", clean), validate.Options{}, ".")
		if want.Summary.Errors != 1 {
			t.Fatalf("%s gives %v, not one error", fixture, places(want, 0))
		}
		for _, form := range []struct {
			name, file, text string
			shift            int
		}{
			{"CRLF", "a.yaml", crlf(clean), 0},
			{"a byte-order mark", "a.yaml", "\uFEFF" + clean, 0},
			{"PowerShell", "a.yaml", utf16(crlf(clean)), 0},
			{"no final newline", "a.yaml", strings.TrimSpace(clean), 0},
			{"upper case", "A.YML", clean, 0},
			{"no extension", "manifest", clean, 0},
			{"spaces and accents", "mes réglages/n° 1.yaml", clean, 0},
			{"comments and empty documents", "a.yaml", "# é\n---\n---\n" + clean + "---\n# end\n", 3},
			{"a merge key", "a.yaml", strings.Replace(clean, "metadata:\n", "metadata:\n  <<: &common {annotations: {a: b}}\n", 1), 1},
		} {
			if got := places(check(t, oneFile(form.file, form.text), validate.Options{}, "."), form.shift); !slices.Equal(got, places(want, 0)) {
				t.Errorf("%s with %s: got %v, want %v", fixture, form.name, got, places(want, 0))
			}
		}
		asJSON, _ := yaml.YAMLToJSON(data)
		if got := check(t, oneFile("a.yaml", string(asJSON)), validate.Options{}, ".").Findings; len(got) != 1 || got[0].Rule != want.Findings[0].Rule {
			t.Errorf("%s as JSON: got %+v", fixture, got)
		}
	}
}

func TestAFormThatIgnitionRefusesIsNamedAndStillChecked(t *testing.T) {
	encoded := base64Of("[Service]\nExecStart=/usr/bin/true\nRestrat=always\n")
	config := func(payload string) string {
		return `{"ignition": {"version": "3.4.0"}, "storage": {"files": [` + "\n" +
			`{"path": "/etc/systemd/system/a.service", "contents": {"source": "data:;base64,` + payload + `"}}]}}`
	}
	for text, refusal := range map[string]string{
		crlf(config(encoded)):                      "",
		"\uFEFF" + config(encoded):                 "ignition/byte-order-mark",
		utf16(config(encoded)):                     "ignition/byte-order-mark",
		config(encoded[:20] + `\n` + encoded[20:]): "ignition/data-url",
	} {
		got := map[string]int{}
		for _, f := range check(t, oneFile("node.IGN", text), validate.Options{}, ".").Findings {
			got[f.Rule] = f.Line
		}
		_, refused := got[refusal]
		delete(got, refusal)
		if refused != (refusal != "") || len(got) != 1 || got["unit/unknown-directive"] != 2 {
			t.Errorf("%.30q: refused %v, and also %v", text, refused, got)
		}
	}
}

func TestTheReportIsTheSameOnAnyNumberOfCores(t *testing.T) {
	files := fstest.MapFS{}
	for _, r := range validate.Rules() {
		example, _ := ruletest.Unpack(t, r.Bad)
		for name, file := range example {
			files[r.ID+"/"+name] = file
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	options, first := ruletest.Options(t, ""), ""
	for _, cores := range []int{1, 2, 8, 8} {
		runtime.GOMAXPROCS(cores)
		data, _ := json.Marshal(check(t, files, options, "."))
		if first == "" {
			first = string(data)
		} else if string(data) != first {
			t.Fatalf("the report differs on %d cores", cores)
		}
	}
}

func TestNoFindingShowsASecret(t *testing.T) {
	key := "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQs3cretAAAAAAAA\ns3cret\n"
	files := oneFile("node.ign", `{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "core", "passwordHash": "s3cret", "shel": "x",`+
		`"sshAuthorizedKeys": [`+fmt.Sprintf("%q", key)+`]}]}, "storage": {"files": [`+
		`{"path": "/var/lib/kubelet/config.json", "mode": 600, "contents": {"source": "data:,%7B%22auths%22:%7B%22quay.io%22:%7B%22auth%22:%22s3cret%22,%7D"}},`+
		`{"path": "/etc/pki/tls/private/a.key", "contents": {"source": "data:;base64,`+base64Of(key)+`"}, "ownr": 1}]},`+
		`"systemd": {"units": [{"name": "a.service", "contents": "[Service]\nEnvironmnet=TOKEN=s3cret\nEnvironment=PASSWORD=s3cret%40\n`+
		`ExecStart=/usr/bin/curl https://me:s3cret@example.com > /tmp/a\n"}]}}`)
	files["secret.yaml"] = &fstest.MapFile{Data: []byte("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {password: s3cret!, pin: 531337}\n")}
	files["broken.yaml"] = &fstest.MapFile{Data: []byte("apiVersion: v1\nkind: Secret\nstringData:\n  a: b\n   password: s3cret\n")}
	report := check(t, files, validate.Options{}, ".")
	if len(report.Findings) < 10 {
		t.Errorf("only %d findings were raised near the secrets", len(report.Findings))
	}
	for _, f := range report.Findings {
		if shown := fmt.Sprint(f); strings.Contains(shown, "s3cret") || strings.Contains(shown, "531337") || strings.Contains(shown, base64Of(key)[40:60]) {
			t.Errorf("a secret is in %s", shown)
		}
	}
}
