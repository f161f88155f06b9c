// Command toolgen writes the table of the subcommands and options of the programs that provisioning scripts use most.
//
// Those that Debian has are read from the programs, which are only asked for their help and version.
// rpm-ostree and bootc are read from the source of their releases.
package main

import (
	"flag"
	"log"

	"github.com/bootvet/bootvet/tools/internal/clone"
	"github.com/bootvet/bootvet/tools/internal/generated"
)

func main() {
	root := flag.String("root", "", "a folder that tools/debian-root has unpacked")
	clones := flag.String("clones", "", "a folder with clones of rpm-ostree and bootc, with their tags")
	output := flag.String("output", "commands.tsv", "the file to write")
	flag.Parse()
	if *root == "" || *clones == "" {
		log.Fatal("give -root and -clones")
	}
	t := table{}
	if err := readDebian(t, *root); err != nil {
		log.Fatal(err)
	}
	readRPMOSTree(t, clone.Folder(*clones).Of("rpm-ostree"))
	readBootc(t, clone.Folder(*clones).Of("bootc"))
	generated.Write(*output, t.String())
}
