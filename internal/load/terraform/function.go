package terraform

import (
	"encoding/base64"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// call evaluates a pure function. Any other, and any use that Terraform would refuse, gives a hole.
func (e *evaluator) call(x *hclsyntax.FunctionCallExpr, s scope, at source.Span) value {
	name := strings.TrimPrefix(x.Name, "core::")
	if name == "try" || name == "can" {
		return e.try(x, s, at)
	}
	before := e.trail
	args := e.each(x.Args, s)
	if x.ExpandFinal && len(args) > 0 {
		last := args[len(args)-1]
		if last.kind != listKind || last.open {
			return value{at: at}.madeFrom(name, args...)
		}
		args = append(args[:len(args)-1], last.items()...)
	}
	for _, arg := range args {
		e.spend(at, arg.size)
	}
	var result value
	if len(args) > 0 && e.err == nil {
		result = e.apply(x, name, args, at)
	}
	if result.kind == unknownKind {
		// What went in has not come out, and is still to be judged by itself.
		e.trail.sites, e.trail.files = before.sites, before.files
	}
	result.at = result.at.Or(at)
	return result.madeFrom(name, args...)
}

func (e *evaluator) try(x *hclsyntax.FunctionCallExpr, s scope, at source.Span) value {
	refusals := e.trail.refusals
	for _, arg := range x.Args {
		v := e.evaluate(arg, s)
		failed := v.failed || len(e.trail.refusals) > len(refusals)
		e.trail.refusals = refusals
		switch {
		case x.Name == "can" && (failed || v.isKnown()):
			return boolOf(!failed, at).madeFrom("can", v)
		case x.Name == "can":
			return value{at: at}.madeFrom("can", v)
		case !failed:
			return v
		}
	}
	return unknown("value", at)
}

func (e *evaluator) apply(x *hclsyntax.FunctionCallExpr, name string, args []value, at source.Span) value {
	switch {
	case name == "format":
		return e.format(args[0], args[1:], at)
	case name == "formatlist":
		return e.formatList(args[0], args[1:], at)
	case name == "coalesce":
		return e.coalesce(args, at)
	case name == "concat":
		return concat(args, at)
	case name == "merge":
		return merge(args, at)
	case name == "lookup" && len(args) > 1:
		found := e.index(args[0], args[1], at)
		if found.failed && !args[0].failed && len(args) == 3 {
			return args[2]
		}
		return found
	case name == "replace" && len(args) == 3:
		return e.replace(args[0], args[1], args[2], at)
	case len(args) == 1:
		return e.applyToOne(x, name, args[0], at)
	case len(args) == 2:
		return e.applyToTwo(x, name, args[0], args[1], at)
	}
	return e.standard(name, args, at)
}

// largestPayload is the size past which a file that is only taken in is a hole. Each run would pay for it again.
const largestPayload = 128 << 10

func (e *evaluator) applyToOne(x *hclsyntax.FunctionCallExpr, name string, v value, at source.Span) value {
	switch name {
	case "sensitive", "nonsensitive", "tolist", "tomap":
		return v
	case "file":
		if text, _ := e.open(x, v); text != nil && (len(text.Data) <= largestPayload || x == e.target.call) {
			return stringOf(render.Copy(text.All()), text.All())
		}
	case "jsonencode":
		return stringOf(e.jsonOf(v, at), at)
	case "yamlencode":
		return e.yamlOf(v, at)
	case "length":
		length := value{at: at, lengthOf: &v}
		if v.isCollection() && !v.open {
			length = numberOf(float64(len(v.members)), at)
		} else if v.isLiteral() {
			length = e.standard("strlen", []value{v}, at)
		}
		if v.name != "" {
			length.lengthOf = &v
		}
		return length
	}
	if v.isCollection() {
		return e.applyToCollection(name, v, at)
	}
	switch {
	case !v.isScalar():
		return value{}
	case name == "tostring":
		return stringOf(v.text, v.at)
	case name == "chomp":
		return stringOf(v.text.TrimRight("\r\n"), v.at)
	case name == "trimspace":
		return stringOf(v.text.Trim(render.Space), v.at)
	case !v.isLiteral():
		return value{}
	case name == "base64encode":
		return computed(base64.StdEncoding.EncodeToString([]byte(v.String())), at)
	case name == "urlencode":
		return computed(url.QueryEscape(v.String()), at)
	case name == "basename":
		return computed(path.Base(v.String()), v.at)
	case name == "dirname":
		return computed(path.Dir(v.String()), v.at)
	}
	return e.standard(name, []value{v}, at)
}

func (e *evaluator) applyToCollection(name string, v value, at source.Span) value {
	items := v.items()
	switch {
	case name == "keys" && v.kind == objectKind:
		for i, m := range v.members {
			items[i] = m.key
		}
	case name == "values" && v.kind == objectKind:
	case name == "flatten" && v.kind == listKind:
		items, v.open = flatten(v)
	case name == "toset" && v.kind == listKind, name == "sort" && v.kind == listKind:
		slices.SortStableFunc(items, func(a, b value) int { return strings.Compare(a.String(), b.String()) })
		if name == "toset" {
			items = slices.CompactFunc(items, func(a, b value) bool { return derivedName("==", a) == derivedName("==", b) })
		}
	default:
		return e.standard(name, []value{v}, at)
	}
	list := listOf(items, at)
	list.open, list.isSet = v.open, name == "toset"
	return list
}

func flatten(list value) (items []value, open bool) {
	open = list.open
	for _, item := range list.items() {
		inner, innerOpen := []value{item}, item.kind == unknownKind
		if item.kind == listKind {
			inner, innerOpen = flatten(item)
		}
		items, open = append(items, inner...), open || innerOpen
	}
	return items, open
}

func (e *evaluator) applyToTwo(x *hclsyntax.FunctionCallExpr, name string, a, b value, at source.Span) value {
	switch {
	case name == "templatefile":
		return e.templateFile(x, a, b)
	case name == "templatestring":
		return e.templateString(a, b)
	case name == "fileset":
		return e.fileSet(a, b, at)
	case name == "join":
		return e.join(a, b, at)
	case name == "indent":
		width, known := a.number()
		if !known || width < 0 || !b.isScalar() {
			return value{}
		}
		size := int(min(width, render.MaxOutput))
		if !e.spend(at, (size+2*render.PieceSize)*(strings.Count(b.String(), "\n")+1)) {
			return value{}
		}
		return stringOf(b.text.Indent(strings.Repeat(" ", size)), b.at)
	case name == "contains" && a.kind == listKind && a.name == "":
		found := boolOf(false, at)
		for _, item := range a.items() {
			same := e.truth(e.equal(b, item, at))
			found.because = union(found.because, same.because)
			if same.holds() {
				found.text = same.text
			}
		}
		return found
	case name == "element" && a.kind == listKind && len(a.members) > 0:
		return e.index(a, e.arithmetic(hclsyntax.OpModulo, b, numberOf(float64(len(a.members)), at), at), at)
	case !a.isLiteral() || !b.isLiteral():
	case name == "startswith":
		return boolOf(strings.HasPrefix(a.String(), b.String()), at)
	case name == "endswith":
		return boolOf(strings.HasSuffix(a.String(), b.String()), at)
	case name == "strcontains":
		return boolOf(strings.Contains(a.String(), b.String()), at)
	}
	return e.standard(name, []value{a, b}, at)
}

func (e *evaluator) join(separator, list value, at source.Span) value {
	if list.kind != listKind {
		return value{at: at}.madeFrom("join", separator, list)
	}
	var out render.Output
	for i, m := range list.members {
		if !e.spend(at, separator.size) {
			break
		}
		if i > 0 {
			out = append(out, separator.printed(at)...)
		}
		out = append(out, m.value.printed(at)...)
	}
	return stringOf(out, at).madeFrom("join", separator, list)
}

func (e *evaluator) coalesce(args []value, at source.Span) (result value) {
	if len(args) == 1 {
		return args[0]
	}
	empty := e.is(args[0], nothing, at)
	if args[0].isCollection() {
		return args[0]
	}
	e.take(empty, at.Slice(len(args), len(at.String())), false, func() {
		result = args[0]
		if empty.holds() {
			result = e.coalesce(args[1:], at)
		}
	})
	return result
}

// concat keeps what is known. A list that is not stands there as one item.
func concat(lists []value, at source.Span) value {
	var items []value
	open := false
	for _, list := range lists {
		items = append(items, list.items()...)
		if list.kind != listKind {
			items = append(items, unknown(derivedName("", list)+".item", list.at))
		}
		open = open || list.open || list.kind != listKind
	}
	result := listOf(items, at)
	result.open = open
	return result
}

// merge forgets the values before a map that is not known, which may replace them.
func merge(objects []value, at source.Span) value {
	var members []member
	open := false
	for _, object := range objects {
		if object.kind == unknownKind || object.open {
			open = true
			for i, m := range members {
				members[i].value = unknown(derivedName("", object)+"."+m.key.String(), m.value.at)
			}
		}
		// A default's keys are not all that the user may give.
		open = open || object.name != ""
		if object.kind == objectKind {
			members = append(members, object.members...)
		}
	}
	result := objectOf(members, at)
	result.open = open
	return result
}

// format fills in the plain verbs itself, so that the parts keep their places and holes.
func (e *evaluator) format(layout value, args []value, at source.Span) value {
	if layout.kind != stringKind {
		return value{}
	}
	var out render.Output
	rest := args
	for _, piece := range layout.text {
		for piece.Kind != render.Unknown && strings.Contains(piece.Text, "%") {
			i := strings.IndexByte(piece.Text, '%')
			verb := piece.Text[i:min(i+2, len(piece.Text))]
			out = append(out, piece.Slice(0, i))
			switch {
			case verb == "%%":
				out = append(out, piece.Slice(i, i+1))
			case len(rest) > 0 && (verb == "%s" || verb == "%d" && rest[0].kind == unknownKind || verb == "%v" && !rest[0].isCollection()):
				out = append(out, rest[0].printed(piece.Slice(i, i+2).From)...)
				rest = rest[1:]
			default:
				return e.standard("format", append([]value{layout}, args...), at)
			}
			piece = piece.Slice(i+2, len(piece.Text))
		}
		out = append(out, piece)
	}
	return stringOf(out, at)
}

// formatList takes an argument that is not known for a list of one.
func (e *evaluator) formatList(layout value, args []value, at source.Span) value {
	count, open := -1, false
	for _, arg := range args {
		open = open || arg.kind == unknownKind || arg.open
		if arg.kind == listKind && (count < 0 || len(arg.members) < count) {
			count = len(arg.members)
		}
	}
	if count < 0 {
		count = 1
	}
	var items []value
	for i := 0; i < count && e.err == nil; i++ {
		row := slices.Clone(args)
		for j, arg := range args {
			if arg.kind == listKind {
				row[j] = arg.members[i].value
			}
			e.spend(at, row[j].size+layout.size)
		}
		items = append(items, e.format(layout, row, at).madeFrom("format", append(row, layout)...))
	}
	list := listOf(items, at)
	list.open = open
	return list
}

func (e *evaluator) replace(text, old, with value, at source.Span) value {
	sought := old.String()
	isPattern := len(sought) > 1 && sought[0] == '/' && sought[len(sought)-1] == '/'
	if !text.isScalar() || !old.isLiteral() || sought == "" || isPattern {
		return value{}
	}
	var out render.Output
	count := 0
	for _, piece := range text.text {
		for piece.Kind != render.Unknown && strings.Contains(piece.Text, sought) && e.spend(at, with.size+render.PieceSize) {
			i := strings.Index(piece.Text, sought)
			out = append(append(out, piece.Slice(0, i)), with.printed(at)...)
			piece = piece.Slice(i+len(sought), len(piece.Text))
			count++
		}
		out = append(out, piece)
	}
	// A match may lie across two pieces.
	if count != strings.Count(text.String(), sought) {
		return value{}
	}
	return stringOf(out, at)
}
