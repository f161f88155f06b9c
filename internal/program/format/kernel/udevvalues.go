package kernel

import (
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// checkUdevValue reports whether a pair's value lets udev keep its rule.
func checkUdevValue(r *check.Reading, pair udevPair, key udevKey) bool {
	name, value, at := pair.key.Value, pair.value.Value, pair.value.Span()
	isExpanded := key.value == "always" || key.value != "" && !pair.isMatch()
	isPlain := !strings.ContainsAny(value, "$%")
	switch {
	case name == "NAME" && !pair.isMatch() && (value == "" || value == "%k"):
		r.Refuses(check.NoEffect, pair.key.Span(), "NAME="+say.Quote(value)+" renames nothing", "remove it")
		return false
	case pair.attribute.Value == "builtin" && (name == "RUN" || name == "IMPORT") && !isUdevBuiltin(value):
		command, _, _ := strings.Cut(value, " ")
		r.Refuses(check.BadValue, at, say.Quote(command)+" is not built into udev",
			check.Suggest(lists.Get("udev.builtins"), command))
		return false
	case name == "OPTIONS":
		return checkUdevOption(r, pair.value)
	case name == "MODE" && isPlain && !check.IsOctalMode(value):
		r.Skips(check.BadValue, at, "MODE="+say.Quote(value)+" is not an octal mode", `write it as in "0660"`)
	case value == "" && isExpanded && key.value != "expanded":
		r.Suspects(check.BadValue, pair.key.Span(), name+" has an empty value", "udev logs an invalid value",
			"give it one, or remove it")
	case name == "OWNER" && isPlain:
		r.RequireAccount(r.Skips, "user", pair.value)
	case name == "GROUP" && isPlain:
		r.RequireAccount(r.Skips, "group", pair.value)
	case name == "ACTION" && !strings.ContainsAny(value, "*?[") && pair.prefix == "":
		for action := range check.Items(at, "|") {
			check.OneOf(r.Refuses, check.BadValue, action, lists.Get("udev.actions"), "an ACTION that the kernel sends")
		}
	case name == "ATTR" && pair.attribute.Value == "address" && pair.isMatch() && pair.prefix == "":
		checkUdevMAC(r, at)
	case name == "RUN":
		checkUdevCommand(r, at)
	}
	if isExpanded {
		checkSubstitutions(r, name, pair.value)
	}
	return true
}

// isUdevBuiltin reports whether a command starts with the name of a built-in one, which udev lets be cut short.
func isUdevBuiltin(command string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(command, " \t"), " ")
	return strings.Contains(" "+string(lists.Get("udev.builtins")), " "+name)
}

func checkUdevOption(r *check.Reading, option source.Word) bool {
	name, value, hasValue := strings.Cut(option.Value, "=")
	switch {
	case lists.Get("udev.options").Has(option.Value), hasValue && name == "static_node":
	case hasValue && name == "link_priority":
		if _, err := strconv.ParseInt(strings.TrimLeft(value, " "), 0, 32); err != nil {
			r.Refuses(check.BadValue, option.Span(), "the link_priority "+say.Quote(value)+" is not a number",
				"give each option an OPTIONS of its own")
			return false
		}
	case hasValue && name == "log_level":
		if !lists.Get("udev.log-levels").Has(value) {
			r.Refuses(check.BadValue, option.Span(), say.Quote(value)+" is not a log level",
				check.Suggest(lists.Get("udev.log-levels"), value))
			return false
		}
	case strings.Contains(option.Value, ","):
		r.Skips(check.BadValue, option.Span(), say.Quote(option.Value)+" is not one option", "give each option an OPTIONS of its own")
	default:
		r.Skips(check.BadValue, option.Span(), say.Quote(option.Value)+" is not an option of udev",
			say.Nearest(option.Value, lists.Get("udev.options").All(), "remove it"))
	}
	return true
}

// checkSubstitutions reports the first $ or % in a text that udev cannot expand.
func checkSubstitutions(r *check.Reading, key string, text source.Word) {
	for at := 0; at < len(text.Value); at++ {
		sign := text.Value[at : at+1]
		if sign != "$" && sign != "%" {
			continue
		}
		length, isValid := substitutionAt(text.Value[at:])
		if isValid {
			at += length - 1
			continue
		}
		written, _, _ := strings.Cut(text.Value[at:], " ")
		r.Suspects(check.BadValue, text.Slice(at, at+1).Span(), say.Quote(written)+" in "+key+" is not a substitution of udev",
			"udev logs an invalid value each time that it loads the rules",
			"write "+sign+sign+" for a literal "+sign+", or $env{NAME} for a property of the device")
		return
	}
}

// substitutionAt reads the substitution that a text starts with, such as %k, $$ or $attr{size}.
func substitutionAt(text string) (length int, isValid bool) {
	if len(text) > 1 && text[1] == text[0] {
		return 2, true
	}
	var name string
	for known := range lists.Get("udev.substitutions").All() {
		if strings.HasPrefix(text, known) {
			name = known
			break
		}
	}
	rest, hasBrace := strings.CutPrefix(text[len(name):], "{")
	attribute, _, isClosed := strings.Cut(rest, "}")
	switch {
	case name == "":
		return 0, false
	case !hasBrace:
		return len(name), !lists.Get("udev.named-substitutions").Has(name)
	case name == "%c" || name == "$result":
		isClosed = isClosed && check.IsDigits(strings.TrimSuffix(attribute, "+"))
	}
	return len(name) + len(attribute) + 2, isClosed && attribute != ""
}

func checkUdevMAC(r *check.Reading, address source.Span) {
	lower := strings.ToLower(address.String())
	// A pattern such as [aA] matches either case.
	if address.String() == lower || strings.Contains(lower, "[") {
		return
	}
	message := "the MAC address " + check.Show(address) + " has capitals, and the kernel's is in lower case"
	r.Suspects(check.NoEffect, address, message, "the rule never matches",
		"write it in lower case").Fix = check.Replace(address, lower)
}

func checkUdevCommand(r *check.Reading, command source.Span) {
	if strings.Contains(command.String(), " -c ") {
		return
	}
	for _, word := range check.Split(command, `'"`) {
		if lists.Get("udev.shell-operators").Has(word.String()) {
			r.Suspects(check.BadValue, word, "RUN is not given to a shell",
				check.Show(word)+" is passed to the program as an argument", "wrap the command in /bin/sh -c '…'")
			return
		}
	}
}
