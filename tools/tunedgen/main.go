// Command tunedgen writes the tables of what TuneD knows by name, and of the sysctls that OpenShift sets in files.
// It reads Git clones of their sources.
package main

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

func main() {
	clones := flag.String("clones", "", "the folder with tuned, cluster-node-tuning-operator and machine-config-operator")
	output := flag.String("output", "", "the folder internal/program/tuned")
	flag.Parse()
	if *clones == "" || *output == "" {
		log.Fatal("give -clones and -output")
	}
	in := func(name string) clone { return clone(filepath.Join(*clones, name)) }
	tables := map[string]string{
		"names.tsv":   namesTable(in("tuned"), in("cluster-node-tuning-operator")),
		"sysctls.tsv": sysctlTable(in("machine-config-operator")),
	}
	for name, text := range tables {
		if err := os.WriteFile(filepath.Join(*output, name), []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// clone is the folder of a Git repository, which needs no work tree.
type clone string

func (c clone) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", string(c)}, args...)...).Output()
	if err != nil {
		log.Fatalf("git %s in %s: %v", strings.Join(args, " "), c, err)
	}
	return string(out)
}

// refs returns the tags and branches that match, oldest version first.
func (c clone) refs(pattern string) []string {
	all := c.git("for-each-ref", "--sort=version:refname", "--format=%(refname:short)")
	names := captures(`(?m)^(`+pattern+`)$`, all)
	if len(names) == 0 {
		log.Fatalf("%s has no tag or branch like %s", c, pattern)
	}
	return names
}

// files returns the text of each file of a revision that a glob matches, by path.
func (c clone) files(revision string, globs ...string) map[string]string {
	texts := map[string]string{}
	for line := range strings.Lines(c.git(append([]string{"grep", "-z", "-I", "", revision, "--"}, globs...)...)) {
		name, text, _ := strings.Cut(line, "\x00")
		texts[strings.TrimPrefix(name, revision+":")] += text
	}
	return texts
}

// captures returns the first group of each match.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
