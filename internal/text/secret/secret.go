// Package secret decides what is a secret, and hides it in all that bootvet prints.
//
// Loading marks the fields and the files that are secret as a whole, and tells each payload its path. All else is
// found when a part of a text is about to be shown, by reading the text around it. That needs no parser, so it
// works on a file with a syntax error too, and costs nothing where nothing is printed.
package secret

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Hidden is what stands for a secret.
const Hidden = "***"

// Masker hides the secrets of one cluster's texts. It changes none of them. Its zero value is ready to use.
type Masker struct {
	// Variable returns the values that a variable has in any unit. It may be nil.
	Variable func(name string) []source.Word

	blocks    map[block][]extent
	variables map[string]Values
}

// A long text is read in blocks, each with a margin, so that showing one line of it costs little.
const (
	blockSize = 32 << 10
	margin    = 8 << 10
)

type block struct {
	text   *source.Text
	number int
}

// Mask returns the text of a span with Hidden in place of each secret, or of each line of one.
func (m *Masker) Mask(s source.Span) string { return replace(s.String(), m.extents(s), threeStars) }

// MaskInPlace is Mask with a star for each character, so that columns stay.
func (m *Masker) MaskInPlace(s source.Span) string { return replace(s.String(), m.extents(s), stars) }

// Text hides the secrets in a value that has no place in the input, such as a kernel argument or a URL.
func Text(value string) string { return replace(value, scanner{data: value}.scan(), threeStars) }

// Prose hides the secrets in a message or a line of a log, where a colon after "token" starts no value.
func Prose(sentence string) string {
	return replace(sentence, scanner{data: sentence, prose: true}.scan(), threeStars)
}

// IsWhole reports whether all of a text is marked as a secret.
func IsWhole(t *source.Text) bool {
	return t.Data != "" && t.All().IsSecret() && t.Span(len(t.Data)-1, len(t.Data)).IsSecret()
}

// extents returns the secrets in a span, in order and counted from its start.
func (m *Masker) extents(s source.Span) []extent {
	var found []extent
	for at := s.Start; at < s.End; {
		part := s.Text.Span(at, s.End).InPart()
		for _, e := range slices.Concat(marked(part), m.scanned(part), m.inherited(part)) {
			found = append(found, e.moved(at-s.Start-part.Start))
		}
		at += max(part.End-part.Start, 1)
	}
	return merged(found)
}

// marked returns what loading has marked in a span, of its own text or of one around it.
func marked(s source.Span) []extent {
	var found []extent
	for _, mark := range s.Secrets() {
		found = append(found, extent{mark.Start, mark.End})
	}
	if len(found) == 0 && s.IsSecret() {
		return []extent{{s.Start, s.End}}
	}
	return found
}

// scanned returns the secrets that the span's own text shows by its names and forms.
func (m *Masker) scanned(s source.Span) []extent {
	var found []extent
	for number := s.Start / blockSize; number*blockSize < s.End; number++ {
		all := m.block(block{s.Text, number})
		first := sort.Search(len(all), func(i int) bool { return all[i].end > s.Start })
		for _, e := range all[first:] {
			if e.start >= s.End {
				break
			}
			found = append(found, extent{max(e.start, s.Start), min(e.end, s.End)})
		}
	}
	return merged(found)
}

func (m *Masker) block(b block) []extent {
	found, done := m.blocks[b]
	if done {
		return found
	}
	around := b.text.Span(b.number*blockSize-margin, (b.number+1)*blockSize+margin)
	found = scanner{data: around.String(), file: rulesFor(pathOf(b.text))}.scan()
	for i := range found {
		found[i] = found[i].moved(around.Start)
	}
	if m.blocks == nil {
		m.blocks = map[block][]extent{}
	}
	m.blocks[b] = found
	return found
}

// inherited returns all of a span if its whole text is one secret of a text around it, as the value of apiToken is.
// It looks no further out than a unit or a file, of which loading has said whether it is secret.
func (m *Masker) inherited(s source.Span) []extent {
	whole := s.Text.All().Trim()
	for whole.Text.Label == "" && whole.End-whole.Start <= margin {
		outer, exact := whole.Up()
		if !exact {
			break
		}
		whole = outer.InPart()
		if slices.Contains(m.scanned(whole), extent{whole.Start, whole.End}) {
			return []extent{{s.Start, s.End}}
		}
	}
	return nil
}

// pathOf returns the path of the node's file that a text is, or is a part of.
func pathOf(t *source.Text) string {
	for t.Path == "" && t.Encoding == source.Verbatim && !t.Parent.IsZero() {
		t = t.Parent.Text
	}
	return t.Path
}

// extent is a run of bytes in a string.
type extent struct{ start, end int }

func (e extent) moved(by int) extent { return extent{e.start + by, e.end + by} }

func (e extent) of(s string) string { return s[e.start:e.end] }

// trimmed returns the extent without the characters at its ends.
func (e extent) trimmed(s, characters string) extent {
	e.start = e.end - len(strings.TrimLeft(e.of(s), characters))
	e.end = e.start + len(strings.TrimRight(e.of(s), characters))
	return e
}

// merged returns the extents in order, with those that touch made one.
func merged(all []extent) []extent {
	slices.SortFunc(all, func(a, b extent) int { return a.start - b.start })
	apart := all[:0]
	for _, e := range all {
		if n := len(apart); n > 0 && e.start <= apart[n-1].end {
			apart[n-1].end = max(apart[n-1].end, e.end)
		} else if e.start < e.end {
			apart = append(apart, e)
		}
	}
	return apart
}

// replace is the one place where a secret becomes stars. Line ends and indentation stay.
func replace(s string, secrets []extent, with func(secret string) string) string {
	if len(secrets) == 0 {
		return s
	}
	var out strings.Builder
	at := 0
	for _, secret := range secrets {
		for line := range lines(s, secret) {
			line = line.trimmed(s, spaces)
			if line.start < line.end {
				out.WriteString(s[at:line.start] + with(line.of(s)))
				at = line.end
			}
		}
	}
	return out.String() + s[at:]
}

func stars(secret string) string { return strings.Repeat("*", utf8.RuneCountInString(secret)) }

func threeStars(string) string { return Hidden }
