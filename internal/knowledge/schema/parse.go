package schema

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Declare returns a function that gives the type written in the text form, parsed on first use.
// The text is part of the program, so a malformed one is a bug, and panics.
func Declare(text string) func() *Type {
	return sync.OnceValue(func() *Type { return mustParse(text).resolve() })
}

func mustParse(text string) *Type {
	t, err := parse(text)
	if err != nil {
		panic(err)
	}
	return t
}

func parse(text string) (*Type, error) {
	p := parser{rest: strings.TrimSpace(text)}
	t := p.typ()
	if p.rest != "" {
		p.fail("the end")
	}
	return t, p.err
}

type parser struct {
	rest string
	err  error
}

// fail keeps the first error, and drops the rest of the text so that every loop ends.
func (p *parser) fail(want string) {
	if p.err == nil {
		p.err = fmt.Errorf("malformed type: want %s at %.40q", want, p.rest)
	}
	p.rest = ""
}

func (p *parser) take(token string) bool {
	rest, found := strings.CutPrefix(p.rest, token)
	p.rest = rest
	return found
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.fail(token)
	}
}

// before reports whether there is another entry before the closing bracket.
func (p *parser) before(closing string) bool {
	p.rest = strings.TrimLeft(p.rest, " \t\n")
	if p.rest == "" {
		p.fail(closing)
	}
	return p.err == nil && !p.take(closing)
}

// word reads a bare or a quoted word.
func (p *parser) word() string {
	if quoted, err := strconv.QuotedPrefix(p.rest); err == nil {
		p.rest = p.rest[len(quoted):]
		word, _ := strconv.Unquote(quoted)
		return word
	}
	end := strings.IndexAny(p.rest, " \t\n!:=|()[]{}")
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	if word == "" {
		p.fail("a word")
	}
	return word
}

func (p *parser) words() []string {
	words := []string{p.word()}
	for p.take("|") {
		words = append(words, p.word())
	}
	return words
}

func (p *parser) number() *float64 {
	n, err := strconv.ParseFloat(p.word(), 64)
	if err != nil {
		p.fail("a number")
	}
	return &n
}

func (p *parser) typ() *Type {
	t := &Type{}
	switch {
	case p.take("{"):
		p.fields(t)
	case p.take("["):
		t.Form, t.elem = List, p.typ()
		p.expect("]")
	case p.take("map["):
		t.Form, t.elem = Map, p.typ()
		p.expect("]")
	default:
		t.name(p.word())
	}
	if p.take("(") {
		for p.before(")") {
			p.limit(t)
		}
	}
	return t
}

func (p *parser) fields(t *Type) {
	t.Form = Struct
	for p.before("}") {
		if p.take("...") {
			t.elem = anything
			continue
		}
		key, err := parseKey(p.word())
		if err != nil {
			p.fail("versions after " + key.Name)
		}
		key.Required = p.take("!")
		p.expect(":")
		key.Type = p.typ()
		t.fields = append(t.fields, key)
	}
	t.sortFields()
}

func (p *parser) limit(t *Type) {
	name := p.word()
	p.take("=")
	switch name {
	case "enum":
		t.enum = p.words()
	case "keys":
		t.unique, t.keys = true, p.words()
	case "min":
		t.min = p.number()
	case "max":
		t.max = p.number()
	case "shortest":
		t.shortest = p.number()
	case "longest":
		t.longest = p.number()
	case "pattern":
		t.pattern = lazyPattern(p.word())
	case "format":
		t.format = p.word()
	case "component":
		component, err := target.ParseComponent(p.word())
		if err != nil {
			p.fail("a component")
		}
		t.Component = component
	case "unique":
		t.unique = true
	case "nullable":
		t.nullable = true
	case "custom":
		t.custom = true
	default:
		p.fail("a limit in place of " + name)
	}
}

// lazyPattern compiles on first use. A pattern that does not compile gives nil.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		compiled, _ := regexp.Compile(pattern)
		return compiled
	})
}

// name makes the type the scalar with the name, or else a reference to the table.
func (t *Type) name(name string) {
	switch name {
	case "any":
	case "bool":
		t.Form = Bool
	case "number":
		t.Form = Number
	case "string":
		t.Form = String
	case "intOrString":
		t.Form = IntOrString
	case "quantity":
		t.Form = Quantity
	case "duration":
		t.Form = Duration
	case "time":
		t.Form = Time
	case "base64":
		t.Form = Base64
	case "int", "int64":
		t.integer(math.MinInt64, math.MaxInt64)
	case "int32":
		t.integer(math.MinInt32, math.MaxInt32)
	case "uint", "uint64":
		t.integer(0, math.MaxUint64)
	case "uint32":
		t.integer(0, math.MaxUint32)
	case "uint16":
		t.integer(0, math.MaxUint16)
	case "uint8":
		t.integer(0, math.MaxUint8)
	default:
		t.ref = sync.OnceValue(func() *Type { return mustFind(name) })
	}
}

func (t *Type) integer(least, most float64) { t.Form, t.min, t.max = Int, &least, &most }
