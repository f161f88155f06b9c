package validate

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/fix"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// describer turns a cluster's findings into plain data that holds no secret, and
// no reference to the cluster's texts, so that those can be let go.
type describer struct {
	trees  trees
	masker secret.Masker
	// ends are kept, since all the findings in one long payload have the same.
	ends map[source.Span]position
	helm helmSections
}

func newDescriber(pass *rule.Pass) *describer {
	variables := sync.OnceValue(func() map[string][]source.Word { return variablesOf(pass.Nodes) })
	d := &describer{trees: treesOf(pass.Cluster)}
	d.masker.Variable = func(name string) []source.Word { return variables()[name] }
	return d
}

// variablesOf returns the values that the units give each variable.
func variablesOf(nodes []*node.Node) map[string][]source.Word {
	all := map[string][]source.Word{}
	seen := map[*systemd.Unit]bool{}
	for _, n := range nodes {
		for _, unit := range n.Units() {
			loaded := unit.Newest()
			if seen[loaded] {
				continue
			}
			seen[loaded] = true
			for name, value := range loaded.Variables {
				all[name] = append(all[name], value)
			}
		}
	}
	return all
}

func (d *describer) describe(r rule.Finding) Finding {
	at, secrets := r.At.InFile(), d.masker.Near(r.At, r.Cause)
	mask := func(sentence string) string { return strings.Clone(secrets.Mask(sentence)) }
	f := Finding{
		Rule:     r.Rule.ID,
		Severity: severityNames[r.Severity()],
		Problem:  mask(r.Message),
		Effect:   mask(r.Effect),
		Hint:     mask(r.Hint),
		File:     at.Text.File,
		Within:   []string{},
		Excerpt:  d.excerpt(r.At),
	}
	f.Message = f.Problem
	if f.Effect != "" {
		f.Message += "; " + f.Effect
	}
	trail := r.At.Trail()
	// The place's own trail stays without the template, since fingerprints hash it.
	if template := d.helm.templateAt(at); template != "" {
		trail = slices.Insert(trail, 0, source.Step{Name: template})
	}
	for _, step := range trail {
		step.Name = strings.Clone(secret.Prose(step.Name))
		f.trail = append(f.trail, step)
		f.Within = append(f.Within, step.String())
	}
	f.Excerpt.Label = mask(r.Label)
	f.Line, f.Column = at.Text.Position(at.Start)
	end := min(at.End, at.Text.Line(f.Line).End, at.Start+longestLine)
	f.EndColumn = f.Column + max(utf8.RuneCountInString(at.Text.Span(at.Start, end).String()), 1)
	last := d.endOf(at)
	f.EndLine, f.EndLineColumn = last.line, last.column
	f.Fixable = len(r.Fix) > 0 && !slices.ContainsFunc(r.Fix, func(edit source.Edit) bool { return !fix.IsEditable(edit.At) })
	if f.Fixable {
		f.doubt = doubtOfFix(r.Fault)
		f.Fixable = f.doubt == ""
	}
	if f.Fixable {
		f.Fix = d.edits(r.Fix, secrets)
	}
	f.Fingerprint, f.fingerprints = d.fingerprints(f.Rule, r.At)
	return f
}

type position struct{ line, column int }

// endOf returns the position after a span's last character that is no line end. An empty span has one character.
func (d *describer) endOf(at source.Span) position {
	end, known := d.ends[at]
	if known {
		return end
	}
	length := len(strings.TrimRight(at.String(), "\r\n"))
	end.line, end.column = at.Text.Position(at.Start + length)
	if length == 0 {
		end.column++
	}
	if d.ends == nil {
		d.ends = map[source.Span]position{}
	}
	d.ends[at] = end
	return end
}

// longestLine is the most bytes of a line that an excerpt shows.
const longestLine = 160

func (d *describer) excerpt(at source.Span) Excerpt {
	if at.IsSecret() {
		return Excerpt{}
	}
	at = mostReadable(at)
	number := at.Text.LineOf(at.Start)
	line := at.Text.Line(number)
	if line.Start == line.End && at.Text.Data == "" {
		return Excerpt{}
	}
	e := Excerpt{First: number, Decoded: at.Text.File == ""}
	shown, start := d.window(line, at.Start)
	e.Lines, e.Start = []string{shown}, start
	e.Width = utf8.RuneCountInString(at.Text.Span(at.Start, min(at.End, line.End, at.Start+longestLine)).String())
	e.Width = max(min(e.Width, utf8.RuneCountInString(shown)-start), 1)
	// What a backslash does shows only with the line after it.
	if strings.HasSuffix(line.String(), `\`) && at.End >= line.End && number < at.Text.LineCount() {
		next := at.Text.Line(number + 1)
		shown, _ = d.window(next, next.Start)
		e.Lines = append(e.Lines, shown)
	}
	return e
}

// mostReadable returns the place in the outermost text where its line still reads as a line.
func mostReadable(at source.Span) source.Span {
	for at = at.InPart(); ; {
		parent, exact := at.Up()
		if !exact {
			return at
		}
		parent = parent.InPart()
		line := parent.Text.LineAt(parent.Start)
		escaped := at.Text.Encoding != source.Literal && (at.Text.LineCount() > 1 || at.Text.Encoding == source.Percent)
		if at.Text.Label != "" && (escaped || line.End-line.Start > longestLine) {
			return at
		}
		at = parent
	}
}

// window returns the part of a line around an offset with its secrets hidden,
// and how many characters of that come before the offset.
func (d *describer) window(line source.Span, offset int) (shown string, before int) {
	text := line.Text
	start := max(min(offset-longestLine/3, line.End-longestLine), line.Start)
	end := min(start+longestLine, line.End)
	for start > line.Start && !utf8.RuneStart(text.Data[start]) {
		start--
	}
	for end < line.End && !utf8.RuneStart(text.Data[end]) {
		end++
	}
	shown = string([]rune(d.masker.MaskInPlace(text.Span(start, end))))
	before = utf8.RuneCountInString(text.Span(start, min(offset, end)).String())
	if start > line.Start {
		shown, before = "…"+shown, before+1
	}
	if end < line.End {
		shown += "…"
	}
	return shown, before
}
