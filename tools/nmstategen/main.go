// Nmstategen writes the schema of an NMState document, from the Rust types that NMState reads one into.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

//go:embed amendments.txt
var amendments string

// The files that declare the document's types. The folders beside them have the backends' own.
var declaring = regexp.MustCompile(`^rust/src/lib/(ifaces/)?\w+\.rs$`)

func main() {
	clone := flag.String("nmstate", "", "a Git clone of nmstate/nmstate")
	output := flag.String("output", "", "the file to write")
	flag.Parse()

	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", *clone}, args...)...).Output()
		if err != nil {
			log.Fatalf("git %s: %v", strings.Join(args, " "), err)
		}
		return string(out)
	}
	types := map[string]*rustType{}
	for name := range strings.FieldsSeq(git("ls-tree", "-r", "--name-only", "HEAD", "rust/src/lib")) {
		if declaring.MatchString(name) {
			parseTypes(git("show", "HEAD:"+name), types)
		}
	}
	schema, err := writeSchema(types, amendments)
	if err != nil {
		log.Fatal(err)
	}
	header := fmt.Sprintf("# Written by tools/nmstategen from nmstate/nmstate of %s. Do not edit.\n",
		strings.TrimSpace(git("log", "-1", "--format=%cs")))
	if err := os.WriteFile(*output, []byte(header+schema), 0o644); err != nil {
		log.Fatal(err)
	}
}
