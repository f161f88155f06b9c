package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// worstByPlace fills each place of testdata/placeholders.txtar with a value, and returns the worst severity in each.
func worstByPlace(t *testing.T, value string) map[string]string {
	t.Helper()
	places, err := txtar.ParseFile("testdata/placeholders.txtar")
	must(t, err)
	folder, worst := t.TempDir(), map[string]string{}
	for _, file := range places.Files {
		name, data := filepath.Join(folder, file.Name), strings.ReplaceAll(string(file.Data), "HOLE", value)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(data), 0o644))
		worst[path.Dir(file.Name)] = "nothing"
	}
	command := exec.Command("bootvet", "--format=json", "--fail-on=never", ".")
	command.Dir = folder
	out, err := command.Output()
	var report struct {
		Findings []struct{ File, Severity string }
	}
	must(t, err, json.Unmarshal(out, &report))
	rank := map[string]int{"info": 1, "warning": 2, "error": 3}
	for _, f := range report.Findings {
		if place := path.Dir(f.File); rank[f.Severity] > rank[worst[place]] {
			worst[place] = f.Severity
		}
	}
	return worst
}

func TestPlaceholdersGiveWhatTheManualSays(t *testing.T) {
	page, err := os.ReadFile("../../docs/templates.md")
	must(t, err)
	rows := regexp.MustCompile("(?m)^\\| `([^`]+)`"+strings.Repeat(` \| (\w+)`, 4)+` \|$`).FindAllStringSubmatch(string(page), -1)
	if len(rows) == 0 {
		t.Fatal("the manual has no table of placeholders")
	}
	for _, row := range rows {
		worst := worstByPlace(t, row[1])
		for i, place := range []string{"unit", "sshd", "kubelet-config", "scheduler"} {
			if want := row[2+i]; worst[place] != want {
				t.Errorf("%s in %s gives %s, want %s", row[1], place, worst[place], want)
			}
		}
	}
}

func TestNoPlaceholderIsAnErrorAnywhere(t *testing.T) {
	for _, value := range []string{
		"{{ x }}", "{{.X}}", "<%= x %>", "${VALUE}", "${value}", "${var.x}", "${V:-1}", "$VALUE", "$value", "<SOME_VALUE>", "<your value>",
		"@VALUE@", "%VALUE%", "{VALUE}", "$(VALUE)", "SOME_VALUE", "__VALUE__", "CHANGEME",
	} {
		for place, severity := range worstByPlace(t, value) {
			if severity == "error" {
				t.Errorf("%s in %s is an error", value, place)
			}
		}
	}
	for place, severity := range worstByPlace(t, "banana") {
		// systemd only ignores a bad timeout.
		if severity != "error" && place != "unit" {
			t.Errorf("banana in %s gives %s", place, severity)
		}
	}
}
