package shell

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// effects returns what the rows of tools.tsv say of a command.
func (p *program) effects(argv []source.Word) (effects []Effect) {
	if !slices.ContainsFunc(p.actions, func(a action) bool { return a.mayHold(argv) }) {
		return nil
	}
	tool := baseName(argv[0].Value)
	options, operands := p.arguments(argv[1:], make([]Option, 0, 4), make([]source.Word, 0, 12))
	if tool == "[" && len(operands) > 0 {
		// The last one is its ].
		operands = operands[:len(operands)-1]
	}
	has := func(word string) bool { return hasValue(operands, word) || hasOption(options, word) }
	for i := range p.actions {
		a := &p.actions[i]
		// A subcommand that cannot be known may be any that takes objects.
		maySelect := len(operands) > 0 && operands[0].Unknown && slices.Contains(a.to, "rest") && isForAll(*a)
		if !a.holds(has) && !maySelect {
			continue
		}
		for _, object := range a.objects(argv[0], options, operands) {
			effects = append(effects, Effect{Verb: a.verb, Object: object, Tool: tool})
		}
	}
	return effects
}

// isForAll reports whether an action holds for a command that only may run.
func isForAll(a action) bool { return !a.verb.isForSteps() }

// mayHold is a quick test before the arguments are sorted. Most rows of a program ask for a subcommand that is not there.
func (a action) mayHold(argv []source.Word) bool {
	for i := 1; i < len(argv) && len(a.when) > 0; i++ {
		word := argv[i].Value
		isAsked := func(c condition) bool { return c.first == word }
		if argv[i].Unknown || isOption(word) || slices.ContainsFunc(a.when, isAsked) {
			return true
		}
	}
	return len(a.when) == 0
}

// holds reports whether a command that has certain words meets the action's condition.
func (a *action) holds(has func(word string) bool) bool {
	meets := func(c condition) bool { return has(c.first) && (c.second == "" || has(c.second)) }
	return (len(a.when) == 0 || slices.ContainsFunc(a.when, meets)) && !slices.ContainsFunc(a.unless, has)
}

// objects returns the arguments that an action is done to.
func (a *action) objects(program source.Word, options []Option, operands []source.Word) (objects []source.Word) {
	program.Unknown = true
	for _, option := range options {
		if slices.Contains(a.to, option.Name) && option.Value.Value != "" {
			objects = append(objects, option.Value)
		}
	}
	switch {
	case len(objects) > 0:
	case len(a.to) == 0, slices.Contains(a.to, "rest") && len(operands) < 2:
		objects = append(objects, program)
	default:
		// The word for operands follows those of options.
		objects = pick(a.to[len(a.to)-1], options, operands)
	}
	if a.verb == SetsManagerVariable {
		return variableNames(objects)
	}
	return objects
}

// pick returns the operands that a word of tools.tsv stands for.
func pick(which string, options []Option, operands []source.Word) (picked []source.Word) {
	last := len(operands) - 1
	switch {
	case last < 0:
	case which == "operands":
		return operands
	case which == "inputs":
		return inputs(options, operands)
	case which == "rest":
		return operands[1:]
	case which == "first":
		return operands[:1]
	case which == "third" && last >= 2:
		return operands[2:3]
	case which == "final", which == "last" && last > 0:
		return operands[last:]
	case which == "sources":
		return operands[:last]
	case which == "copies":
		return copies(operands[:last], operands[last])
	case which == "urls":
		return savedNames(operands)
	case strings.HasSuffix(which, "="):
		for _, operand := range operands {
			if strings.HasPrefix(operand.Value, which) {
				picked = append(picked, operand.From(len(which)))
			}
		}
	}
	return picked
}

// inputs returns the files among the operands of a program such as sed.
func inputs(options []Option, operands []source.Word) []source.Word {
	givesCode := func(o Option) bool { return o.Value.Value != "" && lists.Get("code-options").Has(o.Name) }
	if slices.ContainsFunc(options, givesCode) {
		return operands
	}
	return operands[1:]
}

// copies returns what files become if the target is a folder.
func copies(sources []source.Word, target source.Word) (files []source.Word) {
	for _, from := range sources {
		file := target.Span().As(target.Value + "/" + path.Base(from.Value))
		file.Unknown = target.Unknown || from.Unknown
		files = append(files, file)
	}
	return files
}

// savedNames returns the last part of the path of each URL.
func savedNames(operands []source.Word) (names []source.Word) {
	for _, operand := range operands {
		name := operand.Span().As(StandIn)
		name.Unknown = true
		if address, err := url.Parse(operand.Value); err == nil && !operand.Unknown {
			name = operand.Span().As(path.Base(address.Path))
		}
		names = append(names, name)
	}
	return names
}

// variableNames cuts NAME=VALUE down to the name, which is known even where the value is not.
func variableNames(assignments []source.Word) []source.Word {
	names := slices.Clone(assignments)
	for i, word := range names {
		if isAssignment(word.Value) {
			names[i] = word.Slice(0, strings.IndexByte(word.Value, '='))
			names[i].Unknown = false
		}
	}
	return names
}
