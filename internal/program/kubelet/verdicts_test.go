package kubelet

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// testFiles is a node's files, by path.
type testFiles map[string]string

func (f testFiles) Read(path string) *source.Text {
	if data, found := f[path]; found {
		return source.NewFile(path, data)
	}
	return nil
}

func (f testFiles) Below(dir string) (paths []string) {
	for path := range f {
		if strings.HasPrefix(path, dir+"/") {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (f testFiles) Lacks(path string) bool { return f.Read(path) == nil }
func (f testFiles) IsEdited(string) bool   { return false }

func words(args ...string) (argv []source.Word) {
	for _, arg := range args {
		argv = append(argv, source.NewFile("argv", arg).All().Word())
	}
	return argv
}

// start runs a kubelet that has a kubeconfig and a runtime, and a config file if one is given.
func start(on Versions, config *string, args ...string) []*Fault {
	files := testFiles{}
	argv := []string{"--kubeconfig=/kubeconfig", "--container-runtime-endpoint=unix:///run/crio/crio.sock"}
	if config != nil {
		files["/kubelet.conf"], argv = *config, append(argv, "--config=/kubelet.conf")
	}
	faults, _ := Platform{Versions: on}.Start(&Command{Args: words(append(argv, args...)...)}, files)
	return faults
}

func verdict(faults []*Fault, version target.Kubelet) string {
	result := "ok"
	for _, f := range faults {
		if f.On.Has(version) && f.Effect <= Rejected && !f.Unsure {
			return "refused"
		} else if f.On.Has(version) {
			result = "ignored"
		}
	}
	return result
}

func describeAll(faults []*Fault) string {
	var lines []string
	for _, f := range faults {
		lines = append(lines, f.Setting+" "+(value{Node: f.Value}).text()+" "+f.Reason+"; "+f.Remedy)
	}
	return strings.Join(lines, "\n")
}

// TestVerdicts holds the model against what five upstream kubelets answered.
// Each row lists the versions whose binary ran; the others were read from source.
func TestVerdicts(t *testing.T) {
	data, err := os.ReadFile("testdata/verdicts.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var row struct {
			Name    string
			Args    []string
			Config  *string
			Verdict map[string]string
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		together := start(everyVersion, row.Config, row.Args...)
		for name, want := range row.Verdict {
			version, _ := target.ParseKubelet(name)
			faults := start(VersionsOf(version), row.Config, row.Args...)
			// The model may warn of what the kubelet takes in silence.
			if got := verdict(faults, version); got != want && (want != "ok" || got != "ignored") {
				t.Errorf("%s on %s: got %s, want %s\n%s", row.Name, name, got, want, describeAll(faults))
			}
			if (verdict(together, version) == "refused") != (want == "refused") {
				t.Errorf("%s on %s: judging all versions at once changes the verdict\n%s", row.Name, name, describeAll(together))
			}
		}
	}
}
