package secret

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Mask returns a sentence without the values, however it quotes, escapes, splits or cuts them, and without
// anything else that looks like a secret.
func (v Values) Mask(sentence string) string {
	if sentence == "" {
		return ""
	}
	found := scanner{data: sentence, prose: true}.scan()
	if len(v) > 0 {
		words := wordsOf(sentence)
		for _, each := range v {
			found = slices.Concat(found, each.wholeIn(sentence), each.partsIn(sentence, words))
		}
	}
	return replace(sentence, merged(found), threeStars)
}

// A short piece of a secret may be the sentence's own word or number, and hiding that would give it away.
const (
	// shortestValue is the length from which a whole value is hidden outside quotes.
	shortestValue = 4
	// shortestPiece is the same for a piece that is no word of a language, and shortestWord for any.
	shortestPiece = 8
	shortestWord  = 16
)

// wholeIn returns where a sentence has the value as it is written.
func (v value) wholeIn(sentence string) (found []extent) {
	for at := 0; v.text != ""; {
		i := strings.Index(sentence[at:], v.text)
		if i < 0 {
			break
		}
		e := extent{at + i, at + i + len(v.text)}
		alone := !isAlnum(byteAt(sentence, e.start-1)) && !isAlnum(byteAt(sentence, e.end))
		isValue := !v.loose && (len(v.text) >= shortestPiece || alone && len(v.text) >= shortestValue)
		if isValue || v.isNoWording(sentence, e) {
			found = append(found, e)
		}
		at = e.end
	}
	return found
}

// wordsOf returns the runs of letters and digits, less the letter of an escape such as \n.
func wordsOf(text string) (words []extent) {
	for word := range runs(text, func(c byte) bool { return isAlnum(c) || c >= utf8.RuneSelf }) {
		if byteAt(text, word.start-1) == '\\' && isOneOf(text[word.start], "nrt") {
			word.start++
		}
		kept, _, _ := strings.Cut(word.of(text), "…")
		if kept != "" {
			words = append(words, extent{word.start, word.start + len(kept)})
		}
	}
	return words
}

// partsIn returns where a sentence has words of the value in their order, whatever stands between them.
func (v value) partsIn(sentence string, words []extent) (found []extent) {
	own := wordsOf(v.text)
	for i := 0; i < len(words); i++ {
		longest := 0
		for j := range own {
			count := 0
			for i+count < len(words) && j+count < len(own) && isPieceOf(sentence, words[i+count], own[j+count].of(v.text)) {
				count++
			}
			longest = max(longest, count)
		}
		if longest == 0 {
			continue
		}
		run := extent{words[i].start, words[i+longest-1].end}
		if v.isNoWording(sentence, run) {
			found = append(found, run)
			i += longest - 1
		}
	}
	return found
}

// isPieceOf reports whether a word of a sentence is a word of a secret, or what a cut has left of one.
func isPieceOf(sentence string, word extent, own string) bool {
	text := word.of(sentence)
	isCut := hasPrefix(sentence[word.end:], "…", "...")
	return text == own || isCut && strings.HasPrefix(own, text) || len(text) >= shortestPiece && strings.Contains(own, text)
}

// isNoWording reports whether a part of a sentence was taken from the input, by its form or the quotes around it.
func (v value) isNoWording(sentence string, e extent) bool {
	text := e.of(sentence)
	isLanguage := runEnd(text, 0, func(c byte) bool { return isLetter(c) || c == ' ' }) == len(text)
	if len(text) >= shortestWord || len(text) >= shortestPiece && !isLanguage {
		return true
	}
	// The punctuation at a secret's ends may lie between it and the quotes.
	isMark := func(c byte) bool { return !isAlnum(c) && !isSpace(c) }
	before := sentence[runStart(sentence, e.start, isMark):e.start]
	after := sentence[e.end:runEnd(sentence, e.end, isMark)]
	opens, closes := strings.ContainsAny(before, quotes+"`("), strings.ContainsAny(after, quotes+"`)…")
	isLong := len(text) >= shortestPiece || !v.loose && len(text) >= shortestValue
	return opens && closes || (opens || closes) && isLong
}
