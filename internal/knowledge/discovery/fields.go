package discovery

import (
	"cmp"
	_ "embed"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

//go:embed fields.tsv
var fieldsTSV string

// Change is a way in which a field differs between releases. fields.tsv explains each.
type Change string

// The changes.
const (
	Added     Change = "added"
	Limited   Change = "limited"
	Required  Change = "required"
	Withdrawn Change = "withdrawn"
)

// FieldChange is one step in the history of a kind's schema.
type FieldChange struct {
	kind, apiVersion string
	// Path has the field's names, and no indexes.
	Path    string
	Change  Change
	Release target.Release
	// Value is set when only that value was withdrawn.
	Value string
}

var fieldChanges = table.Lazy(func() (all []FieldChange) {
	for row := range table.Rows(fieldsTSV) {
		all = append(all, FieldChange{
			kind:       row.Get("kind"),
			apiVersion: row.Get("apiVersion"),
			Path:       row.Get("path"),
			Change:     Change(row.Get("change")),
			Release:    table.Must(target.ParseRelease(row.Get("release"))),
			Value:      row.Get("value"),
		})
	}
	return all
})

// History returns how a kind's schema has changed.
func History(apiVersion, kind string) []FieldChange {
	return run(fieldChanges(), func(c FieldChange) int {
		return cmp.Or(strings.Compare(c.kind, kind), strings.Compare(c.apiVersion, apiVersion))
	})
}
