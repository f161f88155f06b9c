package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link    = regexp.MustCompile(`\]\(([\w./-]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// unspelt is what a forge leaves out of a heading's anchor.
	unspelt = regexp.MustCompile(`[^\w -]`)
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(name)
	must(t, err)
	return string(page)
}

func pagesMatching(t *testing.T, patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join(repository, pattern))
		must(t, err)
		names = append(names, matches...)
	}
	return names
}

func anchorsOf(page string) map[string]bool {
	anchors := map[string]bool{}
	for _, title := range heading.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
		anchors[strings.ReplaceAll(unspelt.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
	}
	return anchors
}

func TestDocsLinkToWhatExists(t *testing.T) {
	t.Parallel() // which puts it after the tests that write pages
	names := pagesMatching(t, "*.md", "docs/*.md", "docs/rules/*.md")
	anchors := map[string]map[string]bool{}
	for _, name := range names {
		anchors[name] = anchorsOf(readPage(t, name))
	}
	for _, name := range names {
		for _, parts := range link.FindAllStringSubmatch(fence.ReplaceAllString(readPage(t, name), ""), -1) {
			target, anchor := name, parts[2]
			if parts[1] != "" {
				target = filepath.Join(filepath.Dir(name), parts[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !anchors[target][anchor] {
				t.Errorf("%s: %s leads nowhere", name, parts[0])
			}
		}
	}
}

func TestDocsThatTheCodeNamesExist(t *testing.T) {
	for _, name := range regexp.MustCompile(`\bdocs/[\w/-]+\.md`).FindAllString(goSource(t), -1) {
		if _, err := os.Stat(filepath.Join(repository, name)); err != nil {
			t.Error(err)
		}
	}
}

// TestDocsForUsersNameNothingOfTheSource also holds that the README lists each page, since that says whom it is for.
func TestDocsForUsersNameNothingOfTheSource(t *testing.T) {
	t.Parallel()
	_, contents, _ := strings.Cut(readPage(t, repository+"/README.md"), "\n## The manual\n")
	forUsers, forContributors, _ := strings.Cut(contents, "\n### For contributors\n")
	var targets []string
	for _, target := range regexp.MustCompile(`(?m)^([a-z-]+):`).FindAllStringSubmatch(readPage(t, repository+"/Makefile"), -1) {
		targets = append(targets, target[1])
	}
	ofTheSource := regexp.MustCompile(`\w\.(go|tsv)\b|\b(internal|tools|packaging|testdata)/\w|\bgo (-C \w+ )?test\b|\b(Test|Fuzz|Benchmark)[A-Z]\w+|` +
		"(?m:`|^ *)make (" + strings.Join(targets, "|") + ")(?m:`|$)")
	generated := pagesMatching(t, "docs/rules/*.md")
	for _, name := range append(pagesMatching(t, "docs/*.md"), generated...) {
		switch listed := "(docs/" + filepath.Base(name) + ")"; {
		case slices.Contains(generated, name), strings.Contains(forUsers, listed):
			for _, named := range ofTheSource.FindAllString(readPage(t, name), -1) {
				t.Errorf("%s is for users, and names %q", name, named)
			}
		case !strings.Contains(forContributors, listed):
			t.Errorf("the README does not list %s", name)
		}
	}
}

func TestDocsListEachFlagOfACheck(t *testing.T) {
	page := readPage(t, repository+"/docs/command.md")
	for _, flag := range checkCommand().Flags {
		if name := "`--" + flag.Names()[0] + "`"; !strings.Contains(page, name) {
			t.Errorf("docs/command.md does not list %s", name)
		}
	}
}
