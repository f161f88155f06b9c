package main

import (
	"regexp"
	"strings"
)

// rustType is a struct or an enum, as rustfmt lays it out.
type rustType struct {
	isEnum  bool
	serde   attributes
	members []member
}

// member is a field or a variant. The type is empty for a variant that holds nothing.
type member struct {
	name, typ string
	serde     attributes
}

// attributes are the arguments of #[serde(...)]. Only alias has several values.
type attributes map[string][]string

func (a attributes) has(name string) bool { return len(a[name]) > 0 }

func (a attributes) get(name string) string { return strings.Join(a[name], "") }

var (
	comment     = regexp.MustCompile(`(?m)^\s*//.*\n`)
	declaration = regexp.MustCompile(`(?ms)((?:^#\[[^\]]*\]\n)*)^(?:pub(?:\(crate\))? )?(struct|enum) (\w+) \{\n(.*?)^\}`)
	memberText  = regexp.MustCompile(`(?m)((?:\s*#\[[^\]]*\])*)\s*(?:pub(?:\(crate\))? )?(\w+)(?::\s+(.+)|\((.+)\)| = \w+)?,$`)
	serdeText   = regexp.MustCompile(`(?s)#\[serde\((.*?)\)\]`)
	argument    = regexp.MustCompile(`(\w+)(?: = "([^"]*)")?`)
)

// parseTypes adds the types that a file declares.
func parseTypes(text string, types map[string]*rustType) {
	for _, found := range declaration.FindAllStringSubmatch(comment.ReplaceAllString(text, ""), -1) {
		t := &rustType{isEnum: found[2] == "enum", serde: parseAttributes(found[1])}
		for _, m := range memberText.FindAllStringSubmatch(found[4], -1) {
			t.members = append(t.members, member{name: m[2], typ: m[3] + m[4], serde: parseAttributes(m[1])})
		}
		types[found[3]] = t
	}
}

func parseAttributes(text string) attributes {
	all := attributes{}
	for _, list := range serdeText.FindAllStringSubmatch(text, -1) {
		for _, found := range argument.FindAllStringSubmatch(list[1], -1) {
			all[found[1]] = append(all[found[1]], found[2])
		}
	}
	return all
}

var capital = regexp.MustCompile(`\B[A-Z]`)

// spellings returns the names under which serde takes a member, its own first.
func (t *rustType) spellings(m member) []string {
	name := m.name
	snake := strings.ToLower(capital.ReplaceAllString(name, "_$0"))
	switch style := t.serde.get("rename_all"); {
	case m.serde.has("rename"):
		name = m.serde.get("rename")
	case style == "kebab-case":
		name = strings.ReplaceAll(snake, "_", "-")
	case style == "snake_case":
		name = snake
	case style == "lowercase":
		name = strings.ToLower(name)
	}
	return append([]string{name}, m.serde["alias"]...)
}
