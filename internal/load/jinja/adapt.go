package jinja

import (
	"github.com/nikolalohinski/gonja/v2/tokens"
)

// The names under which gonja is given what it has no node for. No template can spell them.
const (
	// groupName is a function that stands for parentheses, which gonja's tree would forget.
	groupName = "()"
	tupleName = "(,)"
	// testPrefix turns a test into a filter, which binds as tightly. negatedPrefix is for "is not".
	testPrefix    = "is "
	negatedPrefix = "is not "
)

// adapter rewrites the tokens of an expression, so that gonja's parser builds the tree that Jinja's would.
// The two words of an inline if become operators of the rank of "or", and "in" becomes a comparison.
type adapter struct {
	*template
	rest, out []*token
}

func (t *template) adapt(expression []*token) []*token {
	a := adapter{template: t, rest: expression}
	a.list()
	return append(a.out, a.rest...)
}

func (a *adapter) peek() *token {
	if len(a.rest) == 0 {
		return &token{Type: tokens.EOF}
	}
	return a.rest[0]
}

func (a *adapter) next() *token {
	next := a.peek()
	a.rest = a.rest[min(1, len(a.rest)):]
	return next
}

func (a *adapter) emit(kind tokens.Type, text string, at *token) *token {
	made := &token{Type: kind, Val: text, Pos: at.Pos, Line: at.Line, Col: at.Col}
	a.out = append(a.out, made)
	return made
}

func (a *adapter) keep() { a.out = append(a.out, a.next()) }

// list rewrites up to a closing bracket, and reports whether it met a comma.
func (a *adapter) list() (hasComma bool) {
	afterOperand := false
	for len(a.rest) > 0 && !closes(a.peek()) {
		next := a.peek()
		switch {
		case next.Type == tokens.Comma:
			hasComma, afterOperand = true, false
			a.keep()
			if len(a.rest) == 0 || closes(a.peek()) {
				a.out = a.out[:len(a.out)-1]
			}
		case afterOperand:
			afterOperand = a.operator()
		case isWord(next, "not"):
			a.emit(tokens.Not, "not", a.next())
		case isWord(next), isLiteral(next), opens(next):
			a.operand()
			afterOperand = true
		default:
			a.keep()
		}
	}
	return hasComma
}

// operator rewrites what follows an operand, and reports whether that is still the end of one.
func (a *adapter) operator() bool {
	next := a.next()
	switch {
	case next.Type == tokens.Pipe:
		a.out = append(a.out, next)
		a.call("")
		return true
	case isWord(next, "is"):
		a.emit(tokens.Pipe, "|", next)
		a.test()
		return true
	case isWord(next, "if", "else", "or"):
		a.emit(tokens.Or, next.Val, next)
	case isWord(next, "and"):
		a.emit(tokens.And, next.Val, next)
	case isWord(next, "in"):
		a.emit(tokens.Equals, "in", next)
	case isWord(next, "not"):
		a.emit(tokens.Equals, "not in", a.next())
	default:
		a.out = append(a.out, next)
	}
	return false
}

// call rewrites a filter or a test, and reports whether it has arguments in parentheses.
func (a *adapter) call(prefix string) bool {
	name := a.next()
	// Of ansible.builtin.default, the last part is enough.
	for a.peek().Type == tokens.Dot {
		a.next()
		name = a.next()
	}
	a.emit(tokens.Name, prefix+name.Val, name)
	if a.peek().Type != tokens.LeftParenthesis {
		return false
	}
	a.brackets()
	return true
}

func (a *adapter) test() {
	prefix := testPrefix
	if isWord(a.peek(), "not") {
		a.next()
		prefix = negatedPrefix
	}
	if a.call(prefix) {
		return
	}
	next := a.peek()
	if isWord(next) && !isWord(next, "else", "or", "and") || isLiteral(next) || opens(next) {
		a.emit(tokens.LeftParenthesis, "(", next)
		a.operand()
		a.emit(tokens.RightParenthesis, ")", next)
	}
}

func (a *adapter) brackets() (hasComma bool) {
	a.keep()
	hasComma = a.list()
	a.keep()
	return hasComma
}

// operand rewrites a value with its attributes, subscripts and calls.
func (a *adapter) operand() {
	switch first := a.peek(); {
	case first.Type == tokens.String:
		a.next()
		for a.peek().Type == tokens.String {
			a.literals[first.Pos] = append(a.literals[first.Pos], a.literals[a.next().Pos]...)
		}
		a.emit(tokens.String, "", first)
	case first.Type == tokens.LeftParenthesis:
		function := a.emit(tokens.Name, groupName, first)
		if a.brackets() {
			function.Val = tupleName
		}
	case opens(first):
		a.brackets()
	case isWord(first):
		a.emit(tokens.Name, first.Val, a.next())
	default:
		a.keep()
	}
	for {
		switch a.peek().Type {
		case tokens.LeftParenthesis, tokens.LeftBracket:
			a.brackets()
		case tokens.Dot:
			a.keep()
			if isWord(a.peek()) {
				a.peek().Type = tokens.Name
			}
			a.keep()
		default:
			return
		}
	}
}
