package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// releasesOf returns the tags that match, and notes them as a program's source.
func releasesOf(t table, program string, c clone.Clone, release *regexp.Regexp) []string {
	tags := slices.DeleteFunc(c.Tags(), func(tag string) bool { return !release.MatchString(tag) })
	t.add(program, "source", program+" "+tags[0][1:]+" to "+tags[len(tags)-1][1:])
	return tags
}

var (
	cArray    = regexp.MustCompile(`(?s)static (?:GOptionEntry|RpmOstreeCommand) (\w+)\[\]\s*=(.*?)\}\s*;\n`)
	cFunction = regexp.MustCompile(`(?ms)^(rpmostree_\w+) \(int\s+argc.*?^\}`)
	cOption   = regexp.MustCompile(`\{\s*"([\w-]+)",\s*(?:'(.)'|0),[^,]*,\s*G_OPTION_ARG_(\w+)`)
	cCommand  = regexp.MustCompile(`\{\s*"([\w-]+)",([^}]*?)(\w+)\s*\}`)
	cName     = regexp.MustCompile(`\w+`)
	rustVerb  = regexp.MustCompile(`(?m)^\s+"([a-z-]+)" =>`)
)

// rpmOSTree is one release's source. It has the arrays that each function names.
type rpmOSTree map[string][]string

// readRPMOSTree adds what any release since the port to C++ has, so that a withdrawn option is still known.
func readRPMOSTree(t table, c clone.Clone) {
	const program = "rpm-ostree"
	t.add(program, "traits", "gathers")
	t.addOption(program, noValue, "--help", "-h")
	for _, tag := range releasesOf(t, program, c, regexp.MustCompile(`^v20(2[1-9]|[3-9]\d)\.\d+$`)) {
		release := rpmOSTree{}
		var main map[string]string
		for name, data := range clone.Must(c.Archive(tag, "src/app")) {
			arrays := release.read(string(data))
			if strings.HasSuffix(name, "main.cxx") && arrays["commands"] != "" {
				main = arrays
			}
		}
		addGOptions(t, program, main["global_entries"]+main["daemon_entries"])
		release.addCommands(t, program, main["commands"], main["pkg_entries"])
		rust, _ := c.Try("show", tag+":rust/src/main.rs")
		for _, m := range rustVerb.FindAllStringSubmatch(rust, -1) {
			t.add(program, "commands", m[1])
			t.add(program+" "+m[1], "traits", "open")
		}
	}
}

// read adds the functions of a file, and returns its arrays.
func (r rpmOSTree) read(file string) map[string]string {
	arrays := map[string]string{}
	for _, m := range cArray.FindAllStringSubmatch(file, -1) {
		arrays[m[1]] = m[2]
	}
	for _, m := range cFunction.FindAllStringSubmatch(file, -1) {
		for _, name := range cName.FindAllString(m[0], -1) {
			if arrays[name] != "" {
				r[m[1]] = append(r[m[1]], arrays[name])
			}
		}
	}
	return arrays
}

func (r rpmOSTree) addCommands(t table, parent, array, packageOptions string) {
	for _, m := range cCommand.FindAllStringSubmatch(array, -1) {
		command, arrays := parent+" "+m[1], strings.Join(r[m[3]], "")
		t.add(parent, "commands", m[1])
		switch {
		case m[1] == "override":
			r.addCommands(t, command, arrays, packageOptions)
		case cOption.MatchString(arrays):
			addGOptions(t, command, arrays)
		default:
			// It is written in Rust, or has subcommands for those who build images.
			t.add(command, "traits", "open")
		}
		if strings.Contains(m[2], "SUPPORTS_PKG_INSTALLS") {
			addGOptions(t, command, packageOptions)
		}
	}
}

func addGOptions(t table, command, array string) {
	for _, m := range cOption.FindAllStringSubmatch(array, -1) {
		kind, names := needsValue, []string{"--" + m[1]}
		if m[3] == "NONE" {
			kind = noValue
		}
		if m[2] != "" {
			names = append(names, "-"+m[2])
		}
		t.addOption(command, kind, names...)
	}
}
