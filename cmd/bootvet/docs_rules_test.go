package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

// families are those of the rules, in the order of the index.
var families = []row{
	{"input", "A file cannot be read as what it claims to be, or is past a limit"},
	{"ignition", "Ignition refuses a config, fails on it at boot, or ignores a part of it"},
	{"unit", "systemd's own loader refuses a unit, or complains of a line"},
	{"exec", "systemd is silent, but a command or its environment is not what was meant"},
	{"node", "Each piece is sound, and they do not fit together or on this OS"},
	{"file", "What is inside a delivered file"},
	{"tls", "Certificates and keys"},
	{"kernel", "Kernel arguments and modules, with what needs them"},
	{"network", "A host's network, whichever way it is written"},
	{"kubelet", "The kubelet's flags and settings, however they arrive"},
	{"mco", "What the Machine Config Operator refuses, drops or stalls on"},
	{"tuning", "What the Node Tuning Operator makes of a PerformanceProfile"},
	{"tuned", "A Tuned's profiles, and which nodes get them"},
	{"manifest", "What the API server and the installer make of a manifest"},
	{"install", "The cluster that is about to be installed: its config, hosts, addresses and mirrors"},
}

const rulesIndex = `# Rules

A rule's id is its family, a slash, and what is wrong. Each family has a page, with a bad and a good example of each rule.
The pages are generated from the rules: ` + "`bootvet rules` lists them all, and `bootvet explain RULE` prints the same text." + `

| Family | Finds |
|---|---|
%s
## Reading an example

` + report.ExampleNotation

const familyHeading = `# Rules: %s

%s. This page is generated from the rules, and [the index](../rules.md) says how to read an example.

`

// TestDocsListEveryRule pins what each bad example gives, so that any change to a finding shows in a diff.
func TestDocsListEveryRule(t *testing.T) {
	byFamily := map[string][]validate.Rule{}
	for _, r := range validate.Rules() {
		family, _, _ := strings.Cut(r.ID, "/")
		byFamily[family] = append(byFamily[family], r)
	}
	table, wanted := "", map[string]bool{}
	for _, family := range families {
		rules := byFamily[family.term]
		if len(rules) == 0 {
			t.Fatalf("the family %s has no rule", family.term)
		}
		delete(byFamily, family.term)
		page := "rules/" + family.term + ".md"
		wanted[filepath.Base(page)] = true
		table += fmt.Sprintf("| [%s](%s) | %s |\n", family.term, page, family.meaning)
		checkFamilyPage(t, repository+"/docs/"+page, family, rules)
	}
	for family := range byFamily {
		t.Errorf("add %s to the families", family)
	}
	const index = repository + "/docs/rules.md"
	current(t, index, readGenerated(t, index), fmt.Sprintf(rulesIndex, table))
	checkNoOtherPage(t, repository+"/docs/rules", wanted)
}

func checkFamilyPage(t *testing.T, name string, family row, rules []validate.Rule) {
	got := readGenerated(t, name)
	found := map[string][]validate.Finding{}
	for _, r := range rules {
		t.Run(r.ID, func(t *testing.T) { found[r.ID] = ruletest.Check(t, r.Bad) })
		if _, ran := found[r.ID]; ran {
			continue
		}
		if *update {
			t.Fatalf("the page cannot be written without the findings of %s", r.ID)
		}
		got = withoutFindings(got, r.ID)
	}
	current(t, name, got, fmt.Sprintf(familyHeading, family.term, family.meaning)+report.RuleReference(rules, found))
}

// readGenerated returns a page, which is empty if it has yet to be written.
func readGenerated(t *testing.T, name string) string {
	page, err := os.ReadFile(name)
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	return string(page)
}

// withoutFindings takes those of one rule off the page, for an example that cannot run here.
func withoutFindings(page, id string) string {
	findings := regexp.MustCompile("(?s)(\n## " + id + "\n.*?)\nThe bad example gives:\n\n```text\n.*?```\n")
	return findings.ReplaceAllString(page, "$1")
}

// checkNoOtherPage fails on the page of a family that is gone, or with -update removes it.
func checkNoOtherPage(t *testing.T, folder string, wanted map[string]bool) {
	pages, err := os.ReadDir(folder)
	must(t, err)
	for _, page := range pages {
		switch name := filepath.Join(folder, page.Name()); {
		case wanted[page.Name()]:
		case *update:
			must(t, os.Remove(name))
		default:
			t.Errorf("%s is of no family, so run make docs", name)
		}
	}
}
