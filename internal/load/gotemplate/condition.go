package gotemplate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// conditions is what one run has decided about values that the user may give otherwise.
type conditions struct {
	// firstArm has, for each condition, the truth that its first arm stands for.
	firstArm map[string]bool
	// assumed has the values that a choice has replaced, by name.
	assumed map[string]*value
	// about has the conditions that were decided about each value.
	about map[string][]string
	// leaves end the choices that led here.
	leaves []func()
	// open counts the calls of each named template that have not returned.
	open map[string]int
	// last is the condition that was decided last, and lastSite is where.
	last     string
	lastSite source.Span
	// guessed is set once a condition was met that the values do not settle.
	guessed bool
	// lacks is set once a branch was passed over for want of a value.
	lacks bool
}

func newConditions() conditions {
	return conditions{firstArm: map[string]bool{}, assumed: map[string]*value{}, about: map[string][]string{}, open: map[string]int{}}
}

func (e *evaluator) leaveTo(choices int) {
	for _, leave := range slices.Backward(e.leaves[choices:]) {
		leave()
	}
	e.leaves = e.leaves[:choices]
}

// decide returns the truth of a condition about a value in this run. asGiven is its truth in the first.
func (e *evaluator) decide(condition string, subject *value, asGiven bool) bool {
	e.guessed = e.guessed || !subject.isKnown() && !subject.absent
	earlier := e.about[subject.name]
	if _, met := e.firstArm[condition]; !met {
		e.firstArm[condition] = asGiven
		e.about[subject.name] = append(earlier, condition)
	}
	// A later run gets to ask this only if it answers alike what was asked of the value before.
	for _, before := range earlier {
		if before == condition {
			break
		}
		e.leaves = append(e.leaves, e.run.Within(before))
	}
	e.spend(render.PieceSize * len(e.leaves))
	arm := e.run.Peek(condition)
	e.last, e.lastSite = condition, e.site
	e.leaves = append(e.leaves, e.run.Within(condition))
	if arm > 0 && e.assumed[subject.name] == nil && (!asGiven || condition != subject.name) {
		// The value that the branch is for is not the one in the file.
		e.assumed[subject.name] = e.unknown(subject.name)
	}
	truth := e.firstArm[condition] == (arm == 0)
	e.lacks = e.lacks || !truth && !subject.isKnown()
	return truth
}

// revisit asks for a run in which the last condition goes the other way, if one was decided since the last call.
// Of several that are joined by and and or, the last is the one that settled the whole.
func (e *evaluator) revisit(wanted bool) {
	if wanted && e.last != "" {
		e.run.Choose(e.lastSite, e.last, 2)
	}
	e.last = ""
}

// current returns a value as the choices so far have left it.
func (e *evaluator) current(v *value) *value { return cmp.Or(e.assumed[v.name], v) }

func (e *evaluator) truth(v *value) bool {
	if v.isKey || v.name == "" && v.kind != unknown || v.kind == text && !v.isKnown() && !v.output.IsOnlyHoles() {
		return !e.isEmpty(v)
	}
	return e.decide(v.name, v, !e.isEmpty(v))
}

// test returns the answer to a question about some values. asGiven counts only if they are known.
func (e *evaluator) test(question string, asGiven bool, operands ...*value) bool {
	var subject *value
	for _, v := range operands {
		if !v.isKnown() {
			return e.decide(callName(question, operands), v, !v.absent)
		}
		if v.name != "" && subject == nil {
			subject = v
		}
	}
	if subject == nil {
		return asGiven
	}
	return e.decide(callName(question, operands), subject, asGiven)
}

// firstIndex returns zero for the key of a loop over what is not known, if it is compared with a number.
func (e *evaluator) firstIndex(v, other *value) *value {
	if v.isKey && other.kind != text {
		return e.integer(0)
	}
	return v
}

func (e *evaluator) equal(a, b *value) bool {
	a, b = e.firstIndex(a, b), e.firstIndex(b, a)
	if a.name == "" {
		a, b = b, a
	}
	isConstant := b.name == "" && b.isScalar() && b.isKnown()
	if isConstant && e.isEmpty(b) && a.name != "" {
		return !e.truth(a)
	}
	same := a.isNumber() && b.isNumber() && a.number == b.number || a.kind == b.kind && a.native() == b.native()
	truth := e.test("eq", same, a, b)
	if truth && !same && isConstant && a.name != "" {
		e.assumed[a.name] = b
	}
	return truth
}

func (e *evaluator) less(a, b *value) bool {
	a, b = e.firstIndex(a, b), e.firstIndex(b, a)
	return e.test("lt", cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.String(), b.String())) < 0, a, b)
}

// ask evaluates the functions that give a truth. It returns nil for any other.
func (e *evaluator) ask(function string, arguments []*value) *value {
	if len(arguments) == 1 && (function == "not" || function == "empty") {
		return e.boolean(!e.truth(arguments[0]))
	}
	if len(arguments) < 2 {
		return nil
	}
	a, b := arguments[0], arguments[1]
	var truth bool
	switch function {
	case "eq":
		truth = slices.ContainsFunc(arguments[1:], func(other *value) bool { return e.equal(a, other) })
	case "ne":
		truth = !e.equal(a, b)
	case "lt":
		truth = e.less(a, b)
	case "ge":
		truth = !e.less(a, b)
	case "gt":
		truth = e.less(b, a)
	case "le":
		truth = !e.less(b, a)
	case "contains":
		truth = e.test(function, strings.Contains(b.String(), a.String()), a, b)
	case "hasPrefix":
		truth = e.test(function, strings.HasPrefix(b.String(), a.String()), a, b)
	case "hasSuffix":
		truth = e.test(function, strings.HasSuffix(b.String(), a.String()), a, b)
	case "has":
		truth = e.test(function, e.has(b, a), b, a)
	case "hasKey":
		truth = e.hasKey(a, b)
	case "kindIs":
		truth = e.isOfKind(b, a.String())
	default:
		return nil
	}
	return e.boolean(truth)
}

func (e *evaluator) has(in, wanted *value) bool {
	e.spend(len(e.read(in).items))
	return slices.ContainsFunc(in.items, func(item *value) bool {
		e.spend(item.output.Len() + wanted.output.Len())
		return item.kind == wanted.kind && item.native() == wanted.native()
	})
}

func (e *evaluator) hasKey(in, key *value) bool {
	_, present := e.read(in).fields[key.String()]
	if !key.isKnown() || !in.open && in.kind != unknown {
		return e.test("hasKey", present, key)
	}
	subject := e.get(in, key.String())
	if subject.name == "" {
		return true
	}
	return e.decide(callName("hasKey", []*value{subject}), subject, present || in.kind == unknown && !in.absent)
}

// isOfKind never takes a known value for one of another kind, which the branch would then misread.
func (e *evaluator) isOfKind(v *value, name string) bool {
	switch {
	case v.kind != unknown:
		return name == kindName(v.kind)
	case name == kindName(null):
		return !e.truth(v)
	}
	return e.test("kindIs "+name, false, v)
}

func kindName(k kind) string {
	return [...]string{"invalid", "bool", "int", "float64", "string", "slice", "map", "map", ""}[k]
}
