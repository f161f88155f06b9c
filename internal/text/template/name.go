package template

import (
	"slices"
	"strings"
)

// longestName bounds a variable or a marker, and so the search for its end.
const longestName = 200

// appendNames adds the variables, markers and samples from an offset on.
func appendNames(holes []Hole, data string, at int) []Hole {
	for at < len(data) {
		hole, found := nameAt(data, at)
		switch {
		case found:
			holes = append(holes, hole)
			at = hole.End
		case isNameByte(data[at]):
			at = nameEnd(data, at)
		default:
			at++
		}
	}
	return holes
}

func nameAt(data string, at int) (Hole, bool) {
	switch c := data[at]; {
	case c == '$':
		return dollar(data, at)
	case c == '<':
		return angled(data, at)
	case c == '@' || c == '%' || strings.HasPrefix(data[at:], "##"):
		return fenced(data, at)
	case c == '{':
		return braced(data, at)
	case isNameByte(c):
		return word(data, at)
	}
	for _, dots := range [...]string{"...", "…", "***"} {
		if data[at] == dots[0] && strings.HasPrefix(data[at:], dots) {
			return Hole{at, at + len(dots), Sample, Value}, true
		}
	}
	return Hole{}, false
}

// closedBy returns the offset after a closing byte that comes soon and on the same line.
func closedBy(data string, from int, closer byte) (end int, found bool) {
	near := data[from:min(from+longestName, len(data))]
	length := strings.IndexByte(near, closer)
	return from + length + 1, length >= 0 && strings.IndexByte(near[:length], '\n') < 0
}

func dollar(data string, at int) (Hole, bool) {
	switch byteAt(data, at+1) {
	case '$':
		escaped, found := variable(data, at+1)
		return Hole{at, escaped.End, Terraform, Escape}, found
	case '(':
		end, found := closedBy(data, at, ')')
		return Hole{at, end, Marker, Value}, found
	}
	return variable(data, at)
}

// variable reads $X, ${X} or ${an.expression}.
func variable(data string, at int) (Hole, bool) {
	if next := byteAt(data, at+1); next != '{' {
		return Hole{at, nameEnd(data, at+1), Envsubst, Value}, isNameByte(next) && !isDigit(next)
	}
	end, found := closedBy(data, at, '}')
	if !found && at+longestName < len(data) && strings.IndexByte(data[at:at+longestName], '\n') < 0 {
		// Only an expression is so long. Its start stands for it.
		end, found = at+longestName, true
	}
	if found && isExpression(data[at+len("${"):end]) {
		return Hole{at, end, Terraform, Value}, true
	}
	return Hole{at, end, Envsubst, Value}, found
}

// isExpression tells Terraform's ${var.region} and ${join(",", a)} from a shell's ${name%.*}.
func isExpression(body string) bool {
	return strings.IndexByte(".( ~", byteAt(body, nameEnd(body, 0))) >= 0
}

// variableName returns the name in a hole that starts with a dollar sign.
func variableName(written string) string {
	name := strings.TrimLeft(written, "${")
	return name[:nameEnd(name, 0)]
}

// angled reads <name>, < name > or <a few words>. It leaves out a shell's <in >out, and the kubelet's memory.available<1Gi.
func angled(data string, at int) (Hole, bool) {
	first := byteAt(data, at+1)
	if end := nameEnd(data, at+len("< ")); first == ' ' && end > at+len("< ") && strings.HasPrefix(data[end:], " >") {
		// A shell's would be followed by a file.
		rest := strings.TrimLeft(data[end+len(" >"):], ` "'`)
		return Hole{at, end + len(" >"), Marker, Value}, isSpace(byteAt(rest, 0))
	}
	if !isNameByte(first) || isDigit(first) && isNameByte(byteAt(data, at-1)) {
		return Hole{}, false
	}
	end, found := closedBy(data, at, '>')
	found = found && !isSpace(data[end-2]) && !strings.ContainsAny(data[at+1:end], "<;&$") && !strings.HasSuffix(data[:end], " 2>")
	return Hole{at, end, Marker, Value}, found
}

// fenced reads @name@, %NAME% and the same with more signs, as in ###NAME###. A name of two bytes may be percent-encoding.
func fenced(data string, at int) (Hole, bool) {
	const longestFence = 3
	start := at + 1
	for start < at+longestFence && byteAt(data, start) == data[at] {
		start++
	}
	fence := data[at:start]
	end := nameEnd(data, start)
	name := data[start:end]
	needsCapitals := fence == "%" || fence[0] == '#'
	found := len(name) > 2 && !isDigit(name[0]) && strings.HasPrefix(data[end:], fence) && (!needsCapitals || isCapitals(name))
	return Hole{at, end + len(fence), Marker, Value}, found
}

// braced reads {NAME}. It leaves out udev's ENV{NAME} and rpm's %{NAME}.
func braced(data string, at int) (Hole, bool) {
	before, end := byteAt(data, at-1), nameEnd(data, at+1)
	found := byteAt(data, end) == '}' && isCapitals(data[at+1:end]) && (before < 'A' || before > 'Z') && before != '%'
	return Hole{at, end + 1, Marker, Value}, found
}

// constants start the names in capitals that programs on a node take as values.
var constants = []string{"AF_", "CAP_", "ECDHE_", "LC_", "TLS_AES_", "TLS_CHACHA20_", "TLS_DHE_", "TLS_ECDHE_", "TLS_RSA_"}

// samples are the words that people write in place of a value, in any case.
var samples = []string{
	"changeme", "change_me", "change-me", "placeholder", "redacted",
	"replaceme", "replace_me", "replace-me", "replace_with", "replace-with",
}

// word reads a hole that has no signs around it.
func word(data string, at int) (Hole, bool) {
	end := nameEnd(data, at)
	name := data[at:end]
	if len(name) > longestName || isKey(data, at, end) {
		return Hole{}, false
	}
	for _, sample := range samples {
		after := min(at+len(sample), len(data))
		if data[at]|0x20 != sample[0] || !strings.EqualFold(data[at:after], sample) {
			continue
		}
		if next := byteAt(data, after); next == '_' || !isNameByte(next) {
			return Hole{at, max(after, end), Sample, Value}, true
		}
	}
	if after, found := sampleAddress(data, at); found {
		return Hole{at, after, Sample, Value}, true
	}
	if after, found := readersOwn(data, at, end); found {
		return Hole{at, after, Sample, Value}, true
	}
	if name == "REPLACE" || name == "TODO" || len(name) > 2 && strings.Trim(name, "xX") == "" {
		return Hole{at, end, Sample, Value}, true
	}
	return Hole{at, end, Marker, Value}, isMarker(name) || isCapitals(name) && strings.HasSuffix(data[:at], ";base64,")
}

// readersOwn reads words that ask the reader for a value, as your-ssh-key, YourHost and YOUR:MAC do. The first ends at end.
func readersOwn(data string, at, end int) (after int, found bool) {
	const asking = "your"
	if end-at < len(asking) || !strings.EqualFold(data[at:at+len(asking)], asking) {
		return 0, false
	}
	for after = end; after-at < longestName && strings.IndexByte("-:", byteAt(data, after)) >= 0 && isNameByte(byteAt(data, after+1)); {
		after = nameEnd(data, after+1)
	}
	joint := byteAt(data, at+len(asking))
	isCamelCase := data[at+1] == 'o' && joint >= 'A' && joint <= 'Z'
	return after, joint == '_' || isCamelCase || after > end && at+len(asking) == end
}

// sampleAddress reads an IPv4 address that has a letter or a star for some of its numbers, as 10.0.x.x and 10.0.5.* have.
func sampleAddress(data string, at int) (end int, found bool) {
	const parts, longestPart = 4, 3
	if byteAt(data, at-1) == '.' {
		return 0, false
	}
	for part := range parts {
		end = nameEnd(data, at)
		isStar := end == at && byteAt(data, at) == '*'
		if isStar {
			end++
		}
		if (byteAt(data, end) == '.') != (part < parts-1) {
			return 0, false
		}
		text := data[at:end]
		isLetter := isStar || text != "" && !isDigit(text[0]) && strings.Trim(text, text[:1]) == "" && strings.ContainsAny(text, "xyzXYZ")
		if len(text) > longestPart || !isLetter && (text == "" || strings.Trim(text, "0123456789") != "") {
			return 0, false
		}
		found = found || isLetter
		at = end + 1
	}
	return end, found
}

// isKey reports whether a word stands before an = or YAML's colon, or in udev's ENV{…}.
func isKey(data string, start, end int) bool {
	after := byteAt(data, end)
	return after == '=' || after == ':' && isSpace(byteAt(data, end+1)) || after == '}' && byteAt(data, start-1) == '{'
}

// isMarker reports whether a word is SOME_NAME, __name__ or _name_.
func isMarker(name string) bool {
	if strings.HasPrefix(name, "_") && strings.HasSuffix(name, "_") {
		return strings.Trim(name, "_") != ""
	}
	isConstant := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return strings.Contains(name, "_") && isCapitals(name) && !slices.ContainsFunc(constants, isConstant)
}

// isCapitals reports whether a name has letters, all capitals, and does not start with a digit.
func isCapitals(name string) bool {
	hasLetter := false
	for _, c := range []byte(name) {
		if c >= 'A' && c <= 'Z' {
			hasLetter = true
		} else if c != '_' && !isDigit(c) {
			return false
		}
	}
	return hasLetter && !isDigit(name[0])
}
