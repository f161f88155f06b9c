package main

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

var (
	multipathInstall = regexp.MustCompile(`(?m)^\s+install_(keyword\w*|sublevel\w*)\((?:"(\w+)",\s*&?(\w+))?`)
	multipathDeclare = regexp.MustCompile(`(?m)^declare_(def|hw|ovr|mp|pc)_(\w*)handler\((\w+), *(\w+)`)
	// disabledCode is a block that is not compiled.
	disabledCode = regexp.MustCompile(`(?s)#if 0\n.*?#endif`)
)

// multipathTable has no versions, since RHEL backports keywords to an old release.
func multipathTable(c clone.Clone) string {
	releases := releasesIn(c, `(0)\.(\d+)\.\d+`, 7)
	keys := newKeyTable("", releases)
	keys.keepsLatest = true
	for _, r := range releases {
		for _, revision := range r.revisions {
			addKeywords(keys, disabledCode.ReplaceAllString(c.Git("show", revision+":libmultipath/dict.c"), ""))
		}
	}
	return keys.text("The keywords of multipath.conf. A type is named after the function that reads it.", "opensvc/multipath-tools")
}

func addKeywords(keys *keyTable, code string) {
	readers := map[string]string{}
	for _, declared := range multipathDeclare.FindAllStringSubmatch(code, -1) {
		reader := strings.TrimPrefix(declared[4], "set_")
		switch declared[2] {
		case "range_":
			reader = "int"
		case "arg_str_":
			reader = "arguments_" + declared[4]
		}
		readers[declared[1]+"_"+declared[3]+"_handler"] = reader
	}
	var open []string
	last := ""
	for _, call := range multipathInstall.FindAllStringSubmatch(code, -1) {
		keyword, handler := call[2], call[3]
		switch call[1] {
		case "keyword_root":
			open = []string{keyword}
		case "sublevel":
			open = append(open, last)
		case "sublevel_end":
			open = open[:len(open)-1]
		default:
			last = keyword
			keys.addAlways(strings.Join(open, "."), keyword, cmp.Or(readers[handler], ownReader(keyword, handler)))
		}
	}
}

// ownReader names the type of a keyword whose handler no macro declares.
func ownReader(keyword, handler string) string {
	switch {
	case strings.HasPrefix(handler, "ble_") && keyword != "device":
		return "regexp"
	case strings.HasPrefix(handler, "deprecated_"):
		return "obsolete"
	}
	return keyword
}
