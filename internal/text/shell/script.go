// Package shell says what a script or a command line does, without running it.
// It parses with mvdan/sh, and gives out plain words that know where they were written.
package shell

import (
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/text/source"
)

// MaxScript is the size past which a script is an installer with an archive in it, and is not parsed.
const MaxScript = 1 << 20

// IsScript reports whether a file is a shell script, by its #! line or else by its name.
// A misspelt #! line still shows what was meant.
func IsScript(file, data string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(data, "\uFEFF"), " \t\r\n"), "\n")
	for _, start := range [...]string{"#!", "#/bin/", "#/usr/bin/", "!/bin/", "!/usr/bin/", "!#/"} {
		if strings.HasPrefix(first, start) {
			// A script that lost its line breaks has \n written out.
			first, _, _ = strings.Cut(first, `\n`)
			return Has(Interpreter(first), Bash)
		}
	}
	for _, end := range [...]string{".sh", ".bash", "/.bashrc", "/.bash_profile", "/etc/bashrc", "/etc/profile"} {
		if strings.HasSuffix(file, end) {
			return true
		}
	}
	return false
}

// Interpreter returns the name of the program that a #! line names, looking through env.
func Interpreter(line string) string {
	for word := range strings.FieldsSeq(strings.TrimLeft(line, "#!")) {
		name := path.Base(word)
		if name != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return name
		}
	}
	return ""
}

// Script is shell code at the place where it is written.
type Script struct {
	Code source.Word
	// parsed is shared by all scripts with the same text.
	parsed *parsed
}

// parsed is what holds for a text wherever it is written. Its words lie in a text
// of its own, so it keeps no input alive, and goroutines may share it.
type parsed struct {
	tree func() ([]*syntax.Stmt, *failure)
	// calls is much less work than summary, and is all that most scripts are asked for.
	calls, summary func() *summary
}

func newParsed(text string) *parsed {
	p := &parsed{}
	own := Script{source.Builtin("", text).All().Word(), p}
	p.tree = sync.OnceValues(func() ([]*syntax.Stmt, *failure) { return parse(text) })
	p.calls = sync.OnceValue(func() *summary { return summarize(own, true) })
	p.summary = sync.OnceValue(func() *summary { return summarize(own, false) })
	return p
}

// On each of the operating systems, sh is bash.
var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangBash)) }}

// parse returns the statements up to the first error, or up to an exit, after which data may follow.
func parse(text string) ([]*syntax.Stmt, *failure) {
	if len(text) > MaxScript {
		return nil, &failure{}
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(text), "")
	statements, failed := file.Stmts, failureOf(err, text)
	exit := slices.IndexFunc(statements, isExit)
	// The shell parses a whole line before it runs any of it.
	if exit >= 0 && (failed == nil || failed.line != int(statements[exit].End().Line())) {
		return statements[:exit+1], nil
	}
	return statements, failed
}

func isExit(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == "exit" && len(statement.Redirs) == 0 && !statement.Background
}

// Tree returns the statements that the shell gets to, and whether all of them parsed.
// Their offsets are into Code. Other scripts share them, so they must not be changed.
func (s Script) Tree() (statements []*syntax.Stmt, whole bool) {
	statements, failed := s.parsed.tree()
	return statements, failed == nil
}

// Effects yields what the script may do, in the order in which it is written.
func (s Script) Effects() iter.Seq[Effect] { return s.placed(s.parsed.summary()) }

// Calls yields those of its effects that run a program or read a file as code.
func (s Script) Calls() iter.Seq[Effect] { return s.placed(s.parsed.calls()) }

func (s Script) placed(found *summary) iter.Seq[Effect] {
	return func(yield func(Effect) bool) {
		for _, effect := range found.effects {
			effect.Object = s.place(effect.Object)
			if !yield(effect) {
				return
			}
		}
	}
}

// place moves a word from the shared text to where this script is written.
func (s Script) place(word source.Word) source.Word {
	at := word.Span()
	placed := s.Code.Slice(at.Start, at.End)
	// Where only a part of the code is unknown, a word that stands as it was written is not that part.
	unknown := word.Unknown || s.Code.Unknown && placed.Span().String() != placed.Value
	if placed.Value != word.Value {
		placed = placed.Span().As(word.Value)
	}
	placed.Unknown = unknown
	return placed
}

// Assigns returns the last byte of the first assignment, loop or read that gives the script a variable of its own.
func (s Script) Assigns(variable string) (end source.Span, found bool) {
	offset, found := s.parsed.summary().assigned[variable]
	if !found {
		return source.Span{}, false
	}
	return s.Code.At(offset - 1), true
}

// UsesArguments reports whether the script may read $0, $1 and so on, itself or in code that cannot be seen.
func (s Script) UsesArguments() bool { return s.parsed.summary().usesArguments }
