package target

import (
	"fmt"
	"slices"
	"strings"
)

// Range is the versions from First to Last, both included. A zero end is open.
type Range[V ~int] struct{ First, Last V }

// Has reports whether the version is in the range.
func (r Range[V]) Has(version V) bool {
	return version >= r.First && (r.Last == 0 || version <= r.Last)
}

// ParseRange reads the one syntax that flags and tables have for versions:
// "4.16", "4.12..4.16", "4.16..", "..4.16", or ".." for all.
func ParseRange[V ~int](text string, parse func(string) (V, error)) (r Range[V], err error) {
	first, last, isRun := strings.Cut(text, "..")
	if !isRun {
		version, err := parse(text)
		return Range[V]{version, version}, err
	}
	if first != "" {
		r.First, err = parse(first)
	}
	if last != "" && err == nil {
		r.Last, err = parse(last)
	}
	if err == nil && r.Last != 0 && r.Last < r.First {
		err = fmt.Errorf("the range %q runs backwards: write %s..%s", text, last, first)
	}
	return r, err
}

// Ranges is a set of versions that may have gaps.
type Ranges[V ~int] []Range[V]

// Has reports whether the version is in one of the ranges.
func (all Ranges[V]) Has(version V) bool {
	return slices.ContainsFunc(all, func(r Range[V]) bool { return r.Has(version) })
}

// ParseRanges reads ranges with commas between them, such as "219..239,252..". An empty text has no version.
func ParseRanges[V ~int](text string, parse func(string) (V, error)) (Ranges[V], error) {
	if text == "" {
		return nil, nil
	}
	var all Ranges[V]
	for part := range strings.SplitSeq(text, ",") {
		r, err := ParseRange(part, parse)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

// CutRanges splits a table's "word@ranges". A word by itself holds in every version.
func CutRanges(text string) (word, ranges string) {
	if word, ranges, limited := strings.Cut(text, "@"); limited {
		return word, ranges
	}
	return text, ".."
}
