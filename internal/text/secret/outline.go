package secret

import (
	"slices"
	"sort"
	"strings"
)

// entry is a key of YAML or JSON with its value. A line that has no key is an entry too.
type entry struct {
	key   string
	start int
	// value includes all that lies below the key.
	value extent
	// siblings numbers the map that holds it.
	siblings int
}

// outline is the entries of a text in order, as far as indentation and brackets show them. It never fails.
type outline struct {
	data    string
	entries []entry
	maps    int
}

func outlineOf(data string) *outline {
	o := &outline{data: data}
	o.readIndented()
	o.readBracketed()
	slices.SortStableFunc(o.entries, func(a, b entry) int { return a.start - b.start })
	return o
}

func (o *outline) newMap() int {
	o.maps++
	return o.maps
}

// below returns the entries in an entry's value.
func (o *outline) below(e entry) []entry {
	from := func(at int) int {
		return sort.Search(len(o.entries), func(i int) bool { return o.entries[i].start >= at })
	}
	return o.entries[from(max(e.value.start, e.start+1)):from(max(e.value.end, e.start+1))]
}

// head returns the part of an entry's value that is on the key's own line.
func (o *outline) head(e entry) extent {
	return extent{e.value.start, until(o.data[:e.value.end], e.value.start, "\n")}.trimmed(o.data, spaces)
}

// scalar returns a short value without its quotes or comment.
func (o *outline) scalar(e entry) string {
	text, _, _ := strings.Cut(o.head(e).of(o.data), " #")
	return strings.Trim(text, blanks+quotes+",")
}

// keyAt returns the key that starts a text, and the offset after its colon, which is 0 if there is none.
func keyAt(text string) (key string, end int) {
	start := 0
	if isQuote(byteAt(text, 0)) {
		start = 1
	}
	end = runEnd(text, start, func(c byte) bool { return isNameByte(c) || c == '/' })
	key = text[start:end]
	if start > 0 && byteAt(text, end) != text[0] {
		return "", 0
	}
	end = runEnd(text, end+start, isBlank)
	if key == "" || byteAt(text, end) != ':' || start == 0 && !isSpace(byteAt(text, end+1)) {
		return "", 0
	}
	return key, end + 1
}

// tabWidth makes a line that is wrongly indented with a tab lie below the one above it.
const tabWidth = 64

func (o *outline) readIndented() {
	type level struct{ indent, entry int }
	var open []level
	lastEnd := 0
	// closeFrom ends the entries at an indentation or deeper, and returns the outermost of them.
	closeFrom := func(indent int) level {
		closed := level{indent: -1}
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			closed, open = open[len(open)-1], open[:len(open)-1]
			o.entries[closed.entry].value.end = lastEnd
		}
		return closed
	}
	for l := range lines(o.data, extent{0, len(o.data)}) {
		at := runEnd(o.data, l.start, isBlank)
		if at >= l.end || o.data[at] == '#' {
			continue
		}
		if strings.TrimSpace(l.of(o.data)) == "---" {
			closeFrom(at - l.start)
			continue
		}
		indent := at - l.start + tabWidth*strings.Count(o.data[l.start:at], "\t")
		isItem := strings.HasPrefix(o.data[at:l.end], "- ")
		if isItem {
			closeFrom(indent + 1)
			content := runEnd(o.data, at+1, isBlank)
			indent, at = indent+content-at, content
		}
		key, size := keyAt(o.data[at:l.end])
		e := entry{key: key, start: at, value: extent{at + size, l.end}}
		// One line without a key is a mistake in the map. A second is other text, as after a here-document.
		above := closeFrom(indent)
		if above.indent == indent && (key != "" || o.entries[above.entry].key != "") {
			e.siblings = o.entries[above.entry].siblings
		} else {
			e.siblings = o.newMap()
		}
		open = append(open, level{indent, len(o.entries)})
		o.entries, lastEnd = append(o.entries, e), l.end
	}
	closeFrom(0)
}

func (o *outline) readBracketed() {
	// entry is -1 between the entries of a map, and in a list.
	type bracket struct{ siblings, entry int }
	var open []bracket
	endEntry := func(at int) {
		if top := &open[len(open)-1]; top.entry >= 0 {
			o.entries[top.entry].value.end, top.entry = at, -1
		}
	}
	for at := 0; at < len(o.data); at++ {
		switch c := o.data[at]; {
		case c == '{' || c == '[':
			open = append(open, bracket{o.newMap(), -1})
		case len(open) == 0 || isSpace(c):
		case c == '}' || c == ']':
			endEntry(at)
			open = open[:len(open)-1]
		case c == ',' && (isSpace(byteAt(o.data, at+1)) || isQuote(byteAt(o.data, at+1))):
			endEntry(at)
		default:
			key, size := keyAt(o.data[at:])
			switch {
			case size > 0:
				endEntry(at)
				top := &open[len(open)-1]
				top.entry = len(o.entries)
				value := extent{at + size, until(o.data[:min(at+size+margin, len(o.data))], at+size, "\n")}
				o.entries = append(o.entries, entry{key: key, start: at, value: value, siblings: top.siblings})
				at += size - 1
			case opensString(o.data, at):
				at = closingQuote(o.data, at+1, c)
			default:
				at = max(runEnd(o.data, at, func(c byte) bool { return isNameByte(c) || c == '/' })-1, at)
			}
		}
	}
}
