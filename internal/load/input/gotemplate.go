package input

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/load/gotemplate"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var (
	// goAction matches the start of an action that only a Go template has: one with a field, a variable or an end.
	goAction = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{\{-?\s*(end\b|\$\w+ *:=|([a-z][\w "$,:=(/.-]*[ (])?\$?\.([A-Za-z]| *[|}]))`)
	})
	// goBlock matches a line that starts with one of its keywords.
	goBlock = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*\{\{-?\s*((if|range|with|define) |end\s*-?\}\})`)
	})
	// goValue matches a key whose value starts with a field, where no unit or script can have meant the braces.
	goValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w"./ -]+: +\{\{-?\s*\.[A-Za-z]`) })
)

// endings returns the endings of a name, as in a.yaml.tmpl or a.tmpl.yaml.
func endings(name string) []string { return strings.Split(strings.ToLower(path.Base(name)), ".")[1:] }

// isNamedForGo reports whether a name is one that Go templates get. Only .gotmpl is theirs alone.
func isNamedForGo(name string) bool {
	return slices.ContainsFunc(endings(name), func(ending string) bool {
		return ending == "gotmpl" || ending == "tmpl" || ending == "tpl" || ending == "template"
	})
}

// addGoTemplates renders the members that are named as templates and are Go's, and returns the others.
func (l *loader) addGoTemplates(c *Cluster, members []member) []member {
	isCandidate := func(m member) bool { return m.installPath == "" && m.chart == nil && isNamedForGo(m.name) }
	if !slices.ContainsFunc(members, isCandidate) {
		return members
	}
	return slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		if !isCandidate(m) || lists.Get("foreign.extensions").Has(path.Ext(OutputName(m.name))) {
			return false
		}
		text, _ := readRegular(l.FS, m.name)
		return text != nil && l.addGoTemplate(c, m, text)
	})
}

// addUnparsedGoTemplate renders a file whose actions keep it from parsing, and reports whether it is a Go template.
func (l *loader) addUnparsedGoTemplate(c *Cluster, m member, text *source.Text, err *source.Error) bool {
	isOwnFile := !c.Install && m.installPath == "" && m.chart == nil && text.File != "" && text.Encoding != source.Rendered
	return isOwnFile && !err.Limit && strings.Contains(text.Data, "{{") && template.Explains(text, err) && l.addGoTemplate(c, m, text)
}

func (l *loader) addGoTemplate(c *Cluster, m member, text *source.Text) bool {
	if l.NodesOnly || l.AsGiven {
		// With none of its data, it would describe a node that nobody has.
		return false
	}
	m.as = OutputName(m.name)
	saysSo := slices.Contains(endings(m.name), "gotmpl")
	if !looksOurs(m, text) || !saysSo && !showsGo(m.name, text.Data) {
		return false
	}
	result := gotemplate.Render(text)
	if err := result.Err; err != nil && err.Cause == render.Refused {
		// A variable that nothing declares may be Prometheus's.
		isSure := saysSo || !strings.Contains(err.At.String(), "$") &&
			(goBlock().MatchString(text.Data) || goValue().MatchString(err.At.String()))
		if !isSure {
			return false
		}
	}
	rendered := rendering{Result: result.Result, template: text.All(), tool: "Go's text/template"}
	if !l.addGoResult(c, m, rendered, result) && result.Err == nil {
		return false
	}
	c.noteUnrendered(rendered)
	return true
}

// showsGo reports whether a file has Go's actions, and no sign that they are for Jinja or for a policy's controller.
func showsGo(name, data string) bool {
	for _, other := range [...]string{"{%", "{{hub", "{{- hub", "object-templates-raw", "{{{"} {
		if strings.Contains(data, other) {
			return false
		}
	}
	isOthers := OutputName(name) != name && !isNamedForGo(name)
	return !isOthers && strings.Contains(data, "{{") && goAction().MatchString(data)
}

// addGoResult adds what a Go template produces. Only what its values give as they stand is part of the cluster.
// Output that takes other values may have more in it than shows here, so all but the first variant are partial.
func (l *loader) addGoResult(c *Cluster, m member, r rendering, result gotemplate.Result) (ours bool) {
	for i, variant := range result.Variants {
		m.partial = m.partial || result.Partial || i > 0
		if i > 0 && m.chart != nil && isForeignMisfit(variant, r.template) {
			continue
		}
		into := c
		if i > 0 || !result.AsGiven {
			if l.NodesOnly || l.AsGiven {
				return true
			}
			into = l.clusterBeside(c, true)
		}
		r.Variants = result.Variants[i : i+1]
		ours = l.addRendering(into, m, r) || ours
	}
	return ours
}

// isForeignMisfit reports whether output has branches that do not fit together, and nothing for nodes. That is no gap.
func isForeignMisfit(variant render.Variant, template source.Span) bool {
	text, _ := render.Fit(variant.Output, template)
	if hasNodeConfig(text) {
		return false
	}
	_, err := source.Parse(text)
	return err != nil
}
