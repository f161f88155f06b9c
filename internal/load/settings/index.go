package settings

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/glob"
	"github.com/bootvet/bootvet/internal/text/source"
)

// entryIndex finds the few entries of a list that may apply to a file.
type entryIndex struct {
	globs *glob.Index
	// owners has the entry of each glob.
	owners []int
	// pathless has the other entries, by their within.
	pathless map[string][]int
}

func newEntryIndex[T any](entries []T, limitsOf func(T) (paths patterns, within string)) entryIndex {
	x := entryIndex{pathless: map[string][]int{}}
	var globs []string
	for i, entry := range entries {
		paths, within := limitsOf(entry)
		if paths == nil {
			x.pathless[within] = append(x.pathless[within], i)
		}
		for _, pattern := range paths {
			globs, x.owners = append(globs, pattern), append(x.owners, i)
		}
	}
	x.globs = glob.NewIndex(globs)
	return x
}

// candidates returns the numbers of the entries, in order.
func (x entryIndex) candidates(relative string, trail []source.Step) []int {
	found := slices.Clone(x.pathless[""])
	for _, step := range trail {
		found = append(found, x.pathless[step.Name]...)
	}
	for _, i := range x.globs.Candidates(relative) {
		found = append(found, x.owners[i])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

type indexes struct {
	exclude          *glob.Index
	targets, ignores entryIndex
}

func (f *File) index() *indexes {
	f.indexOnce.Do(func() {
		f.indexes = indexes{
			exclude: glob.NewIndex(f.exclude),
			targets: newEntryIndex(f.Targets, func(t Target) (patterns, string) { return t.paths, "" }),
			ignores: newEntryIndex(f.Ignores, func(i Ignore) (patterns, string) { return i.paths, i.within }),
		}
	})
	return &f.indexes
}
