package schema

import (
	"cmp"
	"encoding/base64"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// scalar reports the first thing wrong with a scalar of the right JSON type.
func (w *walker) scalar(at source.Field, t *Type) {
	n := at.Value
	switch {
	case t.enum != nil && !w.isChoice(n.Value, t):
		w.notInEnum(at, t)
	case n.Kind == source.String:
		if w.syntax(at, t) && w.length(at, t) {
			w.pattern(at, t)
		}
	case t.min != nil || t.max != nil:
		number, _ := strconv.ParseFloat(n.Value, 64)
		if bound := beyond(number, t.min, t.max); bound != "" {
			w.badValue(OutOfBounds, at, "is "+shown(n)+", but must be "+bound, "make it "+bound)
		}
	}
}

func (w *walker) isChoice(value string, t *Type) bool {
	if w.AnyCaseValues {
		return slices.ContainsFunc(t.enum, func(choice string) bool { return strings.EqualFold(choice, value) })
	}
	return slices.Contains(t.enum, value)
}

// syntax reports a string that is not of its form or format, and returns whether it is.
func (w *walker) syntax(at source.Field, t *Type) bool {
	text := at.Value.Value
	isNot := func(code fault.Code, noun, hint string) bool {
		w.badValue(code, at, "is "+shown(at.Value)+", which is not "+noun, cmp.Or(hint, "write "+noun))
		return false
	}
	switch {
	case t.Form == Quantity || t.format == "quantity":
		if _, ok := ParseQuantity(text); !ok {
			return isNot(BadQuantity, "a quantity", "write a number with a suffix such as m, Mi, Gi or G, and no B: 500m, 2Gi")
		}
	case t.Form == Duration:
		if _, err := time.ParseDuration(text); err != nil {
			return isNot(BadDuration, "a duration", "write a number with a unit of ms, s, m or h: 30s, 1h30m")
		}
	case t.Form == Base64:
		if _, err := base64.StdEncoding.DecodeString(text); err != nil {
			w.badValue(BadBase64, at, "is not valid base64", "encode the value with base64 -w0, padding included")
			return false
		}
	case t.Form == Time:
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			return isNot(BadFormat, "a time such as 2024-05-01T12:00:00Z", "")
		}
	case t.format == "cidr":
		if _, _, err := net.ParseCIDR(text); err != nil {
			return isNot(BadFormat, "a CIDR such as 10.128.0.0/14", "")
		}
	case t.format == "ip" || t.format == "ipv4" || t.format == "ipv6":
		if net.ParseIP(text) == nil {
			return isNot(BadFormat, "an IP address", "")
		}
	}
	return true
}

// length reports a string that is too short or too long, and returns whether it is neither.
func (w *walker) length(at source.Field, t *Type) bool {
	return t.shortest == nil && t.longest == nil || w.count(at, t, utf8.RuneCountInString(at.Value.Value), "characters")
}

// count reports too few or too many characters, items or entries, and returns whether they are within bounds.
func (w *walker) count(at source.Field, t *Type, count int, unit string) bool {
	bound := beyond(float64(count), t.shortest, t.longest)
	if bound == "" {
		return true
	}
	bound += " " + unit
	predicate := "must have " + bound
	if at.Value.Kind == source.String && count == 0 {
		predicate = "must not be empty"
	}
	w.badValue(WrongLength, at, predicate, "make it "+bound)
	return false
}

func (w *walker) pattern(at source.Field, t *Type) {
	if t.pattern != nil && t.pattern() != nil && !t.pattern().MatchString(at.Value.Value) {
		w.badValue(NoMatch, at, "has the invalid value "+shown(at.Value), "it must match "+t.pattern().String())
	}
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
