package containers

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
)

// decodeLeniently checks a tree whose decoder passes over unknown keys. One that the program has dropped is only a leftover.
func decodeLeniently(r *check.Reading, keys *schema.Type, name string, tree *source.Node) {
	decoder := check.Decoder{Keys: func() *schema.Type { return keys }, AnyCase: true, Name: name}
	amend(r, func() { decoder.Check(r, tree) }, func(f *fault.Fault) {
		if f.Code == check.UnknownKey && f.Reach != nil && f.Age == fault.Varies {
			f.Outcome = fault.Harmless
		}
	})
}

// without returns a table less the entries that the function picks.
func without(tree *source.Node, drops func(source.Field) bool) *source.Node {
	if !tree.Is(source.Map) {
		return tree
	}
	kept := *tree
	kept.Fields = slices.DeleteFunc(slices.Clone(tree.Fields), drops)
	return &kept
}

// stringsIn returns the strings of a list, or a string by itself, less those that are empty or yet to be filled in.
func stringsIn(value *source.Node) []*source.Node {
	all := append([]*source.Node{value}, value.List()...)
	return slices.DeleteFunc(all, func(n *source.Node) bool { return n.Str() == "" || n.Unknown })
}

// refuseValue records that the program refuses a string of a setting. The reason follows the value, as "is not a URL" does.
func refuseValue(r *check.Reading, key string, value *source.Node, reason, hint string) *fault.Fault {
	return r.Refuses(check.BadValue, value.Span(), say.Quote(value.Value)+" in "+key+" "+reason, hint)
}

// requireEach refuses each string of a table's setting that does not pass a test.
func requireEach(r *check.Reading, in *source.Node, key string, passes func(string) bool, reason, hint string) {
	for _, value := range stringsIn(in.Get(key)) {
		if !passes(value.Value) && !r.HasTooManyFaults() {
			refuseValue(r, key, value, reason, hint)
		}
	}
}

// requireChoice refuses a table's setting that is none of the choices.
func requireChoice(r *check.Reading, in *source.Node, key string, choices table.Words) {
	value := in.Get(key)
	if value.Str() != "" && !choices.Has(value.Value) {
		r.Refuses(check.BadValue, value.Span(), say.Quote(value.Value)+" is not a valid value of "+key,
			check.Suggest(choices, value.Value))
	}
}

// requireLogLevel is requireChoice for a level of the logging library that the runtimes share, which takes any letter case.
func requireLogLevel(r *check.Reading, in *source.Node, key string, levels table.Words) {
	if !levels.HasFold(in.Get(key).Str()) {
		requireChoice(r, in, key, levels)
	}
}

// logLevels are those that CRI-O and containerd take.
const logLevels = "trace debug info warn warning error fatal panic"

// amend runs some checks, and then changes each fault that they found.
func amend(r *check.Reading, checks func(), change func(*fault.Fault)) {
	before := len(r.Faults)
	checks()
	for i := before; i < len(r.Faults); i++ {
		change(&r.Faults[i])
	}
}

// onlyWhere runs checks that the program makes in some versions only. Older ones merely fail to.
func onlyWhere(r *check.Reading, behaviour check.Behaviour, checks func()) {
	amend(r, checks, func(f *fault.Fault) {
		f.Reach = new(r.On(behaviour))
		f.Age = fault.Invalid
	})
}

func isAbsolute(name string) bool { return strings.HasPrefix(name, "/") }

// requireBetween refuses a table's number that is out of its range.
func requireBetween(r *check.Reading, in *source.Node, key string, least, most int64) {
	value := in.Get(key)
	number, isNumber := value.Int()
	if !isNumber || least <= number && number <= most {
		return
	}
	hint := "write " + strconv.FormatInt(least, 10) + " or more"
	if number > most {
		hint = "write " + strconv.FormatInt(most, 10) + " or less"
	}
	r.Refuses(check.BadValue, value.Span(), key+" is "+value.Value+", which is out of range", hint)
}

// mayBeImage accepts all but what is surely not the name of an image.
func mayBeImage(text string) bool {
	name := imageref.Parse(text)
	return !strings.Contains(text, "://") && imageref.IsRepository("example.com/"+name.Path)
}
