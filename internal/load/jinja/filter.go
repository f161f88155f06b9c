package jinja

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// filter applies a filter or a test. One that is not known here gives a hole.
func (e *evaluator) filter(name string, v *value, args given, at source.Span) *value {
	if test, isNegated := strings.CutPrefix(name, negatedPrefix); isNegated {
		return flag(e.not(func() bool { return e.test(test, v, args, at) }), at)
	}
	if test, isTest := strings.CutPrefix(name, testPrefix); isTest {
		return flag(e.test(test, v, args, at), at)
	}
	var result *value
	switch {
	case name == "default" || name == "d":
		return e.defaulted(v, args, at)
	case name == "ternary" && len(args.positional) == 2:
		if e.truth(v, at) {
			return args.positional[0]
		}
		return args.positional[1]
	case name == "mandatory" || name == "safe":
		return v
	case v.kind == unknown && slices.Contains([]string{"bool", "int", "string", "list"}, name):
		// The same name, so that conditions on both agree.
		return v
	case v.kind == unknown && name == "count":
		name = "length"
	case v.kind != unknown && v.kind != undefined:
		result = e.known(name, v, args, at)
	}
	if result == nil {
		return e.opaque(name, v.at, args.after(v)...)
	}
	return result
}

func (e *evaluator) defaulted(v *value, args given, at source.Span) *value {
	fallback, evenIfFalse := args.get(0, "default_value"), args.get(1, "boolean")
	if v.kind != unknown && evenIfFalse != nil && !v.isTrue() && evenIfFalse.isTrue() {
		v = &value{kind: undefined, name: e.describe(v), at: at}
	}
	return e.orDefault(v, fallback, at)
}

// orDefault returns a value, or else its default. The default of an unknown one counts as its value,
// but where a condition may rest on it, another run takes it as given, to reach the other branch.
func (e *evaluator) orDefault(v, fallback *value, at source.Span) *value {
	switch {
	case v.kind == undefined && fallback == nil:
		return str("", at)
	case v.kind == undefined:
		return fallback
	case v.kind != unknown, fallback == nil, fallback.name == "omit":
		return v
	case !fallback.isNumber() && fallback.kind != unknown && fallback.kind != float && !fallback.isTrue():
		// An empty default says only that the value may be left out.
		return v
	}
	isTested := e.tested[v.name[strings.LastIndex(v.name, ".")+1:]]
	if isTested && e.isDefined(v, false, at) {
		return v
	}
	return fallback
}

// known returns the result of a filter on a value that is known at least in part, or nil.
func (e *evaluator) known(name string, v *value, args given, at source.Span) *value {
	switch name {
	case "string":
		return textValue(e.text(v), v.at)
	case "indent":
		return e.indent(e.text(v), args, v.at)
	case "format":
		if v.isPlain() && len(args.named) == 0 {
			return e.format(v, args.positional, at)
		}
	case "int":
		return toInteger(v)
	case "bool":
		if v.isScalar() {
			return flag(slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(e.text(v).String())), v.at)
		}
	case "to_json", "tojson", "to_nice_json", "to_yaml", "to_nice_yaml":
		return e.encoded(name, v, args)
	case "length", "count", "list", "first", "last", "join", "items":
		return e.ofItems(name, v, args, at)
	default:
		if v.kind == text || v.isNumber() {
			return e.textMethod(textValue(e.text(v), v.at), name, args, at)
		}
	}
	return nil
}

func toInteger(v *value) *value {
	n, isNumber := atoi(strings.TrimSpace(v.text.String()))
	switch {
	case v.isNumber():
		return number(v.number, v.at)
	case isNumber:
		return number(n, v.at)
	}
	return nil
}

func (e *evaluator) ofItems(name string, v *value, args given, at source.Span) *value {
	items, isKnown := e.items(v)
	separator := args.get(0, "d")
	switch {
	case !isKnown:
	case name == "length" || name == "count":
		return number(len(items), v.at)
	case name == "list":
		return listOf(slices.Clone(items), v.at)
	case name == "first" && len(items) > 0:
		return items[0]
	case name == "last" && len(items) > 0:
		return items[len(items)-1]
	case name == "items" && v.kind == dict:
		return e.pairs(v)
	case name == "join" && args.count() == 0:
		return e.joined(items, nil, at)
	case name == "join" && args.count() == 1 && separator != nil:
		return e.joined(items, e.text(separator), at)
	}
	return nil
}

// indent indents each line but the first and the empty ones, unless it is told otherwise.
func (e *evaluator) indent(out render.Output, args given, at source.Span) *value {
	isSet := func(v *value) bool { return v != nil && v.isTrue() }
	first, blank := isSet(args.get(1, "first")) || isSet(args.named["indentfirst"]), isSet(args.get(2, "blank"))
	prefix := "    "
	switch width := args.get(0, "width"); {
	case width == nil:
	case width.isPlain():
		prefix = width.text.String()
	case width.kind == integer && width.number >= 0:
		e.spend(at, min(width.number, render.MaxOutput+1))
		prefix = strings.Repeat(" ", width.number)
	default:
		return nil
	}
	var indented render.Output
	add := func(part render.Output) { indented = append(indented, e.join(at, part)...) }
	if first {
		add(render.Value(prefix, at))
	}
	startsLine := false
	for piece := range out.ByLine() {
		if startsLine && (blank || strings.TrimRight(piece.Text, "\r\n") != "") {
			add(render.Output{{Text: prefix, From: piece.From.Slice(0, 0), Kind: render.Computed}})
		}
		add(render.Output{piece})
		startsLine = piece.EndsLine()
	}
	if startsLine && blank {
		add(render.Value(prefix, at))
	}
	return textValue(indented, at)
}

func encodeBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func encodeURL(s string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(s))
}

// quoteForShell is Python's shlex.quote.
func quoteForShell(s string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"
	if s != "" && strings.Trim(s, safe) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'"'"'`) + "'"
}
