package nftables

import (
	"strconv"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// The most bytes of a comment, and of the prefix of a log line.
const longestComment, longestPrefix = 128, 127

// text reads the string after a word.
func (r *ruleReader) text(w words, most int) words {
	switch value := w.at(1); {
	case value.kind == none || value.isKeyword() || value.is("'"):
		r.refuse(check.Syntax, w.near(1), "no text follows "+w[0].String(), "write it in double quotes")
	case value.kind == quoted && len(value.value()) > most:
		r.refuse(check.BadValue, value.at, "the "+w[0].String()+" is too long", "write at most "+strconv.Itoa(most)+" bytes")
	case value.kind == quoted || value.kind == name:
		return w[2:]
	}
	return nil
}

func (r *ruleReader) comment(w words) words {
	if rest := r.text(w, longestComment); len(rest) > 0 {
		r.refuse(check.Syntax, rest[0].at, rest[0].show()+" follows the comment",
			"put the comment last, with all its text in double quotes")
	}
	return nil
}

func (r *ruleReader) counter(w words) words {
	w = w[1:]
	if w.at(0).is("name") {
		return nil
	}
	for w.at(0).among("packets bytes") {
		w = w.from(2)
	}
	return w
}

func (r *ruleReader) log(w words) words {
	for w = w[1:]; ; {
		switch option := w.at(0); {
		case option.is("prefix"):
			w = r.text(w, longestPrefix)
		case option.is("level") && !r.isOneOf(w.at(1), lists.Get("log-levels"), "a level of log"):
			return nil
		case option.among("level group snaplen queue-threshold"), option.is("flags") && w.at(1).among("all skuid ether"):
			w = w.from(2)
		case option.is("flags"):
			return nil
		default:
			return w
		}
	}
}

// limit reads a rate of packets, and lets one of bytes be.
func (r *ruleReader) limit(w words) words {
	if w.at(1).is("name") {
		return nil
	}
	if !w.at(1).is("rate") {
		r.refuse(check.Syntax, w.near(1), "no rate follows limit", "write it as in limit rate 5/second")
		return nil
	}
	w = w[2:]
	if w.at(0).among("over until") {
		w = w[1:]
	}
	if !w.at(1).is("/") || !r.isOneOf(w.at(2), lists.Get("time-units"), "a unit of time") {
		return nil
	}
	w = w[3:]
	if !w.at(0).is("burst") {
		return w
	}
	if w.at(1).kind == literal && !w.at(2).is("packets") {
		r.refuse(check.Syntax, w[1].at, "the burst has no unit", "write packets after the number")
		return nil
	}
	return w.from(3)
}

func (r *ruleReader) reject(w words) words {
	r.verdict = w[0]
	if !w.at(1).is("with") {
		return w[1:]
	}
	kind, rest := w.at(2), w.from(3)
	if !r.isOneOf(kind, lists.Get("reject-kinds"), "something to reject with") {
		return nil
	}
	if kind.is("tcp") {
		return rest.from(1)
	}
	if rest.at(0).is("type") {
		rest = rest[1:]
	}
	if !r.isOneOf(rest.at(0), choices.Get("reject."+kind.String()), "a code of "+kind.String()) {
		return nil
	}
	return rest[1:]
}

// nat checks where a translation stands, and lets its target be.
func (r *ruleReader) nat(w words) {
	first := w[0]
	f := fault.Fault{Code: check.BadValue, At: first.at}
	switch {
	case r.chain == nil || r.chain.kind == "" || r.isAltered:
		return
	case r.chain.kind != "nat":
		f.Message, f.Hint = first.String()+" stands in a chain of type "+r.chain.kind, "move the rule to a chain of type nat"
	case !choices.Get("hooks." + first.String()).Has(r.chain.hook):
		f.Message, f.Hint = first.String()+" cannot be done in the hook "+r.chain.hook, hooksOf(first.String())
	default:
		return
	}
	// The kernel checks this only when the ruleset is loaded, so nft -c cannot confirm it.
	r.refuseIn(r.file(), little, f)
}
