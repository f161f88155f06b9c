package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// names has the words of each row, by its kind and name.
type names map[[2]string][]string

func (n names) add(kind, name string, words ...string) {
	n[[2]string{kind, name}] = append(n[[2]string{kind, name}], words...)
}

// namesTable has what any version has, from the one that OpenShift 4.1 began with. An image's
// TuneD is a package that is renewed within a release, so a release does not tell its version.
func namesTable(tuned, operator clone.Clone) string {
	n := names{}
	tags := refsLike(tuned, `v2\.[1-9]\d\.\d+`)
	for _, tag := range tags {
		n.addPlugins(textsOf(tuned, tag, "tuned/plugins/plugin_*.py"))
		n.addFunctions(textsOf(tuned, tag, "tuned/profiles/functions/function_*.py"))
		n.addProfiles(textsOf(tuned, tag, "profiles/*.conf"), tuned.Git("show", tag+":tuned.spec"))
		n.add("keys", "section", captures(`config\.pop\("(\w+)"`, tuned.Git("show", tag+":tuned/profiles/unit.py"))...)
	}
	for _, branch := range refsLike(operator, `release-\d+\.\d+`) {
		for _, text := range textsOf(operator, branch, "assets/tuned/*cr-tuned.yaml") {
			n.add("profiles", "stock", captures(`(?m)^  - name: "?([\w-]+)`, text)...)
		}
	}
	stock, absent := [2]string{"profiles", "stock"}, n[[2]string{"profiles", "not-installed"}]
	n[stock] = slices.DeleteFunc(n[stock], func(name string) bool { return slices.Contains(absent, name) })
	var lines []string
	for row, words := range n {
		if row[0] != "function" {
			words = slices.Compact(slices.Sorted(slices.Values(words)))
		}
		lines = append(lines, row[0]+"\t"+row[1]+"\t"+cmp.Or(strings.Join(words, " "), "-")+"\n")
	}
	slices.Sort(lines)
	return fmt.Sprintf(`# Written by make tuned from redhat-performance/tuned, %s to %s,
# and openshift/cluster-node-tuning-operator. Do not edit.
# A plugin has its options, where * ends a prefix. A function has its least and most arguments, where 0 is no limit.
kind	name	words
%s`, tags[0], tags[len(tags)-1], strings.Join(lines, ""))
}

func (n names) addPlugins(files map[string]string) {
	for file, text := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(path.Base(file), "plugin_"), ".py")
		body := strings.Join(captures(`(?s)def _get_config_options\(\w+\):(.*?)\}`, text), "")
		n.add("plugin", name, captures(`["']([\w.]+)["']\s*:`, body)...)
		// These plugins read further options by themselves.
		n.add("plugin", name, captures(`instance\._scheduler\.get\("(\w+)"`, text)...)
		prefixes := captures(`(?:str\(key\)\.startswith\(|option\[:\d+\] == |re\.match\(r)"(\w+(?:\\?\.)?)"`, text)
		for _, prefix := range prefixes {
			n.add("plugin", name, strings.ReplaceAll(prefix, `\`, "")+"*")
		}
		if len(prefixes) == 0 && body == "" && strings.Contains(text, "_has_dynamic_options = True") && name != "scheduler" {
			n.add("plugin", name, "*")
		}
	}
}

var arity = regexp.MustCompile(`__init__\("\w+", (\d+)(?:, (\d+))?\)`)

// addFunctions keeps the limits of the newest version.
func (n names) addFunctions(files map[string]string) {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		match := arity.FindStringSubmatch(files[file])
		if match == nil {
			log.Fatalf("%s does not say how many arguments it takes", file)
		}
		name := strings.TrimSuffix(strings.TrimPrefix(path.Base(file), "function_"), ".py")
		n[[2]string{"function", name}] = []string{cmp.Or(match[2], "0"), match[1]}
	}
}

func (n names) addProfiles(files map[string]string, spec string) {
	// The operator's image has every package of profiles but this one.
	compat := strings.Join(captures(`(?s)\n%files profiles-compat\n(.*?)\n\n`, spec), "")
	n.add("profiles", "not-installed", captures(`(?m)/lib/tuned/(?:profiles/)?([\w-]+)$`, compat)...)
	for file, text := range files {
		if path.Base(file) == "tuned.conf" {
			n.add("profiles", "stock", path.Base(path.Dir(file)))
		}
		n.add("variables", "stock", captures(`\$\{(\w+)\}`, text)...)
		for _, section := range captures(`(?s)\[variables\](.*?)(?:\n\[|$)`, text) {
			n.add("variables", "stock", captures(`(?m)^(\w+)\s*=`, section)...)
		}
	}
}
