package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

func usbguard() format {
	return format{program: "USBGuard", refusal: "usbguard-daemon will not start", fatal: true, access: private, read: readUSBGuard}
}

const (
	usbAttributes names = "id hash parent-hash name serial via-port with-interface with-connect-type label"
	usbOperators  names = "all-of one-of none-of equals equals-ordered match-all"
)

func readUSBGuard(r *reading) {
	for line := range r.lines("#") {
		words := split(line, `"`)
		if oneOf(r.refuses, Syntax, words[0], "allow block reject match device", "the target of a rule") {
			checkUSBAttributes(r, words[1:])
		}
	}
}

func checkUSBAttributes(r *reading, words []source.Span) {
	attribute, depth := "id", 0
	for _, word := range words {
		text := word.String()
		if text == "if" || text[0] == '#' {
			break
		}
		if text[0] == '{' {
			depth++
		}
		if text[len(text)-1] == '}' {
			depth--
		}
		switch value := strings.Trim(text, "{}"); {
		case value == "" || usbOperators.has(value):
		case usbAttributes.has(value):
			attribute = value
		case !isUSBValue(attribute, value):
			r.refuses(Syntax, word, show(word)+" is neither an attribute nor a value of "+attribute,
				`write id 1d6b:0002, with-interface 03:00:*, and other values in double quotes`)
			return
		}
	}
	if depth != 0 {
		r.refuses(Syntax, words[len(words)-1], "the braces of the rule do not match", "close each { with a }")
	}
}

func isUSBValue(attribute, value string) bool {
	parts, width := 2, 4
	if attribute == "with-interface" {
		parts, width = 3, 2
	} else if attribute != "id" {
		return isQuoted(value)
	}
	for part := range strings.SplitSeq(value, ":") {
		if parts--; part != "*" && (len(part) != width || strings.Trim(part, "0123456789abcdefABCDEF") != "") {
			return false
		}
	}
	return parts == 0
}
