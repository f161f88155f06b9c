package report

import (
	"fmt"
	"strings"
)

// mostListed is how many clusters, copies or gaps of one cause are named without --verbose.
const mostListed = 10

func (w textWriter) some(items []string) []string {
	if w.Verbose || len(items) <= mostListed {
		return items
	}
	return append(items[:mostListed:mostListed], fmt.Sprintf("and %d more", len(items)-mostListed))
}

// listed returns a note that names the items, or "" if there are none.
func (w textWriter) listed(lead string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return lead + " " + strings.Join(w.some(items), ", ")
}
