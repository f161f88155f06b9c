package source

import "slices"

// Equal reports whether two trees decode to the same value, to which key order and empty lists and maps are nothing.
func Equal(a, b *Node) bool {
	isScalar := func(n *Node) bool { return n.IsSet() && n.Kind != Map && n.Kind != List }
	if isScalar(a) || isScalar(b) {
		return isScalar(a) && isScalar(b) && a.Value == b.Value
	}
	inA := make(map[string]*Node, len(a.Entries()))
	for _, f := range a.Entries() {
		inA[f.Key.Value] = f.Value
	}
	for _, f := range b.Entries() {
		if !Equal(inA[f.Key.Value], f.Value) {
			return false
		}
		delete(inA, f.Key.Value)
	}
	for _, n := range inA {
		if !Equal(n, nil) {
			return false
		}
	}
	return slices.EqualFunc(a.List(), b.List(), Equal)
}
