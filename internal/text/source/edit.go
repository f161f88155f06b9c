package source

import (
	"strconv"
	"strings"
)

// Edit replaces a span with new text, which is given as it should read in the
// span's own text, before any encoding.
type Edit struct {
	At  Span
	New string
}

// Replace returns the edits that write a YAML or JSON literal in place of the
// value. There are none for a value that was worked out and not parsed.
func (n *Node) Replace(literal string) []Edit {
	if n == nil || !n.style.keepsPositions() || n.in == nil {
		return nil
	}
	return []Edit{{n.Span(), literal}}
}

// Rename returns the edits that give a key another name, in the same quotes.
func (f Field) Rename(name string) []Edit {
	if f.Key.Quoted() {
		return []Edit{{f.Key.Text().All(), name}}
	}
	return f.Key.Replace(name)
}

// Set returns the edits that give a key of a map a literal value, adding the
// key after the entry named sibling if it is absent.
func (n *Node) Set(key, literal, sibling string) []Edit {
	old := n.Get(key)
	if old.IsSet() {
		return old.Replace(literal)
	}
	spelledOtherwise := n != nil && n.respelled && key != strings.ToLower(key)
	if old != nil || spelledOtherwise {
		return nil
	}
	after := n.Field(sibling)
	if after.Key == nil || !after.Key.style.keepsPositions() || after.Value.in != after.Key.in || after.Value.start < after.Key.end {
		return nil
	}
	text := after.Key.in
	keyStart, end := int(after.Key.start), int(after.Value.end)
	line := text.LineAt(keyStart)
	indent := text.Data[line.Start:keyStart]
	newline := "\n"
	if strings.HasPrefix(text.Data[line.End:], "\r") {
		newline = "\r\n"
	}
	flow := n.JSON || after.Key.JSON || strings.HasPrefix(n.Span().String(), "{") && n.start < after.Key.start
	if !flow {
		end = text.LineAt(max(end-1, keyStart)).End
		return []Edit{{text.Span(end, end), newline + strings.Repeat(" ", len(indent)) + key + ": " + literal}}
	}
	colon := text.Data[after.Key.end:after.Value.start]
	gap := ""
	if strings.TrimSpace(indent) == "" {
		gap = newline + indent
	} else if strings.HasSuffix(colon, " ") {
		gap = " "
	}
	if after.Key.Quoted() {
		key = strconv.Quote(key)
	}
	return []Edit{{text.Span(end, end), "," + gap + key + colon + literal}}
}

// ModeLiteral writes a file mode as it should stand beside the value: octal in
// YAML, decimal in JSON.
func (n *Node) ModeLiteral(mode int) string {
	if n.JSON {
		return strconv.Itoa(mode)
	}
	return "0" + strconv.FormatInt(int64(mode), 8)
}
