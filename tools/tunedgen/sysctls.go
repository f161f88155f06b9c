package main

import (
	"regexp"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

var assignment = regexp.MustCompile(`(?m)^ +([\w.-]+) *= *(.*\S)`)

func sysctlTable(operator clone.Clone) string {
	lines, newest := byRelease(operator, func(branch string) (rows []string) {
		for _, text := range textsOf(operator, branch, "templates/*sysctl*") {
			paths := captures(`(?m)^path: "?(/etc/sysctl\.d/[^"\s]+)`, text)
			if len(paths) == 0 || strings.Contains(text, "{{") {
				// Only some clusters get a file with a condition.
				continue
			}
			for _, match := range assignment.FindAllStringSubmatch(text, -1) {
				rows = append(rows, paths[0]+"\t"+match[1]+"\t"+match[2])
			}
		}
		return rows
	})
	return "# Written by make tuned from the templates of openshift/machine-config-operator, up to " + newest + ". Do not edit.\n" +
		"# The sysctls that every node has in a file.\nfile\tname\tvalue\treleases\n" + lines
}
