package jinja

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/text/render"
)

// closed are templates that need no variables, and no filter of Ansible's.
var closed = []string{
	"a:\n  {% if true %}\n  b: 1\n  {% endif %}\nc: {% if 1 %}x{% endif %}\nd\n",
	"a \n {%- if 1 -%} \n b {#- c -#} \n {{- 1 -}} \n {%+ endif +%}\n e {# f #}\n  {# g #}\n{{+ 2 }}.",
	"a\r\n{% if 1 and\r\n2 %}\r\nb\r\n{% endif %}\r\nc\r\n",
	"{% raw %}\n{{ .ID }} {% if %}\n  {% endraw %}\nx {%- raw -%} y {%- endraw -%} z",
	`{{ 'a\\' "b\"\n\d\x41" }} {{ 'é' }} {{ 1_000 }} {{ 1.50 }} {{ [1, 'a', (2, 3), {'k': none},] }}`,
	"{{ 1 + 2 * 3 }} {{ -7 // 2 }} {{ -7 % 3 }} {{ 2 ** 10 }} {{ '-' * 3 }} {{ 1 ~ 2 }} {{ '%s:%d' % ('a', 1) }}",
	"{{ 1 < 2 < 2 }} {{ (1 < 2) == true }} {{ 1 in [2] + [1] }} {{ 'a' not in 'b' }} {{ not 1 is odd }} {{ 1 in(1, 2) }}",
	"{{ (1 if 0 else 2) if 0 else 3 }} {{ 1 if 0 else 2 if 1 else 3 }} {{ [0 or 4 if 1 else 5] }} {{ 1 if 0 }} {{ 0 and 1 or 2 }}",
	"{{ 6 is divisibleby 3 and 'a' is string }} {{ 1 is not none }} {{ 2 is gt(1) | string | lower }} {{ {}.a is defined }}",
	"{% for k, v in {'a': 1, 'b': 2, 'c': 3}.items() if v != 2 %}{{ loop.index }}{{ k }}{{ ',' if not loop.last }}{% endfor %}",
	"{% for i in [] %}1{% else %}2{% endfor %}{% for i in range(5, 0, -2): %}{{ i }}{{ loop.revindex0 }}{% endfor %}",
	"{% set a, b = 1, 2 %}{% for i in [1] %}{% set a = 5 %}{% endfor %}{{ a }}{% with a = 7, c = a %}{{ a }}{{ c }}{% endwith %}",
	"{% set n = namespace(sum=0) %}{% set l = [] %}{% for i in 1, 2 %}{% set n.sum = n.sum + i %}{% set _ = l.append(i) %}{% endfor %}" +
		"{{ n.sum }}{{ l | join('+') }}",
	"{% set a | trim | upper %}\n b\n{% endset %}{{ a }}{% filter indent(2, true) %}c\n\nd\n{% endfilter %}.",
	"{% macro m(a, b='x') %}{{ a }}{{ b }}{{ caller(1) }}{% endmacro %}{% call(n) m(b=2, a=3) %}<{{ n }}>{% endcall %}",
	"{% set a = 1 %}{% include 'part' %}{% import 'macros' as m %}{{ m.pair('a') }}{% from 'macros' import pair as p, port %}{{ p(1, port) }}",
	"{{ 'a.b.c'.split('.')[1:] | join }} {{ 'abc'[-1] }} {{ 'a b/é' | urlencode }} {{ 'ab' | replace('a', 'c') }} {{ '08' | int }}",
	"{{ '' | default('a', true) }} {{ '' | d('a') }} {{ {}.x | d(1) }} {{ [3, 4] | last }} {{ 'ab' | length }} {{ {'a': [true]} | tojson }}",
}

const oracle = `
import json, sys, jinja2
job = json.load(sys.stdin)
env = jinja2.Environment(loader=jinja2.DictLoader(job["Parts"]), keep_trailing_newline=True,
    trim_blocks=job["Trim"], lstrip_blocks=job["Strip"])
def answer(template):
    try:
        env.parse(template)
    except jinja2.TemplateSyntaxError:
        return None
    return env.from_string(template).render() if job["Render"] else ""
json.dump([answer(t) for t in job["Templates"]], sys.stdout)
`

type job struct {
	Whitespace
	Parts     map[string]string
	Templates []string
	Render    bool
}

// askJinja returns the output of each template, which is nil if it does not parse.
func askJinja(t *testing.T, j job) (answers []*string) {
	t.Helper()
	if exec.CommandContext(t.Context(), "python3", "-c", "import jinja2").Run() != nil {
		t.Skip("needs Python's jinja2")
	}
	j.Parts = parts
	input, err := json.Marshal(j)
	if err != nil {
		t.Fatal(err)
	}
	var failure strings.Builder
	command := exec.CommandContext(t.Context(), "python3", "-c", oracle)
	command.Stdin, command.Stderr = bytes.NewReader(input), &failure
	output, err := command.Output()
	if err != nil || json.Unmarshal(output, &answers) != nil {
		t.Fatal(err, failure.String())
	}
	return answers
}

func TestOutputIsJinjas(t *testing.T) {
	for _, whitespace := range []Whitespace{Plain, Ansible, Tidy} {
		for i, want := range askJinja(t, job{Whitespace: whitespace, Templates: closed, Render: true}) {
			result := renderText(closed[i], whitespace)
			if want == nil {
				t.Fatalf("Jinja refuses %q", closed[i])
			}
			if got := outputs(result); result.Err != nil || !slices.Equal(got, []string{*want}) {
				t.Errorf("%+v: %q\ngave %q and %v\nwant  %q", whitespace, closed[i], got, result.Err, *want)
			}
		}
	}
}

func TestOnlyWhatJinjaRefusesIsRefused(t *testing.T) {
	var refused []string
	for seed := range 5000 {
		template := anyTemplate.Example(seed)
		if err := renderText(template, Plain).Err; err != nil && err.Cause == render.Refused {
			refused = append(refused, template)
		}
	}
	if len(refused) < 1000 {
		t.Fatalf("only %d templates are refused", len(refused))
	}
	for i, answer := range askJinja(t, job{Templates: refused}) {
		if answer != nil {
			t.Errorf("Jinja takes %q", refused[i])
		}
	}
}
