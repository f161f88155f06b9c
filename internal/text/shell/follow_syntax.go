package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

func (p *process) statements(statements []*syntax.Stmt, at place) {
	isTail := at.tail
	for i, statement := range statements {
		at.tail = isTail && i == len(statements)-1
		p.statement(statement, at)
	}
}

func (p *process) statement(statement *syntax.Stmt, at place) {
	if !p.spend(1) {
		return
	}
	if statement.Negated {
		at = at.inCondition()
	}
	if statement.Background {
		at = at.aside()
		at.Background = true
	}
	redirected := p.redirections(statement, &at)
	if call, isCall := statement.Cmd.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
		p.call(call, redirected, at)
		return
	}
	if len(redirected) > 0 {
		p.command([]source.Word{p.text(statement.Redirs[0]).Span().As(":")}, redirected, at)
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		p.assignAll(command.Assigns, at)
	case *syntax.DeclClause:
		p.assignAll(command.Args, at)
	case *syntax.BinaryCmd:
		p.binary(command, at)
	case *syntax.Block:
		p.statements(command.Stmts, at)
	case *syntax.Subshell:
		p.apart(func() { p.statements(command.Stmts, at) })
	case *syntax.TimeClause:
		if command.Stmt != nil {
			p.statement(command.Stmt, at)
		}
	case *syntax.FuncDecl:
		if command.Name != nil {
			p.functions[command.Name.Value] = function{command.Body, p.code, p.script}
		}
	case *syntax.TestClause:
		p.test(command, at)
	case nil:
	default:
		p.compound(command, at)
	}
}

func (p *process) compound(command syntax.Command, at place) {
	switch command := command.(type) {
	case *syntax.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			p.statements(branch.Cond, at.inCondition())
			at = at.inBranch()
			p.branch(func() { p.statements(branch.Then, at) })
		}
	case *syntax.CaseClause:
		p.substitutions(command.Word, at)
		for _, item := range command.Items {
			p.branch(func() { p.statements(item.Stmts, at.inBranch()) })
		}
	case *syntax.WhileClause:
		p.forgetAssigned(command)
		at.Retried, at.tail = true, false
		p.statements(command.Cond, at.inCondition())
		p.branch(func() { p.statements(command.Do, at.inBranch()) })
	case *syntax.ForClause:
		p.forgetAssigned(command)
		p.substitutions(command.Loop, at)
		p.branch(func() { p.statements(command.Do, at.inBranch().aside()) })
	default:
		p.forgetAssigned(command)
	}
}

func (p *process) binary(command *syntax.BinaryCmd, at place) {
	first := len(p.Steps)
	switch command.Op {
	case syntax.AndStmt:
		left := at
		left.spared = true
		p.statement(command.X, left)
		// What stands before && is a test unless it is known to change something.
		if len(p.Steps) > first && !p.Steps[len(p.Steps)-1].isProbe() {
			p.statement(command.Y, at)
			return
		}
		p.spend(len(p.Steps) - first)
		for i := first; i < len(p.Steps); i++ {
			if p.Steps[i].isProbe() {
				p.Steps[i].Optional, p.Steps[i].Fatal = true, false
			}
		}
		p.branch(func() { p.statement(command.Y, at.inBranch()) })
	case syntax.OrStmt:
		p.statement(command.X, at.inCondition())
		p.branch(func() { p.statement(command.Y, at.inBranch()) })
	default:
		left := at.aside()
		left.Piped, at.Fed = true, true
		p.apart(func() { p.statement(command.X, left) })
		p.apart(func() { p.statement(command.Y, at) })
	}
}

// branch follows code that may not run, after which what it changes is not known.
func (p *process) branch(follow func()) {
	first, folder, exits := len(p.changed), p.folder, p.exitsOnError
	follow()
	p.spend(len(p.changed) - first)
	for _, name := range p.changed[first:] {
		p.variables[name] = p.unknownAt(p.variables[name].Span())
	}
	if p.folder != folder {
		p.folder = ""
	}
	p.exitsOnError = exits && p.exitsOnError
}

// apart follows code in a subshell.
func (p *process) apart(follow func()) {
	folder, guarded := p.folder, p.guarded
	p.branch(follow)
	p.folder, p.guarded = folder, guarded
}

func (p *process) set(name string, value source.Word) {
	p.variables[name] = value
	p.changed = append(p.changed, name)
}

func (p *process) assignAll(assigns []*syntax.Assign, at place) {
	for _, assign := range assigns {
		p.substitutions(assign, at)
		switch {
		case assign.Name == nil:
		case assign.Naked:
			if _, isSet := p.variables[assign.Name.Value]; !isSet {
				p.set(assign.Name.Value, p.unknown(assign))
			}
		case assign.Value == nil || assign.Append || assign.Index != nil:
			p.set(assign.Name.Value, p.unknown(assign))
		default:
			value := p.join(assign.Value.Parts, false)
			value.Unknown = value.Unknown || strings.HasPrefix(value.Value, "~")
			p.set(assign.Name.Value, value)
		}
	}
}

// forgetAssigned makes unknown what a loop assigns, since each round sees what the last one left.
func (p *process) forgetAssigned(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil {
				p.set(node.Name.Value, p.unknown(node))
			}
		case *syntax.WordIter:
			p.set(node.Name.Value, p.unknown(node))
		case *syntax.BinaryArithm:
			if name, isWord := node.X.(*syntax.Word); isWord {
				p.set(name.Lit(), p.unknown(node))
			}
		case *syntax.Stmt:
			return p.spend(1)
		}
		return true
	})
}

// substitutions follows the commands within words.
func (p *process) substitutions(root syntax.Node, at place) {
	if word, isWord := root.(*syntax.Word); isWord && !slices.ContainsFunc(word.Parts, mayHoldCode) {
		return
	}
	at = at.aside()
	at.Piped = true
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			p.apart(func() { p.statements(node.Stmts, at) })
		case *syntax.ProcSubst:
			p.apart(func() { p.statements(node.Stmts, at) })
		case *syntax.ParamExp:
			if node.Exp != nil && node.Param != nil && strings.Contains(node.Exp.Op.String(), "=") {
				p.set(node.Param.Value, p.unknown(node))
			}
			return node.Exp != nil
		default:
			return true
		}
		return false
	})
}

// mayHoldCode is a quick test that text and plain variables fail.
func mayHoldCode(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit, *syntax.SglQuoted:
		return false
	case *syntax.ParamExp:
		return part.Exp != nil
	case *syntax.DblQuoted:
		return slices.ContainsFunc(part.Parts, mayHoldCode)
	}
	return true
}

func (p *process) redirections(statement *syntax.Stmt, at *place) (effects []Effect) {
	for _, redirect := range statement.Redirs {
		p.substitutions(redirect.Word, *at)
		switch {
		case writesFile(redirect):
			effects = append(effects, Effect{Verb: Writes, Object: resolved(p.word(redirect.Word), p.folder)})
		case redirect.Op == syntax.RdrIn:
			at.Fed = true
			effects = append(effects, Effect{Verb: Needs, Object: resolved(p.word(redirect.Word), p.folder)})
		case redirect.Hdoc != nil || redirect.Op == syntax.WordHdoc:
			at.Fed = true
		}
	}
	return effects
}

// test makes a step of [[ ]], which tests each path in it.
func (p *process) test(clause *syntax.TestClause, at place) {
	p.substitutions(clause.X, at)
	var tests []Effect
	syntax.Walk(clause.X, func(node syntax.Node) bool {
		if test, isTest := node.(*syntax.UnaryTest); isTest {
			if word, isWord := test.X.(*syntax.Word); isWord && test.Op != syntax.TsNot {
				tests = append(tests, Effect{Verb: Tests, Object: resolved(p.quietly(word), p.folder)})
			}
		}
		_, isWord := node.(*syntax.Word)
		return !isWord
	})
	p.command([]source.Word{p.text(clause).Span().As("test")}, tests, at)
}

// quietly expands a word that is tested, whose variables may well be unset.
func (p *process) quietly(word *syntax.Word) source.Word {
	note := p.onUnset
	if note != nil {
		p.onUnset = func(name source.Word) { p.set(name.Value, p.unknown(word)) }
	}
	defer func() { p.onUnset = note }()
	return p.word(word)
}

func (p *process) call(call *syntax.CallExpr, redirected []Effect, at place) {
	name := call.Args[0].Lit()
	isTest := name == "[" || name == "test"
	argv := make([]source.Word, 0, len(call.Args))
	for i, word := range call.Args {
		if onlyLiteral(word.Parts) != nil {
			argv = append(argv, p.word(word))
			continue
		}
		p.substitutions(word, at)
		switch {
		case isTest:
			argv = append(argv, p.quietly(word))
		case slices.ContainsFunc(word.Parts, isPattern):
			argv = append(argv, p.word(word))
		default:
			argv = p.appendExpanded(argv, call.Args[i:i+1])
		}
	}
	if len(argv) == 0 {
		return
	}
	for _, assign := range call.Assigns {
		p.substitutions(assign, at)
		p.set(assign.Name.Value, p.unknown(assign))
	}
	if f, found := p.functions[argv[0].Value]; found {
		p.callFunction(f, argv, redirected, at)
		return
	}
	p.command(argv, redirected, at)
	p.builtin(argv, at)
}

func (p *process) callFunction(f function, argv []source.Word, redirected []Effect, at place) {
	if len(redirected) > 0 {
		p.command([]source.Word{argv[0].Span().As(":")}, redirected, at)
	}
	if p.depth >= mostDepth {
		p.Whole = false
		return
	}
	code, script, arguments := p.code, p.script, p.args
	p.code, p.script = f.code, f.script
	p.setArguments(argv[1:])
	p.depth++
	// Which of its variables are local is not followed.
	p.branch(func() { p.statement(f.body, at) })
	p.depth--
	p.code, p.script = code, script
	p.setArguments(arguments)
}

// builtin does what a command does to the shell itself.
func (p *process) builtin(argv []source.Word, at place) {
	unknown := func() source.Word { return p.unknownAt(argv[0].Span()) }
	switch argv[0].Value {
	case "exit", "return", "continue", "break":
		p.guarded = p.guarded || at.Conditional
	case "cd", "pushd", "popd":
		to := resolved(argv[len(argv)-1], p.folder)
		p.folder = ""
		if len(argv) == 2 && !to.Unknown && argv[1].Value != "-" {
			p.folder = to.Value
		}
	case "set":
		p.setOptions(valuesOf(argv[1:]))
		if slices.Contains(valuesOf(argv), "--") {
			p.setArguments([]source.Word{unknown()})
		}
	case "shift":
		p.setArguments([]source.Word{unknown()})
	case "read", "getopts", "mapfile", "readarray", "printf", "unset", "let":
		for _, word := range argv[1:] {
			if name, _, _ := strings.Cut(word.Value, "="); syntax.ValidName(name) {
				p.set(name, unknown())
			}
		}
	case ".", "source":
		p.source(argv, at)
	case "eval":
		p.forgetAll()
	}
}

func (p *process) source(argv []source.Word, at place) {
	if len(argv) < 2 || p.Open == nil || p.depth >= mostDepth {
		p.forgetAll()
		return
	}
	name := resolved(argv[1], p.folder)
	sourced, found := p.Open(Effect{Verb: Sources, Object: name})
	if !found {
		p.forgetAll()
		return
	}
	p.Steps[len(p.Steps)-1].Followed = true
	code, script := p.code, p.script
	p.code, p.script = sourced.Code, name.Value
	p.run(sourced, at)
	p.code, p.script = code, script
}

// forgetAll is for code that cannot be seen, which may set any variable.
func (p *process) forgetAll() {
	p.spend(len(p.variables))
	for name, value := range p.variables {
		p.variables[name] = p.unknownAt(value.Span())
	}
	p.opaque = true
}
