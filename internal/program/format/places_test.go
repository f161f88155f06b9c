package format

import (
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/script"
)

func TestEachPlaceNamesAFormatAndAProgram(t *testing.T) {
	seen := map[string]bool{}
	for row := range table.Rows(placesTable) {
		file := row.Get("path")
		format := formatNamed(row.Get("format"), new(script.Cache))
		switch {
		case seen[file]:
			t.Errorf("%s has two rows", file)
		case row.Get("format") != "" && format.Read == nil:
			t.Errorf("%s: no group has the format %s", file, row.Get("format"))
		case (format.Program == "") == (row.Get("program") == ""):
			t.Errorf("%s: either the row or the format must name the program", file)
		}
		seen[file] = true
	}
}

func TestEachPatternMatchesAPath(t *testing.T) {
	all := slices.Concat(pathsOf(placesTable), pathsOf(foreignTable))
	for _, star := range []string{"", "name"} {
		filler := strings.NewReplacer("/**", "/a/b", "/*", "/x"+star, "*", star)
		for _, pattern := range all {
			index := patterns[string]{}
			index.add(pattern, pattern)
			file := filler.Replace(pattern)
			if len(slices.Collect(index.matching(file))) != 1 {
				t.Errorf("%s does not match %s", pattern, file)
			}
		}
	}
}

func pathsOf(text string) []string {
	var paths []string
	for row := range table.Rows(text) {
		paths = append(paths, row.List("path")...)
	}
	return paths
}

func TestFindPrefersTheMostExactPlace(t *testing.T) {
	for file, want := range map[string]string{
		"/etc/systemd/network/a.network":                     "networkd",
		"/etc/systemd/network/a.network.d/b.conf":            "networkd",
		"/etc/systemd/network/other/b.conf":                  "",
		"/etc/containers/auth.json":                          "pull-secret",
		"/etc/containers/systemd/containers/auth.json":       "quadlet",
		"/var/home/core/.config/containers/systemd/a/b.pod":  "quadlet",
		"/.docker/config.json":                               "pull-secret",
		"/root/not.docker/config.json":                       "",
		"/etc/containerd/certs.d/example.com/hosts.toml":     "containerd-hosts",
		"/etc/containerd/certs.d/example.com/old/hosts.toml": "",
	} {
		got, found := places().find(file)
		if got.format != want || found != (want != "") {
			t.Errorf("%s has the format %q and not %q", file, got.format, want)
		}
	}
}
