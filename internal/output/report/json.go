package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
)

// JSON writes a value as indented JSON, as every command's --format json does.
// What a terminal or a CI runner would obey is escaped, which leaves the value the same.
func JSON[T any](out io.Writer, value T) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	data := buffer.Bytes()
	if bytes.Contains(data, []byte("##")) {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("##["), []byte(`##\u005b`)), []byte("##vso["), []byte(`##vso\u005b`))
	}
	_, err := out.Write(escapeControls(data))
	return err
}

// escapeControls escapes the controls that encoding/json lets through.
func escapeControls(data []byte) []byte {
	isControl := func(r rune) bool { return r >= 0x7f && (r < 0xa0 || unicode.Is(unicode.Bidi_Control, r)) }
	if !bytes.ContainsFunc(data, isControl) {
		return data
	}
	var escaped []byte
	for _, r := range string(data) {
		if isControl(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = append(escaped, string(r)...)
		}
	}
	return escaped
}
