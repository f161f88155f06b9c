package schema

import (
	"cmp"
	"slices"
	"strings"
)

// home is another map of the document's type that has a key.
type home struct {
	// path leads to the map, as storage.files[] does.
	path string
	// From the key, the way there goes out of some maps, and then down into others.
	out, down int
	// via is the key that the way passes last: the one that it comes out of, or goes down into.
	via string
}

// Homes returns the sections of a root that have a key, the shallowest first.
func Homes(root *Type, name string) []string {
	w := walker{Options: Options{Notation: BySection}}
	return sectionsOf(w.homes(name, root))
}

// homes returns the maps that have a key which the present one lacks. Those around it
// come first, since a key is most often indented too far, and then the nearest.
func (w *walker) homes(name string, in *Type) []home {
	search := homeSearch{name: name, nearby: w.Notation == ByIndent}
	search.below(in, home{path: w.path.pattern()}, nil)
	out := 0
	for i, step := range slices.Backward(w.path) {
		if step.IsItem {
			continue
		}
		out++
		around := home{path: w.path[:i].pattern(), out: out, via: step.Key}
		if step.Key != name && step.in.Key(name) != nil {
			search.found = append(search.found, around)
		}
		if !search.nearby {
			search.below(step.in, around, step.in.Key(step.Key))
		}
	}
	slices.SortStableFunc(search.found, func(a, b home) int {
		return cmp.Or(min(a.down, 1)-min(b.down, 1), a.out-b.out, a.down-b.down)
	})
	return search.found
}

type homeSearch struct {
	name string
	// nearby keeps the search to the maps that are a key's own value.
	nearby bool
	found  []home
}

// below looks at the maps under one, but not under the key that was searched before.
func (s *homeSearch) below(t *Type, at home, searched *Key) {
	for _, key := range t.mayNest() {
		inner := key.Type.resolve()
		// An object's status is not the user's to write.
		if searched != nil && key.Name == searched.Name || s.nearby && (inner.Form != Struct || key.Name == "status") {
			continue
		}
		s.visit(inner, at, key.Name)
	}
	if t.elem != nil && !s.nearby {
		s.visit(t.Elem(), at, "*")
	}
}

func (s *homeSearch) visit(t *Type, at home, via string) {
	if t.inner().Form != Struct {
		return
	}
	at.via = via
	at.path = dotted(at.path, via)
	at.down++
	for ; t.Form == List; t = t.Elem() {
		at.path += "[]"
		at.down++
	}
	if t.Key(s.name) != nil {
		s.found = append(s.found, at)
	}
	if !s.nearby {
		s.below(t, at, nil)
	}
}

func (w *walker) moveHint(name string, homes []home) string {
	const mostSections = 3
	nearest := homes[0]
	// Of the maps one level down, such as the platforms, one that is written beside the key is meant.
	isBeside := func(h home) bool { return h.out == 0 && h.down == 1 && w.holder.Get(h.via) != nil }
	if i := slices.IndexFunc(homes, isBeside); i >= 0 && nearest.down > 0 {
		nearest = homes[i]
	}
	switch {
	case w.Notation == ByPath:
		return "it belongs at " + dotted(nearest.path, name) + ": check the nesting"
	case w.Notation == BySection && nearest.path == "":
		return "move it to the top level, above every section"
	case w.Notation == BySection:
		sections := sectionsOf(homes)
		return "move it to [" + strings.Join(sections[:min(len(sections), mostSections)], "] or [") + "]"
	case nearest.down == 0:
		return "move " + name + " out, to the same depth as " + nearest.via
	}
	return "indent " + name + " under " + nearest.via
}

func sectionsOf(homes []home) []string {
	var sections []string
	for _, h := range homes {
		section := strings.ReplaceAll(h.path, "[]", "")
		if section != "" && !slices.Contains(sections, section) {
			sections = append(sections, section)
		}
	}
	return sections
}
