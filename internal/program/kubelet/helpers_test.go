package kubelet

import (
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

const header = "apiVersion: " + apiVersion + "\nkind: " + ConfigurationKind + "\n"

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

func dryRun(t testing.TB, flags target.Flags) DryRun {
	t.Helper()
	set, err := target.New(flags)
	if err != nil {
		t.Fatal(err)
	}
	return DryRun{Target: set}
}

func oneKubelet(version target.Kubelet) platforms { return platforms{{kubelet: version}} }

// commandWith returns a command that has a kubeconfig and a runtime, and further arguments.
func commandWith(args ...string) *Command {
	needed := []string{"--kubeconfig=/kubeconfig", "--container-runtime-endpoint=unix:///run/crio/crio.sock"}
	return &Command{Args: words(slices.Concat(needed, args)...)}
}

// start returns the faults of a command, with a config file if one is given.
func start(on platforms, config *string, args ...string) []*draft {
	files := testFiles{}
	if config != nil {
		files["/kubelet.conf"] = *config
		args = slices.Concat([]string{"--config=/kubelet.conf"}, args)
	}
	s := &settings{platforms: on}
	s.start(commandWith(args...), files)
	return s.faults
}

func isRefusal(d *draft) bool { return d.Outcome == fault.Fails && d.Doubt == fault.Sure }

func describeAll(faults []*draft) string {
	var lines []string
	for _, d := range faults {
		lines = append(lines, string(d.Code)+": "+d.Message+"; "+d.Hint)
	}
	return strings.Join(lines, "\n")
}
