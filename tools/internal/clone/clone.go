// Package clone reads the Git clones from which the tables are generated.
package clone

import (
	"log"
	"os/exec"
	"strings"
)

// Clone is the folder of a Git repository, which needs no work tree.
type Clone string

// Try runs Git in the clone, and returns what it prints.
func (c Clone) Try(args ...string) (string, error) {
	out, err := exec.Command("git", append([]string{"-C", string(c)}, args...)...).Output()
	return string(out), err
}

// Git is Try for a command without which no table can be written.
func (c Clone) Git(args ...string) string {
	out, err := c.Try(args...)
	if err != nil {
		log.Fatalf("git %s in %s: %v", strings.Join(args, " "), c, err)
	}
	return out
}
