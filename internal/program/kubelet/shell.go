package kubelet

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

// script returns the delivered shell script that a word names, or nil.
func (f *finder) script(program source.Word) *source.Text {
	if program.Unknown || !path.IsAbs(program.Value) {
		return nil
	}
	text := f.read(program.Value)
	if text == nil || !strings.HasPrefix(text.Data, "#!") {
		return nil
	}
	if first, _, _ := strings.Cut(text.Data, "\n"); !strings.Contains(first, "sh") {
		return nil
	}
	return text
}

// inShell finds the kubelet in the arguments of sh or bash.
func (f *finder) inShell(args []source.Word, env Environment) *Command {
	inline := false
	for i, word := range args {
		switch {
		case isFlag(word):
			inline = inline || word.Value[1] != '-' && strings.Contains(word.Value, "c")
		case i > 0 && isFlag(args[i-1]) && strings.HasSuffix(args[i-1].Value, "o"):
			// The name of an option, as in -euo pipefail.
		case inline:
			return f.inScript(word, args[min(i+2, len(args)):], env)
		default:
			if text := f.read(word.Value); text != nil && !word.Unknown {
				return f.inScript(text.All().Word(), args[i+1:], env)
			}
			return nil
		}
	}
	return nil
}

// inScript returns the kubelet that is run last at the top level of a script, or else the only one below it.
func (f *finder) inScript(code source.Word, args []source.Word, env Environment) *Command {
	if !mayRunKubelet(code.Value) {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(code.Value), "")
	if err != nil {
		return nil
	}
	f.layers++
	sh := shell{code: code, args: args, env: env, variables: map[string]source.Word{}}
	var found *Command
	var nested []*Command
	for _, statement := range file.Stmts {
		call := lastCall(statement)
		if call != nil && len(call.Args) > 0 {
			if command := f.find(sh.expand(call.Args), nil); command != nil {
				found = command
			}
		}
		sh.assign(statement)
		if call == nil && mayRunKubelet(sh.text(statement).Value) {
			nested = append(nested, f.inCompound(sh, statement)...)
		}
	}
	// Of several, each may be meant for another version.
	if found == nil && len(nested) == 1 {
		return nested[0]
	}
	return found
}

// inCompound returns the kubelets that a branch, a loop or a function runs. What the statement assigns is already unknown.
func (f *finder) inCompound(sh shell, statement *syntax.Stmt) (found []*Command) {
	if _, isFunction := statement.Cmd.(*syntax.FuncDecl); isFunction {
		// It is called later, with other arguments and variables.
		sh = shell{code: sh.code, args: []source.Word{sh.unknown(statement)}}
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 {
			if command := f.find(sh.expand(call.Args), nil); command != nil {
				found = append(found, command)
			}
		}
		return !isCall
	})
	return found
}

// mayRunKubelet spares the parser the many scripts that only speak of the kubelet, its unit or its folders.
func mayRunKubelet(code string) bool {
	for {
		before, after, found := strings.Cut(code, "kubelet")
		if !found {
			return false
		}
		next := strings.TrimLeft(after, "\" \t")
		isPath := strings.HasSuffix(before, "bin/") && !strings.HasPrefix(after, "-")
		hasArguments := next != after && next != "" && strings.Contains(`-\$`, next[:1])
		if isPath || hasArguments || strings.HasPrefix(after, "-wrapper") || strings.HasPrefix(after, ":v") || strings.HasPrefix(after, ":$") {
			return true
		}
		code = after
	}
}

// lastCall returns the command that a statement ends in, or the one that feeds its pipe.
func lastCall(statement *syntax.Stmt) *syntax.CallExpr {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return command
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt {
			return lastCall(command.Y)
		}
		return lastCall(command.X)
	}
	return nil
}

// shell expands the words of a script as far as that can be done without running it.
type shell struct {
	code      source.Word
	args      []source.Word
	env       Environment
	variables map[string]source.Word
	// opaque is set once the script has run code that is not in it.
	opaque bool
}

func (sh *shell) text(node syntax.Node) source.Word {
	return sh.code.Slice(int(node.Pos().Offset()), min(int(node.End().Offset()), len(sh.code.Value)))
}

func (sh *shell) unknown(node syntax.Node) source.Word {
	word := sh.text(node).Span().As("")
	word.Unknown = true
	return word
}

// assign follows a plain assignment. Whatever else may set a variable makes it unknown.
func (sh *shell) assign(statement *syntax.Stmt) {
	var plain []*syntax.Assign
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		if len(command.Args) == 0 {
			plain = command.Assigns
		}
	case *syntax.DeclClause:
		plain = command.Args
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name == nil || node.Naked {
				break
			}
			word := sh.unknown(node)
			if node.Value != nil && !node.Append && node.Index == nil && slices.Contains(plain, node) {
				word = sh.join(node.Value.Parts, false)
			}
			sh.variables[node.Name.Value] = word
		case *syntax.WordIter:
			sh.variables[node.Name.Value] = sh.unknown(node)
		case *syntax.CallExpr:
			if len(node.Args) > 0 && slices.Contains([]string{".", "source", "eval", "read", "set", "shift"}, node.Args[0].Lit()) {
				sh.forget(node)
			}
		}
		return true
	})
}

// forget makes unknown what a builtin may change.
func (sh *shell) forget(call *syntax.CallExpr) {
	switch name := call.Args[0].Lit(); {
	case name == "shift" || name == "set" && slices.ContainsFunc(call.Args, func(w *syntax.Word) bool { return w.Lit() == "--" }):
		sh.args = []source.Word{sh.unknown(call)}
	case name != "set":
		clear(sh.variables)
		sh.opaque = true
	}
}

func (sh *shell) variable(p *syntax.ParamExp) source.Word {
	if p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil || p.Exp != nil {
		return sh.unknown(p)
	}
	word, set := sh.variables[p.Param.Value]
	if !set && sh.env != nil {
		word, set = sh.env(p.Param.Value)
		// Code that was sourced may well fill in what the unit leaves empty.
		set = set && (word.Value != "" || !sh.opaque)
	}
	if !set || len(word.Value) > longestVariable {
		return sh.unknown(p)
	}
	return word
}

// longestVariable keeps a script that doubles a variable from growing without end.
const longestVariable = 1 << 14

// join expands the parts of one word, with no splitting.
func (sh *shell) join(parts []syntax.WordPart, quoted bool) source.Word {
	var b source.WordBuilder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			unescape(&b, sh.text(part), quoted)
		case *syntax.SglQuoted:
			if text := sh.text(part); part.Dollar {
				b.Add(sh.unknown(part))
			} else {
				b.Add(text.Slice(1, len(text.Value)-1))
			}
		case *syntax.DblQuoted:
			b.Add(sh.text(part).Slice(0, 0))
			b.Add(sh.join(part.Parts, true))
		case *syntax.ParamExp:
			b.Add(sh.variable(part))
		default:
			b.Add(sh.unknown(part))
		}
	}
	return b.Take()
}

func unescape(b *source.WordBuilder, text source.Word, quoted bool) {
	start := 0
	for i := 0; i+1 < len(text.Value); i++ {
		if next := text.Value[i+1]; text.Value[i] == '\\' && (!quoted || strings.IndexByte("$`\"\\\n", next) >= 0) {
			b.Add(text.Slice(start, i))
			if start, i = i+1, i+1; next == '\n' {
				start++
			}
		}
	}
	b.Add(text.Slice(start, len(text.Value)))
}

func (sh *shell) expand(words []*syntax.Word) (argv []source.Word) {
	for _, word := range words {
		if text := sh.text(word).Value; text == `"$@"` || text == `"${@}"` || text == "$@" {
			argv = append(argv, sh.args...)
			continue
		}
		expanded := sh.join(word.Parts, false)
		splits := slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool { _, is := part.(*syntax.ParamExp); return is })
		switch {
		case !splits || expanded.Unknown:
			argv = append(argv, expanded)
		case len(word.Parts) == 1:
			argv = append(argv, fields(expanded)...)
		default:
			// Where the quotes end and the splitting begins is not followed.
			expanded.Unknown = strings.ContainsAny(expanded.Value, " \t\n")
			argv = append(argv, expanded)
		}
	}
	return argv
}

func fields(word source.Word) (words []source.Word) {
	at := 0
	for field := range strings.FieldsSeq(word.Value) {
		at += strings.Index(word.Value[at:], field)
		words, at = append(words, word.Slice(at, at+len(field))), at+len(field)
	}
	return words
}
