package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const header = `# Written by make components. Do not edit.
# The versions of each component that an OS has shipped. ".." is any version: the lists do not have the
# package, so it is the user's own or not known. A release with no list lies beyond the nearest that has one.
# rhcos: the package lists of nekop/openshift-rhcos-rpm-versions (Apache-2.0), to %s.
# fcos: the lock files of coreos/fedora-coreos-config, to %s.
# flatcar: the stable releases in flatcar/flatcar-website, to %s.
`

func generate(rhcosClone, fcosClone, flatcarClone clone) (string, error) {
	rhcos, rhcosErr := readRHCOS(rhcosClone)
	fcos, fcosErr := readFCOS(fcosClone)
	flatcar, flatcarErr := readFlatcar(flatcarClone)
	if err := errors.Join(rhcosErr, fcosErr, flatcarErr); err != nil {
		return "", err
	}
	if len(rhcos) == 0 || len(fcos) == 0 || len(flatcar) == 0 {
		return "", errors.New("a clone holds no package list")
	}
	rhcosDay, rhcosErr := rhcosClone.date("HEAD")
	fcosDay, fcosErr := fcosClone.date(fcosBranch)
	flatcarDay, flatcarErr := flatcarClone.date("HEAD")
	table := fmt.Sprintf(header, rhcosDay, fcosDay, flatcarDay) + rows(rhcos, fcos, flatcar)
	return table, errors.Join(rhcosErr, fcosErr, flatcarErr)
}

func rows(rhcos map[version]shipped, fcos, flatcar shipped) string {
	var out strings.Builder
	out.WriteString("os\treleases")
	for _, column := range columns {
		out.WriteString("\t" + column.component)
	}
	out.WriteString("\n")

	releases := slices.Sorted(maps.Keys(rhcos))
	oldest, newest := releases[0], releases[len(releases)-1]
	out.WriteString(row("rhcos", ".."+(oldest-1).String(), rhcos[oldest], upTo))
	for _, release := range releases {
		out.WriteString(row("rhcos", release.String(), rhcos[release], each))
	}
	out.WriteString(row("rhcos", (newest+1).String()+"..", rhcos[newest], from))
	out.WriteString(row("fcos", "-", fcos, each))
	out.WriteString(row("flatcar", "-", flatcar, each))
	return out.String()
}

func row(os, releases string, packages shipped, cell func([]version) string) string {
	cells := []string{os, releases}
	for _, column := range columns {
		if versions := packages[column.pkg]; len(versions) > 0 {
			cells = append(cells, cell(versions))
		} else {
			cells = append(cells, "..")
		}
	}
	return strings.Join(cells, "\t") + "\n"
}

func upTo(versions []version) string { return ".." + slices.Max(versions).String() }
func from(versions []version) string { return slices.Min(versions).String() + ".." }

func each(versions []version) string {
	words := make([]string, len(versions))
	for i, v := range versions {
		words[i] = v.String()
	}
	return strings.Join(words, ",")
}
