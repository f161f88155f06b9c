package diff

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	unified "github.com/rogpeppe/go-internal/diff"

	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// headerLines is how many lines the library writes before the first hunk.
const headerLines = 3

// hunks returns a unified diff of two texts, without a header.
func hunks(before, after *source.Text, showSecrets bool) string {
	before, after = cmp.Or(before, &source.Text{}), cmp.Or(after, &source.Text{})
	sizes := fmt.Sprintf("%d bytes, was %d\n", len(after.Data), len(before.Data))
	switch {
	case before.Data == after.Data:
		return ""
	case isBinary(before.Data) || isBinary(after.Data):
		return "binary content differs: " + sizes
	case !showSecrets && (secret.IsWhole(before) || secret.IsWhole(after)):
		return "secret content differs: " + sizes
	}
	diff := strings.SplitAfterN(string(unified.Diff("", []byte(before.Data), "", []byte(after.Data))), "\n", headerLines+1)[headerLines]
	if showSecrets {
		return diff
	}
	return secret.Hunks(diff, before, after)
}

func isBinary(data string) bool { return strings.Contains(data, "\x00") || !utf8.ValidString(data) }
