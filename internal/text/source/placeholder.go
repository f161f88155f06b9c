package source

import (
	"slices"
	"strings"
)

// MarkPlaceholders marks what holds one of the openers as unknown, in the value
// and all below it: a string of one line as a whole, and else each such line.
func (n *Node) MarkPlaceholders(openers []string) {
	if len(openers) == 0 {
		return
	}
	holdsOne := func(s string) bool {
		return slices.ContainsFunc(openers, func(opener string) bool { return strings.Contains(s, opener) })
	}
	for value := range n.Walk() {
		switch {
		case value.Kind != String || !strings.ContainsAny(value.Value, "{(") || !holdsOne(value.Value):
		case !strings.Contains(strings.TrimSpace(value.Value), "\n"):
			value.MarkUnknown()
		default:
			for line := range value.Text().Lines() {
				if holdsOne(line.String()) {
					line.MarkUnknown()
				}
			}
		}
	}
}

// MarkUnknown records that a template has yet to fill the span in. No finding that starts there is reported.
func (s Span) MarkUnknown() { s.Text.unknown.add(s, "") }
