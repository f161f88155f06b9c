package gotemplate

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// format evaluates the string functions that keep the holes and the origins in their last argument.
func (e *evaluator) format(function string, arguments []*value) *value {
	first, last := arguments[0], arguments[len(arguments)-1]
	switch function {
	case "quote", "squote", "cat":
		return e.text(e.words(function, arguments))
	case "print", "println":
		return e.text(e.sprint(arguments, function == "println"))
	case "kindOf":
		if last.kind != unknown {
			return e.textAt(kindName(last.kind), e.at)
		}
	case "toString":
		if last.kind != unknown {
			return e.text(e.print(last))
		}
	case "toYaml", "mustToYaml", "toYamlPretty":
		return e.text(e.toYAML(last, "").TrimRight("\n"))
	case "toJson", "mustToJson", "toRawJson", "toPrettyJson":
		return e.text(e.toJSON(last))
	case "trim":
		if last.kind == text {
			return e.text(last.output.Trim(render.Space))
		}
	}
	if !first.isKnown() {
		return nil
	}
	if function == "printf" {
		return e.sprintf(first, arguments[1:])
	}
	if len(arguments) != 2 {
		return nil
	}
	if function == "indent" || function == "nindent" {
		return e.text(e.indent(e.print(last), toInteger(first), function == "nindent"))
	}
	if last.kind == unknown {
		return nil
	}
	return e.cut(function, first, last)
}

// cut evaluates the functions that join a list, or take a part of a string.
func (e *evaluator) cut(function string, by, v *value) *value {
	content, affix := v.String(), by.String()
	switch function {
	case "join":
		if v.kind != list {
			return e.text(e.print(v))
		}
		var parts []render.Output
		for _, item := range e.read(v).items {
			parts = append(parts, e.print(item))
		}
		return e.text(e.join(parts, by.output))
	case "trimAll":
		if v.isKnown() {
			return e.text(v.output.Trim(affix))
		}
	case "trimPrefix":
		return e.text(v.output.Slice(len(content)-len(strings.TrimPrefix(content, affix)), len(content)))
	case "trimSuffix":
		return e.text(v.output.Slice(0, len(strings.TrimSuffix(content, affix))))
	case "trunc":
		size := int(max(min(toInteger(by), render.MaxOutput), -render.MaxOutput))
		switch {
		case !v.isKnown():
			return e.text(v.output)
		case size < 0:
			return e.text(v.output.Slice(len(content)+size, len(content)))
		}
		return e.text(v.output.Slice(0, size))
	}
	return nil
}

func (e *evaluator) indent(output render.Output, width int64, onNewLine bool) render.Output {
	spaces := int(max(min(width, render.MaxOutput), 0))
	e.spend((spaces + 2*render.PieceSize) * (strings.Count(output.String(), "\n") + 1))
	prefix := strings.Repeat(" ", spaces)
	start := prefix
	if onNewLine {
		start = "\n" + prefix
	}
	return slices.Concat(sign(start, e.at), output.Indent(prefix))
}

// words returns the arguments that are not nil with spaces between, each in the quotes that the function gives.
func (e *evaluator) words(function string, arguments []*value) render.Output {
	var parts []render.Output
	for _, v := range arguments {
		switch {
		case v.kind == null:
		case function == "quote":
			parts = append(parts, e.quoted(v, escapeGo))
		case function == "squote":
			parts = append(parts, enclosed(e.print(v), "'", v))
		default:
			parts = append(parts, e.print(v))
		}
	}
	return e.join(parts, sign(" ", e.at))
}

// enclosed puts quotes around what a value prints as. They point where the value does.
func enclosed(content render.Output, mark string, v *value) render.Output {
	from, to := v.at, v.at
	if len(content) > 0 {
		from, to = content[0].From, content[len(content)-1].From
	}
	size := to.End - to.Start
	return slices.Concat(sign(mark, from), content, sign(mark, to.Slice(size, size)))
}

// quoted returns a value in double quotes.
func (e *evaluator) quoted(v *value, escape func(string) string) render.Output {
	return enclosed(e.add(nil, e.print(v).Escaped(escape)), `"`, v)
}

func escapeGo(s string) string {
	quoted := strconv.Quote(s)
	return quoted[1 : len(quoted)-1]
}

func (e *evaluator) sprint(arguments []*value, isLine bool) render.Output {
	var output render.Output
	isString := func(v *value) bool { return v.kind == text || v.kind == unknown }
	for i, v := range arguments {
		if i > 0 && (isLine || !isString(v) && !isString(arguments[i-1])) {
			output = e.add(output, sign(" ", e.at))
		}
		output = e.add(output, e.print(v))
	}
	if isLine {
		output = e.add(output, sign("\n", e.at))
	}
	return output
}

// sprintf is fmt.Sprintf. It returns nil for a format that does not fit its arguments, or has a width of over two digits.
func (e *evaluator) sprintf(format *value, arguments []*value) *value {
	const longestVerb = len("%-02.2f")
	var output render.Output
	written := format.String()
	for at := 0; at < len(written); {
		e.spend(len(format.output))
		plain, rest, found := strings.Cut(written[at:], "%")
		output = e.add(output, format.output.Slice(at, at+len(plain)))
		if !found {
			break
		}
		at += len(plain)
		size := len(rest) - len(strings.TrimLeft(rest, "+-# 0123456789.")) + len("%v")
		if at+size > len(written) || size > longestVerb {
			return nil
		}
		verb := written[at : at+size]
		at += size
		if verb == "%%" {
			output = e.add(output, sign("%", format.at))
			continue
		}
		if len(arguments) == 0 || strings.ContainsAny(verb, "*[") {
			return nil
		}
		output = e.add(output, e.formatted(verb, arguments[0]))
		arguments = arguments[1:]
	}
	if len(arguments) > 0 {
		return nil
	}
	return e.text(output)
}

func (e *evaluator) formatted(verb string, v *value) render.Output {
	switch {
	case verb == "%q" && (v.kind == text || v.kind == unknown):
		return e.quoted(v, escapeGo)
	case verb == "%v", verb == "%s" && v.kind == text, !v.isKnown(), !v.isScalar():
		return e.print(v)
	}
	return render.Value(fmt.Sprintf(verb, v.native()), v.at)
}

// rewrite evaluates the string functions that need all of their arguments known.
func (e *evaluator) rewrite(function string, arguments []*value) *value {
	first, last := arguments[0], arguments[len(arguments)-1]
	content := last.String()
	switch {
	case last.kind != text:
		return nil
	case function == "replace" && len(arguments) == 3 && first.String() != "":
		return e.text(e.join(e.split(last, first.String()), arguments[1].output))
	case function == "splitList" && first.String() != "":
		var items []*value
		for _, each := range e.split(last, first.String()) {
			items = append(items, e.text(each))
		}
		return e.list(items)
	case function == "repeat":
		times := int(max(min(toInteger(first), render.MaxOutput), 0))
		e.spend(times * len(content))
		return e.textAt(strings.Repeat(content, times), last.at)
	case len(arguments) > 1:
		return nil
	}
	at := last.at
	switch function {
	case "lower":
		content = strings.ToLower(content)
	case "upper":
		content = strings.ToUpper(content)
	case "base":
		content = path.Base(content)
	case "dir":
		content = path.Dir(content)
	case "ext":
		content = path.Ext(content)
	case "urlquery":
		content = url.QueryEscape(content)
	case "b64enc":
		content = base64.StdEncoding.EncodeToString([]byte(content))
	case "b64dec":
		decoded, err := base64.StdEncoding.DecodeString(content)
		if err != nil {
			return nil
		}
		return e.text(render.Copy(at.Decoded(source.Base64, string(decoded)).All()))
	case "sha256sum":
		content, at = fmt.Sprintf("%x", sha256.Sum256([]byte(content))), e.at
	default:
		return nil
	}
	return e.textAt(content, at)
}

func (e *evaluator) split(v *value, separator string) []render.Output {
	var parts []render.Output
	at := 0
	for each := range strings.SplitSeq(v.String(), separator) {
		e.spend(render.PieceSize + len(v.output))
		parts = append(parts, v.output.Slice(at, at+len(each)))
		at += len(each) + len(separator)
	}
	return parts
}
