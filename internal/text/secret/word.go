package secret

import "strings"

// value returns the content of the string that starts at an offset, or else the text up to where end says.
// It is empty for a reference.
func (s *scanner) value(at int, end func(start int) int) extent {
	if strings.HasPrefix(s.data[at:], `\"`) {
		return s.value(at+len(`\"`), func(start int) int { return until(s.data, start, "\\\"\n") })
	}
	quote := byteAt(s.data, at)
	if isQuote(quote) {
		at++
		end = func(start int) int { return closingQuote(s.data, start, quote) }
	}
	if isReference(s.data[at:]) {
		return extent{}
	}
	return extent{at, max(end(at), at)}
}

// wordEnd returns where a word ends, less the punctuation of the list or the string around it.
func (s *scanner) wordEnd(start int) int {
	end := start
	for end < len(s.data) && !isSpace(s.data[end]) {
		// A password may hold quotes, so only those before a list's punctuation end the word.
		if isQuote(s.data[end]) && isOneOf(byteAt(s.data, end+1), ",;)]}") {
			break
		}
		if s.data[end] == '\\' && isBlank(byteAt(s.data, end+1)) {
			end++
		}
		end++
	}
	return start + len(strings.TrimRight(s.data[start:end], quotes+`,;)]\`))
}

// nextWord returns the offset of the next word of a command, which may be on a continued line.
func (s *scanner) nextWord(at int) int {
	for at = runEnd(s.data, at, isBlank); byteAt(s.data, at) == '\\' && isSpace(byteAt(s.data, at+1)); {
		// systemd skips the comments in between.
		for at = runEnd(s.data, at+1, isSpace); byteAt(s.data, at) == '#' && isBlank(byteAt(s.data, at+1)); {
			at = runEnd(s.data, until(s.data, at, "\n"), isSpace)
		}
	}
	return at
}

// argument reads the word at or after an offset, unless it is an option or the shell's own.
func (s *scanner) argument(at int) extent {
	at = s.nextWord(at)
	if isOneOf(byteAt(s.data, at), "-|&;<>[\r\n") || hasPrefix(s.data[at:], `"-`, "'-") {
		return extent{}
	}
	return s.value(at, s.wordEnd)
}
