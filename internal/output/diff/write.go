package diff

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/internal/program/mco"
)

// changed returns the pools that change, the most disrupted first.
func (r *Report) changed() []Pool {
	pools := slices.DeleteFunc(slices.Clone(r.Pools), func(p Pool) bool { return len(p.Changes) == 0 })
	slices.SortStableFunc(pools, func(a, b Pool) int { return cmp.Compare(b.Action, a.Action) })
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
	unknown := ""
	if len(r.NotCompared) > 0 {
		unknown = " " + say.Count(len(r.NotCompared), "change") + " could not be compared, and may reach nodes."
	}
	switch {
	case len(changed) > 0:
		return fmt.Sprintf("Pools that change: %d of %d (%s).", len(changed), len(r.Pools), strings.Join(parts, ", ")) + unknown
	case unknown != "":
		return "The effect is not known:" + unknown
	}
	return "Nothing changes on any node."
}

func (n NotCompared) place() string {
	if n.Line == 0 {
		return n.File
	}
	return fmt.Sprintf("%s:%d", n.File, n.Line)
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
	if c.Kind == Field || c.Kind == Section || c.Kind == Object || c.Kind == Tuning {
		return c.Name + " " + string(c.Status)
	}
	return string(c.Kind) + " " + c.Name + " " + string(c.Status)
}

// heading is the two lines above a change's hunks. As in a unified diff, they start with --- and +++.
func (c sharedChange) heading() []string {
	place := ""
	if len(c.files) > 1 {
		place = fmt.Sprintf(" (%s:%d, and %s)", c.File, c.Line, say.Count(len(c.files)-1, "more file"))
	} else if c.File != "" {
		place = fmt.Sprintf(" (%s:%d)", c.File, c.Line)
	}
	return []string{"--- " + c.title() + place, strings.TrimSuffix("+++ "+c.Action.String()+": "+c.Reason, ": ")}
}

// lines returns the changes as the lines of a diff, with users' text made inert.
func (b block) lines() []string {
	var lines []string
	for _, c := range b.changes {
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

// Text writes the report for a terminal: each change once, and then what happens to each pool.
func (r *Report) Text(w io.Writer, color bool) error {
	out, changed := bufio.NewWriter(w), r.changed()
	writeLine := func(style, line string) {
		if color && style != "" {
			line = "\x1b[" + style + "m" + line + "\x1b[0m"
		}
		_, _ = out.WriteString(line + "\n")
	}
	for _, b := range blocksOf(changed) {
		writeLine("1", report.Inert("=== "+titleOf(b.pools)+": "+b.verdict()))
		for _, line := range b.reach() {
			writeLine("", "reaches "+report.Inert(line))
		}
		for _, note := range b.notes() {
			writeLine("", "note: "+report.Inert(note))
		}
		for _, line := range b.lines() {
			writeLine(styleOf(line), line)
		}
		writeLine("", "")
	}
	for _, pools := range byVerdict(changed) {
		writeLine("", report.Inert(fmt.Sprintf("%-8s%s: %s", pools[0].Action, titleOf(pools), pools[0].cause())))
	}
	for _, n := range r.NotCompared {
		writeLine("33", "Not compared: "+report.Inert(n.place()+": "+n.Reason))
	}
	writeLine("", r.summary())
	return out.Flush()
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
