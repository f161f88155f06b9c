package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/validate"
)

// style is an ANSI graphic rendition.
type style string

const (
	bold   style = "1"
	red    style = "1;31"
	yellow style = "1;33"
	blue   style = "1;34"
	green  style = "1;32"
)

func styleOf(severity validate.Severity) style {
	return map[validate.Severity]style{validate.Error: red, validate.Warning: yellow, validate.Info: blue}[severity]
}

type textWriter struct {
	*bufio.Writer
	Options
}

// text writes each finding with an excerpt, and then a summary.
func text(out io.Writer, report *validate.Report, options Options) error {
	w := textWriter{bufio.NewWriter(out), options}
	for _, m := range foldRepeats(report.Findings) {
		w.finding(m.Finding, m.repeats)
	}
	if options.Quiet {
		w.gaps(report.Summary.Gaps())
		return w.Flush()
	}
	w.summary(report.Summary)
	w.nextSteps(report.Findings)
	return w.Flush()
}

func (w textWriter) paint(s style, text string) string {
	if !w.Color {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// line writes one line of prose, which a terminal gets wrapped.
func (w textWriter) line(parts ...string) { w.whole(Wrap(strings.Join(parts, ""), w.Width, "  ")) }

// whole writes one line as it is. The buffer keeps an error for Flush.
func (w textWriter) whole(parts ...string) {
	_, _ = w.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

func (w textWriter) finding(f validate.Finding, repeats []string) {
	e, color := f.Excerpt, styleOf(f.Severity)
	width := max(len(strconv.Itoa(e.First+len(e.Lines)-1)), 2)
	margin := strings.Repeat(" ", width)
	w.line(w.paint(color, fmt.Sprintf("%s[%s]", f.Severity, f.Rule)), w.paint(bold, ": "+Inert(f.Problem)))
	w.whole(margin, w.paint(blue, "--> "), fmt.Sprintf("%s:%d:%d", Inert(f.File), f.Line, f.Column))
	if trail := Inert(strings.Join(f.Within, " › ")); trail != "" {
		if e.Decoded {
			trail += " (decoded)"
		}
		w.whole(Beside(margin+w.paint(blue, " |  "), trail, w.Width))
	}
	w.excerpt(e, margin, color)
	notes := [...]string{
		f.Effect, f.Hint,
		w.listed("it reaches", f.Clusters), w.listed("it is repeated in", f.Copies), w.listed("the same mistake is at", repeats),
	}
	for _, note := range notes {
		if note != "" {
			w.whole(Beside(margin+w.paint(blue, " = "), Inert(note), w.Width))
		}
	}
	w.line()
}

// mostListed is how many clusters, copies or gaps of one cause are named without --verbose.
const mostListed = 10

func (w textWriter) some(items []string) []string {
	if w.Verbose || len(items) <= mostListed {
		return items
	}
	return append(items[:mostListed:mostListed], fmt.Sprintf("and %d more", len(items)-mostListed))
}

// listed returns a note that names the items, or "" if there are none.
func (w textWriter) listed(lead string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return lead + " " + strings.Join(w.some(items), ", ")
}

// excerpt writes the lines around a finding, with carets under the text at fault.
func (w textWriter) excerpt(e validate.Excerpt, margin string, color style) {
	gutter := margin + w.paint(blue, " | ")
	room := w.Width - cells(gutter)
	for i, line := range e.Lines {
		characters, start, end := []rune(line), 0, 0
		if i == 0 {
			start, end = min(e.Start, len(characters)), min(e.Start+e.Width, len(characters))
		}
		characters, start, end = window(characters, start, end, room)
		w.whole(w.paint(blue, fmt.Sprintf("%*d | ", len(margin), e.First+i)), Inert(string(characters)))
		if i > 0 {
			continue
		}
		indent := displayWidth(string(characters[:start]))
		carets := strings.Repeat("^", max(displayWidth(string(characters[:end]))-indent, 1))
		marks, label := strings.Repeat(" ", indent), Inert(e.Label)
		if room < narrowest || label == "" || indent+len(carets)+1+cells(label) <= room {
			w.whole(gutter, marks, w.paint(color, strings.TrimSpace(carets+" "+label)))
			continue
		}
		w.whole(gutter, marks, w.paint(color, carets))
		marks = marks[:max(min(indent, room-cells(label)), 0)]
		w.whole(Beside(gutter+marks, w.paint(color, label), w.Width))
	}
}

// nextSteps names the commands that help with the findings.
func (w textWriter) nextSteps(findings []validate.Finding) {
	fixable := 0
	for _, f := range findings {
		if f.Fixable {
			fixable++
		}
	}
	if fixable > 0 && w.OffersFix {
		w.line(say.Count(fixable, "finding"), " can be fixed with --fix; --diff shows how")
	}
	if len(findings) > 0 {
		w.line("for more on a rule: bootvet explain RULE")
	}
}

func (w textWriter) summary(s validate.Summary) {
	if w.Verbose {
		if s.Config != "" {
			w.line("read ", Inert(s.Config))
		}
		if len(s.Clusters) > 1 {
			for i, c := range s.Clusters {
				w.line("cluster ", Inert(c.Name+assumed(s.Clusters[i:i+1])))
			}
		}
		for _, skipped := range s.Skipped {
			if !skipped.Gap {
				w.line("skipped ", Inert(skipped.File), ": ", Inert(skipped.Reason))
			}
		}
	}
	gaps := s.Gaps()
	w.gaps(gaps)
	for _, note := range s.Notes {
		w.line("note: ", Inert(note))
	}
	if c := s.Changed; c == nil || c.LeftOut == 0 || len(s.Clusters)+s.Files+s.Errors+s.Warnings+len(gaps) > 0 {
		w.line(w.verdict(s, len(gaps)))
	}
	if s.Changed != nil {
		w.line(leftOut(*s.Changed, len(s.Clusters)))
	}
	var hidden []string
	if s.Ignored > 0 {
		hidden = append(hidden, say.Count(s.Ignored, "finding")+" ignored")
	}
	if s.Baselined > 0 {
		hidden = append(hidden, say.Count(s.Baselined, "finding")+" in the baseline")
	}
	if hidden != nil {
		w.line("not shown: ", strings.Join(hidden, ", "))
	}
	if rest := counted(count{s.Infos, "info"}, count{len(s.Skipped) - len(gaps), "skipped file"}); rest != "" && !w.Verbose {
		w.line(rest, ": see --verbose")
	}
}

// leftOut says how many clusters some changes do not reach, beside those that were checked.
func leftOut(c validate.Changed, checked int) string {
	since := ""
	if c.Since != "" {
		since = " since " + Inert(c.Since)
	}
	changes := say.Count(c.Files, "file") + " changed" + since
	if c.Files == 0 {
		changes = "nothing changed" + since
	}
	switch {
	case c.LeftOut == 0:
		return changes + ": no cluster left out"
	case checked == 0:
		return changes + ": no cluster to check, " + strconv.Itoa(c.LeftOut) + " left out"
	}
	return changes + ": " + say.Count(checked, "cluster") + " checked, " + strconv.Itoa(c.LeftOut) + " left out"
}

// verdict returns the line that sums a run up.
func (w textWriter) verdict(s validate.Summary, gaps int) string {
	fresh := ""
	if s.Baselined > 0 {
		fresh = "new "
	}
	found := counted(count{s.Errors, fresh + "error"}, count{s.Warnings, fresh + "warning"})
	color := yellow
	if s.Errors > 0 || s.FailOnGap && gaps > 0 {
		color = red
	}
	scope := " in " + say.Count(s.Files, "file")
	if inside := counted(count{s.Objects, "object"}, count{s.Units, "unit"}, count{s.NodeFiles, "node file"}); inside != "" {
		scope += " (" + inside + ")"
	}
	switch {
	case found == "" && gaps == 0:
		found, color = "no "+fresh+"errors", green
	case found == "" && s.Files == 0:
		found, scope = say.Count(gaps, "gap")+", and no file checked", ""
	case found == "":
		found = say.Count(gaps, "gap") + ", and otherwise no " + fresh + "errors"
	case gaps > 0:
		scope += ", and " + say.Count(gaps, "gap")
	}
	return w.paint(color, found) + scope + Inert(assumed(s.Clusters))
}

type count struct {
	n    int
	noun string
}

// counted lists the counts that are not zero.
func counted(counts ...count) string {
	var parts []string
	for _, c := range counts {
		if c.n > 0 {
			parts = append(parts, say.Count(c.n, c.noun))
		}
	}
	return strings.Join(parts, ", ")
}

// assumed says what target was assumed, as the end of the summary line.
func assumed(clusters []validate.Cluster) string {
	if len(clusters) == 0 {
		return ""
	}
	for _, c := range clusters {
		if c.Target != clusters[0].Target {
			return fmt.Sprintf("; %d clusters, whose targets --verbose lists", len(clusters))
		}
	}
	t := clusters[0].Target
	var parts []string
	if t.OpenShift != "" {
		parts = append(parts, "OpenShift "+t.OpenShift)
	} else if t.OS != "" {
		parts = append(parts, t.OS)
	}
	if t.OpenShift == "" || !strings.Contains(t.Systemd, "..") {
		parts = append(parts, "systemd "+t.Systemd)
	}
	if t.Kubelet != "" && !strings.Contains(t.Kubelet, "..") {
		parts = append(parts, "kubelet "+t.Kubelet)
	}
	if len(clusters) > 1 {
		return fmt.Sprintf("; %d clusters; assumed %s", len(clusters), strings.Join(parts, ", "))
	}
	if clusters[0].Evidence != "" {
		parts = append(parts, clusters[0].Evidence)
	}
	return "; assumed " + strings.Join(parts, ", ")
}
