package kubelet

import (
	"iter"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// split yields the parts of a word between separators.
func split(word source.Word, separator string) iter.Seq[source.Word] {
	return func(yield func(source.Word) bool) {
		at := 0
		for part := range strings.SplitSeq(word.Value, separator) {
			if !yield(word.Slice(at, at+len(part))) {
				return
			}
			at += len(part) + len(separator)
		}
	}
}

// trim is strings.TrimSpace for a word.
func trim(word source.Word) source.Word {
	trimmed := strings.TrimSpace(word.Value)
	start := strings.Index(word.Value, trimmed)
	return word.Slice(start, start+len(trimmed))
}

func wordNode(kind source.Kind, text string, word source.Word) *source.Node {
	node := source.New(kind, text, word.Span())
	node.Unknown = word.Unknown
	return node
}

func stringNode(word source.Word) *source.Node { return wordNode(source.String, word.Value, word) }
