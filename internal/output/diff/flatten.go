package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/secret"
	"github.com/bootvet/bootvet/internal/text/source"
)

// canonical writes a tree so that two are equal if they decode to the same value: keys
// sorted, and empty lists and maps left out.
func canonical(n *source.Node) string { return flatten(n, nil).Data }

// flatten writes a tree as one line for each value, which stays a secret if the masker takes it for one.
func flatten(n *source.Node, masker *secret.Masker) *source.Text {
	out := secret.Builder{Masker: masker}
	var visit func(path string, n *source.Node)
	visit = func(path string, n *source.Node) {
		byKey := func(a, b source.Field) int { return cmp.Compare(a.Key.Value, b.Key.Value) }
		for _, f := range slices.SortedFunc(slices.Values(n.Entries()), byKey) {
			visit(strings.TrimPrefix(path+"."+f.Key.Value, "."), f.Value)
		}
		for _, item := range n.List() {
			name := cmp.Or(item.Get("path").Str(), item.Get("name").Str(), item.Get("device").Str(), item.Get("label").Str())
			visit(path+"["+name+"]", item)
		}
		if !n.IsSet() || n.Kind == source.Map || n.Kind == source.List {
			return
		}
		if path != "" {
			out.WriteString(path + ": ")
		}
		out.WriteValue(n)
		if path != "" {
			out.WriteString("\n")
		}
	}
	visit("", n)
	return out.Text()
}
