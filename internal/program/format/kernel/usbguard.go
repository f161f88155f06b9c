package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func usbguard() check.Format {
	return check.Format{Program: "USBGuard", Refusal: "usbguard-daemon will not start", Fatal: true, Access: check.RequirePrivate, Read: readUSBGuard}
}

const (
	usbAttributes table.Words = "id hash parent-hash name serial via-port with-interface with-connect-type label"
	usbOperators  table.Words = "all-of one-of none-of equals equals-ordered match-all"
)

func readUSBGuard(r *check.Reading) {
	for line := range r.Lines("#") {
		words := check.Split(line, `"`)
		if check.OneOf(r.Refuses, check.Syntax, words[0], "allow block reject match device", "the target of a rule") {
			checkUSBAttributes(r, words[1:])
		}
	}
}

func checkUSBAttributes(r *check.Reading, words []source.Span) {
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
		case value == "" || usbOperators.Has(value):
		case usbAttributes.Has(value):
			attribute = value
		case !isUSBValue(attribute, value):
			r.Refuses(check.Syntax, word, check.Show(word)+" is neither an attribute nor a value of "+attribute,
				`write id 1d6b:0002, with-interface 03:00:*, and other values in double quotes`)
			return
		}
	}
	if depth != 0 {
		r.Refuses(check.Syntax, words[len(words)-1], "the braces of the rule do not match", "close each { with a }")
	}
}

func isUSBValue(attribute, value string) bool {
	parts, width := 2, 4
	if attribute == "with-interface" {
		parts, width = 3, 2
	} else if attribute != "id" {
		return check.IsQuoted(value)
	}
	for part := range strings.SplitSeq(value, ":") {
		if parts--; part != "*" && (len(part) != width || strings.Trim(part, "0123456789abcdefABCDEF") != "") {
			return false
		}
	}
	return parts == 0
}
