package main

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

var (
	rustComment = regexp.MustCompile(`(?m)^\s*//.*\n`)
	rustType    = regexp.MustCompile(`(?ms)^pub\(crate\) (?:struct|enum) (\w+) \{\n(.*?)^\}`)
	// rustVariant and rustField have the attributes, the name and the type.
	rustVariant = regexp.MustCompile(`(?m)((?:^    #.*\n)*)^    ([A-Z]\w+)(?:\((\w+)\)|,| \{|\()`)
	rustField   = regexp.MustCompile(`(?m)((?:^    #\[[^#]*?\]\n)+)^    pub\(crate\) (\w+): (.*),`)
	clapAlias   = regexp.MustCompile(`alias = "([\w-]+)"`)
	clapLong    = regexp.MustCompile(`\blong\b(?: = "([\w-]+)")?`)
	clapShort   = regexp.MustCompile(`\bshort\b(?: = '(.)')?`)
	capital     = regexp.MustCompile(`\B[A-Z]`)
)

// readBootc adds what any release since 1.1 has.
func readBootc(t table, c clone.Clone) {
	const program = "bootc"
	t.addOption(program, noValue, "--help", "-h")
	t.addOption(program, noValue, "--version", "-V")
	t.add(program, "commands", "help")
	for _, tag := range releasesOf(t, program, c, regexp.MustCompile(`^v1\.[1-9]\d*\.\d+$`)) {
		file := c.Show(tag, c.Files(tag, "crates/lib/src/cli.rs", "lib/src/cli.rs")[0])
		types := map[string]string{}
		for _, m := range rustType.FindAllStringSubmatch(rustComment.ReplaceAllString(file, ""), -1) {
			types[m[1]] = m[2]
		}
		for _, m := range rustVariant.FindAllStringSubmatch(types["Opt"], -1) {
			names := []string{strings.ToLower(capital.ReplaceAllString(m[2], "-$0"))}
			for _, alias := range clapAlias.FindAllStringSubmatch(m[1], -1) {
				names = append(names, alias[1])
			}
			for _, name := range names {
				t.add(program, "commands", name)
				addClapOptions(t, program+" "+name, types, m[3])
			}
		}
	}
}

func addClapOptions(t table, command string, types map[string]string, name string) {
	fields := rustField.FindAllStringSubmatch(types[name], -1)
	if fields == nil {
		t.add(command, "traits", "open")
	}
	for _, m := range fields {
		attributes, field := m[1], strings.ReplaceAll(m[2], "_", "-")
		if strings.Contains(attributes, "flatten") {
			addClapOptions(t, command, types, m[3])
		}
		var names []string
		if long := clapLong.FindStringSubmatch(attributes); long != nil {
			names = append(names, "--"+cmp.Or(long[1], field))
		}
		if short := clapShort.FindStringSubmatch(attributes); short != nil {
			names = append(names, "-"+cmp.Or(short[1], field[:1]))
		}
		switch {
		case names == nil:
		case m[3] == "bool":
			t.addOption(command, noValue, names...)
		default:
			t.addOption(command, needsValue, names...)
		}
	}
}
