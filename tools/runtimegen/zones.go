package main

import (
	"archive/zip"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// zoneList has the names in the copy of the IANA time zone database that comes with Go, one on each line.
func zoneList() string {
	root := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	archive := must(zip.OpenReader(filepath.Join(root, "lib", "time", "zoneinfo.zip")))
	defer archive.Close()
	var names []string
	for _, file := range archive.File {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return strings.Join(names, "\n") + "\n"
}
