// Nmgen writes the tables of NetworkManager's settings, from its source at each release.
package main

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// clone is the folder of a Git repository, which needs no work tree.
type clone string

func (c clone) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", string(c)}, args...)...).Output()
	if err != nil {
		log.Fatalf("git %s: %v", strings.Join(args, " "), err)
	}
	return string(out)
}

// releaseTag is the first of a stable series, which has an even number.
var releaseTag = regexp.MustCompile(`(?m)^(1\.\d*[02468])\.0$`)

// firstDescribed is the oldest release that has the metadata. What it has counts for the earlier ones too.
const firstDescribed = "1.42"

func main() {
	folder := flag.String("networkmanager", "", "a Git clone of NetworkManager, with its tags")
	output := flag.String("output", "", "the folder of package hostnet")
	flag.Parse()

	source := clone(*folder)
	releases := captures(releaseTag, source.git("tag", "--sort=version:refname"))
	newest := releases[len(releases)-1]
	read := func(name string) string { return source.git("show", newest+".0:src/"+name) }
	write := func(name, table string) {
		header := "# Written by tools/nmgen from NetworkManager up to " + newest + ". Do not edit.\n"
		if err := os.WriteFile(filepath.Join(*output, name), []byte(header+table), 0o644); err != nil {
			log.Fatal(err)
		}
	}
	write("bond.tsv", bondTable(read("libnm-core-public/nm-setting-bond.h"), read("libnm-core-impl/nm-setting-bond.c")))

	all := keys{}
	for _, release := range releases[slices.Index(releases, firstDescribed):] {
		text := source.git("show", release+".0:src/libnm-core-impl/gen-metadata-nm-settings-libnm-core.xml.in")
		if err := all.add(release, text); err != nil {
			log.Fatalf("%s: %v", release, err)
		}
	}
	if err := all.addValues(read("nmcli/gen-metadata-nm-settings-nmcli.xml.in")); err != nil {
		log.Fatal(err)
	}
	write("keyfile/settings.tsv", all.table(firstDescribed, newest))
}
