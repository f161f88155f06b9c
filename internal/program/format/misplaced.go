package format

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// isMisplaced reports a path in /etc that is a typo of a known one.
func isMisplaced(r *check.Reading) bool {
	folder, name := path.Split(r.Path)
	if !strings.HasPrefix(folder, "/etc/") {
		return false
	}
	meant := meantPlace(r.Path)
	if meantFolder := meantPlace(folder); meantFolder != "" {
		meant = meantFolder + name
	}
	if meant == "" || r.Node.Names(folder) || r.Node.Names(path.Clean(folder)) {
		return false
	}
	return r.NeverRead("no program looks for this path", say.DidYouMean(meant))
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
	return spelling.Same(stem(written), stem(known)) || spelling.IsTypo(written, known)
}

// stem takes off the endings that people forget or add: .d, .conf and s.
func stem(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".d"), ".conf")
	return strings.TrimSuffix(strings.ReplaceAll(name, ".", "-"), "s")
}
