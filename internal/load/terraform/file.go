package terraform

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Folder is where a module lies.
type Folder struct {
	// FS is the repository, outside which nothing is read, and Path the module's folder in it.
	FS   fs.FS
	Path string
	// Read returns a file of FS, or nil.
	Read func(name string) *source.Text
}

// resolve returns the name in FS of a path that the module gives, or "" if it lies outside.
func (f Folder) resolve(name string) string {
	if joined := path.Join(f.Path, name); fs.ValidPath(joined) && !path.IsAbs(name) {
		return joined
	}
	return ""
}

// target is a template, and the call that reads it.
type target struct {
	call *hclsyntax.FunctionCallExpr
	text *source.Text
}

type parsed struct {
	template hclsyntax.Expression
	err      *render.Error
}

func (m *Module) read(name string) *source.Text {
	text, tried := m.texts[name]
	if !tried && name != "" {
		text = m.folder.Read(name)
		m.texts[name] = text
	}
	return text
}

// open returns the file that a call names, or nil. It is not sure if only a part of the name is known.
func (e *evaluator) open(call *hclsyntax.FunctionCallExpr, name value) (text *source.Text, sure bool) {
	if name.isLiteral() {
		text, sure = e.read(e.folder.resolve(name.String())), true
	}
	if call == e.target.call {
		e.elsewhere = sure && text != e.target.text
		text = e.target.text
	}
	if text != nil {
		e.trail.files = append(e.trail.files, text)
	}
	return text, sure
}

// candidates returns the files that a path may name. A hole in its last part stands for any text.
func (m *Module) candidates(name value) []string {
	if name.isLiteral() {
		return []string{m.folder.resolve(name.String())}
	}
	var pattern strings.Builder
	for _, piece := range name.text {
		if piece.Kind == render.Unknown {
			pattern.WriteString("*")
		} else {
			pattern.WriteString(piece.Text)
		}
	}
	folder, base := path.Split(pattern.String())
	if folder == "" || strings.ContainsAny(folder, `*?[\`) || strings.Trim(base, "*") == "" {
		return nil
	}
	matches, _ := fs.Glob(m.folder.FS, m.folder.resolve(pattern.String()))
	return matches
}

func (e *evaluator) fileSet(folder, pattern value, at source.Span) value {
	if !folder.isLiteral() || !pattern.isLiteral() {
		return value{}
	}
	key := [2]string{e.folder.resolve(folder.String()), pattern.String()}
	names, listed := e.listings[key]
	// Each pair of braces multiplies the patterns to try.
	if below, err := fs.Sub(e.folder.FS, key[0]); !listed && err == nil && strings.Count(key[1], "{") <= 2 {
		names, _ = doublestar.Glob(below, path.Clean(key[1]), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		slices.Sort(names)
		e.listings[key] = names
		e.spend(at, 1<<20)
	}
	// The files may be made by a build.
	if len(names) == 0 {
		return value{}
	}
	items := make([]value, len(names))
	for i, name := range names {
		items[i] = computed(name, at)
	}
	set := listOf(items, at)
	set.isSet = true
	return set
}

func (e *evaluator) templateFile(call *hclsyntax.FunctionCallExpr, name, vars value) value {
	text, sure := e.open(call, name)
	if text == nil {
		return value{}
	}
	vars.open = vars.open || !sure
	return e.render(text, vars, true)
}

// templateBlock returns what a template_file block renders. Terraform has rendered a heredoc there once already.
func (e *evaluator) templateBlock(block *hclsyntax.Block, s scope) value {
	given := attribute(block, "template")
	if given == nil {
		return unknown("value", s.span(block))
	}
	vars := objectOf(nil, s.span(block))
	if x := attribute(block, "vars"); x != nil {
		vars = e.evaluate(x, s)
	}
	// Before Terraform 0.12 the variables were a block, and a path that is known in part may name another call's file.
	isGuess := e.target.call != nil && within(e.target.call, given) && !e.evaluate(e.target.call.Args[0], s).isLiteral()
	vars.open = vars.open || len(block.Body.Blocks) > 0 || isGuess
	return e.templateString(e.evaluate(given, s), vars).madeFrom("template_file", vars)
}

func (e *evaluator) templateString(template, vars value) value {
	isTemplate := func(piece render.Piece) bool {
		return piece.Kind != render.Unknown && strings.Contains(piece.Text, "{")
	}
	if !slices.ContainsFunc(template.text, isTemplate) {
		return template
	}
	if whole := template.text[0].From; len(template.text) == 1 && template.String() == whole.Text.Data {
		return e.render(whole.Text, vars, false)
	}
	if !e.spend(template.at, render.PieceSize*template.text.Len()) {
		return value{}
	}
	return e.render(template.text.Text(template.at), vars, false)
}

// render evaluates a template. templatefile asks for every variable in it, even in a branch that is not taken.
func (e *evaluator) render(text *source.Text, vars value, asksForAll bool) value {
	p, done := e.parsed[text]
	if !done {
		p.template, p.err = parseTemplate(text)
		e.parsed[text] = p
	}
	if p.err != nil {
		e.refuse(p.err)
		return value{at: text.All()}
	}
	if e.err == nil {
		e.err = e.run.Enter(text.Span(0, 0))
		defer e.run.Leave()
	}
	if vars.kind != objectKind {
		vars = value{}
	}
	// The user may give a map with other keys than its default has.
	vars.open = vars.open || vars.name != ""
	s := scope{text: text, passed: &vars}
	if asksForAll && e.spend(text.Span(0, 0), len(text.Data)) {
		for _, t := range p.template.Variables() {
			e.passed(t.RootName(), s, spanOf(text, t[0].SourceRange()))
		}
	}
	return e.evaluate(p.template, s)
}

type noFiles struct{}

func (noFiles) Open(string) (fs.File, error) { return nil, fs.ErrNotExist }
