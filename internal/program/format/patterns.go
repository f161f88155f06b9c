package format

import (
	"iter"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// patterns holds the rows of a table whose paths may have wildcards: * within
// one part of a path, and ** for any number of parts. Each row is kept below the
// folder that its pattern starts with, so a path meets only those of its own folders.
type patterns[T any] map[string][]patternRow[T]

type patternRow[T any] struct {
	// pattern is what follows the folder, and literal is its longest piece without a wildcard.
	pattern, literal string
	value            T
}

func (p patterns[T]) add(pattern string, value T) {
	start, _, _ := strings.Cut(pattern, "*")
	folder := start[:strings.LastIndexByte(start, '/')+1]
	row := patternRow[T]{pattern: pattern[len(folder):], value: value}
	for piece := range strings.FieldsFuncSeq(row.pattern, func(c rune) bool { return c == '*' || c == '/' }) {
		if len(piece) > len(row.literal) {
			row.literal = piece
		}
	}
	p[folder] = append(p[folder], row)
}

// matching yields the rows that match a path: those of its deepest folder first, and then in the order of the table.
func (p patterns[T]) matching(file string) iter.Seq[T] {
	return func(yield func(T) bool) {
		for slash := strings.LastIndexByte(file, '/'); slash >= 0; slash = strings.LastIndexByte(file[:slash], '/') {
			folder, rest := file[:slash+1], file[slash+1:]
			for _, row := range p[folder] {
				// The first test is much the quicker, and settles nearly every path.
				matches := strings.Contains(rest, row.literal) && doublestar.MatchUnvalidated(row.pattern, rest)
				if matches && !yield(row.value) {
					return
				}
			}
		}
	}
}
