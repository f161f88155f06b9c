package label

import (
	"slices"
	"strconv"
	"strings"
)

const space = " \t\r\n"

// ParseQuery reads a selector as kubectl's --selector takes it, such as "a=b,c notin (d,e),!f".
// apimachinery's parser would bring its regular expressions and its logger into the start-up of every run.
func ParseQuery(query string) (matches func(Set) bool, valid bool) {
	var tests []func(Set) bool
	for rest, more := query, strings.Trim(query, space) != ""; more; {
		var term string
		term, rest, more = cutTerm(rest)
		test, valid := parseTerm(strings.Trim(term, space))
		if !valid {
			return nil, false
		}
		tests = append(tests, test)
	}
	return func(set Set) bool {
		return !slices.ContainsFunc(tests, func(test func(Set) bool) bool { return !test(set) })
	}, true
}

// cutTerm cuts at the first comma that is outside parentheses.
func cutTerm(query string) (term, rest string, found bool) {
	isOpen := false
	for i, c := range query {
		if c == ',' && !isOpen {
			return query[:i], query[i+1:], true
		}
		isOpen = c == '(' || isOpen && c != ')'
	}
	return query, "", false
}

func parseTerm(term string) (test func(Set) bool, valid bool) {
	if key, negated := strings.CutPrefix(term, "!"); negated {
		key = strings.TrimLeft(key, space)
		return Requirement{Key: key, Operator: DoesNotExist}.Matches, IsKey(key)
	}
	end := strings.IndexAny(term, space+"=!<>")
	if end < 0 {
		return Requirement{Key: term, Operator: Exists}.Matches, IsKey(term)
	}
	key, rest := term[:end], strings.TrimLeft(term[end:], space)
	for _, sign := range [...]string{"==", "=", "!=", "in", "notin", "<", ">"} {
		if operand, found := strings.CutPrefix(rest, sign); found {
			test, valid = parseComparison(key, sign, strings.TrimLeft(operand, space))
			return test, valid && IsKey(key)
		}
	}
	return nil, false
}

func parseComparison(key, sign, operand string) (test func(Set) bool, valid bool) {
	r := Requirement{Key: key, Operator: In, Values: []string{operand}}
	if sign == "!=" || sign == "notin" {
		r.Operator = NotIn
	}
	switch sign {
	case "<", ">":
		bound, err := strconv.ParseInt(operand, 10, 64)
		return func(set Set) bool {
			value, err := strconv.ParseInt(set[key], 10, 64)
			return err == nil && (sign == "<" && value < bound || sign == ">" && value > bound)
		}, err == nil && IsValue(operand)
	case "in", "notin":
		if !strings.HasPrefix(operand, "(") || !strings.HasSuffix(operand, ")") {
			return nil, false
		}
		r.Values = strings.Split(operand[1:len(operand)-1], ",")
	}
	for i, value := range r.Values {
		r.Values[i] = strings.Trim(value, space)
		if !IsValue(r.Values[i]) {
			return nil, false
		}
	}
	return r.Matches, true
}
