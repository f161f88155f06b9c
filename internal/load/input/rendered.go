package input

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// BadTemplate is a fault in the tags of a template of ours, which no value can put right.
const BadTemplate fault.Code = "bad-template"

// rendering is a template, or a heredoc in a file, with all that it produces.
type rendering struct {
	render.Result
	// template is the text that was rendered.
	template source.Span
	// tool is what renders it, such as Helm, for messages.
	tool string
	// as is the name that the output would have, which tells a unit's type. It defaults to the template's own.
	as string
	// separate is set if the output does not belong with the other files of its folder.
	separate bool
}

// OutputName returns a template's name without the endings that only say that it is one, as web.service is for web.service.j2.
func OutputName(name string) string {
	for lists.Get("template.extensions").Has(strings.ToLower(path.Ext(name))) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// addRendering adds what a template produces, and reports whether that is ours. The first variant is part of the
// cluster. Each other one is checked by itself, since it takes the place of the first.
func (l *loader) addRendering(c *Cluster, m member, r rendering) (ours bool) {
	m.as = OutputName(m.name)
	if r.as != "" {
		m.as = r.as
	}
	isPatch := m.partial
	for _, variant := range r.Variants {
		text, partial := render.Fit(variant.Output, r.template)
		if !looksOurs(m, text) {
			continue
		}
		m.partial = m.partial || partial || variant.Skips
		into := c
		if ours || r.separate {
			into = l.clusterBeside(c, ours)
		}
		if into == nil {
			break
		}
		ours = true
		if !isPatch && !partial {
			into.noteWholeOutput(text, variant)
		}
		before := len(into.Faults)
		l.addText(into, m, text, variant.Chosen || partial)
		into.excuseSyntax(before, text, variant, partial)
	}
	return ours
}

func (c *Cluster) noteWholeOutput(text *source.Text, variant render.Variant) {
	if c.wholeOutputs == nil {
		c.wholeOutputs = map[*source.Text][]source.Span{}
	}
	c.wholeOutputs[text] = variant.MayHave
}

// MayRender reports whether real values may always give a key that an item of a list in a template's output lacks:
// a hole stands for lines, or a branch that has the key was passed over by a guess. item is the item's start.
func (c *Cluster) MayRender(item source.Span, key string) bool {
	leftOut, isWhole := c.wholeOutputs[item.Text]
	if !isWhole {
		return true
	}
	written := item.InFile()
	line := written.Text.LineAt(written.Start).String()
	nextItem := "\n" + line[:len(line)-len(strings.TrimLeft(line, " "))] + "- "
	return slices.ContainsFunc(leftOut, func(part source.Span) bool {
		isInLaterItem := part.Text == written.Text && part.Start > written.Start &&
			strings.Contains(written.Text.Data[written.Start:part.Start], nextItem)
		return !isInLaterItem && (strings.Contains(part.String(), key) || bringsLines().MatchString(part.String()))
	})
}

// bringsLines matches a tag that may give any key.
var bringsLines = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(^|%\})\s*\{\{|\{%[-+]?\s*(include|call)\b`) })

// excuseSyntax weighs the faults of syntax that came after the first few, in output that no real values may give.
func (c *Cluster) excuseSyntax(first int, text *source.Text, variant render.Variant, partial bool) {
	kept := c.Faults[:first]
	for _, f := range c.Faults[first:] {
		switch {
		case f.Code != BadSyntax || f.At.Text != text:
		case partial && !text.LooksLikeJSON() && hasTwoKeys(text.LineAt(f.At.Start)):
			f.Doubted(fault.Unsure)
		case partial, text.LooksLikeJSON() && (variant.Chosen || variant.Output.HasHole()):
			// In JSON, whether a comma is due depends on the values.
			c.gap(f.At, "what the template produces does not parse without its values")
			continue
		case variant.Chosen:
			f.Doubted(fault.Unsure)
		}
		kept = append(kept, f)
	}
	c.Faults = kept
}

// hasTwoKeys reports whether a line has a second key after its value, at that key's own indentation. A tag has then
// taken the line break between them, and no lines that a hole stands for can mend that.
func hasTwoKeys(line source.Span) bool { return joinedKeys().MatchString(line.String()) }

var joinedKeys = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[ -]*[\w.-]+: +[^\s"'#][^#]*?  +(- )?[\w.-]+:( |$)`)
})

// addMarked reads a file that does not parse until envsubst or a script has replaced its markers, and reports whether it is one.
func (l *loader) addMarked(c *Cluster, m member, text *source.Text) bool {
	if c.Install || m.installPath != "" || text.File == "" || text.Encoding == source.Rendered || !looksOurs(m, text) {
		return false
	}
	result := render.Markers(text)
	if len(result.Variants) == 0 {
		return false
	}
	fitted, _ := render.Fit(result.Variants[0].Output, text.All())
	if _, err := source.Parse(fitted); err != nil {
		return false
	}
	return l.addRendering(c, m, rendering{Result: result, template: text.All()})
}

// clusterBeside returns a cluster for output that stands by itself. There is none for
// an alternative where only nodes are wanted.
func (l *loader) clusterBeside(c *Cluster, isAlternative bool) *Cluster {
	switch {
	case isAlternative && (l.NodesOnly || l.AsGiven):
		return nil
	case !isAlternative && l.joined:
		return c
	}
	beside := l.newCluster(c.Name)
	beside.Superseded = isAlternative
	beside.outer = c
	return beside
}

// addText adds one output of a template.
func (l *loader) addText(c *Cluster, m member, text *source.Text, chosen bool) {
	if l.addLoose(c, m, text) {
		return
	}
	if s := l.sourceIn(m.name, text); s != nil {
		s.Incomplete = s.Incomplete || chosen
		l.addSource(c, s)
		return
	}
	l.recognise(c, newFile(text, m.installPath), m)
}

// looksOurs is a quick test of a template or its output, so that those of other programs cost little and get no finding.
func looksOurs(m member, text *source.Text) bool {
	return m.named || isLoose(m, text) || looksMeantForNodes(text) || mayBeSource(m.name, text) ||
		strings.Contains(text.Data, "apiVersion:")
}

// noteUnrendered says why a template of ours was not rendered, or not in every way.
func (c *Cluster) noteUnrendered(r rendering) {
	switch err := r.Err; {
	case err == nil:
	case err.Cause == render.PastLimit:
		c.add(config.Limit(err.At, err.Reason))
	case err.Cause == render.NotFollowed:
		c.gap(err.At, err.Reason)
	default:
		c.add(fault.Fault{
			Code:    BadTemplate,
			At:      err.At,
			Outcome: fault.Fails,
			Message: err.Reason,
			Effect:  r.tool + " refuses the template, and produces nothing",
			Hint:    cmp.Or(err.Hint, "check the delimiters, brackets and quotes here and just before"),
		})
	}
}
