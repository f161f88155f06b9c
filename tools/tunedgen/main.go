// Command tunedgen writes the tables of what TuneD knows by name, and of the sysctls that OpenShift sets in files.
// It reads Git clones of their sources.
package main

import (
	"flag"
	"log"
	"regexp"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
	"github.com/bootvet/bootvet/tools/internal/generated"
)

func main() {
	clones := flag.String("clones", "", "the folder with tuned, cluster-node-tuning-operator and machine-config-operator")
	output := flag.String("output", "", "the folder internal/program/tuned")
	flag.Parse()
	if *clones == "" || *output == "" {
		log.Fatal("give -clones and -output")
	}
	in := clone.Folder(*clones).Of
	tables := map[string]string{
		"names.tsv":   namesTable(in("tuned"), in("cluster-node-tuning-operator")),
		"cmdline.tsv": cmdlineTable(in("cluster-node-tuning-operator")),
		"stock.tsv":   stockTable(in("tuned")),
		"sysctls.tsv": sysctlTable(in("machine-config-operator")),
	}
	generated.WriteAll(*output, tables)
}

// refsLike returns the branches and tags that match, oldest version first.
func refsLike(c clone.Clone, pattern string) []string {
	all := strings.Join(append(c.Branches(), c.Tags()...), "\n")
	names := captures(`(?m)^(`+pattern+`)$`, all)
	if len(names) == 0 {
		log.Fatalf("%s has no tag or branch like %s", c, pattern)
	}
	return names
}

// textsOf returns the text of each file of a revision that a glob matches, by path.
func textsOf(c clone.Clone, revision string, globs ...string) map[string]string {
	texts := map[string]string{}
	for line := range strings.Lines(c.Git(append([]string{"grep", "-z", "-I", "", revision, "--"}, globs...)...)) {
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
