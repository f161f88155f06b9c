// Package template knows the holes that a template, a script or a reader has
// yet to fill in: how each dialect writes them, and how sure each is where it stands.
//
// Loaders mark texts and values, and all later stages only ask. docs/templates.md
// has what follows for a finding.
package template

import (
	"slices"
	"strings"
)

// Dialect is a way to write a hole.
type Dialect uint8

// The dialects.
const (
	// Go is {{ x }}, which is how Jinja writes a value too.
	Go Dialect = iota
	// Jinja is {% if x %} and {# a comment #}.
	Jinja
	// ERB is <%= x %>.
	ERB
	// Rendered is ${_name_}, which bootvet itself writes for a value that it does not know.
	Rendered
	// Terraform is %{ if x }, ${var.x}, and the $$ that stands for a $.
	Terraform
	// Envsubst is ${X} and $X. Terraform, systemd and shells write a variable so too.
	Envsubst
	// Marker is a name for sed or a reader to replace: <name>, @NAME@, %NAME%, {NAME}, $(NAME) or SOME_NAME.
	Marker
	// Sample stands for a value that was left out: CHANGEME, REDACTED, xxxx or "...".
	Sample
)

// Role is what a hole does when it is rendered.
type Role uint8

// The roles.
const (
	// Value writes something in its place.
	Value Role = iota
	// Branch opens a condition, or continues or closes any block.
	Branch
	// Loop opens a block that is repeated.
	Loop
	// Silent writes nothing, as a comment or an assignment does.
	Silent
	// Escape writes the text that would otherwise open a hole.
	Escape
)

// Hole is a run of bytes that may be replaced before a text is used.
type Hole struct {
	Start, End int
	Dialect    Dialect
	Role       Role
}

// isAction reports whether the hole has the delimiters of a template language, which no program on a node reads.
func (h Hole) isAction() bool {
	return h.Dialect < Terraform || h.Dialect == Terraform && (h.Role == Branch || h.Role == Loop)
}

// isExpression reports whether the hole is a ${…} that only Terraform can read.
func (h Hole) isExpression() bool { return h.Dialect == Terraform && h.Role == Value }

// Scan returns the holes of every dialect, in order. None overlaps another.
func Scan(data string) []Hole { return withNames(data, Actions(data)) }

// withNames returns the actions of a text, and the other holes between them.
func withNames(data string, actions []Hole) []Hole {
	var holes []Hole
	at := 0
	for _, action := range actions {
		holes = append(appendNames(holes, data[:action.Start], at), action)
		at = action.End
	}
	return appendNames(holes, data, at)
}

// Holds reports whether a text has an action or a variable. In the value of a field, either is sure to be a hole.
func Holds(data string) bool {
	if len(Actions(data)) > 0 {
		return true
	}
	for at := 0; ; at++ {
		next := strings.IndexByte(data[at:], '$')
		if next < 0 {
			return false
		}
		at += next
		if _, found := variable(data, at); found {
			return true
		}
	}
}

// delimiter is how a language encloses an action.
type delimiter struct {
	open, close string
	dialect     Dialect
	// role reads what is enclosed, and reports whether it is an action at all.
	role func(body string) (Role, bool)
}

var delimiters = [...]delimiter{
	{"{{", "}}", Go, goRole},
	{"{%", "%}", Jinja, jinjaRole},
	{"{#", "#}", Jinja, commentRole},
	{"%{", "}", Terraform, terraformRole},
	{"<%", "%>", ERB, erbRole},
	{standInOpen, standInClose, Rendered, standInRole},
}

// Actions returns the holes that are sure wherever they stand: those in the
// delimiters of a template language. A text without any costs no allocation.
func Actions(data string) []Hole {
	if strings.IndexByte(data, '{') < 0 && !strings.Contains(data, "<%") {
		return nil
	}
	var actions []Hole
	var opens, closes [len(delimiters)]finder
	var newlines finder
	for at := 0; ; {
		first, start := 0, len(data)
		for i := range delimiters {
			if next := opens[i].next(data, delimiters[i].open, at); next < start {
				first, start = i, next
			}
		}
		if start == len(data) {
			return actions
		}
		d := &delimiters[first]
		inside := start + len(d.open)
		end := closes[first].next(data, d.close, inside)
		at = start + 1
		if end == len(data) || newlines.next(data, "\n", inside) < end && !maySpanLines(data[inside:end]) {
			continue
		}
		if role, isAction := d.role(data[inside:min(end, inside+longestName)]); isAction {
			at = end + len(d.close)
			actions = append(actions, Hole{start, at, d.dialect, role})
		}
	}
}

// finder remembers where a string comes next, so that asking at each of many offsets reads the text once.
type finder struct {
	found    int
	searched bool
}

// next returns the first offset of the string from an offset on, or the length of the text.
func (f *finder) next(data, wanted string, from int) int {
	if !f.searched || f.found < from {
		f.found, f.searched = len(data), true
		if i := strings.Index(data[from:], wanted); i >= 0 {
			f.found = from + i
		}
	}
	return f.found
}

// longestAction bounds an action of several lines.
const longestAction = 4 << 10

// maySpanLines tells an action of several lines from two braces that happen to meet, as in awk or JSON.
func maySpanLines(body string) bool {
	opensAction := isSpace(body[0]) || body[0] == '-' || strings.HasPrefix(body, "hub") || strings.HasPrefix(body, "/*")
	return opensAction && len(body) <= longestAction
}

// keyword returns the first word of an action, after any mark that trims white space, and what follows it.
func keyword(body string) (word, rest string) {
	body = strings.TrimLeft(body, "-+~"+whitespace)
	return body[:nameEnd(body, 0)], body[nameEnd(body, 0):]
}

func goRole(body string) (Role, bool) {
	// A policy's {{hub … hub}} is rendered on the hub.
	word, rest := keyword(strings.TrimPrefix(body, "hub"))
	switch word {
	case "range":
		return Loop, true
	case "if", "else", "with", "define", "block", "end":
		return Branch, true
	case "":
		_, assigned, _ := strings.Cut(rest, " ")
		if strings.HasPrefix(rest, "/*") || strings.HasPrefix(assigned, ":= ") || strings.HasPrefix(assigned, "= ") {
			return Silent, true
		}
	}
	return Value, true
}

func jinjaRole(body string) (Role, bool) {
	word, _ := keyword(body)
	switch word {
	case "for":
		return Loop, true
	case "set", "import", "from":
		return Silent, true
	case "include":
		return Value, true
	case "if", "elif", "else", "endif", "endfor", "raw", "endraw":
		return Branch, true
	}
	// With no space, it may be a format such as printf's {%s}.
	return Branch, word != "" && !isNameByte(body[0])
}

// commentRole leaves out the shell's ${#name} and ${#}.
func commentRole(body string) (Role, bool) {
	return Silent, body != "" && (isSpace(body[0]) || body[0] == '-')
}

// terraformRole leaves out curl's %{http_code} and rpm's %{NAME}.
func terraformRole(body string) (Role, bool) {
	word, _ := keyword(body)
	if word == "for" {
		return Loop, true
	}
	return Branch, slices.Contains([]string{"if", "else", "endif", "endfor"}, word)
}

func erbRole(body string) (Role, bool) {
	if strings.HasPrefix(body, "=") {
		return Value, true
	}
	return Branch, body != "" && !isNameByte(body[0])
}

const whitespace = " \t\r\n"

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isNameByte(c byte) bool { return c == '_' || isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' }

// nameEnd returns the end of the letters, digits and underscores from an offset on.
func nameEnd(data string, at int) int {
	for at < len(data) && isNameByte(data[at]) {
		at++
	}
	return at
}

// byteAt returns a newline for an offset outside the text.
func byteAt(data string, at int) byte {
	if at < 0 || at >= len(data) {
		return '\n'
	}
	return data[at]
}
