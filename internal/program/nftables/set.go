package nftables

import (
	"net/netip"
	"slices"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// set is a named set or map.
type set struct {
	// datatype is that of the keys, unless they are a concatenation or given by typeof.
	datatype string
	// isVague is set when a placeholder or an included file may give it further flags.
	isVague, hasIntervals, merges bool
}

func (r *reader) declareSet(t *tableState, named, body token) {
	s := &set{isVague: body.inner.hasHole() || t.sets[named.String()] != nil}
	t.sets[named.String()] = s
	var elements token
	hasType := false
	r.block(body, "elements auto-merge", func(w words) {
		r.references(t, w)
		s.isVague = s.isVague || w[0].at.Text != body.at.Text
		// These two need no separator after them.
		for w.at(0).is("auto-merge") || w.at(0).is("elements") && w.at(1).is("=") {
			if w[0].is("elements") {
				elements, w = w.at(2), w.from(2)
			} else {
				s.merges = true
			}
			w = w.from(1)
		}
		switch first := w.at(0); {
		case first.is("type"):
			hasType = true
			r.setType(s, w)
		case first.is("typeof"):
			hasType = true
		case first.is("flags"):
			r.setFlags(s, w)
		case first.is("elements"):
			r.refuse(check.Syntax, w.near(1), "no = follows elements", "write elements = { … }")
		case first.kind == name && !first.isKeyword() && !first.among(lists.Get("soft-keywords")):
			r.refuse(check.Syntax, first.at, first.show()+" is not something that a set holds", "write type, flags or elements")
			s.isVague = true
		}
	})
	if !hasType && !s.isVague {
		r.lacks(max(t.before, r.text), named.at, "the set "+named.show()+" has no type", "add one, as in: type ipv4_addr;")
	}
	if elements.at.Text == body.at.Text {
		r.addElements(s, elements)
	}
}

func (r *reader) setType(s *set, w words) {
	for i := 1; i < len(w); i += 2 {
		if !w[i].isKeyword() && !r.isOneOf(w[i], lists.Get("types"), "a type") {
			return
		}
		if next := w.at(i + 1); !next.is(".") {
			if i == 1 {
				s.datatype = w[i].String()
			}
			if !next.is(":") {
				s.isVague = s.isVague || next.kind != none
				r.ends(w.from(i+1), "the type")
			}
			return
		}
	}
}

func (r *reader) setFlags(s *set, w words) {
	for i := 1; i < len(w); i += 2 {
		s.hasIntervals = s.hasIntervals || w[i].is("interval")
		if !r.isOneOf(w[i], lists.Get("set-flags"), "a flag of a set") {
			s.isVague = true
			return
		}
		if !w.at(i + 1).is(",") {
			s.isVague = s.isVague || i+1 < len(w)
			r.ends(w.from(i+1), "the flags")
			return
		}
	}
}

// interval is an element that stands for several values.
type interval struct {
	start  token
	prefix netip.Prefix
}

func (r *reader) addElements(s *set, list token) {
	if s == nil || r.isAltered {
		s = &set{isVague: true}
	}
	if list.kind != block {
		return
	}
	var prefixes []interval
	for _, key := range r.elements(list, s.datatype) {
		if key.at(1).among("/ -") && key[0].kind == literal && !s.hasIntervals && !s.isVague {
			r.refuse(check.BadValue, key[0].at, "the set has a prefix or a range, but not the flag interval",
				"add to the set: flags interval;")
			return
		}
		if prefix, isPrefix := prefixOf(key); isPrefix {
			prefixes = append(prefixes, interval{key[0], prefix})
		}
	}
	if s.merges || s.isVague || s.datatype == "" {
		return
	}
	slices.SortStableFunc(prefixes, func(a, b interval) int { return a.prefix.Compare(b.prefix) })
	for i := 1; i < len(prefixes); i++ {
		if outer, inner := prefixes[i-1].prefix, prefixes[i].prefix; outer != inner && outer.Overlaps(inner) {
			r.refuse(check.BadValue, prefixes[i].start.at, "the element "+inner.String()+" lies within "+outer.String(),
				"remove it, or add to the set: auto-merge;")
			return
		}
	}
}

// prefixOf reads an address, with or without the length of a prefix.
func prefixOf(key words) (netip.Prefix, bool) {
	address, err := netip.ParseAddr(key[0].String())
	if err != nil || len(key) == 1 {
		return netip.PrefixFrom(address, address.BitLen()), err == nil
	}
	prefix, err := netip.ParsePrefix(key[0].String() + key[1].String() + key.at(2).String())
	return prefix.Masked(), err == nil && len(key) == 3
}

// elements checks a list in braces, and returns the keys that are one value, prefix or range.
func (r *reader) elements(list token, datatype string) (keys []words) {
	var element words
	for i := 0; i <= len(list.inner); i++ {
		switch t := list.inner.at(i); {
		case t.is(";"):
			r.refuse(check.Syntax, t.at, "a semicolon stands among the elements", "separate them with commas")
			return nil
		case t.kind == separator:
		case t.kind != none && !t.is(","):
			element = append(element, t)
		case len(element) > 0:
			if key := r.element(element, datatype); len(key) > 0 {
				keys = append(keys, key)
			}
			element = nil
		}
	}
	return keys
}

func (r *reader) element(w words, datatype string) (key words) {
	if w.at(1).is(":") && datatype == portType && w.at(2).kind == literal {
		// It may be a map's, which is told only by its use.
		return nil
	}
	rest, ok := r.value(w, datatype)
	next := rest.at(0)
	switch {
	case !ok:
		return nil
	case next.kind == literal, next.kind == quoted, next.kind == variable, next.kind == name && !next.isKeyword() && !next.is("last"):
		r.refuse(check.Syntax, next.at, "no comma stands before "+next.show(), "separate the elements with commas")
		return nil
	}
	return w[:len(w)-len(rest)]
}
