package diff

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	unified "github.com/rogpeppe/go-internal/diff"

	"github.com/bootvet/bootvet/internal/text/redact"
	"github.com/bootvet/bootvet/internal/text/source"
)

// headerLines is how many lines the library writes before the first hunk.
const headerLines = 3

// hunks returns a unified diff of two texts, without a header. Lines are
// compared as they are, and masked afterwards, so a changed secret still shows as a change.
func hunks(before, after *source.Text, showSecrets bool) string {
	before, after = cmp.Or(before, &source.Text{}), cmp.Or(after, &source.Text{})
	sizes := fmt.Sprintf("%d bytes, was %d\n", len(after.Data), len(before.Data))
	switch {
	case before.Data == after.Data:
		return ""
	case isBinary(before.Data) || isBinary(after.Data):
		return "binary content differs: " + sizes
	case !showSecrets && (isSecret(before) || isSecret(after)):
		return "secret content differs: " + sizes
	}
	diff := strings.SplitAfterN(string(unified.Diff("", []byte(before.Data), "", []byte(after.Data))), "\n", headerLines+1)[headerLines]
	if showSecrets {
		return diff
	}
	return mask(diff, newMasker(before), newMasker(after))
}

func isBinary(data string) bool { return strings.Contains(data, "\x00") || !utf8.ValidString(data) }

// isSecret reports whether all of a text is a secret.
func isSecret(text *source.Text) bool {
	return text.Data != "" && text.All().IsSecret() && text.Span(len(text.Data)-1, len(text.Data)).IsSecret()
}

func mask(diff string, before, after *masker) string {
	var out strings.Builder
	for line := range strings.Lines(diff) {
		switch line[0] {
		case '@':
			// The library wrote this line, so it has all four numbers.
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d,", &before.line, new(int), &after.line)
			out.WriteString(line)
		case '-':
			out.WriteString("-" + before.next())
		case '+':
			out.WriteString("+" + after.next())
		case ' ':
			before.line++
			out.WriteString(" " + after.next())
		default:
			out.WriteString(line)
		}
	}
	return out.String()
}

// masker gives the lines of a text with their secrets hidden.
type masker struct {
	text *source.Text
	line int
}

func newMasker(text *source.Text) *masker {
	// A key may be anywhere, even in a script, and no one line shows that it is part of one.
	const marker = "PRIVATE KEY"
	for at := 0; ; {
		start := strings.Index(text.Data[at:], marker)
		if start < 0 {
			return &masker{text: text}
		}
		at += start + len(marker)
		if strings.Contains(text.Span(at-len("BEGIN OPENSSH ENCRYPTED "+marker), at).String(), "BEGIN") {
			key, _, _ := strings.Cut(text.Data[at:], "-----END")
			text.Span(at+len(key)-len(strings.TrimLeft(key, " BLOCK-")), at+len(key)).Conceal()
			at += len(key)
		}
	}
}

const hidden = "***"

func (m *masker) next() string {
	line := m.text.Line(m.line)
	m.line++
	if strings.HasPrefix(m.text.Data[line.End:], "\r") {
		line.End++
	}
	part := line.InPart()
	shown := part.String()
	if secrets := part.Secrets(); len(secrets) > 0 && secrets[0].Start < part.End {
		shown = part.Text.Data[part.Start:secrets[0].Start] + hidden
	} else if part.IsSecret() && shown != "" {
		shown = hidden
	} else {
		shown = line.String()
	}
	// A manifest inside a bootstrap.ign has payloads of its own, where encoding hides a secret from the patterns.
	if head, payload, nested := strings.Cut(shown, "data:"); nested && strings.Contains(head, "source") && strings.Contains(payload, "%") {
		shown = head + "data:" + hidden
	}
	// A public key is no secret, and who may log in is what a reviewer must see.
	if !strings.Contains(shown, ".sshAuthorizedKeys[]: ssh-") && !strings.Contains(shown, ".sshAuthorizedKeys[]: ecdsa-") {
		shown = redact.Hide(shown)
	}
	return shown + "\n"
}
