package secret

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

// documents finds the secrets that only the entries around them give away, in YAML or JSON that need not parse.
func (s *scanner) documents() {
	if !strings.Contains(s.data, ":") {
		return
	}
	o := outlineOf(s.data)
	// A map's kind, name or path may follow the entry that it speaks for.
	inSecret, secretName, paths := map[int]bool{}, map[int]bool{}, map[int]string{}
	for _, e := range o.entries {
		switch strings.ToLower(e.key) {
		case "kind":
			inSecret[e.siblings] = strings.EqualFold(o.scalar(e), "Secret")
		case "name":
			secretName[e.siblings] = IsName(o.scalar(e))
		case "path":
			paths[e.siblings] = o.scalar(e)
		}
	}
	for _, e := range o.entries {
		switch {
		case isField(e.key, "config"):
			s.contents(o, e, fileRules{hides: "all"})
		case inSecret[e.siblings] && e.key == "metadata":
			for _, inner := range o.below(e) {
				if isField(inner.key, "secret") {
					s.values(o, inner)
				}
			}
		case inSecret[e.siblings] && !besideData.Has(strings.ToLower(e.key)), isSameKey(e.key, "stringData"):
			s.values(o, e)
		case e.key == "secretGenerator":
			for _, inner := range o.below(e) {
				if inner.key == "literals" {
					s.scalar(o, inner)
				}
			}
		case e.key == "value" && secretName[e.siblings]:
			s.scalar(o, e)
		case paths[e.siblings] != "" && slices.Contains([]string{"contents", "content", "append", "inline", "source"}, e.key):
			s.contents(o, e, rulesFor(paths[e.siblings]))
		case e.key != "" && len(o.below(e)) > 0 && e.key != "passwd" && IsName(e.key):
			s.linesBelow(o, e)
		}
	}
	s.anchors(o)
}

// anchors takes the value of each YAML anchor whose alias stands where a secret does.
func (s *scanner) anchors(o *outline) {
	aliases := map[string]bool{}
	for _, e := range s.found {
		name, isAlias := strings.CutPrefix(e.of(s.data), "*")
		if isAlias {
			aliases["&"+name] = true
		}
	}
	for i := 0; i < len(o.entries) && len(aliases) > 0; i++ {
		e, head := o.entries[i], o.head(o.entries[i])
		anchor, _, _ := strings.Cut(head.of(s.data), " ")
		if aliases[anchor] {
			e.value.start = head.start + len(anchor)
			s.values(o, e)
		}
	}
}

// besideData are the keys that hold no secret in a Secret, or in a reference to one. Any other may be a misspelt stringData.
const besideData table.Words = "apiversion kind metadata type immutable name namespace group apigroup version uid " +
	"resourceversion fieldpath fieldpaths key labelselector annotationselector $patch"

// isField reports whether a key is one of fields.tsv, in Ignition's spelling or in Butane's.
func isField(key, in string) bool {
	return slices.ContainsFunc(fields()[in], func(field string) bool { return isSameKey(key, field) })
}

func isSameKey(written, key string) bool {
	return len(written) >= len(key) && strings.EqualFold(strings.ReplaceAll(written, "_", ""), key)
}

// scalarOf returns an entry's value, less its quotes or the | that starts it.
func (s *scanner) scalarOf(o *outline, e entry) extent {
	if head := o.head(e); isBlockHeader(head.of(s.data)) {
		return extent{head.end, e.value.end}.trimmed(s.data, spaces)
	}
	return e.value.trimmed(s.data, spaces+quotes+",")
}

// scalar takes an entry's whole value, unless that only refers to a secret.
func (s *scanner) scalar(o *outline, e entry) {
	value := s.scalarOf(o, e)
	text := value.of(s.data)
	if text != "" && !isReference(text) && !isSetting(text, sure) {
		s.add(value)
	}
}

// values takes the values of a map and leaves its keys, or else takes the value that stands in its place.
func (s *scanner) values(o *outline, e entry) {
	head := o.head(e).of(s.data)
	if head != "" && head[0] != '#' && !opensCollection(head) {
		s.scalar(o, e)
		return
	}
	end := 0
	for _, inner := range o.below(e) {
		if inner.start >= end {
			s.scalar(o, inner)
			end = inner.value.end
		}
	}
}

// contents scans what an entry gives as the content of a file.
func (s *scanner) contents(o *outline, e entry, file fileRules) {
	holders := []entry{e}
	if head := o.head(e).of(s.data); head == "" || opensCollection(head) {
		holders = slices.DeleteFunc(slices.Clone(o.below(e)), func(inner entry) bool {
			return !slices.Contains([]string{"inline", "source", "value", ""}, inner.key) || hasPrefix(o.scalar(inner), "{", "}", "]")
		})
	}
	for _, holder := range holders {
		value := s.scalarOf(o, holder)
		text := value.of(s.data)
		switch {
		case holder.key == "source" && !strings.HasPrefix(text, "data:"):
		case file.hides == "all", file.hides == "unless-pem" && !strings.Contains(text, "BEGIN"):
			s.scalar(o, holder)
		case (file.hides == "settings" || len(file.names) > 0) && holder.key != "" && s.depth < deepest:
			inner := scanner{data: s.data, file: file, depth: s.depth}
			inner.scanDecoded(value, unescape)
			s.found = append(s.found, inner.found...)
		}
	}
}

// linesBelow takes the lines that continue the value of a secret key. Those with keys of their own are a map, as
// below a volume's secret, and hold names.
func (s *scanner) linesBelow(o *outline, e entry) {
	if isBlockHeader(o.head(e).of(s.data)) {
		s.scalar(o, e)
		return
	}
	for _, inner := range o.below(e) {
		if inner.key != "" || opensCollection(o.head(inner).of(s.data)) {
			return
		}
		inner.value = o.head(inner)
		s.scalar(o, inner)
	}
}
