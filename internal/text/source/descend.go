package source

import "sort"

// Descend returns the entries that hold the offset, from its document down to
// the innermost. A document and a list's item have no key.
func Descend(documents []*Node, offset int) []Field {
	var way []Field
	for n := (&Node{Items: documents}); ; {
		var next Field
		if i := sort.Search(len(n.Items), func(i int) bool { return int(n.Items[i].start) > offset }); i > 0 {
			next.Value = n.Items[i-1]
		} else if i := sort.Search(len(n.Fields), func(i int) bool { return int(n.Fields[i].Key.start) > offset }); i > 0 {
			next = n.Fields[i-1]
		}
		n = next.Value
		if n == nil || offset >= int(n.end) && (next.Key == nil || offset >= int(next.Key.end)) {
			return way
		}
		way = append(way, next)
	}
}
