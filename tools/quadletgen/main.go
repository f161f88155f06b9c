// Command quadletgen writes the tables of Quadlet's keys, options and behaviours.
// It reads each minor version in a Git clone of containers/podman.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/bootvet/bootvet/tools/internal/clone"
	"github.com/bootvet/bootvet/tools/internal/generated"
)

func main() {
	podman := flag.String("podman", "", "a clone of containers/podman, with its tags and branches")
	output := flag.String("output", ".", "the folder to write to")
	flag.Parse()
	if *podman == "" {
		log.Fatal("give -podman")
	}
	if err := generate(clone.Clone(*podman), *output); err != nil {
		log.Fatal(err)
	}
}

func generate(podman clone.Clone, output string) error {
	versions, err := versionsIn(podman)
	if err != nil {
		return err
	}
	behaviours, err := behaviourTable(versions, probesTable)
	if err != nil {
		return err
	}
	header := fmt.Sprintf("# Written by make quadlet. Do not edit.\n"+
		"# From containers/podman: the last tag and the RHEL branch of each version from %s, and for %s the main branch.\n",
		versions[0].name, versions[len(versions)-1].name)
	generated.WriteAll(output, map[string]string{
		"keys.tsv":       header + keyTable(versions),
		"options.tsv":    header + optionTable(versions[len(versions)-1]),
		"behaviours.tsv": header + behaviours,
	})
	return nil
}
