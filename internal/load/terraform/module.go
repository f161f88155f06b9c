// Package terraform renders the templates of a Terraform module: the files that templatefile and template_file read,
// and the heredocs. HCL parses them. The evaluation is done here, since HCL's own keeps no positions, and makes
// all of a string unknown for one unknown part.
package terraform

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Module is the .tf files of one folder. Each is parsed when it is first needed.
type Module struct {
	folder Folder
	files  []*source.Text
	bodies map[*source.Text]*hclsyntax.Body
	// Unparsed has why HCL did not take a file.
	Unparsed map[*source.Text]*render.Error

	declarations map[string]*declaration
	// roots are the words that a reference may start with here: types of resources, and iterators.
	roots map[string]bool
	// typeIn has the file of each optional() in the type of a variable.
	typeIn map[*hclsyntax.FunctionCallExpr]*source.Text
	isSite map[hclsyntax.Expression]bool

	texts    map[string]*source.Text
	parsed   map[*source.Text]parsed
	listings map[[2]string][]string
	spent    int
}

// declaration is a local, or a block that can be referred to.
type declaration struct {
	text  *source.Text
	local hclsyntax.Expression
	block *hclsyntax.Block
	// repeated is set when an override file declares it again.
	repeated bool
}

// NewModule returns the module of some files.
func NewModule(folder Folder, files []*source.Text) *Module {
	return &Module{
		folder:   folder,
		files:    files,
		bodies:   map[*source.Text]*hclsyntax.Body{},
		Unparsed: map[*source.Text]*render.Error{},
		roots:    map[string]bool{},
		typeIn:   map[*hclsyntax.FunctionCallExpr]*source.Text{},
		isSite:   map[hclsyntax.Expression]bool{},
		texts:    map[string]*source.Text{},
		parsed:   map[*source.Text]parsed{},
		listings: map[[2]string][]string{},
	}
}

func (m *Module) blocks(text *source.Text) hclsyntax.Blocks {
	if m.bodies[text] == nil {
		body, err := parseFile(text)
		if err != nil {
			body, m.Unparsed[text] = &hclsyntax.Body{}, err
		}
		m.bodies[text] = body
	}
	return m.bodies[text].Blocks
}

// declared returns all that the module declares, by address.
func (m *Module) declared() map[string]*declaration {
	if m.declarations != nil {
		return m.declarations
	}
	m.declarations = map[string]*declaration{}
	for _, text := range m.files {
		for _, block := range m.blocks(text) {
			m.declareBlock(text, block)
		}
	}
	return m.declarations
}

func (m *Module) declareBlock(text *source.Text, block *hclsyntax.Block) {
	declare := func(address string, d declaration) {
		d.text, d.repeated = text, m.declarations[address] != nil
		m.declarations[address] = &d
	}
	switch labels := block.Labels; {
	case block.Type == "locals":
		for name, local := range block.Body.Attributes {
			declare("local."+name, declaration{local: local.Expr})
		}
	case block.Type == "variable" && len(labels) == 1:
		declare("var."+labels[0], declaration{block: block})
		visit(attribute(block, "type"), func(x hclsyntax.Expression) {
			if optional := callOf(x, "optional"); optional != nil {
				m.typeIn[optional] = text
			}
		})
	case block.Type == "data" && len(labels) == 2:
		declare("data."+labels[0]+"."+labels[1], declaration{block: block})
	case block.Type == "resource" && len(labels) == 2:
		declare(labels[0]+"."+labels[1], declaration{block: block})
		m.roots[labels[0]] = true
	}
	m.declareIterators(block)
}

func (m *Module) declareIterators(block *hclsyntax.Block) {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		m.roots[block.Labels[0]] = true
		if iterator := attribute(block, "iterator"); iterator != nil {
			m.roots[hcl.ExprAsKeyword(iterator)] = true
		}
	}
	for _, inner := range block.Body.Blocks {
		m.declareIterators(inner)
	}
}

// attribute returns the expression of a block's attribute, or nil.
func attribute(block *hclsyntax.Block, name string) hclsyntax.Expression {
	if found := block.Body.Attributes[name]; found != nil {
		return found.Expr
	}
	return nil
}

// attributes returns a block's own attributes in the order in which they are written.
func attributes(block *hclsyntax.Block) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(block.Body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
}

// isBlock reports whether a block is a resource or a data source of a type.
func isBlock(block *hclsyntax.Block, resourceType string) bool {
	return len(block.Labels) == 2 && block.Labels[0] == resourceType
}

// visit calls a function for an expression, which may be nil, and for each one inside it.
func visit(x hclsyntax.Expression, f func(hclsyntax.Expression)) {
	if x == nil {
		return
	}
	_ = hclsyntax.VisitAll(x, func(node hclsyntax.Node) hcl.Diagnostics {
		if inner, ok := node.(hclsyntax.Expression); ok {
			f(inner)
		}
		return nil
	})
}

// within reports whether a node lies in another of the same file.
func within(inner, outer hclsyntax.Node) bool {
	return outer.Range().Start.Byte <= inner.Range().Start.Byte && inner.Range().End.Byte <= outer.Range().End.Byte
}
