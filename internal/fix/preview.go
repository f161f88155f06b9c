package fix

import (
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/bootvet/bootvet/internal/text/redact"
	"github.com/bootvet/bootvet/internal/text/source"
)

// longestShown is the length from which a line is too long to read in a diff.
const longestShown = 400

// Preview returns a unified diff of each edit's outermost text that a person
// can read: the file itself, or else what is decoded from it. Secrets are hidden.
func (r *Result) Preview(edits []source.Edit) string {
	var shown []*source.Text
	seen := map[*source.Text]bool{}
	for _, edit := range edits {
		if text := readable(edit.At).Text; !seen[text] {
			seen[text], shown = true, append(shown, text)
		}
	}
	var out strings.Builder
	for _, text := range shown {
		name := text.All().File()
		if trail := text.All().Trail(); text.File == "" {
			name = strings.TrimSuffix(strings.Join(slices.Insert(trail, 0, name), " › "), ":1")
		}
		if text.All().IsSecret() && text.File == "" {
			out.WriteString("--- " + name + "\n+++ " + name + "\n(a secret, not shown)\n")
			continue
		}
		_, patch, _ := strings.Cut(string(diff.Diff(name, []byte(text.Data), name, []byte(r.edited[text]))), "\n")
		out.WriteString(hideSecrets(patch, text))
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
		if line := parent.Text.Line(parent.Text.LineOf(parent.Start)); line.End-line.Start > longestShown && at.Text.Label != "" {
			return at
		}
		at = parent
	}
}

func hideSecrets(patch string, text *source.Text) string {
	var pairs []string
	for _, secret := range text.All().Secrets() {
		for line := range strings.Lines(secret.String()) {
			if line = strings.TrimSpace(line); len(line) > len("|-") {
				pairs = append(pairs, line, "***")
			}
		}
	}
	var out strings.Builder
	for line := range strings.Lines(strings.NewReplacer(pairs...).Replace(patch)) {
		if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") {
			out.WriteString(line)
		} else {
			out.WriteString(line[:1] + redact.Line(line[1:]))
		}
	}
	return out.String()
}
