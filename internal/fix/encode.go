package fix

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bootvet/bootvet/internal/text/source"
)

// encode returns the edits of a text's parent that make it decode to data.
func encode(text *source.Text, edits []source.Edit, data string) ([]source.Edit, error) {
	switch text.Encoding {
	case source.Computed:
		return nil, errNoWayBack
	case source.Base64:
		return encodeBase64(text, data)
	case source.Gzip:
		return encodeGzip(text, data)
	case source.Verbatim, source.Rendered:
		return inPlace(edits, func(s string) string { return s }), nil
	case source.Percent:
		return inPlace(edits, url.PathEscape), nil
	case source.JSONString:
		return inPlace(edits, escape), nil
	}
	return encodeYAML(text, edits, data), nil
}

// suitsTemplate reports whether an edit lies in text that a template copies, and writes nothing that it would read as its own.
func suitsTemplate(edit source.Edit) bool {
	signs := func(text string) int { return strings.Count(text, "{") + strings.Count(text, "$") }
	return edit.At.IsVerbatim() && signs(edit.New) == signs(edit.At.String())
}

func inPlace(edits []source.Edit, escape func(string) string) []source.Edit {
	outward := make([]source.Edit, len(edits))
	for i, edit := range edits {
		at, _ := edit.At.Up()
		outward[i] = source.Edit{At: at, New: escape(edit.New)}
	}
	return outward
}

// escape writes text for the inside of a JSON string, or of YAML's double quotes.
func escape(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s)
	return string(quoted[1 : len(quoted)-1])
}

// encodeBase64 keeps any line breaks and indentation of the old form at their offsets.
func encodeBase64(text *source.Text, data string) ([]source.Edit, error) {
	old := text.Parent.String()
	// The span may hold more than the base64, such as its quotes, which must not be overwritten.
	if decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(old), "")); err != nil || string(decoded) != text.Data {
		return nil, errNoWayBack
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(data))
	var edits []source.Edit
	for start, rest := 0, strings.TrimRight(old, " \r\n"); ; {
		length := strings.IndexAny(rest[start:], " \r\n")
		if length < 0 || length >= len(encoded) {
			return append(edits, source.Edit{At: text.Parent.Slice(start, len(rest)), New: encoded}), nil
		}
		edits = append(edits, source.Edit{At: text.Parent.Slice(start, start+length), New: encoded[:length]})
		encoded, start = encoded[length:], len(rest)-len(strings.TrimLeft(rest[start+length:], " \r\n"))
	}
}

func encodeGzip(text *source.Text, data string) ([]source.Edit, error) {
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write([]byte(data))
	if err := errors.Join(err, writer.Close()); err != nil {
		return nil, err
	}
	return []source.Edit{{At: text.Parent, New: packed.String()}}, nil
}

// encodeYAML edits a scalar in its own style if that can hold the new value,
// and otherwise writes all of it again in double quotes.
func encodeYAML(text *source.Text, edits []source.Edit, data string) []source.Edit {
	var outward []source.Edit
	switch text.Encoding {
	case source.Literal:
		outward = inBlock(text, edits)
	case source.DoubleQuoted:
		outward = inPlace(edits, escape)
	case source.SingleQuoted:
		outward = inPlace(edits, strings.NewReplacer("'", "''").Replace)
	default:
		outward = inPlace(edits, func(s string) string { return s })
	}
	old := text.Parent.String()
	// A block with an indentation indicator reads differently out of its place, and cannot be tried.
	if raw, err := splice(text.Parent, outward); err == nil &&
		(readsAs(raw, data) || text.Encoding == source.Literal && !readsAs(old, text.Data)) {
		return outward
	}
	lineEnd := old[len(strings.TrimRight(old, "\r\n")):]
	return []source.Edit{{At: text.Parent, New: `"` + escape(data) + `"` + lineEnd}}
}

func readsAs(scalar, value string) bool {
	documents, err := source.ParseYAML(source.Builtin("", "key: "+scalar))
	if err != nil || len(documents) != 1 {
		return false
	}
	read := documents[0].Get("key")
	return read.Is(source.String) && read.Value == value
}

// inBlock rewrites the lines of a | block that the edits touch, with the block's indentation and line ends.
func inBlock(text *source.Text, edits []source.Edit) []source.Edit {
	file := text.Parent.Text
	header := file.LineOf(text.Parent.Start)
	newline := "\n"
	if strings.HasPrefix(file.Data[file.Line(header).End:], "\r") {
		newline = "\r\n"
	}
	indent := ""
	for number := 1; number <= text.LineCount() && indent == ""; number++ {
		if line := text.Line(number).String(); line != "" {
			indent = strings.TrimSuffix(file.Line(header+number).String(), line)
		}
	}
	var outward []source.Edit
	for len(edits) > 0 {
		first, last, count := text.LineOf(edits[0].At.Start), text.LineOf(edits[0].At.End), 1
		for ; count < len(edits) && text.LineOf(edits[count].At.Start) <= last; count++ {
			last = text.LineOf(edits[count].At.End)
		}
		lines, _ := splice(text.Span(text.Line(first).Start, text.Line(last).End), edits[:count])
		edits = edits[count:]
		at := file.Span(file.Line(header+first).Start, file.Line(header+last).End)
		if text.Line(last).Start == len(text.Data) {
			// The empty line after the block's last newline is not in the file.
			at = file.Span(min(at.Start, text.Parent.End), text.Parent.End)
		}
		var block []string
		for line := range strings.SplitSeq(lines, "\n") {
			if line != "" {
				line = indent + line
			}
			block = append(block, line)
		}
		outward = append(outward, source.Edit{At: at, New: strings.Join(block, newline)})
	}
	return outward
}
