package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

// StandIn takes the place of text that cannot be known. Read as shell code, it is unknown again.
const StandIn = "${_}"

// summary is what a script does, whatever it is run with.
type summary struct {
	effects []Effect
	// assigned has the offset at which each of the script's own variables is first set.
	assigned      map[string]int
	usesArguments bool
}

// scope is what the statements around a command make of it.
type scope struct {
	Flow
	// captured is set if its output goes to a file, a pipe or a variable, and not to the journal.
	captured bool
	// inFunction is set where the caller decides what becomes of the output.
	inFunction bool
}

func (s scope) conditional() scope { s.Conditional = true; return s }

func (s scope) optional() scope { s.Optional = true; return s }

func (s scope) capturing() scope { s.captured = true; return s }

// walker finds the commands and words of a script, at any depth.
type walker struct {
	reader
	summary
	expander  expander
	functions map[string]bool
	// redirected is set once all further output goes to a file.
	redirected bool
}

func summarize(s Script, onlyCalls bool) *summary {
	w := walker{
		reader:    reader{onlyCalls: onlyCalls, inScript: true, size: len(s.Code.Value)},
		summary:   summary{assigned: map[string]int{}},
		expander:  expander{code: s.Code, standIn: StandIn},
		functions: map[string]bool{},
	}
	// Most lines have one call, and effects are large enough for growing the list to show in a profile.
	w.found = make([]Effect, 0, min(strings.Count(s.Code.Value, "\n")*3/4+1, 256))
	statements, whole := s.Tree()
	w.statements(statements, scope{})
	// Of what did not parse, or follows an exit, only the words are known.
	if !whole {
		w.text(s.Code, Code)
	} else if len(statements) > 0 && isExit(statements[len(statements)-1]) {
		end := min(int(statements[len(statements)-1].End().Offset()), len(s.Code.Value))
		w.text(s.Code.Slice(end, len(s.Code.Value)), Code)
	}
	result := w.summary
	result.effects = slices.DeleteFunc(w.finish(), func(e Effect) bool {
		return e.Verb == Runs && w.functions[e.Object.Value] || onlyCalls && !e.IsCall()
	})
	return &result
}

func (w *walker) statements(statements []*syntax.Stmt, in scope) {
	for _, statement := range statements {
		w.statement(statement, in)
	}
}

func (w *walker) statement(statement *syntax.Stmt, in scope) {
	in.captured = in.captured || w.redirected || slices.ContainsFunc(statement.Redirs, capturesOutput)
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		w.call(command, in)
	case *syntax.BinaryCmd:
		w.binary(command, in)
	case *syntax.IfClause:
		for branch := command; branch != nil; branch = branch.Else {
			w.statements(branch.Cond, in.optional())
			in = in.conditional()
			w.statements(branch.Then, in)
		}
	case *syntax.WhileClause:
		w.statements(command.Cond, in.optional())
		w.statements(command.Do, in.conditional())
	case *syntax.FuncDecl:
		if command.Name != nil {
			w.functions[command.Name.Value] = true
		}
		in.inFunction = true
		w.inside(command, in.conditional())
	case *syntax.CaseClause, *syntax.ForClause:
		w.inside(command, in.conditional())
	default:
		w.inside(command, in)
	}
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc != nil {
			w.hereDocument(statement, redirect.Hdoc, in)
		} else {
			w.redirect(redirect, in)
		}
	}
}

// hereDocument reads one as a script or a file of settings, unless it is only shown or thrown away.
func (w *walker) hereDocument(statement *syntax.Stmt, body *syntax.Word, in scope) {
	w.expansions(body, in)
	if statement.Cmd == nil {
		return
	}
	program := ""
	if call, isCall := statement.Cmd.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
		program = baseName(call.Args[0].Lit())
	}
	isShown := program == "cat" && !in.captured && !in.inFunction
	if !isShown && !Has(program, ignoresAll) && !w.onlyCalls {
		w.text(w.expander.join(body.Parts, true), Code)
	}
}

func (w *walker) binary(command *syntax.BinaryCmd, in scope) {
	switch command.Op {
	case syntax.AndStmt:
		w.statement(command.X, in)
		w.statement(command.Y, in.conditional())
	case syntax.OrStmt:
		if !givesUp(command.Y) {
			in = in.optional()
		}
		w.statement(command.X, in)
		w.statement(command.Y, in.conditional())
	default:
		before := w.downloads
		w.statement(command.X, in.capturing())
		fetched, shells := w.downloads > before, w.shells
		w.statement(command.Y, in)
		if fetched && w.shells > shells {
			w.addUnknown(Installs, w.expander.text(command.Y), in)
		}
	}
}

// givesUp reports whether a statement ends the script or the function.
func givesUp(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.Block:
		return len(command.Stmts) > 0 && givesUp(command.Stmts[len(command.Stmts)-1])
	case *syntax.CallExpr:
		return len(command.Args) > 0 && (command.Args[0].Lit() == "exit" || command.Args[0].Lit() == "return")
	}
	return false
}

func (w *walker) call(call *syntax.CallExpr, in scope) {
	for _, assign := range call.Assigns {
		// Before a command, an assignment holds for that command alone.
		if len(call.Args) == 0 {
			w.own(assign.Name.Value, assign)
		}
		w.inside(assign, in)
	}
	if len(call.Args) == 0 {
		return
	}
	before := w.downloads
	for _, word := range call.Args {
		w.expansions(word, in)
	}
	program := w.expander.word(call.Args[0])
	if w.onlyCalls && !lookUp(program.Value).callsOthers() {
		w.add(Effect{Verb: Runs, Object: program}, in)
		return
	}
	argv := append(make([]source.Word, 0, len(call.Args)), program)
	for _, word := range call.Args[1:] {
		argv = append(argv, w.expander.word(word))
	}
	fetched, shells := w.downloads > before, w.shells
	w.command(argv, in)
	if fetched && w.shells > shells {
		// As in sh -c "$(curl …)".
		w.addUnknown(Installs, argv[0], in)
	}
	switch argv[0].Value {
	case "read":
		for _, name := range argv[1:] {
			w.own(name.Value, call)
		}
	case "exec":
		// With no command, its redirections hold for the rest of the script.
		w.redirected = w.redirected || len(argv) == 1 && in.captured
	case "getopts", "shift", "source", ".", "eval", StandIn:
		w.usesArguments = true
	}
}

func isPattern(part syntax.WordPart) bool {
	literal, isLiteral := part.(*syntax.Lit)
	return isLiteral && hasWildcard(literal.Value)
}

func hasWildcard(text string) bool {
	for i := range len(text) {
		switch text[i] {
		case '*', '?', '[', '{', '~':
			return true
		}
	}
	return false
}

func (w *walker) own(variable string, node syntax.Node) {
	if _, seen := w.assigned[variable]; !seen {
		w.assigned[variable] = int(node.End().Offset())
	}
}

// inside reads the statements, assignments and words of any other node.
func (w *walker) inside(root syntax.Node, in scope) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			w.statement(node, in)
			return false
		case *syntax.Word:
			w.expansions(node, in)
			w.argument(w.expander.word(node), true)
			return false
		case *syntax.DeclClause:
			for _, assign := range node.Args {
				if assign.Name != nil && !assign.Naked {
					w.own(assign.Name.Value, assign)
				}
			}
		case *syntax.Assign:
			if node.Name != nil {
				w.add(Effect{Verb: SetsVariable, Object: w.expander.text(node.Name)}, in)
			}
		case *syntax.WordIter:
			w.own(node.Name.Value, node)
			w.usesArguments = w.usesArguments || !node.InPos.IsValid()
		case *syntax.UnaryTest:
			w.test(node, in)
		}
		return true
	})
}

// test reads a test of one word within [[ ]].
func (w *walker) test(test *syntax.UnaryTest, in scope) {
	word, isWord := test.X.(*syntax.Word)
	if !isWord {
		return
	}
	switch test.Op {
	case syntax.TsExec:
		w.add(Effect{Verb: LooksFor, Object: w.expander.word(word)}, in)
	case syntax.TsExists, syntax.TsRegFile, syntax.TsRead, syntax.TsNoEmpty:
		w.add(Effect{Verb: Tests, Object: w.expander.word(word)}, in)
	}
}

// expansions reads the commands and the default values within a word.
func (w *walker) expansions(word *syntax.Word, in scope) {
	for _, part := range word.Parts {
		w.expansion(part, in)
	}
}

func (w *walker) expansion(part syntax.WordPart, in scope) {
	switch part := part.(type) {
	case *syntax.Lit:
	case *syntax.SglQuoted:
		if part.Dollar {
			w.argument(w.expander.text(part), true)
		}
	case *syntax.DblQuoted:
		for _, inner := range part.Parts {
			w.expansion(inner, in)
		}
	case *syntax.ParamExp:
		if part.Param != nil && strings.Trim(part.Param.Value, "0123456789@*#") == "" {
			w.usesArguments = true
		}
		if !part.Short {
			w.inside(part, in.conditional())
		}
	default:
		w.inside(part, in.capturing())
	}
}

func (w *walker) redirect(redirect *syntax.Redirect, in scope) {
	w.expansions(redirect.Word, in)
	target := w.expander.word(redirect.Word)
	if writesFile(redirect) {
		w.add(Effect{Verb: Writes, Object: target}, in)
	}
	w.argument(target, redirect.Op == syntax.WordHdoc)
}

func writesFile(redirect *syntax.Redirect) bool {
	switch redirect.Op {
	case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll, syntax.RdrInOut:
		return true
	}
	return false
}

func capturesOutput(redirect *syntax.Redirect) bool {
	if redirect.N != nil && redirect.N.Value != "1" {
		return false
	}
	if redirect.Op == syntax.DplOut {
		return redirect.Word.Lit() != "2"
	}
	file := redirect.Word.Lit()
	return writesFile(redirect) && !strings.HasPrefix(file, "/dev/") && !IsProse(file)
}
