// Package jinja renders a Jinja template without its variables: what is not known is a hole, and each branch is entered.
//
// gonja lexes and parses. Its grammar is narrower than Jinja's in some places and wider in others, so
// its failure never makes an error: refuse.go decides that, and adapt.go bridges the common differences.
package jinja

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Whitespace says what becomes of the white space round a {% %} or {# #} that has no - or + mark.
type Whitespace struct {
	// Trim drops the line end after a tag, as trim_blocks does.
	Trim bool
	// Strip drops the indentation before a tag, as lstrip_blocks does.
	Strip bool
	// OwnLine trims only after a tag that starts its line.
	OwnLine bool
}

var (
	// Ansible is the default of Ansible's template module.
	Ansible = Whitespace{Trim: true}
	// Plain is Jinja's own default.
	Plain = Whitespace{}
	// Tidy is the usual choice of those who change it.
	Tidy = Whitespace{Trim: true, Strip: true}
	// Lenient is no tool's. It is Tidy, but joins no lines, and so suits most templates that were written for either.
	Lenient = Whitespace{Trim: true, Strip: true, OwnLine: true}
)

// IsNamed reports whether a file's name says that it is a Jinja template.
func IsNamed(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".j2" || extension == ".jinja" || extension == ".jinja2"
}

// Options say how a template is rendered.
type Options struct {
	Whitespace Whitespace
	Read       Reader
}

// Reader returns a file that a template names, or nil. kind is "template" or "file".
type Reader func(kind, name string, from *source.Text) *source.Text

// Render returns all that a template can produce.
func Render(text *source.Text, options Options) render.Result {
	all := &shared{
		Options:  options,
		parsed:   map[*source.Text]*template{},
		files:    map[request]*source.Text{},
		tested:   map[string]bool{},
		firstArm: map[string]bool{},
		loops:    map[pass]int{},
	}
	result := render.Each(text.All(), func(run *render.Run) (output render.Output, err *render.Error) {
		defer render.Catch(&err)
		e := &evaluator{
			shared: all, run: run, passes: map[*statement]int{},
			facts: map[string]*facts{}, held: map[string]bool{}, twoSided: map[string]bool{},
		}
		return e.file(text, newScope(nil)), nil
	})
	if result.Err == nil {
		result.Err = all.missed
	}
	return result
}

// Header starts the first line of a template that overrides Ansible's settings.
const Header = "#jinja2:"

// header is what such a line says.
type header struct {
	size       int
	whitespace Whitespace
	// delimiters has the settings such as variable_start_string.
	delimiters map[string]string
}

func readHeader(text *source.Text, whitespace Whitespace) header {
	h := header{whitespace: whitespace, delimiters: map[string]string{}}
	if !strings.HasPrefix(text.Data, Header) {
		return h
	}
	line, _, _ := strings.Cut(text.Data, "\n")
	h.size = min(len(line)+1, len(text.Data))
	h.whitespace = Ansible
	for setting := range strings.SplitSeq(line[len(Header):], ",") {
		key, literal, _ := strings.Cut(setting, ":")
		key, literal = strings.TrimSpace(key), strings.TrimSpace(literal)
		// Python reads the value, so "False" in quotes is true.
		isOn := literal != "False" && literal != "0" && literal != "None"
		switch key {
		case "trim_blocks":
			h.whitespace.Trim = isOn
		case "lstrip_blocks":
			h.whitespace.Strip = isOn
		case "line_statement_prefix", "line_comment_prefix":
			render.Stop(render.NotFollowed.At(text.Span(0, len(line)), "Jinja's line statements are not followed"))
		default:
			h.delimiters[key] = strings.Trim(literal, `"'`)
		}
	}
	return h
}
