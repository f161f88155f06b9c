package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The kinds of option, in the order of getopt's has_arg.
const (
	noValue       = "bool"
	needsValue    = "text"
	optionalValue = "optional"
)

// table has the words of each kind for each command, such as "rpm-ostree override remove".
type table map[string]map[string][]string

func (t table) add(command, kind string, words ...string) {
	if t[command] == nil {
		t[command] = map[string][]string{}
	}
	for _, word := range words {
		if !slices.Contains(t[command][kind], word) {
			t[command][kind] = append(t[command][kind], word)
		}
	}
}

// addOption adds an option under all its names.
func (t table) addOption(command, kind string, names ...string) {
	t.add(command, kind, strings.Join(names, ","))
}

const header = `# Written by make tables, from the programs and sources in the source rows. Do not edit.
# bool, text, optional: the options that take no value, one, or one that is joined to them. Commas join the names of one.
# commands: the subcommands, each with the range of its operands if that is known. They inherit the options.
# traits: abbreviates (takes the start of a long option), negates (takes --no-NAME for a switch), prefixes (takes the start
# of a subcommand), ordered (options end at the first operand), gathers (takes a subcommand's options before it),
# open (has options that are not listed).
command	kind	words
`

const widest = 110

func (t table) String() string {
	var out strings.Builder
	out.WriteString(header)
	for _, command := range slices.Sorted(maps.Keys(t)) {
		for _, kind := range slices.Sorted(maps.Keys(t[command])) {
			var rows []string
			for _, word := range slices.Sorted(slices.Values(t[command][kind])) {
				if last := len(rows) - 1; last >= 0 && len(rows[last])+len(word) < widest {
					rows[last] += " " + word
				} else {
					rows = append(rows, word)
				}
			}
			for _, row := range rows {
				fmt.Fprintf(&out, "%s\t%s\t%s\n", command, kind, row)
			}
		}
	}
	return out.String()
}
