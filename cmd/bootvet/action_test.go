package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
}

func readAction(t *testing.T) (text []byte, steps []map[string]any) {
	t.Helper()
	text, err := os.ReadFile("../../action.yml")
	var action struct {
		Runs struct{ Steps []map[string]any }
	}
	must(t, err, yaml.Unmarshal(text, &action))
	return text, action.Runs.Steps
}

// lintWorkflow runs actionlint in a repository that has the action at ./bootvet.
func lintWorkflow(t *testing.T, workflow string) {
	t.Helper()
	need(t, "actionlint")
	root := t.TempDir()
	for _, folder := range []string{".git", ".github/workflows", "bootvet"} {
		must(t, os.MkdirAll(filepath.Join(root, folder), 0o700))
	}
	action, _ := readAction(t)
	must(t, os.WriteFile(filepath.Join(root, "bootvet/action.yml"), action, 0o600),
		os.WriteFile(filepath.Join(root, ".github/workflows/a.yml"), []byte(workflow), 0o600))
	lint := exec.Command("actionlint")
	lint.Dir = root
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

// actionlint reads an action's metadata but not its steps, so those go into a workflow too.
func TestActionPassesActionlint(t *testing.T) {
	_, steps := readAction(t)
	list, err := json.Marshal(append(steps, map[string]any{"uses": "./bootvet"}))
	must(t, err)
	lintWorkflow(t, "on: {workflow_call: {inputs: {paths: {type: string}, flags: {type: string}, "+
		"base: {type: string}, fail-on-action: {type: string}, diff-flags: {type: string}}}}\n"+
		"jobs: {a: {runs-on: ubuntu-latest, steps: "+string(list)+"}}\n")
}

// actionStep returns a step's script, in the shell that GitHub gives it.
func actionStep(t *testing.T, name string) *exec.Cmd {
	t.Helper()
	need(t, "bash")
	_, steps := readAction(t)
	i := slices.IndexFunc(steps, func(step map[string]any) bool { return step["name"] == name })
	return exec.Command("bash", "-eo", "pipefail", "-c", steps[i]["run"].(string))
}

func TestActionWritesThePlanAndFailsOnAnAction(t *testing.T) {
	need(t, "git")
	program, err := exec.LookPath("bootvet")
	root, summary := t.TempDir(), filepath.Join(t.TempDir(), "summary.md")
	must(t, err, os.CopyFS(filepath.Join(root, "a b"), os.DirFS("../../fixtures/sound")))
	commit := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=Test -c user.email=test@example.com commit -q -m first")
	commit.Dir = root
	must(t, commit.Run(), os.Remove(filepath.Join(root, "a b/openshift/99-master-chrony.yaml")))
	for action, want := range map[string]int{"": exitClean, "reboot": exitFindings} {
		step := actionStep(t, "Plan")
		step.Dir = root
		step.Env = append(os.Environ(), "RUNNER_TEMP="+filepath.Dir(program), "GITHUB_STEP_SUMMARY="+summary,
			"BOOTVET_PATHS=a b\n", "BOOTVET_FLAGS=--openshift 4.18", "BOOTVET_BASE=HEAD", "BOOTVET_ACTION="+action)
		out, _ := step.CombinedOutput()
		plan, err := os.ReadFile(summary)
		must(t, err, os.Remove(summary))
		if step.ProcessState.ExitCode() != want || !strings.Contains(string(plan), "| `master` | reboot on OpenShift 4.18 |") {
			t.Errorf("with %q, %v:\n%s", action, step.ProcessState, out)
		}
	}
}

func TestActionTakesItsInputsAsText(t *testing.T) {
	program, err := exec.LookPath("bootvet")
	root, odd := t.TempDir(), "a $(b) `c` *"
	must(t, err, os.CopyFS(filepath.Join(root, odd), os.DirFS("../../fixtures/broken")))
	step := actionStep(t, "Check")
	step.Dir = root
	step.Env = append(os.Environ(), "RUNNER_TEMP="+filepath.Dir(program), "BOOTVET_PATHS="+odd+"\n", "BOOTVET_FLAGS=--openshift\n4.18 --stage install\n")
	out, _ := step.CombinedOutput()
	if step.ProcessState.ExitCode() != exitFindings || !strings.HasPrefix(string(out), "::error file="+odd+"/") || !strings.Contains(string(out), "OpenShift 4.18") {
		t.Errorf("%v:\n%s", step.ProcessState, out)
	}
}
