package report

import (
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/validate"
)

// mostListed is how many clusters, copies or unchecked parts are named without --verbose.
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

// gaps lists what was not checked inside the files that were, so that a clean run does not mislead, and counts that.
func (w textWriter) gaps(skipped []validate.Skipped) int {
	var gaps []string
	for _, s := range skipped {
		if s.Gap {
			gaps = append(gaps, s.File+": "+s.Reason)
		}
	}
	for _, gap := range w.some(gaps) {
		w.line("not checked: ", Inert(gap))
	}
	return len(gaps)
}
