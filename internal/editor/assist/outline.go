// Package assist answers what an editor asks about a place in a text: what it means, what may be written there, where
// it is defined, and where a comment ignores its finding. Places are byte offsets. No answer holds a secret.
package assist

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/template"
)

// line is a line of a text, without its line end.
type line struct {
	start int
	text  string
}

func (l line) end() int { return l.start + len(l.text) }

func (l line) content() string { return strings.TrimSpace(l.text) }

func (l line) indent() int { return len(l.text) - len(strings.TrimLeft(l.text, " \t")) }

const byteOrderMark = "\uFEFF"

// linesOf returns the lines of a text, and the index of the one that holds the offset.
func linesOf(text string, offset int) (lines []line, at int) {
	body := strings.TrimPrefix(text, byteOrderMark)
	start := len(text) - len(body)
	for each := range strings.SplitSeq(body, "\n") {
		if start <= offset {
			at = len(lines)
		}
		lines = append(lines, line{start, strings.TrimSuffix(each, "\r")})
		start += len(each) + 1
	}
	return lines, at
}

// entry is a key of a YAML map, or an item of a list.
type entry struct {
	parent   *entry
	children []*entry
	// line is its index among the lines, and indent the column of its key or dash.
	line, indent int
	isItem       bool
	key, value   string
}

// child returns the value of a key directly below the entry, or "".
func (e *entry) child(key string) string {
	for _, each := range e.children {
		if each.key == key {
			return each.value
		}
	}
	return ""
}

// spot is where a line lies in YAML.
type spot struct {
	// in is the entry that holds the line.
	in *entry
	// block has the lines of the block scalar that the line is in, if it is, and at is its index there.
	block []line
	at    int
}

// locate finds a line in YAML by indentation alone, since a text that is being typed seldom parses.
// A blank line lies where its blanks put it.
func locate(lines []line, at int) (found spot) {
	top := &entry{indent: -1}
	for i := 0; i < len(lines); i++ {
		content := lines[i].content()
		if content == "---" || strings.HasPrefix(content, "--- ") {
			if i > at {
				break
			}
			top = &entry{indent: -1}
			continue
		}
		if i != at && !isStructure(content) {
			continue
		}
		var holder *entry
		holder, top = top.add(lines[i], i)
		if i == at {
			found.in = holder
		}
		if top.line != i || !opensBlock(top.value) {
			continue
		}
		first := i + 1
		for i+1 < len(lines) && (lines[i+1].indent() > top.indent || lines[i+1].content() == "" && i+1 != at) {
			i++
		}
		if first <= at && at <= i {
			found = spot{in: top, block: lines[first : i+1], at: at - first}
		}
	}
	return found
}

// isStructure reports whether a line is neither blank, a comment, nor a template's own.
func isStructure(content string) bool {
	if content == "" || content[0] == '#' {
		return false
	}
	actions := template.Actions(content)
	return len(actions) == 0 || actions[0].Start > 0 || actions[len(actions)-1].End < len(content)
}

// add reads the line after the entry's. It returns the entry that holds the line's content, and the last that it has.
func (e *entry) add(l line, number int) (holder, last *entry) {
	indent := l.indent()
	rest := l.text[indent:]
	for rest == "-" || strings.HasPrefix(rest, "- ") {
		// A list may stand at the depth of its key.
		for e.indent > indent || e.indent == indent && e.isItem {
			e = e.parent
		}
		after := strings.TrimLeft(rest[1:], " ")
		e = e.adopt(&entry{line: number, indent: indent, isItem: true, value: scalar(after)})
		indent, rest = indent+len(rest)-len(after), after
	}
	for e.indent >= indent {
		e = e.parent
	}
	key, value, isKey := strings.Cut(rest+" ", ": ")
	if !isKey {
		return e, e
	}
	return e, e.adopt(&entry{line: number, indent: indent, key: scalar(key), value: scalar(value)})
}

func (e *entry) adopt(child *entry) *entry {
	child.parent = e
	e.children = append(e.children, child)
	return child
}

// scalar returns a value without its anchor, its tag, its quotes and its comment.
func scalar(written string) string {
	written, _, _ = strings.Cut(" "+written, " #")
	written = strings.TrimSpace(written)
	for strings.HasPrefix(written, "&") || strings.HasPrefix(written, "!") {
		_, written, _ = strings.Cut(written, " ")
	}
	return strings.Trim(written, `"'`)
}

func opensBlock(value string) bool {
	return value != "" && strings.ContainsAny(value[:1], "|>") && strings.Trim(value[1:], "+-123456789") == ""
}
