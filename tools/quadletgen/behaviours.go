package main

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"
)

//go:embed probes.tsv
var probesTable string

// behaviourTable gives each probe the version from which it has held without a break.
// A probe that the newest version fails is an error, so that a change upstream is noticed.
func behaviourTable(versions []version, probes string) (string, error) {
	var table strings.Builder
	table.WriteString("behaviour\tversions\n")
	fmt.Fprintf(&table, "newest\t%s..\n", versions[len(versions)-1].name)
	for line := range strings.Lines(probes) {
		name, sign, isProbe := strings.Cut(strings.TrimSpace(line), "\t")
		if !isProbe || name[0] == '#' {
			continue
		}
		sign, isGone := strings.CutPrefix(sign, "!")
		pattern, err := regexp.Compile(sign)
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		since := len(versions)
		for since > 0 && pattern.MatchString(versions[since-1].code) != isGone {
			since--
		}
		if since == 0 || since == len(versions) {
			return "", fmt.Errorf("the probe %s does not tell the oldest version from the newest", name)
		}
		fmt.Fprintf(&table, "%s\t%s..\n", name, versions[since].name)
	}
	return table.String(), nil
}
