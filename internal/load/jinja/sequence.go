package jinja

import (
	"slices"
	"unicode"

	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/bootvet/bootvet/internal/text/render"
)

// expecting is what may come next in an expression.
type expecting uint8

const (
	operand expecting = iota
	operator
	attribute
	filterName
	// afterFilter is operator, less the subscript.
	afterFilter
	testName
	// afterTest is operator, or else the test's argument.
	afterTest
)

// sequence follows the operands and operators of one tag.
type sequence struct {
	*template
	tag
	expects expecting
	// brackets are those that are open, each with what is expected once it closes.
	brackets []bracket
}

type bracket struct {
	*token
	then     expecting
	hasColon bool
}

// refuseTokens refuses a tag with two tokens that cannot follow each other, or whose brackets do not pair.
func (t *template) refuseTokens(g tag) {
	s := sequence{template: t, tag: g}
	first := 1
	switch g.name() {
	case "":
		first = 0
	case "if", "elif", "for", "set", "do", "print", "macro", "filter":
	default:
		return
	}
	if first == 0 && g.open.Type != tokens.VariableBegin {
		return
	}
	for i := first; i < len(g.body); i++ {
		next := g.body[i]
		if next.Type == tokens.Name && unicode.IsDigit(rune(next.Val[0])) {
			render.Stop(render.NotFollowed.At(t.at(next), "this Jinja expression is not followed"))
		}
		if !s.takes(i) {
			s.refuseToken(i)
		}
		if len(s.brackets) > maxNesting {
			render.Stop(render.PastLimit.At(t.at(next), "brackets are nested deeper than the limit of %d", maxNesting))
		}
	}
	if g.close.Type != tokens.Error {
		s.refuseEnd()
	}
}

func (s *sequence) refuseToken(i int) {
	next, hint := s.body[i], ""
	what := `"` + next.Val + `"`
	switch {
	case next.Type == tokens.String:
		what = "string"
	case next.Type == tokens.Assign:
		hint = "to compare, write =="
	case next.Type == tokens.LeftBrace, next.Type == tokens.RightBrace:
		hint = "inside a tag, write a variable without {{ }}"
	case next.Type == tokens.Dot && s.expects == operand:
		hint = rawHint
	case s.expects == afterFilter && (next.Type == tokens.LeftBracket || next.Type == tokens.Dot):
		hint = "put the value and its filters in parentheses"
	}
	refuse(s.at(next), "Jinja finds an unexpected "+what, hint)
}

func (s *sequence) refuseEnd() {
	last := s.token(len(s.body) - 1)
	isComplete := s.expects == operator || s.expects == afterFilter || s.expects == afterTest
	switch {
	case len(s.brackets) > 0:
		open := s.brackets[len(s.brackets)-1].token
		refuse(s.at(open), `this "`+open.Val+`" is not closed before the tag ends`, "")
	case (s.open.Type == tokens.BlockBegin) != (s.close.Type == tokens.BlockEnd):
		refuse(s.at(s.close), "a tag that starts with "+s.open.Val+" cannot end with "+s.close.Val, "")
	case !isComplete && last.Type != tokens.Comma && last.Type != tokens.Colon && !isWord(last, "not") && s.name() != "print":
		refuse(s.at(s.close), "the tag ends where Jinja expects a value", "")
	case s.name() == "for" && !slices.ContainsFunc(s.body, func(t *token) bool { return isWord(t, "in") }):
		refuse(s.span(s.open, s.close), `this for has no "in"`, "write {% for NAME in LIST %}")
	}
}

// token returns a token of the body, or the delimiter on that side.
func (s *sequence) token(i int) *token {
	switch {
	case i < 0:
		return s.open
	case i >= len(s.body):
		return s.close
	}
	return s.body[i]
}

func (s *sequence) inside(kind tokens.Type) bool {
	return len(s.brackets) > 0 && s.brackets[len(s.brackets)-1].Type == kind
}

func (s *sequence) push(open *token, then expecting) {
	s.brackets = append(s.brackets, bracket{token: open, then: then})
	s.expects = operand
}

func (s *sequence) pop() bool {
	if len(s.brackets) == 0 {
		return false
	}
	s.expects = s.brackets[len(s.brackets)-1].then
	s.brackets = s.brackets[:len(s.brackets)-1]
	return true
}

// takes moves past a token, and reports whether it can stand there.
func (s *sequence) takes(i int) bool {
	next := s.body[i]
	switch s.expects {
	case operand:
		return s.takesOperand(i)
	case attribute:
		s.expects = operator
		return isWord(next) || next.Type == tokens.Integer || next.Type == tokens.Float
	case filterName:
		s.expects = afterFilter
		return isWord(next)
	case testName:
		if !isWord(next, "not") {
			s.expects = afterTest
		}
		return isWord(next)
	case afterTest:
		isArgument := isWord(next) && !isWord(next, "else", "or", "and") || isLiteral(next) || opens(next)
		if isArgument && isWord(next) {
			s.expects = operator
			return true
		}
		if isArgument {
			return s.takesOperand(i)
		}
	}
	return s.takesOperator(i)
}

func (s *sequence) takesOperand(i int) bool {
	next, previous := s.body[i], s.token(i-1)
	inSlice := s.inside(tokens.LeftBracket)
	// After a sign such as ==, "not" is a variable.
	mayNegate := i == 0 || isWord(previous) || opens(previous) || slices.Contains([]string{",", ":", "=", "*", "**"}, previous.Val)
	switch {
	case isWord(next, "not") && mayNegate, next.Type == tokens.Addition, next.Type == tokens.Subtraction:
		s.expects = operand
	case isWord(next), isLiteral(next):
		s.expects = operator
	case opens(next):
		s.push(next, operator)
	case closes(next):
		return (opens(previous) || previous.Type == tokens.Comma || inSlice && previous.Type == tokens.Colon) && s.pop()
	case next.Type == tokens.Multiply, next.Type == tokens.Power:
		return s.inside(tokens.LeftParenthesis)
	case next.Type == tokens.Colon:
		return inSlice || previous.Type == tokens.Comma
	default:
		return next.Type == tokens.Comma && inSlice && previous.Type == tokens.Colon
	}
	return true
}

func (s *sequence) takesOperator(i int) bool {
	next, previous, was := s.body[i], s.token(i-1), s.expects
	s.expects = operand
	switch {
	case closes(next):
		isDict := s.inside(tokens.LeftBrace)
		return (!isDict || s.brackets[len(s.brackets)-1].hasColon) && s.pop()
	case next.Type == tokens.LeftParenthesis:
		s.push(next, was)
	case next.Type == tokens.LeftBracket && was != afterFilter:
		s.push(next, operator)
	case next.Type == tokens.Pipe:
		s.expects = filterName
	case next.Type == tokens.Dot && was == operator:
		s.expects = attribute
	case next.Type == tokens.Dot && isWord(previous):
		// The name of a filter or test may have dots.
		s.expects = was - 1
	case next.Type == tokens.String && previous.Type == tokens.String, isWord(next, "recursive") && s.name() == "for":
		s.expects = operator
	case isWord(next, "is"):
		s.expects = testName
	case isWord(next, "not"):
		s.expects = operator
		return isWord(s.token(i+1), "in")
	case next.Type == tokens.Assign:
		before := s.token(i - 2).Type
		isKeyword := s.inside(tokens.LeftParenthesis) && isWord(previous) && (before == tokens.LeftParenthesis || before == tokens.Comma)
		return isKeyword || len(s.brackets) == 0 && s.name() == "set"
	case next.Type == tokens.Colon && s.inside(tokens.LeftBrace):
		s.brackets[len(s.brackets)-1].hasColon = true
	case next.Type == tokens.Colon:
		endsStatement := len(s.brackets) == 0 && i == len(s.body)-1 && s.name() != ""
		return endsStatement || s.inside(tokens.LeftBracket)
	case isWord(next) && !isWord(next, "if", "else", "and", "or", "in"), isLiteral(next), opens(next), next.Type == tokens.Dot:
		s.expects = was
		return false
	}
	return true
}
