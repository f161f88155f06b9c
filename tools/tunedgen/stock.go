package main

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// stockTable has the kernel arguments that each stock profile has in any version, its parents' included.
func stockTable(tuned clone.Clone) string {
	arguments, variables := map[string][]string{}, map[string][]string{}
	tags := refsLike(tuned, `v2\.[1-9]\d\.\d+`)
	for _, tag := range tags {
		profiles := map[string]string{}
		for file, text := range textsOf(tuned, tag, "profiles/*/tuned.conf") {
			profiles[path.Base(path.Dir(file))] = text
		}
		for name := range profiles {
			family := withParents(profiles, name)
			taken := map[string]bool{}
			for _, from := range family {
				for _, option := range cmdline.FindAllStringSubmatch(profiles[from], -1) {
					if taken[option[1]] {
						continue
					}
					row := name + "\t" + from + "\t" + option[1]
					plain := regexp.MustCompile(`\$\{.*?\}`).ReplaceAllString(option[2], "")
					arguments[row] = append(arguments[row], captures(`(?:^|\s)(-?[a-z][\w.]*)`, plain)...)
					variables[row] = append(variables[row], variablesBehind(option[2], profiles, family)...)
				}
				for _, key := range captures(cmdline.String(), profiles[from]) {
					taken[key] = true
				}
			}
		}
	}
	words := func(list []string) string {
		return cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(list))), " "), "-")
	}
	var lines strings.Builder
	for _, row := range slices.Sorted(maps.Keys(arguments)) {
		lines.WriteString(row + "\t" + words(arguments[row]) + "\t" + words(variables[row]) + "\n")
	}
	return fmt.Sprintf(`# Written by make tuned from redhat-performance/tuned, %s to %s. Do not edit.
# The options of [bootloader] that a stock profile has, or has from a parent: the arguments' names, and the variables in their values.
profile	from	key	arguments	variables
%s`, tags[0], tags[len(tags)-1], &lines)
}

// withParents returns a profile and those that it includes by name, the nearest first.
func withParents(profiles map[string]string, name string) []string {
	family := []string{name}
	for i := 0; i < len(family); i++ {
		for _, parent := range captures(`(?m)^include\s*=\s*([\w-]+)\s*$`, profiles[family[i]]) {
			if !slices.Contains(family, parent) {
				family = append(family, parent)
			}
		}
	}
	return family
}

// variablesBehind returns the variables in a value, and those that they are worked out from.
func variablesBehind(value string, profiles map[string]string, family []string) []string {
	const reference = `\$\{(\w+)\}`
	names := captures(reference, value)
	for i := 0; i < len(names); i++ {
		for _, from := range family {
			definitions := strings.Join(captures(`(?m)^`+names[i]+`\s*=(.*)`, profiles[from]), " ")
			for _, name := range captures(reference, definitions) {
				if !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
