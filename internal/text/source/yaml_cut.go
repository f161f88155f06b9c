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

// cut is the body of a data URL, or the lines of a | block after its first. It ends where a line does.
type cut struct {
	start, end int
	// header is the offset of a block's |, and indent the spaces before each of its lines. A URL has neither.
	header int
	indent string
}

func findCuts(data string) (cuts []cut) {
	for from := 0; ; {
		block, found := nextBlock(data, from)
		if !found {
			return appendURLs(cuts, data, from, len(data))
		}
		cuts = append(appendURLs(cuts, data, from, block.header), block)
		from = block.end
	}
}

var isBase64 = func() (is [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=" {
		is[c] = true
	}
	return is
}()

func appendURLs(cuts []cut, data string, from, to int) []cut {
	const before = ";base64,"
	for end := from; ; {
		i := strings.Index(data[end:to], before)
		if i < 0 {
			return cuts
		}
		start := end + i + len(before)
		for end = start; end < to && isBase64[data[end]]; {
			end++
		}
		if end-start >= shortestCut && endsLine(data[end:]) {
			cuts = append(cuts, cut{start: start, end: end})
		}
	}
}

// endsLine reports whether at most a quote comes before the next line.
func endsLine(rest string) bool {
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		rest = rest[1:]
	}
	return rest == "" || rest[0] == '\n' || rest[0] == '\r'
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
			block.start, block.end = at+len(line), at+len(line)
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

// restore gives a scalar the next cut, if that came from it.
func (r *resolver) restore(y *yaml.Node, start int) {
	if len(r.cuts) == 0 {
		return
	}
	next, restore := r.cuts[0], cut.restoreURL
	if next.indent != "" {
		restore = cut.restoreBlock
	}
	if value, isOwn := restore(next, r.text.Data, y, start); isOwn {
		y.Value = value
		r.cuts = r.cuts[1:]
		r.restored += next.end - next.start
	}
}

func (c cut) restoreURL(data string, y *yaml.Node, start int) (value string, isOwn bool) {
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
	first := data[afterLine(data, c.header)+len(c.indent) : c.start]
	rest, isOwn := strings.CutPrefix(y.Value, first)
	if y.Style != yaml.LiteralStyle || start != c.header || !isOwn {
		return "", false
	}
	lines := data[c.start:c.end]
	var whole strings.Builder
	whole.Grow(len(y.Value) + len(lines) - strings.Count(lines, "\n"+c.indent)*len(c.indent))
	whole.WriteString(first)
	for line := range strings.Lines(lines) {
		whole.WriteString(strings.TrimPrefix(line, c.indent))
	}
	whole.WriteString(rest)
	return whole.String(), true
}
