package nftables

import (
	"maps"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// statement reads what any block may hold, and gives the rest to the block's handler.
func (r *reader) statement(w words, handle func(words)) {
	first, last := w[0], w[len(w)-1]
	isDefinition := first.among("define redefine")
	own := w
	if last.kind == block && (first.among("table chain set map") || first.among("add create") && w.at(1).among("table chain set map")) {
		// The statements inside answer for themselves.
		own = w[:len(w)-1]
	}
	switch {
	case own.hasHole():
		if isDefinition && w.at(1).kind == name {
			r.variables.define(w[1].String(), nil)
		} else if first.kind == hole || first.among("include table chain set map add create define") {
			r.text = anything
		}
	case isDefinition:
		r.define(w)
	case first.is("undefine"):
		delete(r.variables.values, w.at(1).String())
	case first.is("include"):
		r.include(w, handle)
	case first.is("/") && w.at(1).among("/ *"):
		r.refuse(check.Syntax, first.at, "nft has no comments that start with a slash", "start the comment with #")
	case first.is("-") || first.is("*") || first.among("iptables ip6tables"):
		r.refuse(check.Syntax, first.at, "the line is in the syntax of iptables", "write it for nft; iptables-translate prints that form")
	case first.is("nft"):
		r.refuse(check.Syntax, first.at, "the line starts with the name of the program", "remove nft: the file is no shell script")
		r.text = anything
	case first.kind == block:
		r.refuse(check.Syntax, first.at, "the brace starts a line", "move it to the end of the line that it belongs to")
		r.text = anything
	default:
		handle(w)
	}
}

// block reads the statements between two braces. Each must be ended, but for those that start with one of the words.
func (r *reader) block(b token, unended table.Words, handle func(words)) {
	r.variables = &scope{outer: r.variables}
	for s := range statements(b.inner) {
		before := r.count
		r.statement(s.words, handle)
		if !s.isEnded && r.count == before && !s.words[0].among(unended) && !s.words.hasHole() {
			r.refuse(check.Syntax, s.words.near(len(s.words)), "nothing ends the statement before the closing brace",
				"put a semicolon or a newline before the }")
		}
	}
	r.variables = r.variables.outer
}

// command reads a statement of the top level.
func (r *reader) command(w words) {
	defer r.resolve()
	verb, rest := "add", w
	if w[0].among("add create insert replace delete destroy flush") {
		verb, rest = w[0].String(), w[1:]
	}
	object := rest.at(0)
	isAdded := verb == "add" || verb == "create"
	switch {
	case verb == "flush" && object.is("ruleset"):
		r.flush(rest.at(1))
	case object.is("table") && !rest.at(1).is("handle") && !rest.at(2).is("handle"):
		r.tableCommand(verb, rest)
	case object.among("chain set map flowtable") && isAdded:
		if t, after := r.findTable(rest); t != nil {
			r.declare(t, object, after)
		}
	case object.is("element") && isAdded:
		if t, after := r.findTable(rest); t != nil && len(after) == 2 {
			r.refer(t, "set", after[0], "")
			r.references(t, after[1:])
			r.addElements(t.sets[after[0].String()], after[1])
		}
	case object.is("rule") && (isAdded || verb == "insert"):
		r.ruleCommand(rest)
	case object.among("chain set map") && verb == "flush":
		if t, after := r.findTable(rest); t != nil && len(after) == 1 {
			r.refer(t, object.String(), after[0], "")
		}
	case verb == "delete" || verb == "destroy" || object.is("rename"):
		// What is declared again may differ, and a name may be new.
		r.isAltered = true
		if object.is("rename") {
			r.text = anything
		}
	case len(rest) == len(w) && object.kind == name && !object.isKeyword():
		r.bareRule(w)
	case object.among(lists.Get("families")) && isAdded:
		// A rule may go without the word.
		r.ruleCommand(append(words{object}, rest...))
	case len(rest) == len(w) && object.among("tcp udp iif oif iifname oifname meta icmp icmpv6 type policy accept drop"):
		r.refuse(check.Syntax, object.at, "the statement is outside of any chain", "move it into a chain, or look for a } too many above")
	case object.kind == sign:
		r.refuse(check.Syntax, object.at, object.show()+" starts no command", "remove it")
	}
}

// bareRule reads a command that starts with no keyword, which nft takes for the table of a rule.
func (r *reader) bareRule(w words) {
	hint := say.Choose(w[0].String(), []string{"table", "add", "flush", "define", "include", "delete", "insert"})
	if len(w) < 3 || w[1].isKeyword() || w[2].is("=") {
		r.refuse(check.Syntax, w[0].at, w[0].show()+" is not a command", hint)
		r.text = anything
		return
	}
	r.ruleCommand(append(words{w[0]}, w...))
}

func (r *reader) flush(family token) {
	maps.DeleteFunc(r.tables, func(name tableName, _ *tableState) bool { return family.kind == none || family.is(name.family) })
	if family.kind == none {
		r.kernel = nothing
	}
}

// tableName reads [FAMILY] NAME after the first word, and returns the name's token and what follows it.
func (r *reader) tableName(w words) (tableName, token, words) {
	family, i := "ip", 1
	if w.at(1).among(lists.Get("families")) {
		family, i = w[1].String(), 2
	}
	if !r.isName(w, i, "table") {
		return tableName{}, token{}, nil
	}
	return tableName{family, w[i].String()}, w[i], w[i+1:]
}

// isName reports whether a word can be a name, and refuses it if it surely cannot.
func (r *reader) isName(w words, i int, noun string) bool {
	t := w.at(i)
	switch {
	case t.isKeyword():
		outside := nothing
		if t.among(lists.Get("late-keywords")) {
			outside = little
		}
		r.refuseIn(r.file(), outside, fault.Fault{
			Code: check.Syntax, At: t.at, Message: "the keyword " + t.show() + " cannot be the name of a " + noun,
			Hint: "choose another name, such as my_" + t.String(),
		})
	case t.kind == name:
		return true
	case t.kind == none || t.kind == block || t.kind == sign:
		r.refuse(check.Syntax, w.near(i), "the "+noun+" has no name", "give it one that starts with a letter")
	}
	r.text = anything
	return false
}

func (r *reader) findTable(w words) (*tableState, words) {
	name, written, rest := r.tableName(w)
	if written.kind == none {
		return nil, nil
	}
	if r.tables[name] == nil {
		hint := "declare it above, as in: table " + name.String()
		for family := range lists.Get("families").All() {
			if other := (tableName{family, name.name}); r.tables[other] != nil {
				hint = "write its family too: " + other.String()
			}
		}
		r.lacks(max(r.kernel, r.text), written.at, "there is no table "+say.Name(name.String())+" at this point", hint)
		r.tables[name] = newTable(name, anything)
	}
	return r.tables[name], rest
}

func (r *reader) tableCommand(verb string, w words) {
	if verb == "flush" || verb == "delete" {
		r.findTable(w)
	}
	id, written, rest := r.tableName(w)
	switch {
	case written.kind == none || verb == "flush":
		return
	case verb == "delete" || verb == "destroy":
		// Whatever declares it next starts afresh.
		r.tables[id] = newTable(id, nothing)
		return
	case r.tables[id] == nil:
		r.tables[id] = newTable(id, r.kernel)
	}
	t := r.tables[id]
	switch {
	case len(rest) == 0:
	case rest[0].kind == name && !w[1].among(lists.Get("families")):
		r.refuse(check.Syntax, written.at, written.show()+" is not a family of tables",
			check.Suggest(lists.Get("families"), written.value()))
		r.text = anything
	case r.isBody(rest):
		r.block(rest[0], "", func(w words) { r.inTable(t, w) })
	}
}

// isBody reports whether the words are one block, and refuses them if not.
func (r *reader) isBody(w words) bool {
	switch {
	case w[0].kind != block:
		r.refuse(check.Syntax, w[0].at, w[0].show()+" stands where a { belongs", "write a name of one word, and then {")
	case len(w) > 1:
		r.refuse(check.Syntax, w[1].at, w[1].show()+" follows the closing brace", "put a newline or a semicolon after the }")
	default:
		return true
	}
	r.text = anything
	return false
}

func (r *reader) inTable(t *tableState, w words) {
	switch first := w[0]; {
	case first.among("chain set map flowtable") && len(w) == 2 && w[1].kind == name:
		r.refuse(check.Syntax, w[1].at, "no { follows the name of the "+first.String(), "open the brace on the same line")
		r.text = anything
	case first.among("chain set map flowtable") && len(w) > 1:
		r.declare(t, first, w[1:])
	case first.is("table"):
		r.refuse(check.Syntax, first.at, "the table is inside another", "close the one above with }")
	case !first.among("flags comment counter quota ct limit secmark synproxy tunnel"):
		hint := say.Nearest(first.String(), table.Words("chain set map flowtable").All(), "move a rule into a chain")
		r.refuse(check.Syntax, first.at, first.show()+" is not something that a table holds", hint)
		r.text = anything
	}
}

// declare reads NAME [BLOCK].
func (r *reader) declare(t *tableState, object token, w words) {
	if len(w) == 0 || !r.isName(w, 0, object.String()) || len(w) > 1 && !r.isBody(w[1:]) {
		return
	}
	switch {
	case object.is("chain"):
		r.declareChain(t, w[0], w.at(1))
	case object.is("flowtable"):
		t.sets[w[0].String()] = &set{isVague: true}
	default:
		r.declareSet(t, w[0], w.at(1))
	}
}

func (r *reader) ruleCommand(w words) {
	t, rest := r.findTable(w)
	if t == nil || len(rest) < 2 || !r.isName(rest, 0, "chain") {
		return
	}
	r.refer(t, "chain", rest[0], "")
	c := t.chains[rest[0].String()]
	rest = rest[1:]
	if rest[0].among("position handle index") {
		rest = rest.from(2)
	}
	r.references(t, rest)
	r.rule(t, c, rest)
}

// isOneOf reports whether a word is in a list, and refuses it if not.
func (r *reader) isOneOf(t token, list table.Words, noun string) bool {
	if list.Has(t.value()) {
		return true
	}
	if t.kind == name || t.kind == quoted {
		r.refuse(check.BadValue, t.at, t.show()+" is not "+noun, check.Suggest(list, t.value()))
	}
	return false
}
