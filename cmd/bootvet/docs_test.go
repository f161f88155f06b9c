package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const repository = "../.."

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// forEachPage runs a test on the README and on each page of the manual that is written by hand.
func forEachPage(t *testing.T, test func(t *testing.T, name, page string)) {
	names, err := filepath.Glob(repository + "/docs/*.md")
	must(t, err)
	for _, name := range append(names, repository+"/README.md") {
		if filepath.Base(name) == "rules.md" {
			continue
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			page, err := os.ReadFile(name)
			must(t, err)
			test(t, name, string(page))
		})
	}
}

// current compares a file with what it should hold, or with -update rewrites it.
func current(t *testing.T, name, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	if *update {
		must(t, os.WriteFile(name, []byte(want), 0o644))
		return
	}
	gotLines, wantLines := strings.Split(got+"\n(the end)", "\n"), strings.Split(want+"\n(the end)", "\n")
	i := 0
	for gotLines[i] == wantLines[i] {
		i++
	}
	t.Errorf("%s:%d is out of date, so run make docs\nit has: %s\nbut is: %s", name, i+1, gotLines[i], wantLines[i])
}

// TestDocsShowRealOutput runs each console block. A page's commands share a copy of the fixtures, so they may write.
func TestDocsShowRealOutput(t *testing.T) {
	need(t, "sh")
	forEachPage(t, func(t *testing.T, name, page string) {
		root := t.TempDir()
		must(t, os.CopyFS(filepath.Join(root, "fixtures"), os.DirFS(repository+"/fixtures")))
		current(t, name, page, fence.ReplaceAllStringFunc(page, func(block string) string {
			if parts := fence.FindStringSubmatch(block); parts[1] == "console" {
				return "```console\n" + transcript(t, root, parts[2]) + "```"
			}
			return block
		}))
	})
}

// transcript runs the commands of a console block in one shell, and returns each with its output.
func transcript(t *testing.T, folder, block string) string {
	commands := regexp.MustCompile(`(?m)^\$ (?:.*[\\|]\n)*.*\n`).FindAllString(block, -1)
	script := ""
	for _, command := range commands {
		script += command[2:] + `status=$?; printf '\036'; (exit $status)` + "\n"
	}
	shell := exec.Command("sh", "-c", script+"true")
	shell.Dir = folder
	out, err := shell.CombinedOutput()
	outputs := strings.Split(string(out), "\036")
	if err != nil || len(commands) == 0 || len(outputs) != len(commands)+1 {
		t.Fatalf("%v from:\n%s\n%s", err, block, out)
	}
	shown := ""
	for i, command := range commands {
		shown += command + outputs[i]
		if !strings.HasSuffix(shown, "\n") {
			shown += "\n"
		}
	}
	return shown
}

// TestDocsShowWhatWorks checks the blocks that cannot be run here.
func TestDocsShowWhatWorks(t *testing.T) {
	code := goSource(t)
	commandLine := regexp.MustCompile(`(?m)(?:^|\| |- )bootvet ([^|#>\n]+)`)
	forEachPage(t, func(t *testing.T, name, page string) {
		for _, block := range fence.FindAllStringSubmatch(page, -1) {
			switch language, text := block[1], block[2]; {
			case language == "go" && !strings.Contains(code, squeezed(text)):
				t.Errorf("this is in no Go file, so nothing compiles it:\n%s", text)
			case language == "yaml" && strings.HasPrefix(text, "version: 1\n"):
				checkConfig(t, text)
			case language == "yaml" && strings.Contains(text, "\njobs:\n"):
				t.Run("workflow", func(t *testing.T) { lintWorkflow(t, strings.ReplaceAll(text, "OWNER/bootvet@main", "./bootvet")) })
			case language == "sh" || language == "yaml":
				for _, line := range commandLine.FindAllStringSubmatch(text, -1) {
					if _, err := orderArguments(commands(), strings.Fields(line[1])); err != nil {
						t.Errorf("bootvet %s: %v", line[1], err)
					}
				}
			}
		}
	})
}

func checkConfig(t *testing.T, text string) {
	name := filepath.Join(t.TempDir(), "config.yaml")
	must(t, os.WriteFile(name, []byte(text), 0o600))
	var out strings.Builder
	if run(t.Context(), []string{"bootvet", "--config", name, repository + "/fixtures/sound"}, nil, &out, &out) == exitFailure {
		t.Error(&out)
	}
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func goSource(t *testing.T) string {
	var all strings.Builder
	must(t, filepath.WalkDir(repository, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".go" {
			return err
		}
		data, err := os.ReadFile(name)
		all.WriteString(squeezed(string(data)))
		return err
	}))
	return all.String()
}
