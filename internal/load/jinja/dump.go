package jinja

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
)

// notation is a way to write a value on one line.
type notation struct {
	null, yes, no, quote string
	escape               func(string) string
}

var (
	python = notation{"None", "True", "False", "'", escapePython}
	asJSON = notation{"null", "true", "false", `"`, render.EscapeJSON}
)

func escapePython(s string) string {
	for _, pair := range [][2]string{{`\`, `\\`}, {"'", `\'`}, {"\n", `\n`}, {"\t", `\t`}, {"\r", `\r`}} {
		s = strings.ReplaceAll(s, pair[0], pair[1])
	}
	return s
}

// dump writes a value, and keeps its holes.
func (e *evaluator) dump(v *value, n notation) render.Output {
	sign := func(s string) render.Output { return render.Value(s, v.at) }
	switch {
	case v.kind == none:
		return sign(n.null)
	case v.kind == boolean && v.isTrue():
		return sign(n.yes)
	case v.kind == boolean:
		return sign(n.no)
	case v.kind == text:
		return e.join(v.at, sign(n.quote), v.text.Escaped(n.escape), sign(n.quote))
	case v.kind != list && v.kind != dict:
		return e.text(v)
	}
	render.Must(e.run.Enter(v.at))
	defer e.run.Leave()
	brackets := "[]"
	if v.kind == dict {
		brackets = "{}"
	} else if v.isTuple && n.quote == python.quote {
		brackets = "()"
	}
	parts := []render.Output{sign(brackets[:1])}
	for i, item := range v.items {
		if i > 0 {
			parts = append(parts, sign(", "))
		}
		if v.kind == dict {
			parts = append(parts, e.dump(v.keys[i], n), sign(": "))
		}
		parts = append(parts, e.dump(item, n))
	}
	return e.join(v.at, append(parts, sign(brackets[1:]))...)
}

// encoded returns a value as JSON or YAML that means what the filter's does, or nil. Order and quotes may differ.
func (e *evaluator) encoded(filter string, v *value, args given) *value {
	switch {
	case strings.HasSuffix(filter, "json"):
		return textValue(e.dump(v, asJSON), v.at)
	case len(v.items) == 0 || args.named["default_flow_style"] != nil:
		// Whether a scalar is followed by "..." depends on how PyYAML was built.
		return nil
	}
	return textValue(e.block(v, filter == "to_nice_yaml"), v.at)
}

// block writes a value as lines of YAML. to_yaml puts a list or a dict that holds no other on one line.
func (e *evaluator) block(v *value, isNice bool) render.Output {
	sign := func(s string) render.Output { return render.Value(s, v.at) }
	isNested := func(v *value) bool { return v.kind == list || v.kind == dict }
	if !isNested(v) || len(v.items) == 0 || !isNice && !slices.ContainsFunc(v.items, isNested) {
		return e.join(v.at, e.dump(v, asJSON), sign("\n"))
	}
	render.Must(e.run.Enter(v.at))
	defer e.run.Leave()
	var parts []render.Output
	for i, item := range v.items {
		lead := sign("- ")
		if v.kind == dict {
			lead = e.join(v.at, e.dump(v.keys[i], asJSON), sign(": "))
			if isNested(item) {
				lead = append(lead.TrimRight(" "), sign("\n  ")...)
			}
		}
		parts = append(parts, lead, e.block(item, isNice).TrimRight("\n").Indent("  "), sign("\n"))
	}
	return e.join(v.at, parts...)
}
