package validate_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

type orderedUnit struct{ name, text, wantedBy string }

// randomOrdering returns a few units that are ordered at random against each other and the targets of every system.
func randomOrdering(random *rand.Rand) []orderedUnit {
	bodies := map[string]string{
		"a.service": "[Service]\nExecStart=/bin/true", "b.service": "[Service]\nExecStart=/bin/true",
		"a.socket": "[Socket]\nListenStream=/run/a", "b.timer": "[Timer]\nOnBootSec=5", "b.path": "[Path]\nPathExists=/etc/b",
		"var-a.mount": "[Mount]\nWhat=/etc\nWhere=/var/a\nType=none\nOptions=bind", "c.target": "",
	}
	own := []string{"a.service", "b.service", []string{"a.socket", "b.timer", "b.path", "var-a.mount", "c.target"}[random.IntN(5)]}
	targets := strings.Fields("multi-user.target multi-user.target basic.target sysinit.target local-fs.target sockets.target timers.target paths.target swap.target")
	pick := func(names []string) string { return names[random.IntN(len(names))] }
	var units []orderedUnit
	for i, name := range own {
		text := "[Unit]\n"
		if random.IntN(4) == 0 {
			text += "DefaultDependencies=no\n"
		}
		others := slices.Delete(slices.Clone(own), i, i+1)
		for range random.IntN(2) {
			text += pick([]string{"After=", "After=", "Before="}) + pick(slices.Concat(others, others, targets)) + "\n"
		}
		wantedBy := pick(slices.Concat(targets, slices.Repeat(targets[:1], 12)))
		units = append(units, orderedUnit{name, text + bodies[name] + "\n[Install]\nWantedBy=" + wantedBy + "\n", wantedBy})
	}
	return units
}

func analyzeFindsCycle(t *testing.T, analyze string, units []orderedUnit) bool {
	t.Helper()
	dir := t.TempDir()
	for _, u := range units {
		wants := filepath.Join(dir, u.wantedBy+".wants")
		for _, err := range []error{
			os.WriteFile(filepath.Join(dir, u.name), []byte(u.text), 0o644),
			os.MkdirAll(wants, 0o755),
			os.Symlink("../"+u.name, filepath.Join(wants, u.name)),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	cmd := exec.Command(analyze, "verify", "--man=no", "--generators=no", "multi-user.target")
	cmd.Env = []string{"SYSTEMD_UNIT_PATH=" + dir + ":/lib/systemd/system"}
	// It exits with 1 for a cycle that it cannot break.
	out, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.Contains(string(out), "ordering cycle")
}

func TestOrderingCyclesAgreeWithSystemd(t *testing.T) {
	t.Parallel()
	analyze, err := exec.LookPath("systemd-analyze")
	if err != nil {
		t.Skip("systemd-analyze is not installed, so cycles are not compared with a real systemd")
	}
	random, cycles := rand.New(rand.NewPCG(1, 2)), 0
	const samples = 40
	for range samples {
		units, example := randomOrdering(random), "--os fcos --systemd 252\n"
		for _, u := range units {
			example += fmt.Sprintf("-- %s --\n%s", u.name, u.text)
		}
		want := analyzeFindsCycle(t, analyze, units)
		if got := slices.ContainsFunc(ruletest.Check(t, example), func(f validate.Finding) bool { return f.Rule == "node/ordering-cycle" }); got != want {
			t.Errorf("found a cycle: %t, but systemd: %t, in\n%s", got, want, example)
		}
		if want {
			cycles++
		}
	}
	if cycles == 0 || cycles == samples {
		t.Errorf("%d of %d samples have a cycle, so one answer was never tested", cycles, samples)
	}
}
