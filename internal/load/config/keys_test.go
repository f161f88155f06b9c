package config_test

import (
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
)

func parseJSON(t testing.TB, text string) *source.Node {
	t.Helper()
	root, err := source.ParseJSON(source.NewFile("node.ign", text))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestWhatToWriteForAKeyOrAType(t *testing.T) {
	for _, c := range []struct{ spec, rest, want string }{
		{"3.2.0", `"kernelArguments": {"shouldExist": ["a"]}`, "it needs spec 3.3.0 or later"},
		{"2.0.0", `"systemd": {"units": [{"name": "a.service", "enabled": true}]}`, "it needs spec 2.1.0 or later"},
		{"3.4.0", `"systemd": {"units": [{"name": "a.service", "enable": true}]}`, "spec 3 calls it enabled"},
		{"3.4.0", `"kernelType": "realtime"`, "in a MachineConfig it belongs at spec.kernelType"},
		{"3.4.0", `"storage": {"files": [{"path": "/a", "source": "data:,a"}]}`, "it belongs at storage.files[].contents.source"},
		{"3.4.0", `"passwd": {"user": [{"name": "core"}]}`, `did you mean "users"?`},
		{"3.4.0", `"storage": {"files": [{"path": "/a", "mode": "0644"}]}`, "write 420"},
		{"3.4.0", `"storage": {"files": [{"path": "/a", "mode": "644"}]}`, "write an integer"},
		{"3.4.0", `"passwd": {"users": [{"name": "core", "passwordHash": 987654}]}`, "but is an integer; write the hash"},
	} {
		root := parseJSON(t, `{"ignition": {"version": "`+c.spec+`"}, `+c.rest+`}`)
		faults := new(config.Loader).Load(root, 0).Faults
		if len(faults) != 1 || !strings.Contains(faults[0].Message+"; "+faults[0].Hint, c.want) {
			t.Errorf("%s gives %+v", c.rest, faults)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	files := make([]string, 200)
	for i := range files {
		files[i] = `{"overwrite": true, "path": "/etc/` + strings.Repeat("a", i+1) + `", "user": {"name": "root"},
			"contents": {"source": "data:,a"}, "mode": 420}`
	}
	root := parseJSON(b, `{"ignition": {"version": "3.2.0"}, "storage": {"files": [`+strings.Join(files, ",")+`]}}`)
	b.ReportAllocs()
	for b.Loop() {
		new(config.Loader).Load(root, 0)
	}
}
