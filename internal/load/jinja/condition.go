package jinja

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// A run must not take two branches that exclude each other, such as those of x == 'a' and x == 'b'. So it keeps
// the answers that it gave on each unknown value, and makes a choice only where some value would fit either answer.

// question is asked of a value that an unknown one may have. It is not ok for one that Jinja would fail on.
type question func(candidate *value) (answer, ok bool)

// facts are what a run has settled about one unknown value.
type facts struct {
	// conditions are the choices that settled it.
	conditions []string
	answers    []answer
}

type answer struct {
	question
	is bool
	// constants are the values that the question names.
	constants []*value
}

// reason is a choice that is being relied on.
type reason struct {
	condition string
	leave     func()
}

// hold notes that what follows, up to the end of the statement, depends on a choice.
func (e *evaluator) hold(condition string) {
	if !e.held[condition] {
		e.held[condition] = true
		e.reasons = append(e.reasons, reason{condition, e.run.Within(condition)})
	}
}

func (e *evaluator) release(mark int) {
	for _, r := range slices.Backward(e.reasons[mark:]) {
		r.leave()
		delete(e.held, r.condition)
	}
	e.reasons = e.reasons[:mark]
}

// possible returns which answers to a question agree with those given so far.
func (e *evaluator) possible(f *facts, ask question, constants []*value, at source.Span) (yes, no bool) {
	candidates := []*value{{kind: undefined}, {kind: none}, flag(true, at), flag(false, at), str("\x00", at)}
	for _, a := range append(slices.Clip(f.answers), answer{constants: constants}) {
		e.spend(at, len(a.constants)*render.PieceSize)
		for _, c := range a.constants {
			candidates = append(candidates, c)
			if c.kind == integer {
				candidates = append(candidates, number(c.number-1, at), number(c.number+1, at))
			}
		}
	}
	for _, candidate := range candidates {
		contradicts := func(a answer) bool {
			e.spend(at, len(a.constants))
			is, ok := a.question(candidate)
			return !ok || is != a.is
		}
		is, ok := ask(candidate)
		isNew := is && !yes || !is && !no
		if ok && isNew && !slices.ContainsFunc(f.answers, contradicts) {
			yes, no = yes || is, no || !is
		}
	}
	return yes, no
}

// decide answers a question about an unknown value. likely is the answer that the first run gives.
func (e *evaluator) decide(subject, label string, a answer, likely bool, at source.Span) bool {
	if e.facts[subject] == nil {
		e.facts[subject] = &facts{}
	}
	f, condition := e.facts[subject], subject+"\x00"+label
	for _, earlier := range f.conditions {
		e.hold(earlier)
	}
	yes, no := e.possible(f, a.question, a.constants, at)
	if yes != no {
		return yes
	}
	if _, asked := e.firstArm[condition]; !asked {
		e.firstArm[condition] = likely
	}
	e.spend(at, len(e.reasons)*render.PieceSize)
	a.is = (e.run.Choose(at, condition, 2) == 0) == e.firstArm[condition]
	e.hold(condition)
	f.conditions, f.answers = append(f.conditions, condition), append(f.answers, a)
	return a.is
}

func (e *evaluator) not(condition func() bool) bool {
	e.isNegated = !e.isNegated
	defer func() { e.isNegated = !e.isNegated }()
	return !condition()
}

// truth says whether a value counts as true.
func (e *evaluator) truth(v *value, at source.Span) bool {
	if v.kind != unknown && !v.text.IsOnlyHoles() {
		return v.isTrue()
	}
	isTrue := func(candidate *value) (bool, bool) { return candidate.isTrue(), true }
	return e.decide(e.describe(v), "true", answer{question: isTrue}, !e.isNegated, at)
}

func (e *evaluator) isDefined(v *value, likely bool, at source.Span) bool {
	if v.kind != unknown {
		return v.kind != undefined
	}
	// What is not defined has no attributes.
	if dot := strings.LastIndex(v.name, "."); dot > 0 && e.facts[v.name[:dot]] != nil {
		if !e.isDefined(hole(v.name[:dot], at), true, at) {
			return false
		}
	}
	isDefined := func(candidate *value) (bool, bool) { return candidate.kind != undefined, true }
	return e.decide(v.name, "defined", answer{question: isDefined}, likely, at)
}

// mirrored returns the operator that says the same with its operands swapped.
func mirrored(operator string) string {
	switch operator[0] {
	case '<':
		return ">" + operator[1:]
	case '>':
		return "<" + operator[1:]
	}
	return operator
}

func holds(operator string, a, b *value) (is, ok bool) {
	sign, ok := order(a, b)
	switch operator {
	case "<":
		return sign < 0, ok
	case "<=":
		return sign <= 0, ok
	case ">":
		return sign > 0, ok
	case ">=":
		return sign >= 0, ok
	}
	return equal(a, b), true
}

// lengthSuffix ends the name of an unknown value's length.
const lengthSuffix = " length"

func (e *evaluator) compare(operator string, a, b *value, at source.Span) bool {
	e.spend(at, a.text.Len()+b.text.Len())
	switch {
	case operator == "!=":
		return e.not(func() bool { return e.compare("==", a, b, at) })
	case operator == "not in":
		return e.not(func() bool { return e.contains(b, a, at) })
	case operator == "in":
		return e.contains(b, a, at)
	case a.isScalar() && b.isScalar(), a.kind == undefined:
		is, ok := holds(operator, a, b)
		return is && ok
	case a.isScalar():
		return e.compare(mirrored(operator), b, a, at)
	case !b.isScalar() && operator == "<=":
		return !e.compare(">", a, b, at)
	case !b.isScalar() && operator == ">=":
		return !e.compare("<", a, b, at)
	case !b.isScalar():
		return e.truth(e.opaque(operator, at, a, b), at)
	}
	name := e.describe(a)
	if whole, isLength := strings.CutSuffix(name, lengthSuffix); isLength && b.kind == integer {
		// A length is never negative, and is 0 for what is false.
		if !e.truth(hole(whole, at), at) {
			return e.compare(operator, number(0, at), b, at)
		}
		ofOne, _ := holds(operator, number(1, at), b)
		ofMany, _ := holds(operator, number(max(b.number, 1)+1, at), b)
		if b.number <= 1 && ofOne == ofMany {
			return ofOne
		}
	}
	ask := func(candidate *value) (bool, bool) { return holds(operator, candidate, b) }
	return e.decide(name, operator+e.describe(b), answer{question: ask, constants: []*value{b}}, !e.isNegated, at)
}

func (e *evaluator) contains(whole, part *value, at source.Span) bool {
	if whole.isPlain() && part.isPlain() {
		return strings.Contains(whole.text.String(), part.text.String())
	}
	if whole.kind != list && whole.kind != dict {
		return e.truth(e.opaque("in", at, part, whole), at)
	}
	items, _ := e.items(whole)
	if part.isScalar() || slices.ContainsFunc(items, func(item *value) bool { return !item.isScalar() }) {
		return slices.ContainsFunc(items, func(item *value) bool { return e.compare("==", part, item, at) })
	}
	ask := func(candidate *value) (bool, bool) {
		return slices.ContainsFunc(items, func(item *value) bool {
			e.spend(at, item.text.Len())
			return equal(candidate, item)
		}), true
	}
	return e.decide(e.describe(part), "in"+e.describe(whole), answer{question: ask, constants: items}, !e.isNegated, at)
}

// operatorNamed returns the operator that a test, or an argument of Ansible's version test, is a name for, or "".
func operatorNamed(name string) string {
	switch name {
	case "==", "eq", "equalto", "=", "sameas":
		return "=="
	case "!=", "ne", "<>":
		return "!="
	case "<", "lt", "lessthan":
		return "<"
	case "<=", "le":
		return "<="
	case ">", "gt", "greaterthan":
		return ">"
	case ">=", "ge":
		return ">="
	case "in":
		return name
	}
	return ""
}

// kindsThatAre returns the kinds that pass a test of a type. It is nil for any other test.
func kindsThatAre(test string) []kind {
	return map[string][]kind{
		"string": {text}, "mapping": {dict}, "boolean": {boolean}, "integer": {integer}, "float": {float},
		"number": {integer, float, boolean}, "sequence": {text, list, dict}, "iterable": {text, list, dict, undefined},
	}[test]
}

func (e *evaluator) test(name string, v *value, args given, at source.Span) bool {
	first, second := args.get(0, "version"), args.get(1, "operator")
	switch {
	case name == "defined":
		return e.isDefined(v, !e.isNegated, at)
	case name == "undefined":
		return !e.isDefined(v, e.isNegated, at)
	case name == "none" && v.kind != unknown:
		return v.kind == none
	case name == "none":
		return e.compare("==", v, &value{kind: none, at: at}, at)
	case name == "true" || name == "false":
		return (v.kind == unknown || v.kind == boolean) && e.compare("==", v, flag(name == "true", at), at)
	case name == "truthy" || name == "falsy":
		return e.truth(v, at) == (name == "truthy")
	case operatorNamed(name) != "" && first != nil:
		return e.compare(operatorNamed(name), v, first, at)
	case v.kind != unknown && kindsThatAre(name) != nil:
		return slices.Contains(kindsThatAre(name), v.kind)
	case (name == "odd" || name == "even") && v.kind == integer:
		return (v.number%2 == 0) == (name == "even")
	case name == "divisibleby" && v.kind == integer && first != nil && first.number != 0:
		return v.number%first.number == 0
	case (name == "version" || name == "version_compare") && first != nil && second.isPlain():
		if operator := operatorNamed(second.text.String()); operator != "" {
			return e.compare(operator, e.versionOrder(v, first, at), number(0, at), at)
		}
	}
	return e.truth(e.opaque(testPrefix+name, at, args.after(v)...), at)
}

// versionOrder returns a number that is below, at or above 0, as one version is to another.
func (e *evaluator) versionOrder(a, b *value, at source.Span) *value {
	left, isLeftKnown := versionParts(e.text(a))
	right, isRightKnown := versionParts(e.text(b))
	if isLeftKnown && isRightKnown {
		return number(slices.Compare(left, right), at)
	}
	return e.opaque("version", at, a, b)
}

func versionParts(version render.Output) (parts []int, ok bool) {
	for part := range strings.SplitSeq(version.String(), ".") {
		n, isNumber := atoi(part)
		if !isNumber {
			return nil, false
		}
		parts = append(parts, n)
	}
	return parts, true
}
