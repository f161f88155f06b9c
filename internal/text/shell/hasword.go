package shell

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// HasWord reports whether a command line or a piece of code has a whole word, bare or as the end of a path.
func HasWord(text source.Word, word string) bool {
	if !strings.Contains(text.Value, word) {
		return false
	}
	for effect := range Mentions(text, Code) {
		if effect.Verb == Names && ProgramName(effect.Object.Value) == word {
			return true
		}
	}
	return false
}

// MaySet reports whether a command line or a piece of code has an assignment to a variable.
func MaySet(text source.Word, variable string) bool {
	for effect := range Mentions(text, Code) {
		if effect.Verb == SetsVariable && effect.Object.Value == variable {
			return true
		}
	}
	return false
}
