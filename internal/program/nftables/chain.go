package nftables

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

// chain has the type and the hook of a base chain, if they are known.
type chain struct {
	kind, hook string
	isBase     bool
}

func (r *reader) declareChain(t *tableState, named, body token) {
	c := t.chains[named.String()]
	if c == nil || r.isAltered {
		c = &chain{isBase: c != nil && c.isBase}
		t.chains[named.String()] = c
	}
	var policy token
	r.block(body, "", func(w words) {
		switch first := w[0]; {
		case first.is("type"):
			r.hook(c, w)
		case first.is("policy"):
			policy = first
			r.policy(w)
		case first.among("chain table"):
			r.refuse(check.Syntax, first.at, "the "+first.String()+" is inside a chain", "close the chain above with }")
			r.text = anything
		case !first.among("flags devices"):
			r.references(t, w)
			r.rule(t, c, w)
		}
	})
	if policy.kind != none && !c.isBase && policy.at.Text == body.at.Text {
		r.lacks(max(t.before, r.text), policy.at, "the chain "+named.show()+" has a policy, but no hook",
			"add a line such as: type filter hook input priority filter; or end the chain with a verdict instead")
	}
}

// hook reads type TYPE hook HOOK [DEVICES] priority PRIORITY.
func (r *reader) hook(c *chain, w words) {
	const form = "write it as in: type filter hook input priority filter;"
	c.isBase = true
	r.references(nil, w)
	i := slices.IndexFunc(w, func(t token) bool { return t.is("priority") })
	switch {
	case !w.at(2).is("hook"):
		r.refuse(check.Syntax, w.near(2), "the chain's type has no hook after it", form)
		return
	case !r.isOneOf(w[1], lists.Get("chain-types"), "a type of chain") || !r.isOneOf(w.at(3), lists.Get("hooks"), "a hook"):
		return
	case i < 0 || i == len(w)-1:
		r.refuse(check.Syntax, w.near(len(w)), "the hook has no priority", form)
		return
	}
	c.kind, c.hook = w[1].String(), w[3].String()
	if c.kind != "filter" && !w[3].among(choices.Get("hooks."+c.kind)) {
		r.refuse(check.BadValue, w[3].at, "a chain of type "+c.kind+" cannot have the hook "+c.hook, hooksOf(c.kind))
		c.kind = ""
	}
	rest := w[i+1:]
	if rest[0].kind == name && !r.isOneOf(rest[0], lists.Get("priorities"), "a priority") {
		return
	}
	switch {
	case rest[0].is("-"):
		rest = rest.from(2)
	case rest.at(1).among("+ -"):
		rest = rest.from(3)
	default:
		rest = rest[1:]
	}
	r.ends(rest, "the priority")
}

func hooksOf(user string) string {
	return "use the hook " + say.Or(slices.Collect(choices.Get("hooks."+user).All()))
}

func (r *reader) policy(w words) {
	r.references(nil, w)
	if !w.at(1).among("accept drop") && w.at(1).kind != variable {
		r.refuse(check.BadValue, w.near(1), "the policy is neither accept nor drop",
			"write one of them; to reject, end the chain with a rule that does")
		return
	}
	r.ends(w[2:], "the policy")
}

// ends refuses the words that are left over.
func (r *reader) ends(rest words, what string) {
	if len(rest) > 0 {
		r.refuse(check.Syntax, rest[0].at, rest[0].show()+" follows "+what+" in the same statement", "put a semicolon before it")
	}
}
