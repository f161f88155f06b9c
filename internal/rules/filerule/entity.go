package filerule

import (
	"html"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// escaped matches what the escapers of Go, Python and Jinja write.
var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&(?:gt|lt|amp|quot|apos|#34|#39|#43|#x27);`) })

// markupEndings are those of files in which entities belong, with or without tags.
const markupEndings table.Words = ".html .htm .xml .svg .md .js"

var htmlEntity = &rule.Rule{
	ID:       "file/html-entity",
	Severity: fault.Warning,
	Summary:  "A file or a unit has been escaped for HTML",
	Explanation: `A template engine that escapes its output, or a copy from a web page, leaves &gt; in place of >, and &amp; in place
of &. Nothing on the node undoes that. A text that also has the plain character is taken to mean its entities.`,
	Bad:  "\n-- /etc/audit/rules.d/50-delete.rules --\n-a always,exit -F arch=b64 -S unlink -F auid&gt;=1000",
	Good: "\n-- /etc/audit/rules.d/50-delete.rules --\n-a always,exit -F arch=b64 -S unlink -F auid>=1000",
	Check: func(p *rule.Pass) {
		for _, file := range p.Files() {
			if !strings.Contains(file.Text.Data, "&") || markupEndings.Has(path.Ext(file.Path)) || !file.IsText() {
				continue
			}
			if entity, line := firstEntity(file.Text); !entity.IsZero() {
				p.Report(fault.Fault{
					Outcome: fault.Unintended,
					At:      entity,
					Cause:   line,
					Message: file.Path + " has the HTML entity " + say.Quote(entity.String()),
					Effect:  "its program reads that as it stands",
					Hint:    "write " + html.UnescapeString(entity.String()) + " for each, and turn off what escapes the text",
				})
			}
		}
	},
}

// firstEntity returns the first outside comments, in a text that an escaper may have gone over. That leaves no < or >.
func firstEntity(text *source.Text) (entity, itsLine source.Span) {
	if !escaped().MatchString(text.Data) {
		return entity, itsLine
	}
	for line := range text.Lines() {
		content := line.String()
		if strings.HasPrefix(strings.TrimSpace(content), "#") {
			continue
		}
		if strings.ContainsAny(content, "<>") {
			return source.Span{}, source.Span{}
		}
		match := escaped().FindStringIndex(content)
		if match == nil || !entity.IsZero() {
			continue
		}
		// A line that has both, as sed 's/&/&amp;/' does, is about them.
		found := line.Slice(match[0], match[1])
		if !strings.Contains(escaped().ReplaceAllString(content, ""), html.UnescapeString(found.String())) {
			entity, itsLine = found, line
		}
	}
	return entity, itsLine
}
