// Command cligen writes the tables of podman's and docker's subcommands and options, by version.
//
// Help texts leave out hidden options and aliases, and few versions of either program can be installed. So it
// follows, in each release's source, the code that builds the tree of cobra commands. It runs none of that code.
package main

import (
	"flag"
	"log"
	"path/filepath"

	"github.com/bootvet/bootvet/tools/internal/generated"
)

func main() {
	podmanClone := flag.String("podman", "", "a clone of containers/podman, with its tags")
	dockerClone := flag.String("docker", "", "a clone of docker/cli, with its tags")
	output := flag.String("output", ".", "the folder to write podman.tsv and docker.tsv in")
	flag.Parse()
	if *podmanClone == "" || *dockerClone == "" {
		log.Fatal("give -podman and -docker")
	}
	for _, p := range []program{podman(*podmanClone), docker(*dockerClone)} {
		table, err := generate(p)
		if err != nil {
			log.Fatalf("%s: %v", p.name, err)
		}
		generated.Write(filepath.Join(*output, p.name+".tsv"), table)
	}
}
