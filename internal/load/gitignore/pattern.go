package gitignore

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bootvet/bootvet/internal/base/glob"
)

// pattern is a line of a .gitignore file.
type pattern struct {
	glob string
	// prefix is that of the file's folder.
	prefix string
	// anchored is set for a glob of the whole path from there, and not of a name at any depth.
	anchored, foldersOnly, negated bool
}

// patternFile is the patterns of one file, in rising order of precedence.
type patternFile struct {
	patterns []pattern
	index    *glob.Index
}

func parse(data, prefix string) patternFile {
	var patterns []pattern
	var globs []string
	for line := range strings.Lines(data) {
		line = withoutTrailingSpaces(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		p := pattern{prefix: prefix}
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.foldersOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		p.glob = asDoublestar(strings.TrimPrefix(line, "/"))
		if doublestar.ValidatePattern(p.glob) {
			patterns, globs = append(patterns, p), append(globs, p.glob)
		}
	}
	return patternFile{patterns, glob.NewIndex(globs)}
}

func withoutTrailingSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// asDoublestar bridges two differences: Git has no {a,b}, and its a/** matches what is in a, but not a itself.
func asDoublestar(glob string) string {
	if strings.ContainsAny(glob, "{}") {
		glob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(glob)
	}
	if strings.HasSuffix(glob, "/**") {
		glob += "/?*"
	}
	return glob
}

// matches takes the path from the top of the work tree, and its last step.
func (p pattern) matches(name, base string, isFolder bool) bool {
	switch {
	case p.foldersOnly && !isFolder:
		return false
	case p.anchored:
		return doublestar.MatchUnvalidated(p.glob, name[len(p.prefix):])
	}
	return doublestar.MatchUnvalidated(p.glob, base)
}
