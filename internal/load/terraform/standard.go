package terraform

import (
	"math"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// standardFunction returns one of the functions that Terraform takes from cty.
func standardFunction(name string) (f function.Function, found bool) {
	f, found = map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "max": stdlib.MaxFunc, "min": stdlib.MinFunc,
		"format": stdlib.FormatFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc,
		"split": stdlib.SplitFunc, "strlen": stdlib.StrlenFunc, "substr": stdlib.SubstrFunc,
		"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc,
		"compact": stdlib.CompactFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "range": stdlib.RangeFunc,
		"reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "zipmap": stdlib.ZipmapFunc,
	}[name]
	return f, found
}

// largestArgument keeps cty's functions quick, of which some take quadratic time.
const largestArgument = 32 << 10

// standard calls one of cty's functions, if all of its arguments are known.
func (e *evaluator) standard(name string, args []value, at source.Span) value {
	f, found := standardFunction(name)
	if !found || name == "format" && hasWideVerb(args[0].String()) {
		return value{}
	}
	parameters := f.Params()
	converted := make([]cty.Value, len(args))
	for i, arg := range args {
		parameter := f.VarParam()
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		if parameter == nil || arg.size > largestArgument || !arg.isKnown() || !e.spend(at, arg.size*(1+len(arg.members))) {
			return value{}
		}
		var err error
		converted[i], err = convert.Convert(toCty(arg), parameter.Type)
		if err != nil {
			return value{}
		}
	}
	// Call turns a panic into an error.
	result, err := f.Call(converted)
	if err != nil {
		return value{failed: true}
	}
	if len(args) == 1 {
		at = args[0].at.Or(at)
	}
	return fromCty(result, at, render.Value)
}

// hasWideVerb reports whether a layout may make much of little: by a width of three digits, or by using an argument again.
func hasWideVerb(layout string) bool {
	for _, verb := range strings.Split(layout, "%")[1:] {
		flags := verb[:len(verb)-len(strings.TrimLeft(verb, "+-# .[]0123456789"))]
		if len(flags) > 3 || strings.Contains(flags, "[") {
			return true
		}
	}
	return false
}

// toCty takes a value of which all is known.
func toCty(v value) cty.Value {
	switch v.kind {
	case boolKind:
		return cty.BoolVal(v.holds())
	case numberKind:
		n, _ := v.number()
		return cty.NumberFloatVal(n)
	case stringKind:
		return cty.StringVal(v.String())
	case listKind:
		var items []cty.Value
		for _, m := range v.members {
			items = append(items, toCty(m.value))
		}
		return cty.TupleVal(items)
	case objectKind:
		attributes := map[string]cty.Value{}
		for _, m := range v.members {
			attributes[m.key.String()] = toCty(m.value)
		}
		return cty.ObjectVal(attributes)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// fromCty makes each string with text.
func fromCty(v cty.Value, at source.Span, text func(string, source.Span) render.Output) value {
	switch t := v.Type(); {
	case !v.IsKnown():
	case v.IsNull():
		return value{kind: nullKind, at: at}
	case t == cty.String:
		return stringOf(text(v.AsString(), at), at)
	case t == cty.Bool:
		return boolOf(v.True(), at)
	case t == cty.Number:
		if n, _ := v.AsBigFloat().Float64(); math.Abs(n) < 1<<53 {
			return numberOf(n, at)
		}
	case t.IsObjectType() || t.IsMapType():
		var members []member
		for key, inner := range v.AsValueMap() {
			members = append(members, member{computed(key, at), fromCty(inner, at, text)})
		}
		return objectOf(members, at)
	case v.CanIterateElements():
		var items []value
		for _, inner := range v.AsValueSlice() {
			items = append(items, fromCty(inner, at, text))
		}
		return listOf(items, at)
	}
	return unknown("value", at)
}
