package format

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/format/containers"
	"github.com/bootvet/bootvet/internal/program/format/script"
)

// place is a file or a drop-in folder that a program reads. places.tsv describes the fields.
type place struct {
	format, program  string
	suffixes, absent table.Words
}

//go:embed places.tsv
var placesTable string

// placeIndex is places.tsv, arranged for look-up.
type placeIndex struct {
	// exact has the files, and the folders with their final slash.
	exact map[string]place
	// byInitials has the same paths, for the search for typos.
	byInitials map[string][]string
	wild       patterns[place]
	// starts has the parts of each pattern up to its first wildcard. One for any folder starts with "**".
	starts [][]string
}

var places = table.Lazy(func() placeIndex {
	index := placeIndex{exact: map[string]place{}, byInitials: map[string][]string{}, wild: patterns[place]{}}
	for row := range table.Rows(placesTable) {
		index.add(row.Get("path"), place{
			format:   row.Get("format"),
			program:  row.Get("program"),
			suffixes: table.Words(row.Get("suffixes")),
			absent:   table.Words(row.Get("absent")),
		})
	}
	return index
})

func (index *placeIndex) add(pattern string, p place) {
	if strings.Contains(pattern, "*") {
		index.wild.add(pattern, p)
		parts := strings.Split(pattern[1:], "/")
		if end := slices.IndexFunc(parts[1:], func(part string) bool { return strings.Contains(part, "*") }); end >= 0 {
			parts = parts[:1+end]
		}
		index.starts = append(index.starts, parts)
		return
	}
	index.exact[pattern] = p
	key := initials(pattern)
	index.byInitials[key] = append(index.byInitials[key], pattern)
}

// find returns the place of the file itself, or else of its folder, or else of a pattern.
func (index placeIndex) find(file string) (place, bool) {
	if p, found := index.exact[file]; found {
		return p, true
	}
	folder, _ := path.Split(file)
	if p, found := index.exact[folder]; found {
		return p, true
	}
	for p := range index.wild.matching(file) {
		return p, true
	}
	return place{}, false
}

// locate finds the file's format, and reports whether anything will read it.
func locate(r *check.Reading, scripts *script.Cache) bool {
	p, found := places().find(r.Path)
	if !found {
		p.format = containers.FormatNamedByUnit(r)
		found = p.format != ""
	}
	if !found {
		if isForeign(r) || takesFoldersPlace(r) || isMisplaced(r) {
			return false
		}
		r.Format = formatByLooks(r.File, scripts)
		return true
	}
	r.Format = formatNamed(p.format, scripts)
	r.Program = cmp.Or(p.program, r.Program)
	if isHidden(r) && !r.ReadsHidden || isForeign(r) || lacksProgram(r, p.absent) {
		return false
	}
	return r.RequireSuffix(p.suffixes)
}

// isHidden reports a name such as .keep, which is not meant to be read.
func isHidden(r *check.Reading) bool { return strings.HasPrefix(r.Name(), ".") }
