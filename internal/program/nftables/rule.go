package nftables

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// ruleReader walks the statements of one rule. Each method takes the words from a statement's start, and returns
// those after it, or none if the rest is refused or is let be.
type ruleReader struct {
	*reader
	table *tableState
	// chain is nil if it is not known.
	chain *chain
	// verdict is the statement that ends the rule's work; network and transport are the headers that it has matched.
	verdict, network, transport token
}

func (r *reader) rule(t *tableState, c *chain, w words) {
	rule := ruleReader{reader: r, table: t, chain: c}
	for len(w) > 0 {
		w = rule.next(w)
	}
}

// commonWords are what a misspelt statement is compared with.
const commonWords table.Words = "accept drop reject return jump goto counter log limit comment masquerade redirect snat dnat " +
	"notrack iifname oifname iif oif tcp udp icmp icmpv6 ip ip6 ct meta type policy"

func (r *ruleReader) next(w words) words {
	first := w[0]
	switch {
	case first.is("comment"):
		return r.comment(w)
	case first.kind == name && !first.isKeyword() && !first.among(lists.Get("soft-keywords")) && !w.at(1).among(". vmap"):
		r.refuse(check.Syntax, first.at, first.show()+" is not a statement or a match", hintForWord(first))
	case first.kind == literal && !w.at(1).among(". vmap & | ^ << >> and or xor"), first.kind == sign && !first.among("@ ( $ ."):
		r.refuse(check.Syntax, first.at, first.show()+" belongs to no match", "put several values in braces, with commas between them")
	case r.verdict.kind != none && first.isKeyword():
		r.refuse(check.Syntax, first.at, first.show()+" comes after "+r.verdict.String()+", which ends the rule",
			"move it before "+r.verdict.String()+", or start a new line with it")
	case first.among("accept drop return"):
		r.verdict = first
		return w[1:]
	case first.among("jump goto") && w.at(1).kind != block:
		r.verdict = first
		if w.at(1).kind == variable || r.isName(w, 1, "chain") {
			return w[2:]
		}
	case first.among("notrack continue"):
		return w[1:]
	case first.is("counter"):
		return r.counter(w)
	case first.is("log"):
		return r.log(w)
	case first.is("limit"):
		return r.limit(w)
	case first.is("reject"):
		return r.reject(w)
	case first.among("masquerade snat dnat redirect"):
		r.nat(w)
	default:
		return r.match(w)
	}
	return nil
}

func hintForWord(t token) string {
	switch {
	case t.among("sport dport"):
		return "put the protocol before it, as in tcp " + t.String()
	case t.among("saddr daddr"):
		return "put ip or ip6 before it"
	case t.is("state"):
		return "write ct state"
	}
	return say.Nearest(t.String(), commonWords.All(), "correct it; a text of several words needs double quotes")
}

// selector reads what is matched. The field is of no kind if the reader does not know it.
func (r *ruleReader) selector(w words) (header, field token, rest words) {
	first := w[0]
	switch {
	case first.among(lists.Get("meta-keys")):
		return token{}, first, w[1:]
	case first.is("meta") && (w.at(1).among(lists.Get("meta-keys")) || w.at(1).among("l4proto nfproto protocol length")):
		return token{}, w[1], w[2:]
	case !first.among(lists.Get("headers")) || w.at(1).among(lists.Get("long-fields")):
	case w.at(1).among(choices.Get("fields." + first.String())):
		return first, w[1], w[2:]
	case len(w) == 1 || w[1].isKeyword() || w[1].kind != name:
		r.refuse(check.Syntax, w.near(1), "no field follows "+first.String(), check.Suggest(choices.Get("fields."+first.String()), ""))
	default:
		r.isOneOf(w[1], choices.Get("fields."+first.String()), "a field of "+first.String())
	}
	return token{}, token{}, nil
}

func (r *ruleReader) match(w words) words {
	header, field, rest := r.selector(w)
	datatype := datatypeOf(header.String(), field.String())
	for field.kind != none && rest.at(0).is(".") && len(rest) > 1 {
		_, field, rest = r.selector(rest[1:])
		header, datatype = token{}, ""
	}
	if field.kind == none {
		return nil
	}
	r.checkHeader(header)
	isMap := rest.at(0).is("vmap")
	if isMap || rest.at(0).among("== != < > <= >= eq ne lt gt le ge") {
		rest = rest[1:]
	}
	switch value := rest.at(0); {
	case value.kind == none || value.among("accept drop reject return counter log jump goto"):
		r.refuse(check.Syntax, field.at, "no value follows "+field.String(), "write what to match")
	case value.is("="):
		r.refuse(check.Syntax, value.at, "a match has no =", "remove it")
	case value.is("@") && len(rest) > 1:
		if isChecked(datatype) {
			r.refer(r.table, "set", rest[1], datatype)
		}
		return rest[2:]
	case value.kind == block && !slices.ContainsFunc(value.inner, func(t token) bool { return t.kind != separator }):
		r.refuse(check.Syntax, value.at, "the set is empty", "list its elements, or remove the rule")
	case value.kind == block:
		r.anonymousSet(value, datatype, isMap)
		return rest[1:]
	default:
		return r.values(rest, datatype)
	}
	return nil
}

func (r *ruleReader) anonymousSet(list token, datatype string, isMap bool) {
	r.elements(list, datatype)
	for i, t := range list.inner {
		switch next := list.inner.at(i + 1); {
		case !t.is(":") || next.kind == none:
		case isMap && next.kind == name && !next.among("accept drop continue return jump goto"):
			r.refuse(check.BadValue, next.at, next.show()+" is not a verdict",
				"write accept, drop, return, or jump to a chain that does more")
		case !isMap && datatype == portType:
			r.colonInRange(t)
		}
	}
}

func (r *ruleReader) colonInRange(colon token) {
	r.refuse(check.Syntax, colon.at, "a range is written with a colon", "write a dash, as in 30000-32767")
}

// values reads one value, or flags with commas between them.
func (r *ruleReader) values(w words, datatype string) words {
	for {
		rest, ok := r.value(w, datatype)
		switch next := rest.at(0); {
		case !ok, next.is(":") && datatype != portType:
			return nil
		case next.is(":"):
			r.colonInRange(next)
			return nil
		case !next.is(","):
			return rest
		case !isFlags(datatype):
			r.refuse(check.Syntax, next.at, "several values stand without braces", "write them as in { 80, 443 }")
			return nil
		}
		w = rest[1:]
	}
}

// checkHeader looks for a header that no packet in this rule can have.
func (r *ruleReader) checkHeader(header token) {
	earlier := &r.transport
	switch {
	case header.is("ip") && r.table.family == "ip6", header.is("ip6") && r.table.family == "ip":
		r.refuse(check.BadValue, header.at, "a table of the family "+r.table.family+" cannot match "+header.String(),
			"move the rule to a table of the family inet or "+header.String())
		return
	case header.among("ip ip6") && r.table.family == "inet":
		earlier = &r.network
	case !header.among("tcp udp"):
		return
	}
	if earlier.kind != none && !earlier.is(header.String()) {
		r.refuse(check.BadValue, header.at, "the rule matches both "+earlier.String()+" and "+header.String(), "write a rule for each")
	}
	*earlier = header
}
