// Package debian lets a test ask the real programs that tools/debian-root unpacks.
package debian

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Run runs a bash script among those programs, in folder and with no network, and returns all that it printed.
// One script can ask about many files, which is far quicker than a call for each.
// The test is skipped unless DEBIAN_ROOT names the unpacked folder, and fails if the script does.
func Run(t *testing.T, folder, script string) string {
	t.Helper()
	root := os.Getenv("DEBIAN_ROOT")
	if root == "" {
		t.Skip("DEBIAN_ROOT is not set: see tools/debian-root")
	}
	module, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	tool := filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), "tools", "debian-root")
	output, err := exec.CommandContext(t.Context(), tool, "run", root, folder, "bash", "-c", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}
