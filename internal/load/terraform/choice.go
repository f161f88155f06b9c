package terraform

import (
	"slices"

	"github.com/bootvet/bootvet/internal/text/source"
)

// A run chooses what each input is, and not which way each condition goes. So mode == "a" and mode == "b" never
// both hold, and a list that was taken to be empty is not looped over.

// option is one thing that an input may be: a literal's text, or one of these.
type option string

const (
	// nothing is null, "", [] and {}, which modules use alike for "not given".
	nothing option = ""
	// somethingElse is a value that the input is compared with nowhere.
	somethingElse option = "\x00"
)

// options has what each input may be, as far as the runs so far have shown. The first is its default, if it has one.
type options map[string][]option

func (o options) add(name string, candidate option) {
	if !slices.Contains(o[name], candidate) {
		o[name] = append(o[name], candidate)
	}
}

func optionOf(v value) option {
	switch {
	case v.isEmpty():
		return nothing
	case v.isLiteral():
		return option(v.String())
	}
	return somethingElse
}

// is reports whether a value is the candidate in this run.
func (e *evaluator) is(v value, candidate option, at source.Span) value {
	if v.name == "" {
		return boolOf(optionOf(v) == candidate, at).madeFrom("", v)
	}
	if first := optionOf(v); len(e.options[v.name]) == 0 && (first != somethingElse || candidate == nothing) {
		e.options.add(v.name, first)
	}
	e.options.add(v.name, candidate)
	answer := boolOf(e.run.Peek(v.name) == slices.Index(e.options[v.name], candidate), at)
	answer.because = union(v.because, []string{v.name})
	return answer
}

// truth returns a value as a condition, which is true or false in each run.
func (e *evaluator) truth(v value) value { return e.is(v, "true", v.at) }

func (v value) holds() bool { return v.String() == "true" }

func (v value) negated() value {
	opposite := boolOf(!v.holds(), v.at)
	opposite.because = v.because
	return opposite
}

// current returns a default as it is, or a hole in a run that has chosen something else for it.
func (e *evaluator) current(v value) value {
	if v.kind == unknownKind || len(e.options[v.name]) == 0 || e.run.Peek(v.name) == 0 {
		return v
	}
	return value{name: v.name, at: v.at, declared: v.declared}
}

// branch is one side of a condition.
type branch struct {
	at   source.Span
	side bool
}

// take evaluates the side of a condition that holds, and has later runs choose otherwise if the other side is still
// to be seen. An empty one never is: to leave out all that is optional gives a config that no user asks for.
func (e *evaluator) take(condition value, at source.Span, otherIsEmpty bool, evaluate func()) {
	e.entered[branch{at, condition.holds()}] = true
	e.under(condition, at, !otherIsEmpty && !e.entered[branch{at, !condition.holds()}], evaluate)
}

// under evaluates what depends on a condition.
func (e *evaluator) under(condition value, at source.Span, tryOthers bool, evaluate func()) {
	for i, name := range condition.because {
		if tryOthers {
			e.run.Choose(at.Slice(i, i), name, max(len(e.options[name]), 2))
		}
		leave := e.run.Within(name)
		e.deciding[name]++
		defer func() {
			e.deciding[name]--
			leave()
		}()
	}
	evaluate()
}

// expectOthers notes the last else of a chain that tests one input, which shows that it may be none of those named.
// Without one, two or more values are taken to be all there are.
func (e *evaluator) expectOthers(condition value) {
	for _, name := range condition.because {
		if e.deciding[name] > 0 && !slices.Contains(e.options[name], "true") {
			e.options.add(name, somethingElse)
		}
	}
}

func (e *evaluator) equal(a, b value, at source.Span) value {
	if a.name == "" {
		a, b = b, a
	}
	var answer value
	switch {
	case a.name == "" && a.isKnown() && b.isKnown():
		return boolOf(a.kind == b.kind && derivedName("==", a) == derivedName("==", b), at).madeFrom("==", a, b)
	case b.name != "" && a.isLiteral() && b.isLiteral():
		return boolOf(a.kind == b.kind && a.String() == b.String(), at).madeFrom("==", a, b)
	case b.name != "" || a.name == "" || optionOf(b) == somethingElse:
		return e.truth(value{at: at}.madeFrom("==", a, b))
	case a.lengthOf != nil && b.String() == "0":
		answer = e.is(*a.lengthOf, nothing, at)
	case b.kind == boolKind && !b.holds():
		answer = e.truth(a).negated()
	default:
		answer = e.is(a, optionOf(b), at)
	}
	answer.because = union(answer.because, b.because)
	return answer
}
