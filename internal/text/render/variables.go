package render

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Variables are the names in a template's tags.
type Variables struct {
	Reads []Read
	// Bound has the variables and the keys that the template itself makes, anywhere.
	Bound map[string]bool
}

// Read is one use of a variable.
type Read struct {
	// Names are the variable and then its attributes.
	Names []source.Span
	// IsGuarded is set where the template allows for there being no such value.
	IsGuarded bool
}

// Path returns the names from one place up to another, with dots between them.
func (r Read) Path(from, to int) string {
	parts := make([]string, 0, to-from)
	for _, name := range r.Names[from:to] {
		parts = append(parts, name.String())
	}
	return strings.Join(parts, ".")
}
