package schema

import (
	"encoding/base64"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/bootvet/bootvet/internal/text/source"
)

// scalarFault returns the first thing wrong with a scalar of the right JSON type, or zero.
func (t *Type) scalarFault(n *source.Node) (fault Fault, want string) {
	if t.enum != nil && !slices.Contains(t.enum, n.Value) {
		return NotInEnum, ""
	}
	if n.Kind != source.String {
		number, _ := strconv.ParseFloat(n.Value, 64)
		if want := beyond(number, t.min, t.max); want != "" {
			return OutOfBounds, want
		}
		return 0, ""
	}
	if fault, want := t.syntaxFault(n.Value); fault != 0 {
		return fault, want
	}
	if t.shortest != nil || t.longest != nil {
		if want := beyond(float64(utf8.RuneCountInString(n.Value)), t.shortest, t.longest); want != "" {
			return WrongLength, want + " characters"
		}
	}
	if t.pattern != nil && t.pattern() != nil && !t.pattern().MatchString(n.Value) {
		return NoMatch, t.pattern().String()
	}
	return 0, ""
}

func (t *Type) syntaxFault(s string) (fault Fault, want string) {
	switch {
	case t.Form == Quantity || t.format == "quantity":
		if _, ok := ParseQuantity(s); !ok {
			return BadQuantity, ""
		}
	case t.Form == Duration:
		if _, err := time.ParseDuration(s); err != nil {
			return BadDuration, ""
		}
	case t.Form == Base64:
		if _, err := base64.StdEncoding.DecodeString(s); err != nil {
			return BadBase64, ""
		}
	case t.Form == Time:
		if _, err := time.Parse(time.RFC3339, s); err != nil {
			return BadFormat, "a time such as 2024-05-01T12:00:00Z"
		}
	case t.format == "cidr":
		if _, _, err := net.ParseCIDR(s); err != nil {
			return BadFormat, "a CIDR such as 10.128.0.0/14"
		}
	case t.format == "ip" || t.format == "ipv4" || t.format == "ipv6":
		if net.ParseIP(s) == nil {
			return BadFormat, "an IP address"
		}
	}
	return 0, ""
}

// longestExponent bounds the digits of a quantity's exponent. With many more, parsing takes minutes.
const longestExponent = 4

// ParseQuantity reads a quantity as the API server does.
func ParseQuantity(s string) (resource.Quantity, bool) {
	s = strings.TrimSpace(s)
	if i := strings.IndexAny(s, "eE"); i >= 0 && len(strings.TrimLeft(s[i+1:], "+-0")) > longestExponent {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(s)
	return q, err == nil
}

// beyond names the bound that a number breaks, as "at most 10", or returns "".
func beyond(number float64, least, most *float64) string {
	switch {
	case least != nil && number < *least:
		return "at least " + strconv.FormatFloat(*least, 'f', -1, 64)
	case most != nil && number > *most:
		return "at most " + strconv.FormatFloat(*most, 'f', -1, 64)
	}
	return ""
}
