package main

import (
	"regexp"
	"strconv"
	"strings"
)

var kinds = [...]string{noValue, needsValue, optionalValue}

// readGetopt reads the last table that the spy printed, which is a subcommand's own, and reports whether there is one.
func readGetopt(t table, command, printed string) bool {
	start := strings.LastIndex(printed, "spy short ")
	if start < 0 {
		return false
	}
	shorts, longs, _ := strings.Cut(printed[start+len("spy short "):], "\n")
	if strings.HasPrefix(shorts, "+") {
		t.add(command, "traits", "ordered")
	}
	// Names are of one option if getopt returns the same for them. It returns 0 for all that only set a variable.
	type option struct{ kind, returns string }
	names := map[option][]string{}
	for line := range strings.Lines(longs) {
		if f := strings.Fields(line); len(f) == 5 && f[0] == "spy" {
			o := option{kinds[f[3][0]-'0'], f[4]}
			if o.returns == "0" {
				o.returns = f[2]
			}
			names[o] = append(names[o], "--"+f[2])
			t.add(command, "traits", "abbreviates")
		}
	}
	for _, m := range shortOption.FindAllStringSubmatch(shorts, -1) {
		o := option{kinds[len(m[2])], strconv.Itoa(int(m[1][0]))}
		names[o] = append(names[o], "-"+m[1])
	}
	for o, all := range names {
		t.addOption(command, o.kind, all...)
	}
	return true
}

var (
	shortOption = regexp.MustCompile(`([[:alnum:]?])(:{0,2})`)
	// helpLine has an option's names, and what follows the last at once or after one space.
	helpLine = regexp.MustCompile(`(?m)^ {1,6}((?:-[^-\s], )*(?:--[\w.-]+(?:=\w+)?, )*(?:--[\w.-]+|-\w\b))(\[=|=| [<\[]| \S+\|)?`)
	helpName = regexp.MustCompile(`(?:^| )(-[^\s,=]+)`)
)

// readHelp reads the options of a help text.
func readHelp(t table, command, help string) {
	for _, m := range helpLine.FindAllStringSubmatch(help, -1) {
		var shorts, longs []string
		for _, name := range helpName.FindAllStringSubmatch(m[1], -1) {
			if strings.HasPrefix(name[1], "--") {
				longs = append(longs, name[1])
			} else {
				shorts = append(shorts, name[1])
			}
		}
		kind := needsValue
		switch m[2] {
		case "":
			kind = noValue
		case "[=":
			kind = optionalValue
		}
		t.addOption(command, kind, append(longs, shorts...)...)
	}
}
