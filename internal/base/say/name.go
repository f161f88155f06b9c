package say

import "strings"

// Name returns Value bare, or in quotes if it is empty or has a space, since a reader could not tell where it ends.
func Name(name string) string {
	if name == "" || strings.Contains(name, " ") {
		return Quote(name)
	}
	return Value(name)
}
