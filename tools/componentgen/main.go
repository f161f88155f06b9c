// Command componentgen writes the table of the versions of Ignition, podman and
// other components that each OS has shipped. It reads Git clones of package lists.
package main

import (
	"flag"
	"log"
	"os"
)

func main() {
	rhcos := flag.String("rhcos", "", "a clone of nekop/openshift-rhcos-rpm-versions")
	fcos := flag.String("fcos", "", "a clone of coreos/fedora-coreos-config, with the history of testing-devel")
	flatcar := flag.String("flatcar", "", "a clone of flatcar/flatcar-website")
	output := flag.String("output", "components.tsv", "the file to write")
	flag.Parse()
	if *rhcos == "" || *fcos == "" || *flatcar == "" {
		log.Fatal("give -rhcos, -fcos and -flatcar")
	}
	table, err := generate(clone(*rhcos), clone(*fcos), clone(*flatcar))
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*output, []byte(table), 0o644); err != nil {
		log.Fatal(err)
	}
}
