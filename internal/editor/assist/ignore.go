package assist

import (
	"context"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/rules/ignore"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/validate"
)

// reason stands where the user is to write one. An ignore without any ignores nothing.
const reason = "TODO: say why"

// Ignore returns an open file's text with a comment that ignores one of its findings, which starts at the offset.
// The comment lies outside every value, where it would change what the nodes get. There is no such place in JSON,
// or in a file that is delivered as it is, and the text is then "".
func Ignore(ctx context.Context, w *workspace.Workspace, file workspace.File, f validate.Finding, offset int) (string, error) {
	parsed := source.NewFile(file.Name, file.Text)
	documents, failure := source.Parse(parsed)
	if f.Rule == "" || len(documents) > 0 && documents[0].JSON {
		return "", nil
	}
	lines, at := linesOf(file.Text, offset)
	mark := len(file.Text) - len(parsed.Data)
	if way := source.Descend(documents, offset-mark); failure == nil && len(way) > 1 {
		last := way[len(way)-1]
		start := last.Value.Span()
		if last.Key != nil {
			start = last.Key.Span()
		}
		// An alias leads back to its anchor.
		at = min(at, parsed.LineOf(start.Start)-1)
	} else if spot := locate(lines, at); spot.block != nil {
		at = spot.in.line
	} else {
		at = logicalStart(lines, at)
	}
	commented := withComment(file.Text, lines, at, "# "+ignore.Marker+" "+f.Rule+" "+reason)
	after, err := w.Try(ctx, file.Name, commented)
	if err != nil || !onlyLoses(file.Findings, after, f.Rule) {
		return "", err
	}
	return commented, nil
}

func withComment(text string, lines []line, at int, comment string) string {
	newline := "\n"
	if strings.HasPrefix(text[lines[0].end():], "\r") {
		newline = "\r\n"
	}
	l := lines[at]
	return text[:l.start] + l.text[:l.indent()] + comment + newline + text[l.start:]
}

// onlyLoses reports whether there are fewer findings of the rule afterwards, and none that is new.
func onlyLoses(before, after []validate.Finding, rule string) bool {
	gained := map[string]int{}
	for _, f := range after {
		gained[f.Rule]++
	}
	for _, f := range before {
		gained[f.Rule]--
	}
	return gained[rule] < 0 && !slices.ContainsFunc(after, func(f validate.Finding) bool { return gained[f.Rule] > 0 })
}
