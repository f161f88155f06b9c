package source

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// locator turns yaml.v3's lines and columns into offsets. Nodes come in
// document order, so it only has to move forward.
type locator struct {
	data             string
	at, line, column int
	// breaksAtLF is set if no other character ends a line.
	breaksAtLF bool
}

func newLocator(data string) locator {
	has := func(text string) bool { return strings.Contains(data, text) }
	return locator{data: data, line: 1, column: 1, breaksAtLF: !has("\r") && !has("\u0085") && !has("\u2028") && !has("\u2029")}
}

func (l *locator) offset(line, column int) int {
	if line < l.line || line == l.line && column < l.column {
		return l.at
	}
	if l.at == 0 && strings.HasPrefix(l.data, "\uFEFF") {
		l.at = len("\uFEFF")
	}
	for ; l.breaksAtLF && l.line < line; l.line++ {
		l.at, l.column = afterLine(l.data, l.at), 1
	}
	for l.at < len(l.data) && (l.line < line || l.column < column) {
		c, size := rune(l.data[l.at]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRuneInString(l.data[l.at:])
		}
		l.at, l.column = l.at+size, l.column+1
		// yaml.v3 also counts these Unicode characters as line breaks.
		if c == '\n' || c == '\u0085' || c == '\u2028' || c == '\u2029' || c == '\r' && !strings.HasPrefix(l.data[l.at:], "\n") {
			l.line, l.column = l.line+1, 1
		}
	}
	return l.at
}

// skipProperties passes over the tag and anchor in front of a value.
func skipProperties(data string, at int) int {
	for at < len(data) && (data[at] == '&' || data[at] == '!' || data[at] == '#') {
		comment := data[at] == '#'
		for at < len(data) && data[at] != '\n' && (comment || !isSpace(data[at])) {
			at++
		}
		for at < len(data) && isSpace(data[at]) {
			at++
		}
	}
	return at
}

// scalar fills in a node. Only strings are cut, whatever the parser took the rest of one for.
func (r *resolver) scalar(n *Node, y *yaml.Node, value string, wasCut bool) {
	n.Kind, n.Value, n.style = String, value, Plain
	switch {
	case y.Style&yaml.DoubleQuotedStyle != 0:
		n.style = DoubleQuoted
	case y.Style&yaml.SingleQuotedStyle != 0:
		n.style = SingleQuoted
	case y.Style&yaml.LiteralStyle != 0:
		n.style = Literal
	case y.Style&yaml.FoldedStyle != 0:
		n.style = Folded
	}
	n.end = n.start + int32(scalarLength(n.style, r.text.Data[n.start:], value))

	tagged := y.Style&yaml.TaggedStyle != 0
	switch {
	case wasCut:
	case tagged && y.Tag == "!!binary":
		if decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(y.Value), "")); err == nil {
			n.Value, n.style = string(decoded), Base64
		}
	case y.Tag == "!!null":
		n.Kind, n.Value = Null, ""
	case y.Tag == "!!int" || y.Tag == "!!float":
		resolveNumber(n)
	case y.Tag == "!!bool" || !tagged && n.style == Plain && len(n.Value) <= len("off"):
		if value, isBool := yaml11Bool(n.Value); isBool {
			n.Kind, n.Value = Bool, strconv.FormatBool(value)
		}
	}
}

func yaml11Bool(s string) (value, isBool bool) {
	switch s {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return false, true
	}
	return false, false
}

// resolveNumber gives the number as it is once Kubernetes has turned the YAML
// into JSON, where 250.0 and 1e3 are integers.
func resolveNumber(n *Node) {
	digits := strings.ReplaceAll(n.Value, "_", "")
	if whole, err := strconv.ParseInt(digits, 0, 64); err == nil {
		n.Kind, n.Value = Int, strconv.FormatInt(whole, 10)
	} else if whole, err := strconv.ParseUint(digits, 0, 64); err == nil {
		n.Kind, n.Value = Int, strconv.FormatUint(whole, 10)
	} else if number, err := strconv.ParseFloat(digits, 64); err != nil {
		// .inf and .nan have no JSON form, and stay strings.
		return
	} else if number == math.Trunc(number) && math.Abs(number) < 1e21 {
		n.Kind, n.Value = Int, strconv.FormatFloat(number, 'f', -1, 64)
	} else {
		n.Kind, n.Value = Float, strconv.FormatFloat(number, 'g', -1, 64)
	}
}

// scalarLength returns how many bytes at the start of raw encode the value.
func scalarLength(style Encoding, raw, value string) int {
	switch {
	case style == Plain && strings.HasPrefix(raw, value):
		return len(value)
	case style == SingleQuoted || style == DoubleQuoted:
		return quotedLength(raw)
	case style == Literal:
		end := afterLine(raw, 0)
		for range strings.Lines(value) {
			end = afterLine(raw, end)
		}
		return end
	}
	// Folding changes only white space, so count off the other bytes.
	end := 0
	if style == Folded {
		end = afterLine(raw, 0)
	}
	for i := range len(value) {
		if isSpace(value[i]) {
			continue
		}
		for end < len(raw) && isSpace(raw[end]) {
			end++
		}
		end = min(end+1, len(raw))
	}
	if style == Folded && end > 0 && raw[end-1] != '\n' {
		end = afterLine(raw, end)
	}
	return end
}

func quotedLength(raw string) int {
	for i := 1; i < len(raw); i++ {
		switch quote := raw[0]; {
		case quote == '"' && raw[i] == '\\', quote == '\'' && strings.HasPrefix(raw[i:], "''"):
			i++
		case raw[i] == quote:
			return i + 1
		}
	}
	return len(raw)
}
