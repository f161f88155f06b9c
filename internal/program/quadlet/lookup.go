package quadlet

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file has the ways in which Quadlet reads the value of a key, and what each of them loses.

// value is what a key gives, or one word of that. The zero value is that of a key which is not set.
type value struct {
	source.Word
	key source.Word
}

func (v value) isSet() bool { return v.key.Value != "" }

// setting names it in a sentence.
func (v value) setting() string { return v.key.Value + "=" }

// get returns the last value of a key in the file's own section, without its quotes.
func (u *unit) get(key string) value { return u.getIn(u.kind, key) }

func (u *unit) getIn(section, key string) value {
	e := u.input.last(section, key)
	if e == nil {
		return value{}
	}
	if section == u.kind {
		u.checkOverridden(key)
	}
	w := e.value.Slice(0, len(strings.TrimRightFunc(e.value.Value, unicode.IsSpace)))
	return value{u.unquoted(w, key), e.key}
}

// checkOverridden looks for two values, in one file, of a key of which only the last counts.
func (u *unit) checkOverridden(key string) {
	entries := u.input.all(u.kind, key)
	if len(entries) < 2 || u.isPartial {
		return
	}
	lost, last := entries[len(entries)-2], entries[len(entries)-1]
	if lost.key.Span().Text == last.key.Span().Text && lost.value.Value != last.value.Value {
		u.suspect(check.BadValue, lost.key.Span(), key+"= is set again further down", "Quadlet takes only the last, and drops this one",
			"keep one "+key+"= line")
	}
}

func (u *unit) unquoted(w source.Word, key string) source.Word {
	text := w.Value
	inner := strings.Trim(text, `"`)
	if inner == text || !u.does(trimsQuotes) {
		return w
	}
	isPaired := len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"'
	switch {
	case isPaired && (len(inner) == len(text)-2 || u.does(trimsPairedQuotes)):
		return w.Slice(1, len(text)-1)
	case u.does(trimsPairedQuotes):
		return w
	}
	start := len(text) - len(strings.TrimLeft(text, `"`))
	if strings.Count(inner, `"`)%2 == 1 {
		at := w.At(len(text) - 1)
		if start > 0 {
			at = w.At(0)
		}
		u.suspect(check.BadValue, at, "Quadlet strips this quote from "+key+"=, and leaves its partner",
			"podman gets a value with an open quote", "use single quotes there"+trimsPairedQuotes.upgradeHint())
	}
	return w.Slice(start, start+len(inner))
}

// each returns every value of a key as it is written.
func (u *unit) each(key string) (values []value) {
	for _, e := range u.input.all(u.kind, key) {
		values = append(values, value{e.value, e.key})
	}
	return values
}

// words returns the words of every value of a key.
func (u *unit) words(key string, how splitting) (values []value) {
	for _, e := range u.input.all(u.kind, key) {
		values = append(values, u.wordsOf(e, how)...)
	}
	return values
}

// lastWords returns the words of a key's last value, which is a command.
func (u *unit) lastWords(key string) []value {
	if e := u.input.last(u.kind, key); e != nil {
		u.checkOverridden(key)
		return u.wordsOf(*e, asCommand)
	}
	return nil
}

func (u *unit) wordsOf(e entry, how splitting) []value {
	s := splitWords(e.value, how)
	setting := e.key.Value + "="
	switch {
	case s.bad.Value != "" && how == asList:
		u.suspect(check.BadValue, s.bad.Span(), "a quote in "+setting+" is not closed", "Quadlet drops the whole line", "close it")
	case s.bad.Value != "":
		u.suspect(check.BadValue, s.bad.Span(), setting+" has a backslash that starts no escape which Quadlet knows",
			"it drops the whole line", `write \\ for a backslash, in quotes too`)
	case s.dropped.Value != "":
		hint := "leave the empty word out, or join it to its option with ="
		if strings.Trim(e.value.Value, `"'`) != "" {
			u.suspect(check.BadValue, s.dropped.Span(), "Quadlet stops reading "+setting+" at an empty word",
				"it drops that word and all that follow", hint)
		}
	}
	values := make([]value, len(s.words))
	for i, word := range s.words {
		values[i] = value{word, e.key}
	}
	return values
}

// pairs returns the NAME=VALUE words of a key, in order of name. The last of each name counts.
func (u *unit) pairs(key string) []value {
	byName := map[string]value{}
	for _, e := range u.input.all(u.kind, key) {
		isReported, hasPair := false, false
		for _, word := range u.wordsOf(e, asCommand) {
			name, _, assigns := strings.Cut(word.Value, "=")
			if !assigns && !isReported {
				isReported = u.checkBareName(word, hasPair)
			}
			hasPair = hasPair || assigns
			if assigns || u.writes(passesBareNames) {
				byName[name] = word
			}
		}
	}
	var values []value
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values = append(values, byName[name])
	}
	return values
}

// checkBareName judges a word that has no "=", and reports whether it is at fault.
func (u *unit) checkBareName(word value, followsPair bool) bool {
	isNotOfName := func(c rune) bool { return !unicode.IsUpper(c) && !unicode.IsDigit(c) && c != '_' && c != '*' }
	switch {
	case followsPair && strings.HasPrefix(word.Value, "#"):
		u.suspect(check.BadValue, word.Span(), "a # after the value of "+word.setting()+" starts no comment",
			"each of its words is taken for another item", "put the comment on a line of its own")
	case followsPair && strings.ContainsFunc(word.Value, isNotOfName):
		u.suspect(check.BadValue, word.Span(), "a space ends the value in "+word.setting(),
			"the container gets only what comes before it", `put the whole item in quotes, as in `+word.setting()+`"NAME=two words"`)
	case !u.does(passesBareNames):
		u.suspect(check.BadValue, word.Span(), "an item of "+word.setting()+" has no =",
			"Quadlet drops it", "write NAME=VALUE"+passesBareNames.upgradeHint())
	default:
		return false
	}
	return true
}

// isTrue returns a boolean of the file's own section, or else the default.
func (u *unit) isTrue(key string, byDefault bool) bool {
	if v := u.get(key); v.isSet() {
		return u.boolean(v)
	}
	return byDefault
}

func (u *unit) boolean(v value) bool {
	isTrue := lists.Get("true").HasFold(v.Value)
	if !isTrue && v.Value != "" && !lists.Get("false").HasFold(v.Value) {
		u.suspect(check.BadValue, v.Span(), say.Quote(v.Value)+" is not a valid value of "+v.setting(),
			"Quadlet takes it for false", "write true or false")
	}
	return isTrue
}

// number returns the value of a key as Quadlet writes an unsigned number, which is 0 for anything else.
func (u *unit) number(v value) source.Word {
	digits := strings.TrimPrefix(v.Value, "+")
	base := 10
	switch {
	case strings.HasPrefix(strings.ToLower(digits), "0x"):
		digits, base = digits[2:], 16
	case strings.HasPrefix(digits, "0"):
		base = 8
	}
	n, err := strconv.ParseUint(digits, base, 32)
	if err != nil && v.Value != "root" && v.Value != "" {
		n = 0
		u.suspect(check.BadValue, v.Span(), say.Quote(v.Value)+" is not a number, which "+v.setting()+" must be here",
			"Quadlet takes it for 0", "write the number")
	}
	return as(v.Word, strconv.FormatUint(n, 10))
}
