package discovery

import (
	_ "embed"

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
	// Path has the field's names, and no indexes.
	Path    string
	Change  Change
	Release target.Release
	// Value is set when only that value was withdrawn.
	Value string
}

// History returns how a kind's schema has changed.
func History(apiVersion, kind string) (changes []FieldChange) {
	for row := range table.Find(fieldsTSV, kind, apiVersion) {
		changes = append(changes, readChange(row))
	}
	return changes
}

func readChange(row table.Row) FieldChange {
	return FieldChange{
		Path:    row.Get("path"),
		Change:  Change(row.Get("change")),
		Release: table.Must(target.ParseRelease(row.Get("release"))),
		Value:   row.Get("value"),
	}
}
