package format

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// isMisplaced reports a path that is a typo of a known one.
func isMisplaced(r *check.Reading) bool {
	folder, name := path.Split(r.Path)
	meant := meantPlace(r.Path)
	if meantFolder := meantPlace(folder); meantFolder != "" {
		meant = meantFolder + name
	}
	if meant == "" {
		meant = meantPattern(r.Path)
	}
	if meant == "" || r.Node.Names(folder) || r.Node.Names(path.Clean(folder)) {
		return false
	}
	return r.NeverRead("no program looks for this path", say.DidYouMean(meant))
}

// takesFoldersPlace reports a file at a path where a program looks for a folder of files.
func takesFoldersPlace(r *check.Reading) bool {
	const message = "this is a file, where a folder of files is looked for"
	folder, name := path.Split(r.Path)
	if _, isFolder := places().find(r.Path + "/*"); !isFolder || isHidden(r) || !strings.HasPrefix(r.Path, "/etc/") {
		return false
	}
	if !lists.Get("certificate-endings").Has(path.Ext(name)) {
		return r.NeverRead(message, "make it a folder, and put the file in that")
	}
	// A tool that is given the folder, as by --cert-dir, reads the files that lie right in it.
	return !r.Node.Names(path.Clean(folder)) && r.NeverRead(message, "move it to "+folder+"REGISTRY/"+name)
}

// meantPlace returns the known file or folder that a path is a typo of, or "".
func meantPlace(written string) string {
	for _, known := range places().byInitials[initials(written)] {
		if isTypoOfPath(written, known) {
			return known
		}
	}
	return ""
}

// meantPattern returns the path that a pattern matches and that differs by a typo in one of its fixed parts, or "".
// Of the patterns for any folder, only a home is tried.
func meantPattern(file string) string {
	parts := strings.Split(strings.TrimPrefix(file, "/"), "/")
	for _, known := range places().starts {
		at := 0
		if known[0] == "**" {
			if at, known = homeDepth(parts), known[1:]; at == 0 {
				continue
			}
		}
		if len(parts) < at+len(known) || !differByOneTypo(parts[at:at+len(known)], known) {
			continue
		}
		meant := "/" + path.Join(slices.Concat(parts[:at], known, parts[at+len(known):])...)
		if _, found := places().find(meant); found {
			return meant
		}
	}
	return ""
}

// homeDepth returns how many of a path's parts name a home, or 0.
func homeDepth(parts []string) int {
	skipped := 0
	if parts[0] == "var" && len(parts) > 1 {
		skipped = 1
	}
	switch parts[skipped] {
	case "home":
		return skipped + 2
	case "root", "roothome":
		return skipped + 1
	}
	return 0
}

func differByOneTypo(written, known []string) bool {
	for i := range known {
		if written[i] != known[i] {
			return slices.Equal(written[i+1:], known[i+1:]) && isTypoOfName(written[i], known[i])
		}
	}
	return false
}

// initials returns the slashes of a path and the letter after each, in lower case.
// Only a typo that keeps them is looked for.
func initials(file string) string {
	var kept []byte
	for i := range len(file) {
		if file[i] == '/' || i > 0 && file[i-1] == '/' {
			kept = append(kept, file[i])
		}
	}
	return strings.ToLower(string(kept))
}

// isTypoOfPath reports whether two paths with the same initials differ in one part, and there by a typo.
func isTypoOfPath(written, known string) bool {
	if max(len(written)-len(known), len(known)-len(written)) > len(".conf.d") {
		return false
	}
	for written != "" {
		writtenPart, writtenRest, _ := strings.Cut(written, "/")
		knownPart, knownRest, _ := strings.Cut(known, "/")
		if writtenPart != knownPart {
			return writtenRest == knownRest && isTypoOfName(writtenPart, knownPart)
		}
		written, known = writtenRest, knownRest
	}
	return false
}

// isTypoOfName reports whether two names differ by letter case, punctuation, an ending or one letter.
func isTypoOfName(written, known string) bool {
	if lists.Get("real-names").Has(written) {
		return false
	}
	return spelling.Same(stem(written), stem(known)) || spelling.IsTypo(written, known) || changesOneLetter(written, known)
}

// changesOneLetter is for names so long that no other real one is that near, as with authorised_keys.
func changesOneLetter(written, known string) bool {
	const shortest = 12
	if len(written) != len(known) || len(known) < shortest {
		return false
	}
	for i := range len(known) {
		if written[i] != known[i] {
			return written[i+1:] == known[i+1:]
		}
	}
	return false
}

// stem takes off the endings that people forget or add: .d, .conf and s.
func stem(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".d"), ".conf")
	return strings.TrimSuffix(strings.ReplaceAll(name, ".", "-"), "s")
}
