package lsp

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/editor/assist"
	"github.com/bootvet/bootvet/internal/output/report"
)

// withoutLinks is for a message or a title, in which VS Code makes a link of Markdown's syntax for one.
var withoutLinks = strings.NewReplacer("](", "] (")

// render writes remarks as Markdown if the editor prefers that. Users' text is shown as it is in either form.
func render(remarks []assist.Remark, formats []string) markup {
	isMarkdown := len(formats) > 0 && formats[0] == "markdown"
	var sections []string
	for _, r := range remarks {
		parts := []string{r.Title, r.Prose, inert(r.Verbatim)}
		if isMarkdown {
			parts = []string{emphasised(r.Title), escaped(r.Prose), fenced(parts[2])}
		}
		sections = append(sections, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"))
	}
	if isMarkdown {
		return markup{"markdown", strings.Join(sections, "\n\n---\n\n")}
	}
	return markup{"plaintext", strings.Join(sections, "\n\n")}
}

// inert shows the characters that would hide text or turn it around.
func inert(text string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = report.Inert(line)
	}
	return strings.Join(lines, "\n")
}

func emphasised(title string) string {
	if title == "" {
		return ""
	}
	return "**" + escaped(title) + "**"
}

func escaped(prose string) string {
	return strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`, "~", `\~`, "\n#", "\n\\#").Replace(prose)
}

// fenced returns a block of code that nothing in the text can end.
func fenced(text string) string {
	if text == "" {
		return ""
	}
	fence := report.Backticks(text, 3)
	return fence + "text\n" + text + "\n" + fence
}
