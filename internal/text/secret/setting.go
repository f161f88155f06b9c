package secret

import (
	"slices"
	"strings"
)

// line is one line of the scanner's data.
type line struct {
	extent
	// lead is where its first word starts, past indentation, a list's dash, a comment's mark or export.
	lead int
	// environment is set in systemd's Environment=, where a value that lacks its quotes goes on after a space.
	environment bool
}

// settings finds the values of secret names, in each of the ways that a name is given a value.
func (s *scanner) settings() {
	var l line
	at := 0
	for each := range lines(s.data, extent{0, len(s.data)}) {
		continued := l.environment && strings.HasSuffix(l.of(s.data), `\`)
		l = line{extent: each, lead: leadOf(s.data, each), environment: continued}
		if s.file.hides == "settings" {
			s.strayLine(l)
		}
		// A value may have run on from the line before.
		for at = max(at, l.start); at < l.end; at++ {
			if isNameByte(s.data[at]) {
				l.environment = l.environment || !s.prose && strings.HasPrefix(s.data[at:], "Environment=")
				at = s.setting(l, extent{at, runEnd(s.data, at, isNameByte)})
			}
		}
	}
}

func leadOf(data string, l extent) int {
	text := strings.TrimLeft(l.of(data), blanks+"#;\uFEFF")
	for _, prefix := range [...]string{"- ", "export ", "readonly ", "local "} {
		text = strings.TrimLeft(strings.TrimPrefix(text, prefix), blanks)
	}
	return l.end - len(text)
}

// strayLine takes a line of an INI file that is no section, setting or comment. It may be the rest of a password.
func (s *scanner) strayLine(l line) {
	content := l.trimmed(s.data, blanks+"\uFEFF")
	text := content.of(s.data)
	if text == "" || hasPrefix(text, "[", "#", ";", "data:") || s.isEncoded((l.start+l.end)/2) {
		return
	}
	if strings.IndexByte(strings.TrimRight(text, "="), '=') > 0 || strings.HasSuffix(text, "=") && !strings.HasSuffix(text, "==") {
		return
	}
	s.add(content)
}

// key is a name where it is written.
type key struct {
	extent
	line line
	// before is the byte in front of it.
	before byte
	// first is set at the start of a line, and escaped where that line's start is written \n.
	first, escaped bool
	// quoted is set if the name alone is in quotes.
	quoted    bool
	certainty certainty
}

// setting reads what follows a word, and returns the offset from which to look for the next.
func (s *scanner) setting(l line, word extent) int {
	k := key{extent: word, line: l, before: byteAt(s.data, word.start-1)}
	if k.before == '\\' && s.data[k.start] == 'n' {
		k.start, k.before, k.escaped = k.start+1, '\n', true
	}
	after := word.end
	if isQuote(k.before) && hasPrefix(s.data[after:], string(k.before), `\"`) {
		k.quoted, after = true, until(s.data, after, quotes)+1
	}
	k.first = k.escaped || !s.prose && (k.start == l.lead || k.quoted && k.start == l.lead+1)
	separator := runEnd(s.data, after, isBlank)
	var read func(k key, separator int) extent
	switch c := byteAt(s.data, separator); {
	case c == '=' && (separator == after || byteAt(s.data, separator+1) != '='):
		read = s.assigned
	case c == ':':
		read = s.mapped
	case strings.HasPrefix(k.of(s.data), "-") && k.end-k.start > len("-p"):
		read = s.optionValue
	case c == '>' && k.before == '<':
		read = s.element
	case separator > after && !s.prose && (k.first || k.quoted || strings.Contains(k.of(s.data), "_")):
		read = s.onlyArgument
	default:
		return word.end
	}
	k.certainty = s.certaintyOf(k)
	if k.certainty == public || s.isEncoded(k.start) {
		return word.end
	}
	value := read(k, separator).trimmed(s.data, spaces)
	if value.start < value.end && !isSetting(value.of(s.data), k.certainty) {
		s.add(value)
	}
	return max(word.end, value.end)
}

func (s *scanner) certaintyOf(k key) certainty {
	written := k.of(s.data)
	// Alone, passwd is a program, a database of nsswitch.conf and a section of Ignition.
	if written == "passwd" && byteAt(s.data, k.end) != '=' {
		return public
	}
	n := nameOf(written)
	if slices.Contains(s.file.names, written) || isOneOf(k.before, "?&") && n.ending("query") != "" {
		return sure
	}
	return n.certainty()
}

// lineEnd returns where the key's line ends.
func (s *scanner) lineEnd(k key, start int) int {
	text := s.data[start:max(k.line.end, start)]
	if k.escaped {
		text, _, _ = strings.Cut(text, `\n`)
	}
	return start + len(text)
}

// closesString reports whether the quote that opened before a key closes at the offset, as in "Password: ".
func (s *scanner) closesString(k key, at int) bool {
	return !k.quoted && isQuote(byteAt(s.data, at)) && isEnd(s.data[at+1:]) && !isQuote(byteAt(s.data, at+1))
}

// assigned reads the value of NAME=VALUE.
func (s *scanner) assigned(k key, equals int) extent {
	at := equals + 1
	if equals > k.end && byteAt(s.data, at) == '>' {
		at++
	}
	ownsLine := k.first && s.data[k.start] != '-' || k.line.environment
	if ownsLine || equals > k.end && !s.prose {
		at = runEnd(s.data, at, isBlank)
	}
	if hasPrefix(s.data[at:], "\\\n", "\\\r") {
		return s.value(s.nextWord(at), s.wordEnd)
	}
	if s.closesString(k, at) || at > equals+1 && equals == k.end && startsAssignment(s.data[at:]) {
		return extent{}
	}
	return s.value(at, func(start int) int {
		switch {
		case isQuote(k.before) && !k.quoted:
			return closingQuote(s.data, start, k.before)
		case isOneOf(k.before, "?&"):
			return until(s.data, start, spaces+quotes+`&\`)
		case isOneOf(k.before, ",;") && !k.first && !strings.HasSuffix(s.data[:k.start], ":,"):
			return until(s.data, start, spaces+quotes+string(k.before))
		case k.first && (s.file.hides == "settings" || equals > k.end):
			return s.lineEnd(k, start)
		case ownsLine:
			return s.nextAssignment(k, start)
		}
		return s.wordEnd(start)
	})
}

// nextAssignment returns where the next assignment, option or command starts, or else where the line and those
// that continue it end.
func (s *scanner) nextAssignment(k key, start int) int {
	end := start
	for {
		for end < len(s.data) && !isSpace(s.data[end]) {
			if k.escaped && strings.HasPrefix(s.data[end:], `\n`) {
				return end
			}
			end++
		}
		next := s.nextWord(end)
		if byteAt(s.data, end-1) == '\\' && end > start {
			next = s.nextWord(end - 1)
		}
		rest := s.data[next:]
		if isSpace(byteAt(rest, 0)) || startsAssignment(rest) || hasPrefix(rest, "--", "&& ", "|| ", "/") {
			return start + len(strings.TrimSuffix(s.data[start:end], `\`))
		}
		end = next
	}
}

func startsAssignment(text string) bool {
	if isQuote(byteAt(text, 0)) {
		text = text[1:]
	}
	end := runEnd(text, 0, isNameByte)
	return end > 0 && byteAt(text, end) == '='
}

// mapped reads the value of NAME: VALUE, as YAML, JSON and HTTP write it.
func (s *scanner) mapped(k key, colon int) extent {
	if strings.HasSuffix(s.data[:k.start], "${") {
		if !hasPrefix(s.data[colon:], ":-", ":=") {
			return extent{}
		}
		return s.value(colon+len(":-"), func(start int) int { return until(s.data, start, "}\n") })
	}
	at := runEnd(s.data, colon+1, isBlank)
	rest := s.data[at:max(k.line.end, at)]
	inString := isQuote(k.before) && !k.quoted
	switch {
	case isOneOf(k.before, "/:"), strings.HasPrefix(rest, "//"), s.closesString(k, at):
		return extent{}
	case s.prose && !isQuote(k.before) && !k.escaped:
		return extent{}
	case isBlockHeader(rest), opensCollection(rest), strings.HasPrefix(rest, "# "):
		return extent{}
	}
	for _, scheme := range [...]string{"Bearer ", "Basic ", "token ", "Token "} {
		if strings.HasPrefix(rest, scheme) {
			at += len(scheme)
		}
	}
	inFlow := !k.first && (k.quoted || isOneOf(byteAt(s.data, runStart(s.data, k.start, isBlank)-1), "{[,"))
	return s.value(at, func(start int) int {
		switch {
		case inString:
			return closingQuote(s.data, start, k.before)
		case strings.HasPrefix(rest, "["):
			return until(s.data, start, "]\n")
		case inFlow:
			return until(s.data, start, ",}\n")
		case !k.first && at == colon+1:
			return s.wordEnd(start)
		}
		text, _, _ := strings.Cut(s.data[start:s.lineEnd(k, start)], " # ")
		return start + len(strings.TrimSuffix(text, ","))
	})
}

// isBlockHeader reports whether the rest of a line is YAML's | or >, which puts the value on the lines below.
func isBlockHeader(rest string) bool {
	if !hasPrefix(rest, "|", ">") {
		return false
	}
	rest = strings.TrimLeft(rest[1:], digits+spaces+"+-")
	return rest == "" || rest[0] == '#'
}

// opensCollection reports whether the rest of a line starts a map, or a list with no scalar first.
func opensCollection(rest string) bool {
	if !hasPrefix(rest, "{", "[") {
		return false
	}
	inner := strings.TrimLeft(rest[1:], blanks)
	if inner == "" || isOneOf(inner[0], "{]}") {
		return true
	}
	return rest[0] == '{' && (isQuote(inner[0]) || byteAt(inner, runEnd(inner, 0, isNameByte)) == ':')
}

// optionValue reads the word after an option, in a command or in a list of arguments.
func (s *scanner) optionValue(k key, at int) extent {
	isItem := strings.HasSuffix(s.data[k.line.start:k.line.lead], "- ") && k.first
	switch next := runEnd(s.data, at, isSpace); {
	case byteAt(s.data, at) == ',' && !s.prose:
		at = runEnd(s.data, at+1, isSpace)
	case isItem && at >= k.line.end && strings.HasPrefix(s.data[next:], "- "):
		at = next + len("- ")
	case at == k.end:
		return extent{}
	case at >= k.line.end && k.first:
		// The backslash that should continue the command is missing, or its words are folded.
		at = next
		if startsAssignment(s.data[at:]) {
			return extent{}
		}
	}
	value := s.argument(at)
	if s.prose && isPlainWord(value.of(s.data)) {
		return extent{}
	}
	return value
}

// element reads the value of <NAME>VALUE</NAME>.
func (s *scanner) element(_ key, bracket int) extent {
	value := s.value(bracket+1, func(start int) int { return until(s.data, start, "<\n") })
	if !strings.HasPrefix(s.data[value.end:], "</") {
		return extent{}
	}
	return value
}

// onlyArgument reads the value of NAME VALUE. With more words after it, the line is a sentence or a rule of PAM.
func (s *scanner) onlyArgument(k key, at int) extent {
	value := s.argument(at)
	if value.start == value.end || k.before == '$' || isOneOf(s.data[value.start], "{(") {
		return extent{}
	}
	rest := strings.TrimLeft(s.data[min(value.end, k.line.end):k.line.end], blanks+quotes+";,}")
	if rest != "" && !k.quoted && !hasPrefix(rest, "#", "!", `\n`, ">", "|", "&&", "--") {
		return extent{}
	}
	return value
}
