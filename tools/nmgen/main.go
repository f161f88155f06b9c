// Nmgen writes the tables of NetworkManager's settings, from its source at each release.
package main

import (
	"flag"
	"log"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
	"github.com/bootvet/bootvet/tools/internal/generated"
)

// releaseTag is the first of a stable series, which has an even number.
var releaseTag = regexp.MustCompile(`(?m)^(1\.\d*[02468])\.0$`)

// firstDescribed is the oldest release that has the metadata. What it has counts for the earlier ones too.
const firstDescribed = "1.42"

func main() {
	folder := flag.String("networkmanager", "", "a Git clone of NetworkManager, with its tags")
	output := flag.String("output", "", "the folder of package hostnet")
	flag.Parse()

	source := clone.Clone(*folder)
	releases := captures(releaseTag, strings.Join(source.Tags(), "\n"))
	newest := releases[len(releases)-1]
	read := func(name string) string { return source.Show(newest+".0", "src/"+name) }
	write := func(name, table string) {
		header := "# Written by tools/nmgen from NetworkManager up to " + newest + ". Do not edit.\n"
		generated.Write(filepath.Join(*output, name), header+table)
	}
	write("bond.tsv", bondTable(read("libnm-core-public/nm-setting-bond.h"), read("libnm-core-impl/nm-setting-bond.c")))

	all := keys{}
	for _, release := range releases[slices.Index(releases, firstDescribed):] {
		text := source.Show(release+".0", "src/libnm-core-impl/gen-metadata-nm-settings-libnm-core.xml.in")
		if err := all.add(release, text); err != nil {
			log.Fatalf("%s: %v", release, err)
		}
	}
	if err := all.addValues(read("nmcli/gen-metadata-nm-settings-nmcli.xml.in")); err != nil {
		log.Fatal(err)
	}
	write("keyfile/settings.tsv", all.table(firstDescribed, newest))
}
