package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func usbguard() check.Format {
	return check.Format{
		Program: "USBGuard",
		Refusal: "usbguard-daemon will not start",
		Outcome: fault.Fails,
		Access:  check.RequirePrivate,
		Read:    readUSBGuard,
	}
}

func readUSBGuard(r *check.Reading) {
	for line := range r.Lines("#") {
		words := check.Split(line, `"`)
		if check.OneOf(r.Refuses, check.Syntax, words[0], lists.Get("usbguard.targets"), "the target of a rule") {
			checkUSBAttributes(r, words[1:])
		}
	}
}

func checkUSBAttributes(r *check.Reading, words []source.Span) {
	// A rule may start with an ID that has no attribute before it.
	attribute := "id"
	openBraces := 0
	for _, word := range words {
		text := word.String()
		if text == "if" || text[0] == '#' {
			break
		}
		if text[0] == '{' {
			openBraces++
		}
		if text[len(text)-1] == '}' {
			openBraces--
		}
		value := strings.Trim(text, "{}")
		switch {
		case value == "" || lists.Get("usbguard.operators").Has(value):
		case lists.Get("usbguard.attributes").Has(value):
			attribute = value
		case !isUSBValue(attribute, value):
			r.Refuses(check.Syntax, word, check.Show(word)+" is neither an attribute nor a value of "+attribute,
				`write id 1d6b:0002, with-interface 03:00:*, and other values in double quotes`)
			return
		}
	}
	if openBraces != 0 {
		r.Refuses(check.Syntax, words[len(words)-1], "the braces of the rule do not match", "close each { with a }")
	}
}

func isUSBValue(attribute, value string) bool {
	switch attribute {
	case "id":
		return isHexGroups(value, 2, 4)
	case "with-interface":
		return isHexGroups(value, 3, 2)
	}
	return check.IsQuoted(value)
}

// isHexGroups accepts a count of groups with colons between, each of which is * or has so many hex digits.
func isHexGroups(value string, count, digits int) bool {
	groups := strings.Split(value, ":")
	for _, group := range groups {
		isHex := len(group) == digits && strings.Trim(group, "0123456789abcdefABCDEF") == ""
		if !isHex && group != "*" {
			return false
		}
	}
	return len(groups) == count
}
