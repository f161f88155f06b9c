package spelling

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
)

// Index answers as Nearest does, without looking at every name. It is for names
// from the input, where there may be as many questions as names.
type Index struct {
	known []string
	// asked counts the questions. Sorting costs as much as many plain searches, so it waits until there have been some.
	asked  atomic.Int64
	sorted sync.Once
	// names are sorted by their folded form, so that those with one prefix lie together, as in a trie.
	names []indexed
}

type indexed struct{ folded, name string }

const plainSearches = 16

// NewIndex indexes the known names. Goroutines may share the result.
func NewIndex(known iter.Seq[string]) *Index { return &Index{known: slices.Collect(known)} }

func (x *Index) sort() {
	for _, name := range x.known {
		x.names = append(x.names, indexed{Fold(name), name})
	}
	slices.SortFunc(x.names, func(a, b indexed) int {
		return cmp.Or(strings.Compare(a.folded, b.folded), strings.Compare(a.name, b.name))
	})
}

// Nearest returns the nearest known name that the test accepts. A nil test accepts all.
func (x *Index) Nearest(name string, accepts func(string) bool) (nearest string, found bool) {
	if accepts == nil && x.asked.Add(1) <= plainSearches {
		return Nearest(name, slices.Values(x.known))
	}
	x.sorted.Do(x.sort)
	folded := Fold(name)
	if len(folded) > longest {
		return "", false
	}
	// The nearest come first, since among numbered names there are many at each further step.
	for limit := 0; limit <= allowedEdits(folded) && !found; limit++ {
		for candidate := range x.within(folded, limit) {
			if candidate != name && (!found || candidate < nearest) && (accepts == nil || accepts(candidate)) {
				nearest, found = candidate, true
			}
		}
	}
	return nearest, found
}

// within yields the names that are at most limit edits from a folded name.
func (x *Index) within(folded string, limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		table := newEditTable(folded, limit)
		for i := 0; i < len(x.names); {
			candidate := x.names[i]
			reached, alive := table.extend(candidate.folded)
			if !alive {
				i += countWithPrefix(x.names[i:], candidate.folded[:reached])
				continue
			}
			if table.row(reached)[len(folded)] <= limit && !yield(candidate.name) {
				return
			}
			i++
		}
	}
}

// countWithPrefix counts the names at the start of a sorted list that have the prefix, as its first does.
func countWithPrefix(names []indexed, prefix string) int {
	// Most runs are short, so the end is bracketed before it is bisected.
	end := 1
	for end < len(names) && strings.HasPrefix(names[end].folded, prefix) {
		end *= 2
	}
	return sort.Search(min(end, len(names)), func(i int) bool { return !strings.HasPrefix(names[i].folded, prefix) })
}
