package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/bootvet/bootvet/validate"
)

// RuleList writes each rule's id and summary, wrapped to the width if there is one.
func RuleList(out io.Writer, rules []validate.Rule, width int) error {
	longest := 0
	for _, r := range rules {
		longest = max(longest, len(r.ID))
	}
	var list strings.Builder
	for _, r := range rules {
		list.WriteString(Beside(fmt.Sprintf("%-*s", longest+2, r.ID), r.Summary, width) + "\n")
	}
	_, err := io.WriteString(out, list.String())
	return err
}

// Explain writes all that is documented of a rule, with its prose wrapped to the width if there is one.
func Explain(out io.Writer, r validate.Rule, width int) error {
	_, err := io.WriteString(out, wrappedExplanation(r, width))
	return err
}

func explanation(r validate.Rule) string { return wrappedExplanation(r, 0) }

func wrappedExplanation(r validate.Rule, width int) string {
	indent := func(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }
	return fmt.Sprintf("%s\n\n%s\n\nUsual severity: %s\n\nBad:\n\n%s\n\nGood:\n\n%s\n",
		Wrap(r.ID+": "+r.Summary, width, "  "), reflow(r.Explanation, width), r.Severity, indent(r.Bad), indent(r.Good))
}

// ExampleNotation says, in Markdown, how to read a rule's examples.
const ExampleNotation = "An example gives any flags on its first line, then each file under a `-- name --` line. A name that starts\n" +
	"with / is a file on the node, with its mode; a unit's name is a unit. Those two go into one config, example.ign.\n" +
	"␍ is a carriage return, ␛BOM a byte-order mark, and ␛2MB two megabytes of text. ␛UTF16 starts a file that is saved so.\n"

// RulesPage writes the reference of all rules as one page of Markdown.
func RulesPage(out io.Writer, rules []validate.Rule) error {
	_, err := io.WriteString(out, "# Rules\n\n"+ExampleNotation+"\n"+RuleReference(rules, nil))
	return err
}

// RuleReference returns a table of the rules and a section for each, in Markdown.
// found has the findings of bad examples by rule id, and may be nil.
func RuleReference(rules []validate.Rule, found map[string][]validate.Finding) string {
	var page strings.Builder
	page.WriteString("| Rule | Finds |\n|---|---|\n")
	for _, r := range rules {
		fmt.Fprintf(&page, "| [%s](#%s) | %s |\n", r.ID, strings.ReplaceAll(r.ID, "/", ""), prose(r.Summary))
	}
	for _, r := range rules {
		fmt.Fprintf(&page, "\n## %s\n\n%s", r.ID, markdown(r))
		if len(found[r.ID]) == 0 {
			continue
		}
		page.WriteString("\nThe bad example gives:\n\n```text\n")
		for _, f := range found[r.ID] {
			page.WriteString(asLine(f) + "\n")
		}
		page.WriteString("```\n")
	}
	return page.String()
}

func markdown(r validate.Rule) string {
	return fmt.Sprintf("%s.\n\n%s\n\nBad:\n\n```text\n%s\n```\n\nGood:\n\n```text\n%s\n```\n",
		prose(r.Summary), prose(r.Explanation), r.Bad, r.Good)
}

// prose escapes what Markdown would take for markup.
func prose(text string) string {
	return strings.NewReplacer("<", `\<`, "*", `\*`, "|", `\|`, `\`, `\\`, "_", `\_`, "$", `\$`).Replace(text)
}
