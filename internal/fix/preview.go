package fix

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// longestShown is the length from which a line is too long to read in a diff.
const longestShown = 400

// headerLines is how many lines the library writes before the first hunk.
const headerLines = 3

// Preview returns a unified diff of each edit's outermost text that a person
// can read: the file itself, or else what is decoded from it. Secrets are hidden.
func (r *Result) Preview(edits []source.Edit) string {
	var shown []*source.Text
	seen := map[*source.Text]bool{}
	for _, edit := range edits {
		if text := r.canonical(readable(edit.At).Text); !seen[text] {
			seen[text], shown = true, append(shown, text)
		}
	}
	var out strings.Builder
	for _, text := range shown {
		name := nameOf(text)
		header := "--- " + name + "\n+++ " + name + "\n"
		if secret.IsWhole(text) {
			out.WriteString(header + "(a secret, not shown)\n")
			continue
		}
		if edited := r.edited[text]; edited != text.Data {
			hunks := strings.SplitAfterN(string(diff.Diff("", []byte(text.Data), "", []byte(edited))), "\n", headerLines+1)[headerLines]
			out.WriteString(header + secret.Hunks(hunks, text, &source.Text{Data: edited, Path: text.Path}))
		}
	}
	return out.String()
}

func readable(at source.Span) source.Span {
	for at = at.InPart(); ; {
		parent, exact := at.Up()
		if !exact || at.Text.Encoding == source.Percent {
			return at
		}
		parent = parent.InPart()
		if line := parent.Text.LineAt(parent.Start); line.End-line.Start > longestShown && at.Text.Label != "" {
			return at
		}
		at = parent
	}
}

// nameOf names a file, or a text by all that it lies in.
func nameOf(text *source.Text) string {
	if text.File != "" {
		return text.File
	}
	names, trail := []string{text.All().File()}, text.All().Trail()
	for i, step := range trail {
		if i == len(trail)-1 && step.Line == 1 {
			step.Line = 0
		}
		names = append(names, step.String())
	}
	return strings.Join(names, " › ")
}
