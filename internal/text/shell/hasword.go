package shell

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// HasWord reports whether a command line or a piece of code has a whole word, bare or as the end of a path.
func HasWord(text source.Word, word string) bool {
	// The search saves reading most texts.
	return strings.Contains(text.Value, word) && mentions(text, Names, word)
}

// MaySet reports whether a command line or a piece of code has an assignment to a variable.
func MaySet(text source.Word, variable string) bool { return mentions(text, SetsVariable, variable) }

func mentions(text source.Word, verb Verb, word string) bool {
	for effect := range Mentions(text, Code) {
		if effect.Verb == verb && ProgramName(effect.Object.Value) == word {
			return true
		}
	}
	return false
}
