package settings

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bootvet/bootvet/internal/base/folder"
)

// Exclusion is what one run leaves out, beside what the config file does. The zero Exclusion leaves out nothing.
type Exclusion struct {
	working folder.Folder
	// paths are from the working folder, and names match at any depth.
	paths, names patterns
}

// NewExclusion takes globs from the working folder. One with no slash is a name in any folder, as for grep and Git.
func NewExclusion(globs []string) (e Exclusion, err error) {
	if len(globs) == 0 {
		return e, nil
	}
	if e.working, err = folder.At("."); err != nil {
		return e, err
	}
	for _, pattern := range atCommas(globs) {
		pattern = filepath.ToSlash(pattern)
		if mistake := mistakeIn(pattern); mistake != "" {
			return e, fmt.Errorf("cannot exclude: %s", mistake)
		}
		if strings.Contains(pattern, "/") {
			e.paths = append(e.paths, e.working.Relative(pattern))
		} else {
			e.names = append(e.names, "**/"+pattern)
		}
	}
	return e, nil
}

// atCommas splits lists of globs. Where there are braces, the commas are theirs.
func atCommas(lists []string) (globs []string) {
	for _, list := range lists {
		if strings.Contains(list, "{") {
			globs = append(globs, list)
		} else {
			globs = append(globs, strings.Split(list, ",")...)
		}
	}
	return globs
}

// IsEmpty reports whether it leaves out nothing.
func (e Exclusion) IsEmpty() bool { return e.paths == nil && e.names == nil }

// Excludes reports whether a file or folder is to be left out.
func (e Exclusion) Excludes(name string) bool {
	if e.IsEmpty() || name == "-" {
		return false
	}
	relative := e.working.Relative(name)
	// The way up is no name, though .* would match it.
	down := relative
	for strings.HasPrefix(down, "../") {
		down = down[len("../"):]
	}
	return e.paths.matchAnywhere(relative) || down != "." && down != ".." && e.names.matchAnywhere(down)
}
