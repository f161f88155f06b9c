package diff

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/output/report"
)

// longestComment leaves room under the 65,536 characters that GitHub allows a comment.
const longestComment = 60_000

// mostRows is how many rows of a table a comment has.
const mostRows = 100

// Markdown writes the report for a pull request: tables, and as many of the diffs as fit in a comment.
func (r *Report) Markdown(w io.Writer) error {
	var out strings.Builder
	changed := r.changed()
	out.WriteString("**" + r.summary() + "**\n")
	table := func(heading string, rows int, row func(i int) string) {
		if rows > 0 {
			out.WriteString("\n" + heading + "\n|" + strings.Repeat("---|", strings.Count(heading, "|")-1) + "\n")
		}
		for i := range rows {
			if i == mostRows || out.Len() > longestComment {
				fmt.Fprintf(&out, "| %d more |\n", rows-i)
				break
			}
			out.WriteString("| " + row(i) + " |\n")
		}
	}
	table("| Not compared | Why |", len(r.NotCompared), func(i int) string {
		return cell(r.NotCompared[i].place()) + " | " + cell(r.NotCompared[i].Reason)
	})
	groups := byVerdict(changed)
	table("| Cluster | Pool | Action | Cause |", len(groups), func(i int) string {
		pools, clusters := groups[i], cell(cmp.Or(groups[i][0].place(), "."))
		if len(pools) > 1 {
			clusters = fmt.Sprintf("%d clusters: %s", len(pools), cell(say.List(placesOf(pools))))
		}
		return strings.Join([]string{clusters, cell(pools[0].Name), verdictOf(pools[0].Action, pools), cell(pools[0].cause())}, " | ")
	})
	omitted := 0
	for _, b := range blocksOf(changed) {
		if details := b.details(); out.Len()+len(details) <= longestComment {
			out.WriteString(details)
		} else {
			omitted++
		}
	}
	if omitted > 0 {
		fmt.Fprintf(&out, "\nDiffs left out for length: %d. The text format has them all.\n", omitted)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// longestReach leaves a comment room for the change itself, however large the fleet.
const longestReach = 4_000

func (b block) details() string {
	body := strings.Join(b.lines(), "\n")
	notes := ""
	for _, line := range b.reach() {
		if len(notes)+len(line) <= longestReach {
			notes += "Reaches " + cell(line) + ".\n\n"
		}
	}
	// A note may name a folder or an object.
	for _, note := range b.notes() {
		if len(notes) <= 2*longestReach {
			notes += "Note: " + cell(note) + "\n\n"
		}
	}
	fence := report.Backticks(body, 3)
	return fmt.Sprintf("\n<details>\n<summary><code>%s</code>: %s</summary>\n\n%s%sdiff\n%s\n%s\n\n</details>\n",
		html.EscapeString(report.Inert(titleOf(b.pools))), b.changes[0].Action, notes, fence, body, fence)
}

// cell writes users' text as code in a table, where it can be no link, mention or markup.
func cell(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(report.Inert(text), `\|`, `\ |`), "|", `\|`)
	fence := report.Backticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
