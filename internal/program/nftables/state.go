package nftables

import (
	"maps"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

type tableName struct{ family, name string }

func (n tableName) String() string { return n.family + " " + n.name }

// tableState is what the commands so far have put in a table.
type tableState struct {
	tableName
	// before is what it may have held already.
	before unseen
	chains map[string]*chain
	// sets has all that @ refers to: sets, maps, meters and flowtables.
	sets map[string]*set
}

func newTable(name tableName, before unseen) *tableState {
	return &tableState{tableName: name, before: before, chains: map[string]*chain{}, sets: map[string]*set{}}
}

// reference is a use of a chain or a set.
type reference struct {
	table *tableState
	noun  string
	name  token
	file  string
	// datatype is what is looked up in a set, if that is known.
	datatype string
}

func (r *reader) refer(t *tableState, noun string, target token, datatype string) {
	if target.kind == name && !target.isKeyword() {
		r.pending = append(r.pending, reference{t, noun, target, r.file(), datatype})
	}
}

// references notes the variables, chains and sets in any statement, known or not.
func (r *reader) references(t *tableState, w words) {
	for i, word := range w {
		next := w.at(i + 1)
		switch {
		case word.kind == variable:
			r.lookUp(word)
		case word.kind == block && i > 0 && w[i-1].among("jump goto"):
			// A chain without a name may have variables of its own.
		case word.kind == block:
			r.references(t, word.inner)
		case t == nil:
		case word.among("jump goto"):
			r.refer(t, "chain", next, "")
		case word.is("@") && !next.among("ll nh th ih"):
			r.refer(t, "set", next, "")
		case word.is("meter"):
			t.sets[next.String()] = &set{isVague: true}
		}
	}
}

// resolve looks up the references of a command that has ended.
func (r *reader) resolve() {
	for _, use := range r.pending {
		t, wanted := use.table, use.name.String()
		f := fault.Fault{Code: check.Missing, At: use.name.at}
		known := maps.Keys(t.sets)
		if use.noun == "chain" {
			known = maps.Keys(t.chains)
		}
		s, outside := t.sets[wanted], max(t.before, r.text)
		switch {
		case r.count >= maxFaults:
		case use.noun == "chain" && t.chains[wanted] == nil, use.noun != "chain" && s == nil:
			if outside < anything {
				f.Message = "the table " + say.Name(t.String()) + " has no " + use.noun + " " + use.name.show() + " at this point"
				f.Hint = say.Nearest(wanted, slices.Values(slices.Sorted(known)), "declare it in this table's block, or above")
				r.refuseIn(use.file, outside, f)
			}
		case use.datatype != "" && isChecked(s.datatype) && s.datatype != use.datatype && !r.isAltered:
			f.Code = check.BadValue
			f.Message = "the set " + use.name.show() + " holds " + s.datatype + ", and the rule looks up " + use.datatype
			f.Hint = "use a set of that type, or match another field"
			r.refuseIn(use.file, nothing, f)
		}
	}
	r.pending = r.pending[:0]
}

// scope is the variables of one block.
type scope struct {
	outer  *scope
	values map[string]*definition
}

// definition is a variable's value, which is empty if it is not known.
type definition struct {
	value words
	// checked are the types that it was held against.
	checked []string
}

func (s *scope) define(name string, value words) {
	if s.values == nil {
		s.values = map[string]*definition{}
	}
	s.values[name] = &definition{value: value}
}

func (s *scope) find(name string) *definition {
	for ; s != nil; s = s.outer {
		if d := s.values[name]; d != nil {
			return d
		}
	}
	return nil
}

func (r *reader) define(w words) {
	if w.at(1).kind == variable {
		r.refuse(check.Syntax, w[1].at, "a variable is defined with a $ before its name", "remove the $ here")
		r.text = anything
		return
	}
	if !r.isName(w, 1, "variable") {
		return
	}
	value := w.from(3)
	switch {
	case !w.at(2).is("=") || len(value) == 0:
		r.refuse(check.Syntax, w.near(2), "the variable "+w[1].show()+" is given no value", "write define NAME = VALUE")
		value = nil
	case w[0].is("define") && r.variables.values[w[1].String()] != nil && r.text < anything:
		r.refuse(check.BadValue, w[1].at, "the variable "+w[1].show()+" is defined a second time",
			"write redefine, or remove one of the two")
	case value[0].kind == block:
		r.elements(value[0], "")
	}
	r.references(nil, value)
	r.variables.define(w[1].String(), value)
}

func (r *reader) lookUp(t token) {
	wanted := t.String()[1:]
	if r.variables.find(wanted) != nil || r.text == anything || r.count >= maxFaults {
		return
	}
	var known []string
	for s := r.variables; s != nil; s = s.outer {
		known = append(known, slices.Sorted(maps.Keys(s.values))...)
	}
	r.lacks(r.text, t.at, "the variable "+say.Quote(wanted)+" is not defined at this point",
		say.Nearest(wanted, slices.Values(known), "add define "+say.Value(wanted)+" = VALUE above; nft does not read the environment"))
}
