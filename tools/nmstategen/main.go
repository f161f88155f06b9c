// Nmstategen writes the schema of an NMState document, from the Rust types that NMState reads one into.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"regexp"

	"github.com/bootvet/bootvet/tools/internal/clone"
	"github.com/bootvet/bootvet/tools/internal/generated"
)

//go:embed amendments.txt
var amendments string

// The files that declare the document's types. The folders beside them have the backends' own.
var declaring = regexp.MustCompile(`^rust/src/lib/(ifaces/)?\w+\.rs$`)

func main() {
	folder := flag.String("nmstate", "", "a Git clone of nmstate/nmstate")
	output := flag.String("output", "", "the file to write")
	flag.Parse()

	source := clone.Clone(*folder)
	types := map[string]*rustType{}
	for _, name := range source.Files("HEAD", "rust/src/lib") {
		if declaring.MatchString(name) {
			parseTypes(source.Show("HEAD", name), types)
		}
	}
	schema, err := writeSchema(types, amendments)
	if err != nil {
		log.Fatal(err)
	}
	header := fmt.Sprintf("# Written by tools/nmstategen from nmstate/nmstate of %s. Do not edit.\n", source.Date("HEAD"))
	generated.Write(*output, header+schema)
}
