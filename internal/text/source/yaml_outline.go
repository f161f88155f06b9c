package source

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
)

// A fleet's manifests are made from a few patterns, and differ in their names, paths and payloads. In a small file
// those are cut too. What is left is its outline, which the parser need not see again.

// largestOutlined is the size up to which a text is taken to have others like it.
const largestOutlined = 8 << 10

// outline is a text less its cuts, and what the parser made of it. Nothing changes it.
type outline struct {
	text      string
	documents []*yaml.Node
}

var (
	// outlines has the last few, for all goroutines. Each new one takes the place of the oldest.
	outlines     [24]atomic.Pointer[outline]
	outlineCount atomic.Uint64
)

// parseOutline returns the root of each document, or nil if the text is no YAML.
func parseOutline(text string) []*yaml.Node {
	for i := range outlines {
		if known := outlines[i].Load(); known != nil && known.text == text {
			return known.documents
		}
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			outlines[outlineCount.Add(1)%uint64(len(outlines))].Store(&outline{text, documents})
			return documents
		case err != nil:
			return nil
		}
		documents = append(documents, document.Content[0])
	}
}

// outlined is documents for a text that is read by its outline.
func (r *resolver) outlined() (documents []*Node, err *Error) {
	for _, y := range parseOutline(r.shown.data) {
		root, err := r.document(y)
		if err != nil {
			return nil, err
		}
		documents = append(documents, root)
	}
	return documents, nil
}

var (
	// isWordByte holds for what does not end a plain value outside brackets, if no space follows.
	isWordByte = byteSet(base64Bytes + "._-:;,@%")
	// isTextByte holds for the letters that no number has.
	isTextByte = byteSet("ghijklmnpqrstuvwyzGHIJKLMNPQRSTUVWYZ")
)

// appendWords cuts each plain string that ends a line after a key or a dash, but for its first character.
func appendWords(cuts []cut, data string, from, to int) []cut {
	// blockAt is the indentation of the line that opened a block which is not cut.
	const none = -1
	blockAt := none
	for line := range strings.Lines(data[from:to]) {
		at := from
		from += len(line)
		end := len(line)
		for end > 0 && (line[end-1] == '\n' || line[end-1] == '\r') {
			end--
		}
		indent := 0
		for indent < end && line[indent] == ' ' {
			indent++
		}
		if indent == end || blockAt != none && indent > blockAt {
			continue
		}
		blockAt = none
		if start, found := lastString(line[indent:end]); found {
			cuts = append(cuts, cut{start: at + indent + start + 1, end: at + end})
		} else if opensBlock(line[indent:end]) {
			blockAt = indent
		} else {
			cuts = appendBase64(cuts, data, at, from)
		}
	}
	return cuts
}

// lastString returns where the value starts in "key: value" or "- value", if that is one word and surely a string.
func lastString(line string) (start int, found bool) {
	if line[len(line)-1] == ':' {
		return 0, false
	}
	isText := false
	for start = len(line); start > 0 && isWordByte[line[start-1]]; start-- {
		isText = isText || isTextByte[line[start-1]]
	}
	// The longest that YAML takes for something else are false and -.inf.
	if !isText || len(line)-start <= len("false") || !isBase64[line[start]] {
		return 0, false
	}
	key, isValue := strings.CutSuffix(strings.TrimPrefix(line[:start], "- "), ": ")
	for i := range len(key) {
		isValue = isValue && isWordByte[key[i]]
	}
	return start, isValue || line[:start] == "- "
}

func opensBlock(line string) bool {
	last := line[len(line)-1]
	if (last == '-' || last == '+') && len(line) > 1 {
		last = line[len(line)-2]
	}
	return last == '|' || last == '>'
}
