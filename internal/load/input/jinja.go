package input

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/folder"
	"github.com/bootvet/bootvet/internal/load/jinja"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// jinjaFiles are the Jinja templates of one group. All are rendered before any is added, since one may be a part of another.
type jinjaFiles struct {
	waiting []jinjaFile
	// included has the files whose text is a part of some output.
	included map[string]bool
	places   map[string]*ansiblePlace
	defined  map[string][]*variableKeys
}

type jinjaFile struct {
	member
	rendering
}

// jinjaSigns are the syntax that shows Jinja in a file whose name does not, and that of a Go template.
var jinjaSigns = sync.OnceValue(func() (signs struct{ statement, expression, goAction *regexp.Regexp }) {
	signs.statement = regexp.MustCompile(`\{%[-+]?\s*(if|for|set|include|import|from|macro|raw|filter)\b`)
	// A lookup, a variable with a filter, a filter with arguments, or an inline if.
	signs.expression = regexp.MustCompile(`\{\{-?\s*(lookup\(|[A-Za-z_][\w.\[\]'"]*\s*\|\s*[a-z][\w.]*\s*(\||-?\}\})|` +
		`[^{}]*\|\s*[a-z][\w.]*\(|[^{}]+\sif\s[^{}]+\selse\s)`)
	signs.goAction = regexp.MustCompile(`\{\{-?\s*([.$]|(if|range|with|include|define|end|hub)\b)`)
	return signs
})

// readUnlessJinja is readUnlessTerraform, but keeps a Jinja template for addJinja and returns nil for it.
func (l *loader) readUnlessJinja(c *Cluster, m member) *source.Text {
	// Without its variables, a template that a walk comes upon would describe a node that nobody has.
	if m.installPath != "" || m.name == Stdin || (l.NodesOnly || l.AsGiven) && !m.named {
		return l.readUnlessTerraform(c, m)
	}
	isNamedSo := jinja.IsNamed(m.name)
	if isNamedSo || l.roleOf(m.name) != "" {
		// One that cannot be read takes the usual way, which says why.
		text, _ := ReadText(l.FS, m.name)
		if text != nil && (isNamedSo || hasBraces(text)) && l.renderJinja(c, m, text, isNamedSo) {
			return nil
		}
		return l.readUnlessTerraform(c, m)
	}
	text := l.readUnlessTerraform(c, m)
	if text != nil && showsJinja(m, text) && l.renderJinja(c, m, text, false) {
		return nil
	}
	return text
}

func hasBraces(text *source.Text) bool {
	return strings.Contains(text.Data, "{{") || strings.Contains(text.Data, "{%") || strings.HasPrefix(text.Data, jinja.Header)
}

// hasOwnDelimiters reports whether statements open with a doubled brace, as where the output is itself a template.
func hasOwnDelimiters(text *source.Text) bool { return strings.Contains(text.Data, "{{%") }

// showsJinja reports whether a file has Jinja's syntax, and not as data: a manifest that parses may carry another program's template.
func showsJinja(m member, text *source.Text) bool {
	if !hasBraces(text) || hasOwnDelimiters(text) || !isOurTemplate(m, text) {
		return false
	}
	if !jinjaSigns().statement.MatchString(text.Data) && !jinjaSigns().expression.MatchString(text.Data) {
		return false
	}
	documents, err := source.Parse(newFile(source.NewFile(m.name, text.Data), "").Text)
	return err != nil || len(documents) != 0 && !documents[0].Is(source.Map)
}

// isOurTemplate leaves out what only quotes a manifest, as a playbook or a script does.
func isOurTemplate(m member, text *source.Text) bool {
	m = withOutputName(m)
	switch {
	case lists.Get("foreign.extensions").Has(strings.ToLower(path.Ext(m.as))), strings.HasPrefix(text.Data, "#!"):
		return false
	case m.named, startsLine(text.Data, "apiVersion:"), mayBeSource(m.name, text), claimOf(m.as) == claimsIgnition:
		return true
	}
	return looksOurs(m, text) && !strings.Contains(text.Data, "apiVersion:")
}

// renderJinja reports whether a file is dealt with as Jinja. isNamedSo says that it can be nothing else.
func (l *loader) renderJinja(c *Cluster, m member, text *source.Text, isNamedSo bool) bool {
	isOurs := isOurTemplate(m, text)
	mayIncludeOurs := claimOf(OutputName(m.name)) != claimsNothing && strings.Contains(text.Data, "include")
	if !isOurs && (!isNamedSo || !mayIncludeOurs) {
		if isNamedSo {
			c.skip(m.name, notOurs)
		}
		return isNamedSo
	}
	place := l.ansiblePlaceOf(m.name)
	r := rendering{template: text.All(), tool: "Jinja", separate: true}
	if path.Ext(OutputName(m.name)) == "" && startsLine(text.Data, "apiVersion:") {
		r.as = OutputName(m.name) + ".yaml"
	}
	if place.setsDelimiters(m.name) || hasOwnDelimiters(text) {
		r.Err = &render.Error{At: text.Span(0, 0), Cause: render.NotFollowed, Reason: "the template has delimiters of its own"}
	} else {
		r.Result = renderBest(text, place.whitespace(m.name, text), l.jinjaReader(place), isLoose(withOutputName(m), text))
	}
	if r.Err != nil && len(r.Variants) == 0 && !isNamedSo && jinjaSigns().goAction.MatchString(text.Data) {
		return false
	}
	if !isOurs {
		r.Err = nil
	}
	l.jinja.noteIncluded(r.Result, text)
	l.jinja.waiting = append(l.jinja.waiting, jinjaFile{m, r})
	return true
}

func withOutputName(m member) member {
	m.as = OutputName(m.name)
	return m
}

// renderBest renders by the first of the settings under which the most output parses, since its author has seen it work.
func renderBest(text *source.Text, settings []jinja.Whitespace, read jinja.Reader, isUnit bool) render.Result {
	var best render.Result
	fewest := 0
	for i, whitespace := range settings {
		result := jinja.Render(text, jinja.Options{Whitespace: whitespace, Read: read})
		if isUnit || len(result.Variants) == 0 || result.Err != nil && result.Err.Cause == render.PastLimit {
			return result
		}
		broken := weighSyntax(&result, text)
		if i == 0 || broken < fewest {
			best, fewest = result, broken
		}
		if broken == 0 {
			break
		}
	}
	return best
}

// weighSyntax counts the variants that do not parse, and keeps one for each fault. It takes away the excuse of
// a choice from YAML that is broken in its first form, or with no part left out, since that is the fault of a branch.
func weighSyntax(result *render.Result, template *source.Text) (broken int) {
	var kept []render.Variant
	places := map[source.Span]int{}
	for i, variant := range result.Variants {
		text, _ := render.Fit(variant.Output, template.All())
		if _, err := source.Parse(newFile(text, "").Text); err != nil {
			broken++
			variant.Chosen = variant.Chosen && (text.LooksLikeJSON() || i > 0 && variant.Skips)
			at := err.At.Slice(0, 1).InFile()
			if first, seen := places[at]; seen {
				kept[first].Chosen = kept[first].Chosen && variant.Chosen
				continue
			}
			places[at] = len(kept)
		}
		kept = append(kept, variant)
	}
	result.Variants = kept
	return broken
}

func (j *jinjaFiles) noteIncluded(result render.Result, own *source.Text) {
	if j.included == nil {
		j.included = map[string]bool{}
	}
	last := own
	for _, variant := range result.Variants {
		for _, piece := range variant.Output {
			if from := piece.From.Text; from != last && from != nil && piece.Kind == render.Copied && from.File != own.File {
				j.included[path.Clean(from.File)], last = true, from
			}
		}
	}
}

// jinjaReader returns what finds a template's includes and lookups, inside the repository alone.
func (l *loader) jinjaReader(place *ansiblePlace) jinja.Reader {
	files := map[string]*source.Text{}
	return func(kind, name string, from *source.Text) *source.Text {
		if path.IsAbs(name) {
			return nil
		}
		above := l.foldersAbove(place.folder)
		top := above[len(above)-1]
		folders := []string{path.Dir(from.File)}
		for _, folder := range above {
			folders = append(folders, path.Join(folder, kind+"s"), folder)
		}
		for _, folder := range folders {
			found := path.Join(folder, name)
			if files[found] == nil && isInside(l.FS, top, found) {
				files[found], _ = readRegular(l.FS, found)
			}
			if files[found] != nil {
				return files[found]
			}
		}
		return nil
	}
}

// addJinja adds what the group's templates produce. A file that another includes is judged there.
func (l *loader) addJinja(c *Cluster) {
	for _, file := range l.jinja.waiting {
		if l.jinja.included[path.Clean(file.name)] {
			l.noteMisspelt(c, file.name, jinja.Variables(file.template.Text))
			continue
		}
		isOurs := l.addRendering(c, file.member, file.rendering)
		if isOurs {
			l.noteMisspelt(c, file.name, jinja.Variables(file.template.Text))
		}
		c.noteUnrendered(file.rendering)
		if !isOurs && file.Err == nil {
			c.skip(file.name, notOurs)
		}
	}
	for name := range l.jinja.included {
		c.borrow(name, true)
	}
	l.jinja.waiting = nil
}

// isInside reports whether a file lies below a folder, and is reached by no link that leads out of it.
func isInside(fsys fs.FS, top, name string) bool {
	outer, err := folder.At(top)
	if err == nil {
		_, err = confined{fsys, top}.Stat(outer.Relative(name))
	}
	return err == nil
}
