package validate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// trees gives the documents of each of a cluster's files.
type trees map[*source.Text][]*source.Node

func treesOf(c *input.Cluster) trees {
	all := make(trees, len(c.Files))
	for _, file := range c.Files {
		all[file.Text] = file.Documents
	}
	return all
}

// fingerprint hashes what a finding is about, and nothing of where it is on the
// page or how it is worded. Baselines store the result, so it may never change.
// It takes the text from the excerpt, where secrets are already hidden.
func (t trees) fingerprint(f *Finding, at source.Span) string {
	trail, inPayload := withoutLines(f.Within)
	parts := append([]string{f.Rule}, trail...)
	at = at.InFile()
	for i, step := range source.Descend(t[at.Text], at.Start) {
		if i == 0 {
			// A document is named in the trail.
			parts = append(parts, "")
		} else if step.Key != nil {
			parts = append(parts, step.Key.Value)
		} else {
			parts = append(parts, cmp.Or(step.Value.Get("path").Str(), step.Value.Get("name").Str(), step.Value.Get("device").Str()))
		}
	}
	if e := f.Excerpt; len(e.Lines) > 0 {
		line := e.Lines[0]
		if characters := []rune(line); !inPayload || strings.Contains(line, "…") {
			line = string(characters[min(e.Start, len(characters)):min(e.Start+e.Width, len(characters))])
		}
		parts = append(parts, strings.Trim(line, " \t\"'…"))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// withoutLines returns a trail without its line numbers, and whether its last step had one.
func withoutLines(within []string) (trail []string, inPayload bool) {
	for _, step := range within {
		name, numbered := strings.CutSuffix(strings.TrimRight(step, "0123456789"), ":")
		if inPayload = numbered; !numbered {
			name = step
		}
		trail = append(trail, name)
	}
	return trail, inPayload
}
