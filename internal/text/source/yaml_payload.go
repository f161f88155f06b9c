package source

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// The YAML parser is slow on long values, and most of a MachineConfig is base64. So it is shown a text
// without the bodies of data URLs, and each is put back into the value that it was cut from.

const (
	payloadStart = ";base64,"
	// shortestCut is the length from which a body is worth cutting.
	shortestCut = 64
)

// cut is the body of a data URL that ends a line, so that no value's line or column changes without it.
type cut struct{ start, end int }

var isBase64 = func() (is [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=" {
		is[c] = true
	}
	return is
}()

func findCuts(data string) (cuts []cut) {
	for end := 0; ; {
		i := strings.Index(data[end:], payloadStart)
		if i < 0 {
			return cuts
		}
		start := end + i + len(payloadStart)
		for end = start; end < len(data) && isBase64[data[end]]; {
			end++
		}
		if end-start >= shortestCut && endsLine(data[end:]) {
			cuts = append(cuts, cut{start, end})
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

// restore gives a scalar the next body, if it is written as it reads and ends where that was cut.
func (r *resolver) restore(y *yaml.Node, start int) {
	if len(r.cuts) == 0 || y.Style&^(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return
	}
	if y.Style != 0 {
		start++
	}
	if next := r.cuts[0]; start+len(y.Value) == next.start && r.data[start:next.start] == y.Value {
		y.Value = r.data[start:next.end]
		r.cuts = r.cuts[1:]
	}
}
