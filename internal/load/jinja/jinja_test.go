package jinja

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

var parts = map[string]string{
	"part":   "{{ a | default('-') }}\n",
	"macros": "{% set port = 80 %}{% macro pair(k, v=1) %}{{ k }}={{ v }}{% endmacro %}",
	"self":   "{% include 'self' %}",
}

func renderText(data string, whitespace Whitespace) render.Result {
	return Render(source.NewFile("t.j2", data), Options{Whitespace: whitespace, Read: func(_, name string, _ *source.Text) *source.Text {
		if parts[name] == "" {
			return nil
		}
		return source.NewFile(name, parts[name])
	}})
}

// outputs returns each variant, with a question mark for a hole.
func outputs(result render.Result) (all []string) {
	for _, variant := range result.Variants {
		var text strings.Builder
		for _, piece := range variant.Output {
			if piece.Kind == render.Unknown {
				piece.Text = "?"
			}
			text.WriteString(piece.Text)
		}
		if !slices.Contains(all, text.String()) {
			all = append(all, text.String())
		}
	}
	return all
}

func TestUnknownValuesAndBranches(t *testing.T) {
	for template, want := range map[string]string{
		`{{ a }} {{ a.b | upper | b64encode }} {{ lookup('env', 'HOME') }} {{ "x" ~ a }}`:                  "? ? ? x?",
		`{{ a | default(250) }} {{ b | d('') }} {{ c | d(omit) }} {{ e | d(none) }}`:                       "250 ? ? ?",
		`{% if a %}1{% elif b %}2{% else %}3{% endif %}`:                                                   "1|2|3",
		`{% if a | default(false) %}1{% else %}2{% endif %}`:                                               "2|1",
		`{% if false %}1{% else %}2{% endif %}`:                                                            "2",
		`{% if a == 'x' %}1{% endif %}{% if a == 'y' %}2{% endif %}{% if a == 'z' %}3{% endif %}`:          "1|2|3",
		`{% if a in ['x', 'y'] %}1{% endif %}{% if a != 'x' and a != 'y' %}2{% endif %}`:                   "1|2",
		`{% if n | int > 5 %}1{% endif %}{% if n | int < 6 %}2{% endif %}`:                                 "1|2",
		`{% if v is version('4.6', '>=') %}1{% endif %}{% if v is version('4.6', '<') %}2{% endif %}`:      "1|2",
		`{% if a is not defined %}1{% endif %}{% if a | bool %}2{% endif %}`:                               "1|2",
		`{% if a | length > 0 %}1{% endif %}{% if not a %}2{% endif %}`:                                    "1|2",
		`{{ v | d('3') }}{% if v | d('3') == '2' %}old{% endif %}`:                                         "3|?old|?",
		`{% set big = a | d(false) %}{% if big %}1{% else %}{{ 2 if b else 3 }}{% endif %}`:                "2|1|3",
		`{% for k, v in a.items() %}{{ k }}{{ v }}{{ ',' if not loop.last }}{% else %}0{% endfor %}`:       "??|0",
		`{% for x in a | default([]) %}1{% endfor %}`:                                                      "1",
		`{{ lookup('file', 'part') }}|{{ lookup('template', 'part') }}|{{ lookup('file', 'no') }}`:         "{{ a | default('-') }}|-\n|?",
		`{{ 'a b' | b64encode }} {{ 'a b' | quote }} {{ 'yes' | bool }} {{ {'a': [1, b]} | to_json }}`:     `YSBi 'a b' True {"a": [1, ?]}`,
		`{{ {'a': {'b': [1]}} | to_nice_yaml }}{{ [1] | to_yaml }}`:                                        "\"a\":\n  \"b\":\n    - 1\n[1]\n",
		"#jinja2: lstrip_blocks: True, variable_start_string: '[['\n  {% if 1 %}\n{{ [[ 1 }}\n{% endif %}": "{{ 1\n",
	} {
		result := renderText(template, Ansible)
		if got := strings.Join(outputs(result), "|"); got != want || result.Err != nil {
			t.Errorf("%s\ngave %q and %v, want %q", template, got, result.Err, want)
		}
	}
}

func TestWhyATemplateIsNotRendered(t *testing.T) {
	for _, c := range []struct {
		template, at string
		cause        render.Cause
	}{
		{"a\r\n{% if (a)) %}{% endif %}", ")", render.Refused},
		{"{% for a in b if a.c = 1 %}{% endfor %}", "=", render.Refused},
		{"{% for a in {{ b }} %}{% endfor %}", "}", render.Refused},
		{"{% if a %}{% for b in c %}{% endif %}", "{% endif %}", render.Refused},
		{"{% if a %}{% elseif b %}{% endif %}", "{% elseif b %}", render.Refused},
		{"{{ a | split('.')[0] }}", "[", render.Refused},
		{"{{ $labels.node }}", "$", render.Refused},
		{"echo ${#list[@]}", "{#", render.Refused},
		{"{% load_yaml as a %}{% endload %}", "{% load_yaml as a %}", render.NotFollowed},
		{"{{ f(*a) }}", "", render.NotFollowed},
		{"{% include 'missing' %}", "{%", render.NotFollowed},
		{"{% include 'self' %}", "", render.PastLimit},
		{"{{ 'a' * 9999999999 }}", "*", render.PastLimit},
		{"{{ range(9999999999) }}", "(", render.PastLimit},
		{"{% set a = [] %}{{ a.append(a) }}{{ a }}", "[", render.PastLimit},
	} {
		err := renderText(c.template, Ansible).Err
		if err == nil || err.Cause != c.cause || err.At.String() != c.at {
			t.Errorf("%s gave %#v, want cause %d at %q", c.template, err, c.cause, c.at)
		}
	}
}

// checkOrigins holds that whatever is said to be a copy is one.
func checkOrigins(data string) error {
	for _, variant := range renderText(data, Lenient).Variants {
		for _, piece := range variant.Output {
			if piece.Kind == render.Copied && piece.From.String() != piece.Text {
				return fmt.Errorf("%q is no copy of %q", piece.Text, piece.From)
			}
		}
	}
	return nil
}

var (
	words = strings.Fields(`a b in is not and or if else defined default indent range 1 1.5 'x' "\\" ( ) [ ] { } , : . | ~ + - * ** % == = < !`)
	heads = []string{"{{", "{{-", "{% if", "{% for a in", "{% set a =", "{% set", "{% macro m", "{% filter", "{% include", "{% with"}
)

// anyTemplate is tags of random words, most of which Jinja refuses.
var anyTemplate = rapid.Custom(func(t *rapid.T) string {
	head := rapid.SampledFrom(heads).Draw(t, "head")
	tag := head + " " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 6).Draw(t, "words"), " ")
	if head[1] == '{' {
		return tag + " }}"
	}
	ends := []string{"", "{% end" + strings.Fields(head)[1] + " %}"}
	return tag + " %}\r\n" + rapid.SampledFrom(ends).Draw(t, "end")
})

func TestAnyTemplateKeepsItsOrigins(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		if err := checkOrigins(anyTemplate.Draw(t, "template")); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzRender(f *testing.F) {
	for _, template := range closed {
		f.Add(template)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if err := checkOrigins(data); err != nil {
			t.Fatal(err)
		}
	})
}
