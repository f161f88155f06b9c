package tuned

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// expansion is one ${…} of a value. Start is -1 for a brace that closes nothing, and end for one that is never closed.
type expansion struct {
	start, end int
	// colons are those of its own, which part a function's name and arguments.
	colons []int
	nests  bool
}

// expansions yields those of a value, inner ones first, less what a backslash escapes.
func expansions(value string) iter.Seq[expansion] {
	return func(yield func(expansion) bool) {
		var open []expansion
		isEscaped := func(i int) bool { return i > 0 && value[i-1] == '\\' }
		for i := range len(value) {
			top := len(open) - 1
			switch {
			case strings.HasPrefix(value[i:], "${"):
				if top >= 0 {
					open[top].nests = true
				}
				open = append(open, expansion{start: i, end: -1})
			case value[i] == ':' && top >= 0 && !isEscaped(i):
				open[top].colons = append(open[top].colons, i)
			case value[i] == '}' && top < 0:
				yield(expansion{start: -1, end: i + 1})
				return
			case value[i] == '}':
				e := open[top]
				e.end = i + 1
				open = open[:top]
				if !isEscaped(e.start) && !yield(e) {
					return
				}
			}
		}
		if len(open) > 0 {
			yield(open[0])
		}
	}
}

// variable returns the name in a ${name}, or "".
func (e expansion) variable(value string) string {
	if e.start < 0 || e.end < 0 || e.nests || !isWord(value[e.start+2:e.end-1]) {
		return ""
	}
	return value[e.start+2 : e.end-1]
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (c *checker) checkFunctions(value source.Word) {
	if strings.Contains(value.Value, "{{") || template.HasAction(value.Span()) {
		return
	}
	for e := range expansions(value.Value) {
		switch {
		case e.start < 0:
			// TuneD expands most options, and not all.
			c.fail(InvalidFunction, value.At(e.end-1), `this "}" closes no "${"`, logsError,
				"write a variable as ${name}, and a function as ${f:name:argument}").Doubt = fault.Unsure
		case e.end < 0:
			c.fail(InvalidFunction, value.At(e.start), `this "${" is never closed`, logsError, `add the missing "}"`)
		case strings.HasPrefix(value.Value[e.start:], "${f:"):
			c.checkCall(value, e)
		}
	}
}

func (c *checker) checkCall(value source.Word, e expansion) {
	end, given := e.end-1, len(e.colons)-1
	if given > 0 {
		end = e.colons[1]
	}
	name := value.Slice(e.colons[0]+1, end)
	takes, exists := known().functions[name.Value]
	switch {
	case e.nests && !isWord(name.Value):
	case !exists:
		f := c.fail(InvalidFunction, name.Span().Or(value.At(e.start)), "TuneD has no function "+say.Quote(name.Value),
			"it logs an error and leaves the text as it is, and the node's Profile is Degraded",
			say.Nearest(name.Value, maps.Keys(known().functions), "it has "+say.And(functionsLike(name.Value))))
		f.Doubt = c.doubtOfNames()
	case takes.most > 0 && given > takes.most:
		c.fail(InvalidFunction, name.Span(),
			name.Value+" takes at most "+say.Count(takes.most, "argument")+", and gets "+strconv.Itoa(given),
			logsError, `colons part the arguments: write \: for one inside an argument`)
	case given < takes.least && !e.nests:
		// What is nested may bring colons of its own.
		c.fail(InvalidFunction, name.Span(),
			name.Value+" takes at least "+say.Count(takes.least, "argument")+", and gets "+strconv.Itoa(given),
			logsError, "write each argument after a colon")
	}
}

// functionsLike returns the functions that start as a name does, or else all.
func functionsLike(name string) []string {
	all := slices.Sorted(maps.Keys(known().functions))
	start := name[:min(len(name), 4)]
	if alike := slices.DeleteFunc(slices.Clone(all), func(f string) bool { return !strings.HasPrefix(f, start) }); len(alike) > 0 {
		return alike
	}
	return all
}

func (c *checker) checkVariable(s *setting) {
	if name := s.key.String(); !isWord(name) {
		c.fail(InvalidValue, s.key, say.Quote(name)+" cannot be the name of a variable", logsError, "use only letters, digits and _")
	}
	c.checkFunctions(s.value)
}

// checkReferences finds a ${name} that nothing defines for a recommended profile.
func (c *checker) checkReferences(m *merged) {
	var defined *spelling.Index
	for _, u := range m.units.all() {
		for _, s := range u.options.all() {
			if s == nil || !u.enabled {
				continue
			}
			for e := range expansions(s.value.Value) {
				name := e.variable(s.value.Value)
				if name == "" || m.variable(name) != nil || known().variables.Has(name) {
					continue
				}
				if defined == nil {
					defined = spelling.NewIndex(slices.Values(slices.AppendSeq(m.variableNames(), known().variables.All())))
				}
				meant, found := defined.Nearest(name, func(other string) bool { return spelling.IsTypo(name, other) })
				c.reportReference(s.value.Slice(e.start+2, e.end-1), meant, found, m)
			}
		}
	}
}

func (c *checker) reportReference(name source.Word, meant string, isTypo bool, m *merged) {
	// A name in capitals is by custom for envsubst or a template.
	mayBeDefined := m.open || len(m.generated) > 0 || m.variable("include") != nil || name.Value == strings.ToUpper(name.Value)
	hint := "define it under [variables]"
	if isTypo && name.Value != strings.ToUpper(name.Value) {
		hint = say.Correct(name.Value, meant)
	} else if mayBeDefined {
		return
	}
	c.warn(UndefinedVariable, name.Span(), "the variable "+say.Quote(name.Value)+" is not defined",
		"TuneD applies the text ${"+name.Value+"} as it stands", hint)
}

// splitList splits at the commas and semicolons that are outside any ${…}.
func splitList(value source.Word) []source.Word {
	var items []source.Word
	add := func(start, end int) {
		text := value.Value[start:end]
		start += len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
		items = append(items, value.Slice(start, start+len(strings.TrimSpace(text))))
	}
	start := 0
	for i := range outside(value.Value) {
		if value.Value[i] == ',' || value.Value[i] == ';' {
			add(start, i)
			start = i + 1
		}
	}
	add(start, len(value.Value))
	return items
}

// outside yields the offsets that are in no braces.
func outside(value string) iter.Seq[int] {
	return func(yield func(int) bool) {
		depth := 0
		for i := range len(value) {
			switch {
			case value[i] == '{':
				depth++
			case value[i] == '}' && depth > 0:
				depth--
			case depth == 0 && !yield(i):
				return
			}
		}
	}
}
