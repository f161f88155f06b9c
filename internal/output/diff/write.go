package diff

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/internal/program/mco"
)

// changed returns the pools that change, the most disrupted first.
func (r *Report) changed() []Pool {
	pools := slices.DeleteFunc(slices.Clone(r.Pools), func(p Pool) bool { return len(p.Changes) == 0 })
	slices.SortStableFunc(pools, func(a, b Pool) int { return int(b.Action) - int(a.Action) })
	return pools
}

func (r *Report) summary() string {
	var counts [mco.Refused + 1]int
	changed := r.changed()
	for _, pool := range changed {
		counts[pool.Action]++
	}
	var parts []string
	for action, count := range slices.Backward(counts[:]) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, mco.Action(action)))
		}
	}
	if len(changed) == 0 && len(r.Unread) > 0 {
		return "Nothing changes in the files that were compared."
	} else if len(changed) == 0 {
		return "Nothing changes on any node."
	}
	return fmt.Sprintf("Pools that change: %d of %d (%s).", len(changed), len(r.Pools), strings.Join(parts, ", "))
}

func (p Pool) title() string {
	if p.Cluster == "." {
		return p.Name
	}
	return p.Cluster + " › " + p.Name
}

// cause names the change that decides the pool's action.
func (p Pool) cause() string {
	cause := p.Changes[0].title()
	if len(p.Changes) > 1 {
		cause += fmt.Sprintf(", and %d more", len(p.Changes)-1)
	}
	return cause
}

func (c Change) title() string {
	if c.Kind == Field || c.Kind == Section || c.Kind == Object {
		return c.Name + " " + string(c.Status)
	}
	return string(c.Kind) + " " + c.Name + " " + string(c.Status)
}

// heading is the two lines above a change's hunks. As in a unified diff, they start with --- and +++.
func (c Change) heading() []string {
	place := ""
	if c.File != "" {
		place = fmt.Sprintf(" (%s:%d)", c.File, c.Line)
	}
	return []string{"--- " + c.title() + place, strings.TrimSuffix("+++ "+c.Action.String()+": "+c.Reason, ": ")}
}

// lines returns a pool's changes as the lines of a diff, with users' text made inert.
func (p Pool) lines() []string {
	var lines []string
	for _, c := range p.Changes {
		lines = append(lines, c.heading()...)
		for line := range strings.Lines(c.Diff) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	for i, line := range lines {
		lines[i] = report.InertLine(line)
	}
	return lines
}

const notCompared = "Not compared, as it is a template or did not parse: "

// Text writes the report for a terminal: each pool's diff, and then what happens to each.
func (r *Report) Text(w io.Writer, color bool) error {
	out, changed := bufio.NewWriter(w), r.changed()
	writeLine := func(style, line string) {
		if color && style != "" {
			line = "\x1b[" + style + "m" + line + "\x1b[0m"
		}
		_, _ = out.WriteString(line + "\n")
	}
	for _, pool := range changed {
		writeLine("1", report.Inert("=== "+pool.title()+": "+pool.verdict()))
		for _, note := range pool.Notes {
			writeLine("", "note: "+report.Inert(note))
		}
		for _, line := range pool.lines() {
			writeLine(styleOf(line), line)
		}
		writeLine("", "")
	}
	for _, pool := range changed {
		writeLine("", report.Inert(fmt.Sprintf("%-8s%s: %s", pool.Action, pool.title(), pool.cause())))
	}
	for _, file := range r.Unread {
		writeLine("", notCompared+report.Inert(file))
	}
	writeLine("", r.summary())
	return out.Flush()
}

func (p Pool) verdict() string {
	if p.Release == "" {
		return p.Action.String()
	}
	return p.Action.String() + " on OpenShift " + p.Release
}

func styleOf(line string) string {
	switch {
	case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
		return "1"
	case strings.HasPrefix(line, "-"):
		return "31"
	case strings.HasPrefix(line, "+"):
		return "32"
	case strings.HasPrefix(line, "@@"):
		return "36"
	}
	return ""
}

// longestComment leaves room under the 65,536 characters that GitHub allows a comment.
const longestComment = 60_000

// mostUnread is how many files that were not compared a comment names.
const mostUnread = 20

// Markdown writes the report for a pull request: a table, and as many of the diffs as fit in a comment.
func (r *Report) Markdown(w io.Writer) error {
	var out strings.Builder
	changed := r.changed()
	out.WriteString("**" + r.summary() + "**\n")
	for _, file := range r.Unread[:min(len(r.Unread), mostUnread)] {
		out.WriteString("\n" + notCompared + cell(file) + "\n")
	}
	if len(changed) > 0 {
		out.WriteString("\n| Cluster | Pool | Action | Cause |\n|---|---|---|---|\n")
	}
	for i, pool := range changed {
		if out.Len() > longestComment {
			fmt.Fprintf(&out, "| %d more | | | |\n", len(changed)-i)
			break
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", cell(pool.Cluster), cell(pool.Name), pool.verdict(), cell(pool.cause()))
	}
	omitted := 0
	for _, pool := range changed {
		if details := pool.details(); out.Len()+len(details) <= longestComment {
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

func (p Pool) details() string {
	body := strings.Join(p.lines(), "\n")
	notes := ""
	for _, note := range p.Notes {
		notes += "Note: " + report.Inert(note) + ".\n\n"
	}
	fence := backticks(body, 3)
	return fmt.Sprintf("\n<details>\n<summary><code>%s</code>: %s</summary>\n\n%s%sdiff\n%s\n%s\n\n</details>\n",
		html.EscapeString(report.Inert(p.title())), p.Action, notes, fence, body, fence)
}

// cell writes users' text as code in a table, where it can be no link, mention or markup.
func cell(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(report.Inert(text), `\|`, `\ |`), "|", `\|`)
	fence := backticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// backticks returns a run of at least that many, which the text does not hold.
func backticks(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		run++
		if c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
