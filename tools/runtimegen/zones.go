package main

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

// zoneList has the names in the copy of the IANA time zone database that comes with Go, one on each line.
func zoneList() string {
	root := strings.TrimSpace(string(clone.Must(exec.Command("go", "env", "GOROOT").Output())))
	data := clone.Must(os.ReadFile(filepath.Join(root, "lib", "time", "zoneinfo.zip")))
	archive := clone.Must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	var names []string
	for _, file := range archive.File {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return strings.Join(names, "\n") + "\n"
}
