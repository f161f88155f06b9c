package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Document is one call of one template, or one heredoc, before it is rendered.
type Document struct {
	// In is the .tf file.
	In *source.Text
	// Template is all of a file that the call reads, or else the expression.
	Template source.Span
	// IsFile is set for the former.
	IsFile bool
	// Indirect is set if its text is written elsewhere, as in a local.
	Indirect bool
	// Unit is the name that ignition_systemd_unit gives it, as in a.service or a.service.d/b.conf.
	Unit string
	// ForNodes is set if it goes into a ct_config, and Whole if that has no snippets.
	ForNodes, Whole bool

	site  site
	scope scope
}

// Rendering is all that a document can be.
type Rendering struct {
	render.Result
	// Refusals are what Terraform would stop at, in the template or in one that it takes in.
	Refusals []*render.Error
	// Files are those whose text it holds.
	Files []*source.Text

	holds map[hclsyntax.Expression]bool
	// branches has the inputs that each chosen branch depends on.
	branches map[source.Span]string
}

// Repeats reports whether a place is on a line that an earlier branch has too, under a condition of its own.
// The author then means them to exclude each other, as with is_master and is_worker, though one run took both.
func (r Rendering) Repeats(at source.Span) bool {
	at = at.InFile()
	if at.IsZero() {
		return false
	}
	start := strings.LastIndexByte(at.Text.Data[:at.Start], '\n') + 1
	line, _, _ := strings.Cut(at.Text.Data[start:], "\n")
	line = strings.TrimSpace(line)
	var own string
	innermost := -1
	for b, inputs := range r.branches {
		b = b.InFile()
		if b.Text == at.Text && b.Start <= at.Start && at.Start < b.End && b.Start > innermost {
			own, innermost = inputs, b.Start
		}
	}
	for b, inputs := range r.branches {
		b = b.InFile()
		if b.Text == at.Text && b.End <= innermost && inputs != own && strings.Contains(b.String(), line) {
			return true
		}
	}
	return false
}

// Held is the documents whose text is a part of another's.
type Held map[hclsyntax.Expression]bool

// Add notes those that a rendering holds.
func (h Held) Add(r Rendering) { maps.Copy(h, r.holds) }

// Has reports whether a document is one of them.
func (h Held) Has(d Document) bool { return h[d.site.core] }

// mostInstances bounds the members of for_each and for expressions with which one call is rendered.
const mostInstances = 256

// Documents returns those of some of the module's files.
func (m *Module) Documents(files []*source.Text) []Document {
	var documents []Document
	uses := m.uses(files)
	for _, s := range m.sites(files, uses) {
		for _, in := range m.instances(s) {
			d := Document{In: s.text, Template: in.span(s.core), site: s, scope: in}
			d.ForNodes, d.Whole = uses[s.core] != 0, uses[s.core] == asNode
			d.Indirect = s.reads() == nil && !isHeredoc(s.text, s.core)
			d.Unit = m.unitName(s, in)
			templates, guessed := m.templates(s, in)
			d.ForNodes = d.ForNodes && (!guessed || len(templates) == 0)
			if len(templates) == 0 {
				documents = append(documents, d)
			}
			for _, text := range templates {
				d.Template, d.IsFile = text.All(), true
				documents = append(documents, d)
			}
		}
	}
	return documents
}

// explore evaluates something in as many runs as it takes to make each choice.
func (m *Module) explore(at source.Span, evaluate func(*evaluator) render.Output) render.Result {
	known, entered := options{}, map[branch]bool{}
	return render.Each(at, func(run *render.Run) (render.Output, *render.Error) {
		e := &evaluator{Module: m, run: run, options: known, entered: entered, deciding: map[string]int{}, memo: map[string]*memo{}}
		return evaluate(e), e.err
	})
}

// instances returns a scope for each member of the for_each and the loops around a site.
func (m *Module) instances(s site) []scope {
	scopes := []scope{{text: s.text}}
	expand := func(collection hclsyntax.Expression, bind func(outer scope, key, item value) scope) {
		var expanded []scope
		for _, outer := range scopes {
			at := outer.span(collection)
			seen := map[string]bool{}
			add := func(key, item value) {
				if id := derivedName("each", key, item); !seen[id] && len(expanded) < mostInstances {
					seen[id] = true
					expanded = append(expanded, bind(outer, key, item))
				}
			}
			m.explore(at, func(e *evaluator) render.Output {
				if len(seen) == 0 {
					e.iterate(e.evaluate(collection, outer), at, add)
				}
				return nil
			})
			if len(seen) == 0 {
				add(unknown("each.key", at), unknown("each.value", at))
			}
		}
		scopes = expanded
	}
	if each := attribute(s.block, "for_each"); each != nil && s.block.Type != "locals" && !within(s.core, each) {
		expand(each, func(outer scope, key, item value) scope {
			return outer.with("each", objectOf([]member{{computed("key", key.at), key}, {computed("value", key.at), item}}, key.at))
		})
	}
	for _, loop := range s.loops {
		expand(loop.CollExpr, func(outer scope, key, item value) scope { return outer.with(loop.KeyVar, key).with(loop.ValVar, item) })
		scopes = slices.DeleteFunc(scopes, func(in scope) bool { return !m.mayHold(loop.CondExpr, in) && !within(s.core, loop.CondExpr) })
	}
	return scopes
}

// mayHold reports whether the if of a for expression, which may be nil, can let a member through.
func (m *Module) mayHold(condition hclsyntax.Expression, in scope) (may bool) {
	if condition == nil {
		return true
	}
	m.explore(in.span(condition), func(e *evaluator) render.Output {
		answer := e.truth(e.evaluate(condition, in))
		may = may || answer.holds() || len(answer.because) > 0
		return nil
	})
	return may
}

// templates returns the files that a site may read, and whether their names are known only in part.
func (m *Module) templates(s site, in scope) (texts []*source.Text, guessed bool) {
	call := s.reads()
	if call == nil {
		return nil, false
	}
	m.explore(in.span(call), func(e *evaluator) render.Output {
		given := e.evaluate(call.Args[0], in)
		guessed = guessed || !given.isLiteral()
		for _, name := range m.candidates(given) {
			if text := m.read(name); text != nil && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
		return nil
	})
	return texts, guessed
}

func (m *Module) unitName(s site, in scope) string {
	var steps []string
	for _, x := range [...]hclsyntax.Expression{s.unit, s.dropIn} {
		if x == nil {
			continue
		}
		names := m.explore(in.span(x), func(e *evaluator) render.Output { return e.evaluate(x, in).printed(in.span(x)) })
		if len(names.Variants) == 0 {
			return ""
		}
		steps = append(steps, names.Variants[0].Output.String())
	}
	return strings.Join(steps, ".d/")
}

// Render returns all that a document can be.
func (m *Module) Render(d Document) Rendering {
	r := m.collect(d.Template, func(e *evaluator) value {
		if d.IsFile {
			e.target = target{d.site.reads(), d.Template.Text}
		}
		if d.site.isTemplate {
			return e.templateBlock(d.site.block, d.scope)
		}
		return e.evaluate(d.site.whole, d.scope)
	})
	delete(r.holds, d.site.core)
	if r.Err == nil && len(r.Variants)+len(r.Refusals) == 0 && d.site.reads() != nil && !d.IsFile {
		r.Err = render.NotFollowed.At(d.Template, "the file that this call reads is not known, or not in the repository")
	}
	return r
}

// RenderAlone returns all that a template can be when no call of it is known.
func RenderAlone(text *source.Text) Rendering {
	nowhere := Folder{FS: noFiles{}, Path: ".", Read: func(string) *source.Text { return nil }}
	return NewModule(nowhere, nil).collect(text.All(), func(e *evaluator) value { return e.render(text, value{}, false) })
}

func (m *Module) collect(template source.Span, evaluate func(*evaluator) value) Rendering {
	r := Rendering{holds: map[hclsyntax.Expression]bool{}, branches: map[source.Span]string{}}
	type mistake struct {
		text   *source.Text
		reason string
	}
	refused := map[mistake]bool{}
	read := map[*source.Text]bool{}
	r.Result = m.explore(template, func(e *evaluator) render.Output {
		v := evaluate(e)
		if e.elsewhere {
			return nil
		}
		for _, x := range e.trail.sites {
			r.holds[x] = true
		}
		for _, branch := range e.trail.chosen {
			r.branches[branch.at] = branch.inputs
		}
		for _, text := range e.trail.files {
			if !read[text] {
				read[text] = true
				r.Files = append(r.Files, text)
			}
		}
		for _, err := range e.trail.refusals {
			if key := (mistake{err.At.InFile().Text, err.Reason}); !refused[key] {
				refused[key] = true
				r.Refusals = append(r.Refusals, err)
			}
		}
		return v.text
	})
	return r
}
