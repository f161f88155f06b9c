package source

import "slices"

// Givers returns the files, other than its template, from which a rendered text has values.
func (t *Text) Givers() (files []*Text) {
	seen := map[*Text]bool{t.Parent.Text: true, nil: true}
	for _, origin := range t.origins {
		if seen[origin.From.Text] {
			continue
		}
		seen[origin.From.Text] = true
		if file := origin.From.InFile().Text; file != t.Parent.Text && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}
