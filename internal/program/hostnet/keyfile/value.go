package keyfile

import (
	"encoding/hex"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
)

func invalid(s *setting, v value) string {
	return say.Quote(v.Value) + " is not a valid value of " + s.at.String() + "." + v.key.String()
}

// readValue reports whether libnm keeps a value. It fills in the number of one that has a number.
func (p *profile) readValue(s *setting, key name, want property, v *value) bool {
	var hint string
	switch {
	case s.name == "team" && key.key != "config" && key.key != "interface-name", s.name == "team-port" && key.key != "config":
		p.Skips(check.NoEffect, v.key, key.String()+" is not read from a keyfile", "write it into the JSON of config")
		return false
	case key.key == "addr-gen-mode":
		hint = readNamedNumber(v, want)
	case key.key == "dhcp-send-hostname" && check.IsInteger(strings.TrimSpace(v.Value)), key == name{"serial", "parity"}:
	case want.kind == "bool":
		hint = readBool(v)
	case want.kind == "int":
		hint = p.readNumber(s, key, want, v)
	case want.kind == "bond":
		hint = checkBondOption(hostnet.BondOptionsByName()[key.key], v.Value)
	case lists.Get("mac-keys").Has(key.key) && s.name != "wpan":
		hint = checkMAC(key, v.Value)
	case want.kind == "other", s.name == "802-1x" && v.Value == "" && want.values == "", key.key == "eap" && v.Value == "":
		// An empty one is none.
		return v.Value != ""
	case hasBadEscape(v.Value, want.kind == "list"):
		// The value may be a password.
		p.drop(key, v.key, "the value of "+key.String()+" has a backslash that starts no escape", `write \\ for a backslash`)
		return false
	default:
		p.checkChoices(s, key, want, *v)
	}
	if hint != "" {
		p.drop(key, v.At.Trim(), invalid(s, *v), hint)
	}
	return hint == ""
}

// The readers below return the hint for a value that libnm drops, or "".

func readBool(v *value) string {
	switch strings.TrimSpace(v.Value) {
	case "true", "1":
		v.Value = "true"
	case "false", "0":
		v.Value = "false"
	default:
		return "write true or false"
	}
	return ""
}

// parseNumber reads an integer as C does with base 0.
func parseNumber(text string) (int64, bool) {
	text = strings.TrimSpace(text)
	if strings.ContainsAny(text, "_oO") || strings.HasPrefix(strings.ToLower(text), "0b") {
		return 0, false
	}
	number, err := strconv.ParseInt(text, 0, 64)
	if _, tooLarge := strconv.ParseUint(text, 0, 64); err != nil && tooLarge == nil {
		return math.MaxInt64, true
	}
	return number, err == nil
}

// namedNumbers returns the numbers that a property has names for, and the hint that lists them.
func namedNumbers(want property) (numbers map[string]int64, hint string) {
	numbers = map[string]int64{}
	var choices []string
	for word := range want.values.All() {
		if label, digits, found := strings.Cut(word, "="); found {
			numbers[label], _ = parseNumber(digits)
			choices = append(choices, strconv.FormatInt(numbers[label], 10)+" for "+label)
		}
	}
	if choices == nil {
		return nil, "write a number"
	}
	return numbers, "write a number: " + say.Or(choices)
}

func readNamedNumber(v *value, want property) string {
	numbers, _ := namedNumbers(want)
	number, found := numbers[strings.TrimSpace(v.Value)]
	if !found {
		number, found = parseNumber(v.Value)
	}
	v.number = number
	if found {
		return ""
	}
	return "write eui64, stable-privacy or default"
}

func (p *profile) readNumber(s *setting, key name, want property, v *value) string {
	numbers, hint := namedNumbers(want)
	number, ok := parseNumber(v.Value)
	v.number = number
	first, last, isRange := strings.Cut(string(want.values), "..")
	least, _ := parseNumber(first)
	most, _ := parseNumber(last)
	switch {
	case !ok:
		return hint
	case isRange && (number < least || number > most):
		return "write a number from " + first + " to " + last
	case lists.Get("checked-numbers").Has(key.String()):
		for _, named := range numbers {
			if named == number {
				return ""
			}
		}
		p.refuseValue(s, *v, hint)
	}
	return ""
}

func checkBondOption(option hostnet.BondOption, text string) string {
	number, _ := strconv.ParseInt(text, 10, 64)
	var isValid bool
	hint := "write the name of an interface"
	switch option.Type {
	case "int":
		isValid = check.IsDigits(text) && number >= option.Least && number <= option.Most
		hint = "write a number from " + strconv.FormatInt(option.Least, 10) + " to " + strconv.FormatInt(option.Most, 10)
	case "choice":
		isValid = slices.Contains(option.Values, text) || check.IsDigits(text) && number < int64(len(option.Values))
		hint = say.Choose(text, option.Values)
	case "ip", "ip6":
		targets := strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ' ' })
		isWrong := func(target string) bool {
			address, err := netip.ParseAddr(target)
			return err != nil || address.Is4() != (option.Type == "ip")
		}
		isValid = len(targets) > 0 && !slices.ContainsFunc(targets, isWrong)
		hint = "write IP addresses with commas between them"
	case "mac":
		isValid = isMAC(text, ethernetBytes)
		hint = macHint
	default:
		isValid = hostnet.IsValidName(text)
	}
	if isValid {
		return ""
	}
	return hint
}

const (
	ethernetBytes   = 6
	infiniBandBytes = 20
	macHint         = "write it as in 52:54:00:12:34:56"
)

func checkMAC(key name, text string) string {
	length := ethernetBytes
	if key.setting == "infiniband" {
		length = infiniBandBytes
	}
	// The older form is decimal bytes with semicolons between.
	decimals := strings.Split(strings.TrimSuffix(text, ";"), ";")
	isNoByte := func(digits string) bool {
		_, err := strconv.ParseUint(digits, 10, 8)
		return err != nil
	}
	switch {
	case isMAC(text, length), len(decimals) == length && !slices.ContainsFunc(decimals, isNoByte):
	case key.key == "cloned-mac-address" && !lists.Get("cloned-words").Has(text):
		return macHint + ", or write preserve, permanent, random or stable"
	case key.key != "cloned-mac-address":
		return macHint
	}
	return ""
}

func isMAC(text string, length int) bool {
	return hexBytes(strings.ReplaceAll(text, "-", ":")) == length
}

// hexBytes counts the bytes of a text such as 52:54:0:a, and returns zero for any other.
func hexBytes(text string) int {
	parts := strings.Split(text, ":")
	for _, part := range parts {
		if _, err := strconv.ParseUint(part, 16, 8); err != nil || len(part) > 2 {
			return 0
		}
	}
	return len(parts)
}

var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.?`) })

func hasBadEscape(text string, isList bool) bool {
	isBad := func(pair string) bool {
		return len(pair) == 1 || !strings.Contains(`sntr\`, pair[1:]) && (!isList || pair != `\;`)
	}
	return strings.Contains(text, `\`) && slices.ContainsFunc(escape().FindAllString(text, -1), isBad)
}

// checkChoices refuses a string, or an item of a list, that is none of its choices.
func (p *profile) checkChoices(s *setting, key name, want property, v value) {
	if want.values == "" || lists.Get("unchecked-choices").Has(key.String()) {
		return
	}
	words := []string{v.Value}
	choices := want.values
	if want.kind == "list" {
		words = strings.FieldsFunc(v.Value, func(c rune) bool { return c == ';' })
	} else if key == (name{"connection", "type"}) {
		choices += " ethernet wifi"
	}
	for _, word := range words {
		if !choices.Has(word) && !lists.Get("further-choices").Has(key.String()+"="+word) {
			p.refuseValue(s, v, check.Suggest(choices, word))
			return
		}
	}
}

// isUUID also takes the two forms that early versions wrote.
func isUUID(text string) bool {
	const length, dashes, hashLength = 36, 4, 40
	digits := strings.ReplaceAll(text, "-", "")
	_, err := hex.DecodeString(digits)
	return err == nil && (len(text) == length && len(digits) == length-dashes || len(text) == hashLength && digits == text)
}
