package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

// site is a place in a .tf file that makes a document.
type site struct {
	text *source.Text
	// core is the heredoc or the call, and whole the expression around it that still edits its text.
	core, whole hclsyntax.Expression
	// block is the outermost one around it, and loops are the for expressions whose variables it sees.
	block *hclsyntax.Block
	loops []*hclsyntax.ForExpr
	// isTemplate is set for the template of a template_file block.
	isTemplate bool
	// unit and dropIn give the names of a unit's content.
	unit, dropIn hclsyntax.Expression
}

// reads returns the call if the site is one that reads a file.
func (s site) reads() *hclsyntax.FunctionCallExpr { return callOf(s.core, "templatefile", "file") }

// use is what ct_config does with an expression.
type use uint8

const (
	// asNode is the content of a config that has no snippets.
	asNode use = 1 << iota
	// asPart is a snippet, or the content that it is added to.
	asPart
)

// uses follows the arguments of each ct_config through the locals and template_file blocks that they name.
func (m *Module) uses(files []*source.Text) map[hclsyntax.Expression]use {
	uses := map[hclsyntax.Expression]use{}
	var mark func(x hclsyntax.Expression, u use)
	mark = func(x hclsyntax.Expression, u use) {
		if x == nil || uses[x]&u != 0 {
			return
		}
		var document hclsyntax.Expression
		visit(x, func(inner hclsyntax.Expression) {
			if document != nil && within(inner, document) {
				return
			}
			uses[inner] |= u
			if isEmbedding(inner) {
				document = inner
			}
			reference, refers := inner.(*hclsyntax.ScopeTraversalExpr)
			if !refers {
				return
			}
			address, _ := addressOf(reference.Traversal)
			if d := m.declared()[address]; d != nil && d.block == nil {
				mark(d.local, u)
			} else if d != nil && isBlock(d.block, "template_file") {
				mark(attribute(d.block, "template"), u)
			}
		})
	}
	for _, text := range files {
		for _, block := range m.blocks(text) {
			switch {
			case isBlock(block, "ct_config") && attribute(block, "snippets") == nil:
				mark(attribute(block, "content"), asNode)
			case isBlock(block, "ct_config"):
				mark(attribute(block, "content"), asPart)
				mark(attribute(block, "snippets"), asPart)
			case block.Type == "module":
				// Modules such as Typhoon's hand these on to ct_config.
				for name, argument := range block.Body.Attributes {
					if name == "snippets" || strings.HasSuffix(name, "_snippets") {
						mark(argument.Expr, asPart)
					}
				}
			}
		}
	}
	return uses
}

// finder looks for the sites in one attribute after another.
type finder struct {
	uses  map[hclsyntax.Expression]use
	sites []site
	// place is what the sites of the attribute have in common, and path the nodes from it to the one at hand.
	place site
	path  []hclsyntax.Node
	// taken has each whole expression that has a site.
	taken map[hclsyntax.Expression]bool
}

func (m *Module) sites(files []*source.Text, uses map[hclsyntax.Expression]use) []site {
	f := finder{uses: uses, taken: map[hclsyntax.Expression]bool{}}
	for _, text := range files {
		for _, block := range m.blocks(text) {
			if slices.Contains([]string{"locals", "data", "resource", "module", "output"}, block.Type) {
				f.search(text, block, block)
			}
		}
	}
	for _, s := range f.sites {
		m.isSite[s.core] = true
	}
	return f.sites
}

func (f *finder) search(text *source.Text, outermost, block *hclsyntax.Block) {
	for _, a := range attributes(block) {
		f.place = site{text: text, block: outermost}
		f.place.isTemplate = isBlock(block, "template_file") && a.Name == "template"
		if isBlock(outermost, "ignition_systemd_unit") && a.Name == "content" {
			f.place.unit = attribute(outermost, "name")
			if block != outermost {
				f.place.dropIn = attribute(block, "name")
			}
		}
		if f.place.isTemplate || f.place.unit != nil {
			f.addAttribute(a.Expr)
		}
		if a.Name != "description" {
			_ = hclsyntax.Walk(a.Expr, f)
		}
	}
	for _, inner := range block.Body.Blocks {
		f.search(text, outermost, inner)
	}
}

// addAttribute adds an attribute that is a document however it is written.
func (f *finder) addAttribute(x hclsyntax.Expression) {
	s := f.place
	s.core, s.whole = x, x
	found := false
	visit(x, func(inner hclsyntax.Expression) {
		if !found && callOf(inner, "file", "templatefile") != nil && !isHeredoc(s.text, x) {
			s.core, found = inner, true
		}
	})
	f.sites = append(f.sites, s)
	f.taken[s.core] = true
	f.taken[x] = true
	f.place = site{text: s.text, block: s.block}
}

// Enter implements hclsyntax.Walker.
func (f *finder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if x, ok := node.(hclsyntax.Expression); ok && !f.taken[x] && f.isCore(x) {
		f.add(x)
	}
	f.path = append(f.path, node)
	return nil
}

// Exit implements hclsyntax.Walker.
func (f *finder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.path = f.path[:len(f.path)-1]
	return nil
}

func isHeredoc(text *source.Text, x hclsyntax.Expression) bool {
	_, isTemplate := x.(*hclsyntax.TemplateExpr)
	return isTemplate && strings.HasPrefix(spanOf(text, x.Range()).String(), "<<")
}

func (f *finder) isCore(x hclsyntax.Expression) bool {
	if encode := callOf(x, "yamlencode", "jsonencode"); encode != nil {
		object, ok := encode.Args[0].(*hclsyntax.ObjectConsExpr)
		return ok && slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
			return keyOf(item) == "variant" || keyOf(item) == "ignition"
		})
	}
	if edit := callOf(x, "format", "replace"); edit != nil {
		reference, refers := edit.Args[0].(*hclsyntax.ScopeTraversalExpr)
		return refers && reference.Traversal.RootName() == "local"
	}
	// A plain file is judged where it lies, unless it is only a part of a node.
	return isHeredoc(f.place.text, x) || callOf(x, "templatefile", "templatestring") != nil ||
		callOf(x, "file") != nil && f.uses[x]&asPart != 0
}

// isEmbedding reports whether an expression makes a document, so that what it takes in is none by itself.
func isEmbedding(x hclsyntax.Expression) bool {
	_, isTemplate := x.(*hclsyntax.TemplateExpr)
	return isTemplate || callOf(x, "templatefile", "yamlencode", "jsonencode") != nil
}

func (f *finder) add(core hclsyntax.Expression) {
	s := f.place
	s.core, s.whole = core, core
	for i := len(f.path) - 1; i >= 0; i-- {
		outer, _ := f.path[i].(hclsyntax.Expression)
		if _, isList := outer.(*hclsyntax.TupleConsExpr); isList && i > 0 {
			around, _ := f.path[i-1].(hclsyntax.Expression)
			if join := callOf(around, "join"); join != nil {
				s.whole = join
				i--
				continue
			}
		}
		edit := callOf(outer, "format", "replace", "chomp", "trimspace")
		if edit == nil || edit.Args[0] != s.whole {
			break
		}
		s.whole = edit
	}
	// Of the parts that are joined, the first stands for all.
	if f.taken[s.whole] {
		s.whole = core
	}
	f.taken[s.whole] = true
	for _, node := range f.path {
		if loop, ok := node.(*hclsyntax.ForExpr); ok && !within(core, loop.CollExpr) {
			s.loops = append(s.loops, loop)
		}
	}
	f.sites = append(f.sites, s)
}
