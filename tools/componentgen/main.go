// Command componentgen writes the tables of what each OS has shipped: its versions of Ignition, podman and
// other components, its packages, and their programs and units. It reads Git clones of package lists and specs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"

	"github.com/bootvet/bootvet/tools/internal/clone"
	"github.com/bootvet/bootvet/tools/internal/generated"
)

func main() {
	clones := flag.String("clones", "", "the folder of clones: see docs/tables.md")
	output := flag.String("output", "../internal/knowledge", "the folder to write below")
	flag.Parse()
	if *clones == "" {
		log.Fatal("give -clones")
	}
	in := clone.Folder(*clones).Of
	tables, err := generate(sources{
		rhcos:   in("openshift-rhcos-rpm-versions"),
		fcos:    in("fedora-coreos-config"),
		website: in("flatcar-website"),
		scripts: in("scripts"),
		specs:   in("azurelinux"),
	})
	if err != nil {
		log.Fatal(err)
	}
	generated.WriteAll(*output, tables)
}

type sources struct{ rhcos, fcos, website, scripts, specs clone.Clone }

const (
	written  = "# Written by make components. Do not edit.\n"
	ofImages = `# rhcos: the package lists of nekop/openshift-rhcos-rpm-versions (Apache-2.0), to %s.
# fcos: the lock files of coreos/fedora-coreos-config, to %s.
`
	ofFlatcar = "# flatcar: the stable and LTS releases in flatcar/flatcar-website, to %s, and their tags in flatcar/scripts.\n"
	ofSpecs   = "# From Fedora's RPM specs, as microsoft/azurelinux has them, of %s.\n"
)

// generate returns each table by its path.
func generate(from sources) (map[string]string, error) {
	rhcos, rhcosErr := readRHCOS(from.rhcos)
	fcos, fcosErr := readFCOS(from.fcos)
	flatcar, flatcarErr := readFlatcar(from.website, from.scripts)
	specs, specsErr := readSpecs(from.specs)
	if err := errors.Join(rhcosErr, fcosErr, flatcarErr, specsErr); err != nil {
		return nil, err
	}
	if len(rhcos.listed()) == 0 || len(fcos.listed()) == 0 || len(flatcar.listed()) == 0 || len(specs) == 0 {
		return nil, errors.New("a clone holds no package list")
	}
	flatcarCredit := fmt.Sprintf(ofFlatcar, from.website.Date("HEAD"))
	imagesCredit := fmt.Sprintf(ofImages, from.rhcos.Date("HEAD"), from.fcos.Date(fcosBranch)) + flatcarCredit
	specsCredit := fmt.Sprintf(ofSpecs, from.specs.Date(specBranch))

	contents, patterns := contentsTables(specs, rhcos, fcos, flatcar)
	return map[string]string{
		"target/components.tsv": written + componentsHeader + imagesCredit + componentsTable(rhcos, fcos, flatcar),
		"stock/packages.tsv":    written + packagesHeader + imagesCredit + packagesTable(rhcos, fcos, flatcar),
		"stock/extensions.tsv":  written + extensionsHeader + flatcarCredit + extensionsTable(flatcar),
		"stock/contents.tsv":    written + contentsHeader + specsCredit + contents,
		"stock/patterns.tsv":    written + patternsHeader + specsCredit + patterns,
	}, nil
}
