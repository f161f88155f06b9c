package format_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/template"
)

// TestSamplesAgainstTheRealPrograms has each program that is installed check the samples of its format, without acting on them.
func TestSamplesAgainstTheRealPrograms(t *testing.T) {
	programs := []struct{ paths, command, complaint string }{
		{`^/etc/ssh/sshd_config`, "sshd -t -f", `line \d+:|bad configuration`},
		{`^/etc/sudoers`, "visudo -c -f", `syntax error|expected a`},
		{`^/etc/chrony\.conf`, "chronyd -p -f", `Fatal error`},
		{`^/etc/logrotate\.d/`, "logrotate -d -s /dev/null", `(error|warning): .*sample`},
		{`^/etc/tmpfiles\.d/`, "systemd-tmpfiles --clean --root=" + t.TempDir(), `sample:\d+`},
		{`^/usr/local/bin/`, "bash -n", `line \d+:`},
	}
	objections := []fault.Code{check.Syntax, check.UnknownKey, check.BadValue, check.Missing, check.Obsolete, check.ScriptSyntax}
	for _, program := range programs {
		command := strings.Fields(program.command)
		t.Run(command[0], func(t *testing.T) {
			binary, err := exec.LookPath(command[0])
			if err != nil {
				t.Skip(err)
			}
			paths, complaint, file := regexp.MustCompile(program.paths), regexp.MustCompile(program.complaint), filepath.Join(t.TempDir(), "sample")
			for _, s := range samples(t) {
				faults := s.read(t)
				objects := slices.ContainsFunc(faults, func(f fault.Fault) bool { return slices.Contains(objections, f.Code) })
				// The other kinds, and what is wrong on one release only, are what the program takes in silence.
				isTemplate := template.Holds(s.content) && command[0] != "bash"
				if !paths.MatchString(s.path) || s.flags.OpenShift != "" || len(faults) > 0 && !objects || isTemplate {
					continue
				}
				if err := os.WriteFile(file, []byte(s.content), 0o600); err != nil {
					t.Fatal(err)
				}
				output, _ := exec.Command(binary, append(command[1:], file)...).CombinedOutput()
				if complaint.Match(output) != objects {
					t.Errorf("%s: bootvet objects: %t; %s says: %s", s.name, objects, command[0], output)
				}
			}
		})
	}
}
