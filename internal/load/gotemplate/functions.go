package gotemplate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// call evaluates a function of text/template, Sprig or Helm. One that is not pure, or not written here, gives a hole.
func (e *evaluator) call(function string, arguments []*value) *value {
	for _, v := range arguments {
		e.spend(v.output.Len() + len(v.output))
	}
	if function == "fail" {
		render.Stop(nil)
	}
	if v := e.ask(function, arguments); v != nil {
		return v
	}
	if v := e.pick(function, arguments); v != nil {
		return v
	}
	v := e.collect(function, arguments)
	if v == nil && len(arguments) > 0 {
		v = e.compute(function, arguments)
	}
	if v == nil {
		v = e.unknown(callName(function, arguments))
		v.absent = len(arguments) == 1 && arguments[0].absent
	} else if v.name == "" && (!v.isKnown() || slices.ContainsFunc(arguments, varies)) && v.isScalar() {
		v.name = callName(function, arguments)
	}
	return v
}

func varies(v *value) bool { return v.name != "" }

func callName(function string, arguments []*value) string {
	for _, v := range arguments {
		function = render.Shorten(function + " " + v.label())
	}
	return function
}

// pick evaluates the functions that give one of their arguments, a part of one, or a template's output.
func (e *evaluator) pick(function string, arguments []*value) *value {
	count := len(arguments)
	if count < 2 {
		return nil
	}
	first, last := arguments[0], arguments[count-1]
	switch {
	case function == "default":
		return e.coalesce([]*value{last, first})
	case function == "coalesce":
		return e.coalesce(arguments)
	case function == "required":
		return e.required(last)
	case function == "ternary" && count == 3:
		truth := e.truth(last)
		e.revisit(true)
		if truth {
			return first
		}
		return arguments[1]
	case function == "index", function == "get":
		return e.index(first, arguments[1:])
	case function == "dig" && count > 2:
		found := e.index(last, arguments[:count-2])
		if found.absent || found.kind == null {
			return arguments[count-2]
		}
		return found
	case function == "include" && first.isKnown():
		return e.include(first.String(), last)
	case function == "tpl":
		return e.tpl(first, last)
	}
	return nil
}

func (e *evaluator) coalesce(candidates []*value) *value {
	last := len(candidates) - 1
	i := slices.IndexFunc(candidates[:last], func(v *value) bool { return !e.isEmpty(v) || v.isKey })
	if i == 0 {
		return candidates[0]
	}
	if i < 0 {
		i = last
	}
	chosen := *e.read(candidates[i])
	if chosen.name == "" && chosen.kind != unknown && varies(candidates[0]) {
		// The user may give what the default stands in for.
		chosen.name = callName("default", candidates)
		if chosen.kind == list && e.isEmpty(&chosen) {
			return candidates[0]
		}
		chosen.open = chosen.kind == dict
	}
	return &chosen
}

func (e *evaluator) required(v *value) *value {
	if v.absent {
		return e.unknown(v.name)
	}
	if v.isBlank() {
		render.Stop(nil)
	}
	return v
}

func (e *evaluator) index(v *value, keys []*value) *value {
	for _, key := range keys {
		switch {
		case !key.isKnown():
			v = e.unknown(callName("index", []*value{v, key}))
		case v.kind != list:
			v = e.get(v, e.print(key).String())
		case key.number >= 0 && key.number < float64(len(e.read(v).items)):
			v = v.items[int(key.number)]
		default:
			v = e.unknown(callName("index", []*value{v, key}))
		}
	}
	return v
}

// collect evaluates the functions that make or change lists and dicts.
func (e *evaluator) collect(function string, arguments []*value) *value {
	switch function {
	case "list", "tuple":
		return e.list(arguments)
	case "dict":
		return e.set(e.dict(), arguments)
	}
	isUnknown := func(v *value) bool { return v.kind == unknown && !v.absent }
	takesUnknown := function == "set" || function == "append"
	if len(arguments) == 0 || !takesUnknown && slices.ContainsFunc(arguments, isUnknown) {
		return nil
	}
	first, rest := e.read(arguments[0]), arguments[1:]
	switch {
	case first.kind == list:
		return e.ofList(function, first, rest)
	case first.kind == dict, first.absent && first.fields != nil && function == "set":
		return e.ofDict(function, first, rest)
	}
	return nil
}

func (e *evaluator) ofList(function string, first *value, rest []*value) *value {
	items := first.items
	switch {
	case function == "first" && len(items) > 0:
		return items[0]
	case function == "last" && len(items) > 0:
		return items[len(items)-1]
	case function == "rest" && len(items) > 0:
		return e.list(items[1:])
	case function == "append":
		return e.list(slices.Concat(items, rest))
	case function == "prepend":
		return e.list(slices.Concat(rest, items))
	case function == "concat":
		items = slices.Clone(items)
		for _, more := range rest {
			items = append(items, e.list(e.read(more).items).items...)
		}
		return e.list(items)
	case function == "compact":
		return e.list(slices.DeleteFunc(slices.Clone(items), e.isEmpty))
	case function == "uniq":
		unique := e.list(nil)
		for _, item := range items {
			if !item.isScalar() || !e.has(unique, item) {
				unique.items = append(unique.items, item)
			}
		}
		return unique
	case function == "sortAlpha":
		byText := func(a, b *value) int {
			return strings.Compare(e.text(e.print(a)).String(), e.text(e.print(b)).String())
		}
		return e.list(slices.SortedStableFunc(slices.Values(items), byText))
	}
	return nil
}

func (e *evaluator) ofDict(function string, first *value, rest []*value) *value {
	switch function {
	case "set":
		return e.set(first, rest)
	case "keys":
		var keys []*value
		for _, each := range append([]*value{first}, rest...) {
			for _, f := range e.entries(each) {
				keys = append(keys, f.key)
			}
		}
		return e.list(keys)
	case "omit", "pick", "unset":
		e.spend(render.PieceSize * len(first.fields) * (len(rest) + 1))
		kept := first
		if function != "unset" {
			kept = e.dict()
			kept.fields = maps.Clone(first.fields)
		}
		maps.DeleteFunc(kept.fields, func(key string, _ field) bool {
			return slices.ContainsFunc(rest, func(v *value) bool { return v.String() == key }) != (function == "pick")
		})
		return kept
	case "deepCopy", "mustDeepCopy":
		return e.deepCopy(first)
	case "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite":
		for _, from := range rest {
			e.merge(first, from, strings.HasSuffix(function, "Overwrite"))
		}
		return first
	}
	return nil
}

func (e *evaluator) set(into *value, pairs []*value) *value {
	for i := 0; i+1 < len(pairs); i += 2 {
		key := e.text(e.print(pairs[i]))
		into.fields[key.String()] = field{key, pairs[i+1]}
	}
	return into
}

func (e *evaluator) deepCopy(v *value) *value {
	if v.kind != dict {
		return v
	}
	defer e.descend()()
	copied := *e.read(v)
	copied.fields = make(map[string]field, len(v.fields))
	for key, f := range v.fields {
		e.spend(render.PieceSize)
		copied.fields[key] = field{f.key, e.deepCopy(f.value)}
	}
	return &copied
}

func (e *evaluator) merge(into, from *value, overwrite bool) {
	defer e.descend()()
	if from.open && !into.open {
		into.open, into.name = true, from.name
	}
	for _, f := range e.entries(from) {
		old := e.read(into).fields[f.key.String()].value
		switch {
		case old != nil && old.kind == dict && f.value.kind == dict:
			e.merge(old, f.value, overwrite)
		case old == nil || overwrite || e.isEmpty(old):
			into.fields[f.key.String()] = f
		}
	}
}

func (e *evaluator) count(from, to, step int64) *value {
	var items []*value
	for n := from; step > 0 && n < to || step < 0 && n > to; n += step {
		e.spend(4 * render.PieceSize)
		items = append(items, e.integer(n))
	}
	return e.list(items)
}

// compute evaluates the functions that make a string or a number.
func (e *evaluator) compute(function string, arguments []*value) *value {
	if v := e.format(function, arguments); v != nil {
		return v
	}
	if slices.ContainsFunc(arguments, func(v *value) bool { return !v.isKnown() }) {
		return nil
	}
	if v := e.calculate(function, arguments); v != nil {
		return v
	}
	if function == "fromYaml" || function == "fromJson" || function == "fromYamlArray" || function == "fromJsonArray" {
		e.spend(render.PieceSize * arguments[0].output.Len())
		if documents, err := source.Parse(arguments[0].output.Text(e.at)); err == nil && len(documents) > 0 {
			return fromNode(documents[0], "")
		}
		return nil
	}
	return e.rewrite(function, arguments)
}

// toInteger is Sprig's conversion, which gives zero for what is no number.
func toInteger(v *value) int64 {
	switch v.kind {
	case integer:
		return v.whole
	case text:
		n, _ := strconv.ParseInt(v.String(), 0, 64)
		return n
	}
	return int64(v.number)
}

func (e *evaluator) calculate(function string, arguments []*value) *value {
	first := arguments[0]
	n := toInteger(first)
	switch function {
	case "len":
		return e.integer(int64(first.output.Len() + len(e.read(first).items) + len(first.fields)))
	case "until":
		return e.count(0, n, 1)
	case "untilStep":
		if len(arguments) != 3 {
			return nil
		}
		return e.count(n, toInteger(arguments[1]), toInteger(arguments[2]))
	case "int", "int64":
	case "atoi":
		n, _ = strconv.ParseInt(first.String(), 10, 64)
	case "add1":
		n++
	case "add", "sub", "mul", "div", "mod", "max", "min":
		for _, v := range arguments[1:] {
			n = arithmetic(function, n, toInteger(v))
		}
	default:
		return nil
	}
	result := e.integer(n)
	if len(arguments) == 1 {
		result.at = first.at
	}
	return result
}

func arithmetic(function string, a, b int64) int64 {
	switch {
	case function == "add":
		return a + b
	case function == "sub":
		return a - b
	case function == "mul":
		return a * b
	case function == "max":
		return max(a, b)
	case function == "min":
		return min(a, b)
	case b == 0:
		render.Stop(nil)
	case function == "div":
		return a / b
	}
	return a % b
}
