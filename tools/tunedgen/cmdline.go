package main

import (
	"regexp"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

var cmdline = regexp.MustCompile(`(?m)^(cmdline\w*)=\+?(.*)`)

func cmdlineTable(operator clone.Clone) string {
	lines, newest := byRelease(operator, func(branch string) (rows []string) {
		// The first pattern matches on every branch, so that git finds something.
		for file, text := range textsOf(operator, branch, "README.md", "assets/performanceprofile/tuned/*") {
			if !strings.HasPrefix(file, "assets/") || strings.Contains(file, "-amd-") {
				continue
			}
			for _, match := range cmdline.FindAllStringSubmatch(text, -1) {
				value := strings.ReplaceAll(match[2], "{{.Hugepages}}", "hugepagesz hugepages")
				value = strings.ReplaceAll(value, "${automatic_pstate}", "intel_pstate")
				value = regexp.MustCompile(`\{\{.*?\}\}`).ReplaceAllString(value, "")
				for _, name := range captures(`(?:^|\s)([a-z][\w.]*)`, value) {
					rows = append(rows, match[1]+"\t"+name)
				}
			}
		}
		return rows
	})
	return "# Written by make tuned from openshift/cluster-node-tuning-operator, up to " + newest + ". Do not edit.\n" +
		"# The key of [bootloader] under which a PerformanceProfile's generated profile has each kernel argument.\n" +
		"key\targument\treleases\n" + lines
}
