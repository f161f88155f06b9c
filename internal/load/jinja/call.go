package jinja

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/nikolalohinski/gonja/v2/nodes"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// call evaluates a call of a macro, a method or a global function. caller is the body of a call statement, or nil.
func (e *evaluator) call(node *nodes.Call, caller *value) *value {
	at := e.in.at(node.Location)
	var callee, owner *value
	attribute, isMethod := node.Func.(*nodes.GetAttribute)
	if isMethod {
		owner = e.eval(attribute.Node)
		callee = e.item(owner, str(attribute.Attribute, at))
	} else {
		callee = e.eval(node.Func)
	}
	args := e.given(node.Args, node.Kwargs)
	var result *value
	switch {
	case callee.kind == function:
		return e.expand(callee.macro, args, caller, at)
	case isMethod:
		result = e.method(owner, attribute.Attribute, args, at)
		callee = hole(e.describe(owner)+"."+attribute.Attribute, at)
	default:
		result = e.global(callee.name, args, at)
	}
	if result == nil {
		return e.opaque("call", at, args.after(callee)...)
	}
	return result
}

// global returns the result of a function, or nil if it is not known.
func (e *evaluator) global(name string, args given, at source.Span) *value {
	switch name {
	case groupName, tupleName:
		if name == groupName && len(args.positional) == 1 {
			return args.positional[0]
		}
		return &value{kind: list, items: args.positional, isTuple: true, at: at}
	case "range":
		return e.numbers(args.positional, at)
	case "dict", "namespace":
		if len(args.positional) > 0 {
			return nil
		}
		made := &value{kind: dict, at: at}
		for _, key := range slices.Sorted(maps.Keys(args.named)) {
			e.put(made, str(key, at), args.named[key])
		}
		return made
	case "lookup":
		return e.lookup(args, at)
	}
	return nil
}

func (e *evaluator) numbers(args []*value, at source.Span) *value {
	if len(args) == 0 || len(args) > 3 || slices.ContainsFunc(args, func(v *value) bool { return v.kind != integer }) {
		return nil
	}
	start, end, step := 0, args[0].number, 1
	if len(args) > 1 {
		start, end = end, args[1].number
	}
	if len(args) > 2 {
		step = args[2].number
	}
	made := listOf(nil, at)
	for n := start; step > 0 && n < end || step < 0 && n > end; n += step {
		e.spend(at, 2*render.PieceSize)
		made.items = append(made.items, number(n, at))
	}
	return made
}

// lookup follows Ansible's lookups of a file and of a template.
func (e *evaluator) lookup(args given, at source.Span) *value {
	if len(args.positional) != 2 || !args.positional[0].isPlain() {
		return nil
	}
	plugin := strings.TrimPrefix(args.positional[0].text.String(), "ansible.builtin.")
	variables := args.named["template_vars"]
	hasOnlyVariables := plugin == "template" && len(args.named) == 1 && variables != nil && variables.kind == dict
	if plugin != "file" && plugin != "template" || len(args.named) > 0 && !hasOnlyVariables {
		return nil
	}
	file := e.read(plugin, args.positional[1])
	if file == nil {
		return nil
	}
	e.spend(at, len(file.Data))
	if plugin == "file" {
		return textValue(render.Copy(file.All()).TrimRight(render.Space), file.All())
	}
	// It sees Ansible's variables, and none that this template has set.
	inner := newScope(nil)
	for i := 0; hasOnlyVariables && i < len(variables.keys); i++ {
		inner.bindings[variables.keys[i].text.String()] = binding{value: variables.items[i]}
	}
	return textValue(e.file(file, inner), file.All())
}

// method returns the result of one of Python's methods, or nil if it is not known.
func (e *evaluator) method(owner *value, name string, args given, at source.Span) *value {
	first := args.get(0, "")
	nothing := str("", at)
	switch {
	case owner.kind == text:
		return e.textMethod(owner, name, args, at)
	case name == "get" && first != nil && (owner.kind == dict || owner.kind == unknown):
		return e.orDefault(e.item(owner, first), args.get(1, ""), at)
	case owner.kind == dict && name == "items":
		return e.pairs(owner)
	case owner.kind == dict && name == "keys":
		return listOf(slices.Clone(owner.keys), at)
	case owner.kind == dict && name == "values":
		return listOf(slices.Clone(owner.items), at)
	case owner.kind == list && name == "append" && first != nil:
		owner.items = append(slices.Clip(owner.items), first)
		e.spend(at, len(owner.items))
	case owner.kind == list && name == "extend" && first != nil && first.kind == list:
		owner.items = e.arithmetic("+", owner, first, at).items
	case owner.kind == dict && name == "update" && args.count() == 1 && first != nil && first.kind == dict:
		for i, key := range first.keys {
			e.put(owner, key, first.items[i])
		}
	case owner.kind == list || owner.kind == dict:
		// It may have been changed in any way.
		*owner = *e.opaque(name, at, args.after(owner)...)
		return nil
	case !slices.Contains([]string{"append", "extend", "update"}, name):
		return nil
	}
	return nothing
}

func (e *evaluator) pairs(owner *value) *value {
	e.spend(owner.at, len(owner.keys)*render.PieceSize)
	made := listOf(nil, owner.at)
	for i, key := range owner.keys {
		made.items = append(made.items, &value{kind: list, items: []*value{key, owner.items[i]}, isTuple: true, at: key.at})
	}
	return made
}

// textMethod returns the result of a method of a string, or of the filter that does the same, or nil.
func (e *evaluator) textMethod(v *value, name string, args given, at source.Span) *value {
	first, second := args.get(0, ""), args.get(1, "")
	e.spend(at, v.text.Size())
	switch {
	case name == "join" && first != nil && first.kind == list:
		return e.joined(first.items, v.text, at)
	case args.count() == 0 && (name == "strip" || name == "trim"):
		return textValue(v.text.Trim(render.Space), v.at)
	case args.count() == 0 && name == "lstrip":
		return textValue(v.text.TrimLeft(render.Space), v.at)
	case args.count() == 0 && name == "rstrip":
		return textValue(v.text.TrimRight(render.Space), v.at)
	case slices.ContainsFunc(args.after(v), func(arg *value) bool { return !arg.isPlain() }) || len(args.named) > 0:
		return nil
	}
	s := v.text.String()
	switch {
	case args.count() == 0 && name == "split":
		return e.strings(strings.FieldsFunc(s, unicode.IsSpace), v.at)
	case args.count() == 0 && conversion(name) != nil:
		return str(conversion(name)(s), v.at)
	case args.count() == 1 && name == "split" && first.isTrue():
		return e.strings(strings.Split(s, first.text.String()), v.at)
	case args.count() == 1 && name == "startswith":
		return flag(strings.HasPrefix(s, first.text.String()), at)
	case args.count() == 1 && name == "endswith":
		return flag(strings.HasSuffix(s, first.text.String()), at)
	case args.count() == 2 && name == "replace":
		e.spend(at, strings.Count(s, first.text.String())*second.text.Len())
		return str(strings.ReplaceAll(s, first.text.String(), second.text.String()), v.at)
	}
	return nil
}

// conversion returns the filter or method that makes one string of another, or nil.
func conversion(name string) func(string) string {
	switch name {
	case "lower":
		return strings.ToLower
	case "upper":
		return strings.ToUpper
	case "basename":
		return func(s string) string { return s[strings.LastIndexByte(s, '/')+1:] }
	case "b64encode":
		return encodeBase64
	case "urlencode":
		return encodeURL
	case "quote":
		return quoteForShell
	}
	return nil
}

func (e *evaluator) strings(parts []string, at source.Span) *value {
	e.spend(at, len(parts)*2*render.PieceSize)
	made := listOf(nil, at)
	for _, part := range parts {
		made.items = append(made.items, str(part, at))
	}
	return made
}

func (e *evaluator) joined(items []*value, separator render.Output, at source.Span) *value {
	var parts []render.Output
	for i, item := range items {
		if i > 0 {
			parts = append(parts, separator)
		}
		parts = append(parts, e.text(item))
	}
	return textValue(e.join(at, parts...), at)
}
