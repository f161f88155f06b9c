package main

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// writer turns Rust types into the text form of package schema.
type writer struct {
	types map[string]*rustType
	// replaced has what stands for a type or for Type.field, and added the further members of a type.
	replaced map[string]string
	added    map[string][]string
	errs     []error
}

// writeSchema returns one struct, with the document under state, what all interfaces share under interface,
// and what each type of interface adds under types.
func writeSchema(types map[string]*rustType, amendments string) (string, error) {
	w := writer{types: types, replaced: map[string]string{}, added: map[string][]string{}}
	for line := range strings.Lines(amendments) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0] == "#":
		case words[1] == "=":
			w.replaced[words[0]] = strings.Join(words[2:], " ")
		default:
			w.added[words[0]] = append(w.added[words[0]], words[2:]...)
		}
	}
	root := block([]string{
		"state:" + w.form("NetworkState"),
		"interface:" + w.form("BaseInterface"),
		"types:" + block(w.interfaceTypes()),
	})
	return root + "\n", errors.Join(w.errs...)
}

// interfaceTypes pairs each value of type with the struct that Interface has for it.
func (w *writer) interfaceTypes() (entries []string) {
	structs := map[string]string{"Veth": "EthernetInterface"}
	for _, variant := range w.types["Interface"].members {
		structs[variant.name] = variant.typ
	}
	names := w.types["InterfaceType"]
	for _, variant := range names.members {
		if variant.name != "Unknown" && structs[variant.name] != "" {
			entries = append(entries, names.spellings(variant)[0]+":"+w.form(structs[variant.name]))
		}
	}
	return append(entries, w.added["Interface"]...)
}

var scalars = map[string]string{
	"String": "string", "bool": "bool", "IpAddr": "string", "std::net::IpAddr": "string",
	"u8": "uint8", "u16": "uint16", "u32": "uint32", "u64": "uint64", "i32": "int32", "i64": "int64",
}

var generic = regexp.MustCompile(`^(\w+)<(?:String, )?(.*)>$`)

func (w *writer) form(name string) string {
	parts := generic.FindStringSubmatch(name)
	t := w.types[name]
	switch {
	case w.replaced[name] != "":
		return w.replacement(w.replaced[name])
	case scalars[name] != "":
		return scalars[name]
	case parts != nil && parts[1] == "Vec":
		return "[" + w.form(parts[2]) + "]"
	case parts != nil && parts[1] == "HashMap":
		return "map[" + w.form(parts[2]) + "]"
	case parts != nil:
		return w.form(parts[2])
	case t == nil:
		w.errs = append(w.errs, fmt.Errorf("the type %s is not known: add it to amendments.txt", name))
		return "any"
	case t.isEnum:
		return w.enum(name, t)
	}
	return w.fields(name, t)
}

var reference = regexp.MustCompile(`<\w+>`)

// replacement fills in each <RustType>.
func (w *writer) replacement(text string) string {
	return reference.ReplaceAllStringFunc(text, func(name string) string { return w.form(strings.Trim(name, "<>")) })
}

func (w *writer) enum(name string, t *rustType) string {
	var values []string
	for _, variant := range t.members {
		if variant.serde.has("untagged") {
			return "string"
		}
		values = append(values, t.spellings(variant)...)
	}
	values = append(values, w.added[name]...)
	for i, value := range values {
		values[i] = strconv.Quote(value)
	}
	return "string(enum=" + strings.Join(values, "|") + ")"
}

func (w *writer) fields(name string, t *rustType) string {
	var entries []string
	isOpen := !t.serde.has("deny_unknown_fields")
	for _, field := range t.members {
		switch {
		case field.serde.has("flatten"):
			// BaseInterface is written once. It refuses the keys that the struct around it leaves over.
			isOpen = false
		case !field.serde.has("skip") && !field.serde.has("skip_deserializing"):
			entries = append(entries, w.field(name, t, field)...)
		}
	}
	entries = append(entries, w.added[name]...)
	if isOpen {
		entries = append(entries, "...")
	}
	return block(entries)
}

// field returns an entry for each spelling of a field.
func (w *writer) field(owner string, t *rustType, field member) (entries []string) {
	form := w.replacement(w.replaced[owner+"."+field.name])
	mark := ":"
	if form == "" {
		form = w.form(field.typ)
		hasDefault := strings.HasPrefix(field.typ, "Option<") || field.serde.has("default") || t.serde.has("default")
		if !hasDefault && !field.serde.has("alias") {
			mark = "!:"
		}
	}
	for _, name := range t.spellings(field) {
		entries = append(entries, name+mark+form)
	}
	return entries
}

func block(entries []string) string {
	if len(entries) == 0 {
		return "{}"
	}
	return "{\n " + strings.ReplaceAll(strings.Join(entries, "\n"), "\n", "\n ") + "\n}"
}
