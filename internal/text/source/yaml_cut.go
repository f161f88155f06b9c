package source

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// The YAML parser is slow on long values, and most of a MachineConfig or a CRD is those. So it is shown the text
// without the bulk of each, which is then put back. If the parser does not find a value just where something was
// cut, the guess was wrong, and it gets the whole text.

// shortestCut is the length from which a cut is worth it.
const shortestCut = 64

// usualCuts is about how many a small manifest has.
const usualCuts = 12

// cut is most of some base64, or a word or a | block after its first character. It ends where a line does.
type cut struct {
	start, end int
	// header is the offset of a block's |, and indent the spaces before each of its lines. The others have neither.
	header int
	indent string
}

func findCuts(data string) (cuts []cut) {
	appendValues := appendBase64
	if len(data) <= largestOutlined {
		appendValues, cuts = appendWords, make([]cut, 0, usualCuts)
	}
	for from := 0; ; {
		block, found := nextBlock(data, from)
		if !found {
			return appendValues(cuts, data, from, len(data))
		}
		cuts = append(appendValues(cuts, data, from, block.header), block)
		from = block.end
	}
}

const base64Bytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

var isBase64 = byteSet(base64Bytes)

func byteSet(members string) (is [256]bool) {
	for _, c := range members {
		is[c] = true
	}
	return is
}

func appendBase64(cuts []cut, data string, from, to int) []cut {
	// So much stays that the parser still takes the value for a string.
	const kept = 8
	for line := range strings.Lines(data[from:to]) {
		at := from
		from += len(line)
		if len(line) < kept+shortestCut {
			continue
		}
		end := len(strings.TrimRight(line, "\"'\r\n"))
		start := end
		for start > 0 && isBase64[line[start-1]] {
			start--
		}
		if end-start >= kept+shortestCut && opensBase64(line[:start], line[start]) {
			cuts = append(cuts, cut{start: at + start + kept, end: at + end})
		}
	}
	return cuts
}

// opensBase64 reports whether a data URL's header comes before the first character, or a key. No number starts with a letter.
func opensBase64(before string, first byte) bool {
	return strings.HasSuffix(before, ";base64,") || first >= 'A' && strings.HasSuffix(strings.TrimRight(before, `"'`), ": ")
}

func nextBlock(data string, from int) (block cut, found bool) {
	for {
		i := strings.IndexByte(data[from:], '|')
		if i < 0 {
			return cut{}, false
		}
		header := from + i
		from = header + 1
		body, isHeader := strings.CutPrefix(strings.TrimPrefix(data[from:], "-"), "\n")
		if !isHeader || !strings.HasSuffix(data[:header], ": ") {
			continue
		}
		block = blockAt(data, len(data)-len(body))
		block.header = header
		if block.end-block.start >= shortestCut {
			return block, true
		}
		from = max(from, block.end)
	}
}

// blockAt takes in the plain lines that are indented at least as far as the first.
func blockAt(data string, first int) (block cut) {
	block.indent = data[first : len(data)-len(strings.TrimLeft(data[first:], " "))]
	for at := first; at < len(data) && block.indent != ""; {
		line, _, _ := strings.Cut(data[at:], "\n")
		content, isIndented := strings.CutPrefix(line, block.indent)
		switch {
		case line == "":
		case !isIndented || content == "" || !isPrintable(content):
			return block
		case at == first:
			_, kept := utf8.DecodeRuneInString(content)
			block.start, block.end = at+len(block.indent)+kept, at+len(line)
		default:
			block.end = at + len(line)
		}
		at += len(line) + 1
	}
	return block
}

// isPrintable reports whether YAML takes every character of a line, and none for a line break.
func isPrintable(line string) bool {
	for _, r := range line {
		if r >= ' ' && r <= '~' || r == '\t' {
			continue
		}
		if r < '\u00a0' || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r >= utf8.RuneError {
			return false
		}
	}
	return true
}

func without(data string, cuts []cut) string {
	if len(cuts) == 0 {
		return data
	}
	pieces := make([]string, 0, len(cuts)+1)
	from := 0
	for _, c := range cuts {
		pieces = append(pieces, data[from:c.start])
		from = c.end
	}
	return strings.Join(append(pieces, data[from:]), "")
}

// restore returns a scalar's value, with the next cut if that came from it.
func (r *resolver) restore(y *yaml.Node, start int) (value string, wasCut bool) {
	if len(r.cuts) == 0 {
		return y.Value, false
	}
	next := r.cuts[0]
	if next.indent != "" {
		value, wasCut = next.restoreBlock(r.text.Data, y, start)
	} else {
		value, wasCut = next.restoreWord(r.text.Data, y, start)
	}
	// Between brackets, a comma would have ended the value.
	if !wasCut || r.inFlow && y.Style == 0 && strings.Contains(value, ",") {
		return y.Value, false
	}
	r.cuts = r.cuts[1:]
	r.restored += next.end - next.start
	return value, true
}

func (c cut) restoreWord(data string, y *yaml.Node, start int) (value string, isOwn bool) {
	if y.Style == yaml.SingleQuotedStyle || y.Style == yaml.DoubleQuotedStyle {
		start++
	} else if y.Style != 0 {
		return "", false
	}
	if y.Value == "" || start+len(y.Value) != c.start || data[start:c.start] != y.Value {
		return "", false
	}
	return data[start:c.end], true
}

func (c cut) restoreBlock(data string, y *yaml.Node, start int) (value string, isOwn bool) {
	if y.Style != yaml.LiteralStyle || start != c.header {
		return "", false
	}
	first := data[afterLine(data, c.header)+len(c.indent) : c.start]
	rest, isOwn := strings.CutPrefix(y.Value, first)
	if !isOwn {
		return "", false
	}
	lines := data[c.start:c.end]
	var whole strings.Builder
	whole.Grow(len(y.Value) + len(lines) - strings.Count(lines, "\n"+c.indent)*len(c.indent))
	whole.WriteString(first)
	indent := ""
	for line := range strings.Lines(lines) {
		whole.WriteString(strings.TrimPrefix(line, indent))
		indent = c.indent
	}
	whole.WriteString(rest)
	return whole.String(), true
}
