package source

import "github.com/go-json-experiment/json/jsontext"

// AppendJSON appends the value as compact JSON, keys in their written order.
func (n *Node) AppendJSON(out []byte) []byte {
	switch {
	case !n.IsSet():
		return append(out, "null"...)
	case n.Kind == String:
		// Invalid UTF-8 is the only error, and is replaced.
		out, _ = jsontext.AppendQuote(out, n.Value)
		return out
	case n.Kind == Map:
		out = append(out, '{')
		for i, f := range n.Fields {
			if i > 0 {
				out = append(out, ',')
			}
			out = f.Value.AppendJSON(append(f.Key.AppendJSON(out), ':'))
		}
		return append(out, '}')
	case n.Kind == List:
		out = append(out, '[')
		for i, item := range n.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.AppendJSON(out)
		}
		return append(out, ']')
	}
	return append(out, n.Value...)
}
