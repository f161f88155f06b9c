package source

import "slices"

// Clone returns a copy of a freshly parsed file and its documents that shares
// nothing which changes, at a small part of the cost of parsing it again. It only reads them.
func Clone(t *Text, documents []*Node) (*Text, []*Node) {
	c := cloner{text: &Text{Data: t.Data, File: t.File, BOM: t.BOM}}
	return c.text, c.items(documents)
}

type cloner struct {
	text *Text
	arena
}

func (c *cloner) copy(n *Node) *Node {
	out := c.node()
	*out = *n
	out.in = c.text
	out.more = nil
	out.Fields = c.fields(n.Fields)
	out.Items = c.items(n.Items)
	if shadowed := n.Shadowed(); shadowed != nil {
		out.more = &extras{shadowed: c.fields(shadowed)}
	}
	return out
}

func (c *cloner) fields(fields []Field) []Field {
	out := slices.Clone(fields)
	for i, f := range out {
		out[i] = Field{c.copy(f.Key), c.copy(f.Value)}
	}
	return out
}

func (c *cloner) items(items []*Node) []*Node {
	out := slices.Clone(items)
	for i, item := range out {
		out[i] = c.copy(item)
	}
	return out
}
