package gotemplate

import (
	"strings"
	"text/template/parse"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Variables returns the values that a template of the chart reads, in whichever branch.
func (c *Chart) Variables(name string) render.Variables {
	found := variables{Variables: render.Variables{Bound: map[string]bool{"Values": true}}}
	if f := c.parse(name).file; f != nil {
		found.text = f.text
		found.walk(f.root)
	}
	return found.Variables
}

type variables struct {
	render.Variables
	text *source.Text
}

func (v *variables) walk(node parse.Node) {
	switch n := node.(type) {
	case *parse.ListNode:
		for i := 0; n != nil && i < len(n.Nodes); i++ {
			v.walk(n.Nodes[i])
		}
	case *parse.PipeNode:
		for i := 0; n != nil && i < len(n.Cmds); i++ {
			for _, arg := range n.Cmds[i].Args {
				v.walk(arg)
			}
		}
	case *parse.ActionNode:
		v.walk(n.Pipe)
	case *parse.TemplateNode:
		v.walk(n.Pipe)
	case *parse.IfNode:
		v.walkBranch(n.BranchNode)
	case *parse.RangeNode:
		v.walkBranch(n.BranchNode)
	case *parse.WithNode:
		v.walkBranch(n.BranchNode)
	case *parse.StringNode:
		// It may be a key that dict or set makes.
		v.Bound[n.Text] = true
	case *parse.FieldNode:
		v.note(n.Ident, n.Pos)
	case *parse.VariableNode:
		v.note(n.Ident[1:], n.Pos)
	}
}

func (v *variables) walkBranch(n parse.BranchNode) {
	v.walk(n.Pipe)
	v.walk(n.List)
	v.walk(n.ElseList)
}

// note adds a chain of fields. Those of Helm's own objects start with a capital, and are left out.
func (v *variables) note(fields []string, position parse.Pos) {
	if len(fields) == 0 || fields[0] != "Values" && fields[0][:1] != strings.ToLower(fields[0][:1]) {
		return
	}
	// The parser's position is that of the first field or of the second.
	written := "." + strings.Join(fields, ".")
	around := v.text.Span(int(position)-len(fields[0])-1, int(position)+len(written))
	start := strings.Index(around.String(), written)
	if start < 0 {
		return
	}
	var read render.Read
	for _, field := range fields {
		read.Names = append(read.Names, around.Slice(start+1, start+1+len(field)))
		start += 1 + len(field)
	}
	v.Reads = append(v.Reads, read)
}
