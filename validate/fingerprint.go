package validate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/secret"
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

// fingerprints returns the fingerprint to publish, and all by which a baseline may know the finding. Each hashes
// what the finding is about, and nothing of where it is on the page or how it is worded.
//
// Baselines store them, so the set may never lose a member, and does not depend on what package secret hides.
// That only decides which is published: the one that says the most and hashes no secret.
func (d *describer) fingerprints(rule string, at source.Span) (published string, all []string) {
	trail, inPayload := v1Trail(d.trees.trail(at))
	place := slices.Concat([]string{rule}, trail, d.trees.keyPath(at))
	byRule, byPlace := hash(rule), hash(place...)
	published, all = byPlace, []string{byRule, byPlace}
	if e, found := v1ExcerptOf(at, inPayload); found {
		maskings := e.maskings()
		for _, text := range maskings {
			all = append(all, hash(append(place, strings.Trim(text, " \t\"'…"))...))
		}
		if !at.IsSecret() && !v1InPrivateKey(at) && !hidesMore(d.masker.MaskInPlace(e.hashed), maskings[0]) {
			published = all[len(all)-len(maskings)]
		}
	}
	if slices.ContainsFunc(place[1:], func(name string) bool { return secret.Prose(name) != name }) {
		published = byRule
	}
	return published, all
}

// descend returns the steps from a document to the place in its file. A template is
// parsed as it stands, as far as it can be, so that its findings are known by what its author wrote.
func (t trees) descend(at source.Span) []source.Field {
	isRendered := at.IsRendered()
	at = at.InFile()
	if _, parsed := t[at.Text]; isRendered && !parsed {
		t[at.Text], _ = source.Parse(at.Text)
	}
	return source.Descend(t[at.Text], at.Start)
}

// trail returns a place's trail with the names that its template has, in place of those that it produces.
func (t trees) trail(at source.Span) []source.Step {
	trail := at.Trail()
	if !at.IsRendered() {
		return trail
	}
	steps := t.descend(at)
	var objects, items []string
	for _, step := range steps {
		if kind := step.Value.Get("kind").Str(); kind != "" && step.Value.Get("metadata") != nil {
			objects = append(objects, strings.TrimSpace(kind+" "+step.Value.Get("metadata", "name").Str()))
			items = nil
		} else if name := cmp.Or(step.Value.Get("path").Str(), step.Value.Get("name").Str()); step.Key == nil && name != "" {
			items = append(items, name)
		}
	}
	for i, step := range trail {
		switch {
		case step.Line == 0 && i < len(objects):
			trail[i].Name = objects[i]
		case step.Line > 0 && i == len(objects) && len(items) > 0:
			// A drop-in is named after its unit.
			trail[i].Name = strings.Join(items, ".d/")
		}
	}
	return trail
}

// keyPath returns the way from a document to the place in its file.
func (t trees) keyPath(at source.Span) (keys []string) {
	for i, step := range t.descend(at) {
		if i == 0 {
			// A document is named in the trail.
			keys = append(keys, "")
		} else if step.Key != nil {
			keys = append(keys, step.Key.Value)
		} else {
			keys = append(keys, cmp.Or(step.Value.Get("path").Str(), step.Value.Get("name").Str(), step.Value.Get("device").Str()))
		}
	}
	return keys
}

func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// hidesMore reports whether one masking of a text has a star where another has a letter or a digit.
func hidesMore(masked, other string) bool {
	stars := []rune(masked)
	for i, r := range []rune(other) {
		if i < len(stars) && stars[i] == '*' && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return true
		}
	}
	return false
}
