package table

import (
	"iter"
	"strings"
)

// Words is a list of words, separated by single spaces, as in a cell of a table.
// It is searched where it lies, so it costs nothing to set up.
type Words string

// All yields the words in order.
func (w Words) All() iter.Seq[string] { return strings.SplitSeq(string(w), " ") }

// Has reports whether the word is in the list.
func (w Words) Has(word string) bool {
	if word == "" || strings.IndexByte(word, ' ') >= 0 {
		return false
	}
	for at := 0; ; at++ {
		i := strings.Index(string(w[at:]), word)
		if i < 0 {
			return false
		}
		at += i
		end := at + len(word)
		if (at == 0 || w[at-1] == ' ') && (end == len(w) || w[end] == ' ') {
			return true
		}
	}
}

// HasFold reports whether the word is in the list, in any letter case.
func (w Words) HasFold(word string) bool {
	for known := range w.All() {
		if strings.EqualFold(known, word) {
			return true
		}
	}
	return false
}
