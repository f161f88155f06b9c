package validate

import (
	"strings"

	"github.com/bootvet/bootvet/internal/fix"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Edit replaces a part of a user's file. Lines and columns count as a Finding's do.
type Edit struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	// Text is what to write there, quoted and indented as the place needs.
	Text string `json:"text"`
}

// edits returns a fix as edits of the users' files, or nil if it is not a small one that holds no secret.
func (d *describer) edits(inner []source.Edit, secrets secret.Values) []Edit {
	var edits []Edit
	for _, edit := range fix.InFiles(inner) {
		replacesSecret := d.masker.Mask(edit.At) != edit.At.String()
		if replacesSecret || secret.Text(edit.New) != edit.New || secrets.Mask(edit.New) != edit.New {
			return nil
		}
		e := Edit{File: edit.At.Text.File, Text: strings.Clone(edit.New)}
		e.Line, e.Column = edit.At.Text.Position(edit.At.Start)
		e.EndLine, e.EndColumn = edit.At.Text.Position(edit.At.End)
		edits = append(edits, e)
	}
	return edits
}
