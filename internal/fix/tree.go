package fix

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

// change is one difference between two trees. A key that is gained has no old entry, and one that is lost no new one.
type change struct {
	old, now source.Field
	// in is the old map or list that holds it.
	in *source.Node
	// repeats is set for a gain of a key that the map has already.
	repeats bool
}

func (c change) isGain() bool { return c.old.Value == nil }
func (c change) isLoss() bool { return c.now.Value == nil }

// isRename reports whether it is the key that differs. What differs below it is a change of its own.
func (c change) isRename() bool {
	return c.old.Key != nil && c.now.Key != nil && c.old.Key.Value != c.now.Key.Value
}

// written returns where the old or the new side of the change is written.
func (c change) written(side source.Field) source.Span {
	if side.Key != nil && (c.isRename() || c.isGain() || c.isLoss()) {
		return side.Key.Span()
	}
	return side.Value.Span()
}

// differences calls found for each change from one value to another. A value that aliases repeat is compared each time.
func differences(in *source.Node, old, now source.Field, found func(change)) {
	a, b := old.Value, now.Value
	switch {
	case a == nil || b == nil || a.Kind != b.Kind || a.Value != b.Value || len(a.Items) != len(b.Items):
		found(change{old: old, now: now, in: in})
	case a.Kind == source.Map:
		mapDifferences(a, b, found)
	default:
		for i := range a.Items {
			differences(a, source.Field{Value: a.Items[i]}, source.Field{Value: b.Items[i]}, found)
		}
	}
}

func mapDifferences(a, b *source.Node, found func(change)) {
	keyOf := func(f source.Field) string { return f.Key.Value }
	for now, old := range pairs(b.Shadowed(), a.Shadowed(), keyOf) {
		if old == nil {
			found(change{now: *now, in: a, repeats: true})
		}
	}
	if slices.EqualFunc(a.Fields, b.Fields, func(x, y source.Field) bool { return keyOf(x) == keyOf(y) }) {
		for i := range a.Fields {
			differences(a, a.Fields[i], b.Fields[i], found)
		}
		return
	}
	var lost []source.Field
	had := map[string]bool{}
	for old, now := range pairs(a.Fields, b.Fields, keyOf) {
		had[keyOf(*old)] = true
		if now == nil {
			lost = append(lost, *old)
		} else {
			differences(a, *old, *now, found)
		}
	}
	gained := slices.DeleteFunc(slices.Clone(b.Fields), func(f source.Field) bool { return had[keyOf(f)] })
	isTaken := map[*source.Node]bool{}
	for old, now := range pairs(lost, gained, func(f source.Field) string { return spelling.Fold(keyOf(f)) }) {
		if now == nil {
			found(change{old: *old, in: a})
			continue
		}
		isTaken[now.Key] = true
		found(change{old: *old, now: *now, in: a})
		differences(a, source.Field{Value: old.Value}, source.Field{Value: now.Value}, found)
	}
	for _, f := range gained {
		if !isTaken[f.Key] {
			found(change{now: f, in: a})
		}
	}
}

// pairs yields each old thing with the new one that has its key, or nil. Those that share a key pair up in order.
func pairs[T any, K comparable](old, now []T, key func(T) K) iter.Seq2[*T, *T] {
	return func(yield func(*T, *T) bool) {
		if len(old) == 0 {
			return
		}
		waiting := make(map[K][]*T, len(now))
		for i := range now {
			k := key(now[i])
			waiting[k] = append(waiting[k], &now[i])
		}
		for i := range old {
			var match *T
			k := key(old[i])
			if len(waiting[k]) > 0 {
				match, waiting[k] = waiting[k][0], waiting[k][1:]
			}
			if !yield(&old[i], match) {
				return
			}
		}
	}
}

// claimants returns the fixes that are meant to make a change.
func (b *Batch) claimants(c change) []int {
	if !c.isGain() {
		return b.claims.on(c.written(c.old))
	}
	var fixes []int
	for _, found := range b.claims.touching(extent(c.in)) {
		key, _, _ := strings.Cut(strings.TrimLeft(found.inserts, ", \t\r\n"), ":")
		key = strings.TrimSpace(key)
		if key == c.now.Key.Value || key == strconv.Quote(c.now.Key.Value) {
			fixes = append(fixes, found.fix)
		}
	}
	return fixes
}

const (
	sharedText = "other entries share that text, through an anchor or a merge key"
	lostKey    = "the key is already there, and one of the two would be lost"
)

// compareLayer holds an edited text against what it becomes, if it is YAML or JSON.
func (b *Batch) compareLayer(text *source.Text, edited string) {
	old, failure := source.Parse(text)
	if failure != nil {
		return
	}
	now, failure := source.Parse(source.Builtin("", edited))
	if failure != nil || len(now) != len(old) {
		// A text may read as YAML by chance. If it is meant to, the check that follows finds it broken.
		return
	}
	// An alias has the span of its anchor, so a change through one is met twice at one place.
	type shared struct {
		fixes []int
		uses  int
	}
	var order []*shared
	seen := map[source.Span]*shared{}
	for i := range old {
		if !old[i].Is(source.Map) && !old[i].Is(source.List) {
			continue
		}
		differences(nil, source.Field{Value: old[i]}, source.Field{Value: now[i]}, func(c change) {
			if c.isLoss() || c.repeats {
				b.refuse(b.claimants(c), lostKey)
				return
			}
			at := c.written(c.now)
			if seen[at] == nil {
				seen[at] = &shared{}
				order = append(order, seen[at])
			}
			seen[at].uses++
			if len(seen[at].fixes) == 0 {
				seen[at].fixes = b.claimants(c)
			}
		})
	}
	for _, s := range order {
		if s.uses > 1 {
			b.refuse(s.fixes, sharedText)
		}
	}
}
