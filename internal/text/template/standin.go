package template

import (
	"fmt"
	"hash/crc32"
	"strings"
)

// A stand-in is a plain word to YAML, a variable to systemd and shells, and a sure hole to the scanner.
const standInOpen, standInClose = "${_", "_}"

// longestStandIn keeps a stand-in below the limits on the length of names.
const longestStandIn = 40

// StandIn returns the text for a value that is not known, made from the expression that gives it.
func StandIn(expression string) string {
	words := strings.FieldsFunc(expression, func(r rune) bool { return r > 'z' || !isNameByte(byte(r)) })
	name := strings.Trim(strings.Join(words, "_"), "_")
	if len(name) > longestStandIn {
		// Two long expressions may start alike, and their values need not be the same.
		name = fmt.Sprintf("%s_%08x", name[:longestStandIn-9], crc32.ChecksumIEEE([]byte(name)))
	}
	return standInOpen + name + standInClose
}

// Filled returns a text with a letter in place of each stand-in.
func Filled(text string) string {
	var filled strings.Builder
	for {
		before, rest, opens := strings.Cut(text, standInOpen)
		_, after, closes := strings.Cut(rest, standInClose)
		if !opens || !closes {
			return filled.String() + text
		}
		filled.WriteString(before)
		filled.WriteByte('x')
		text = after
	}
}

func standInRole(body string) (Role, bool) { return Value, nameEnd("_"+body, 0) == len(body)+1 }
