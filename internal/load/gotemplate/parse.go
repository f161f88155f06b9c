// Package gotemplate renders Go templates and Helm charts, on values that keep their origin.
// It parses with text/template's parser, and evaluates only pure functions.
package gotemplate

import (
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// MaxActions bounds the actions in one file, since the parser recurses for each that is nested.
const MaxActions = 100_000

// definition is the body of a file or of a define.
type definition struct {
	root *parse.ListNode
	text *source.Text
}

// file is a parsed template.
type file struct {
	definition
	defines map[string]definition
}

// ownName is what the parser calls a file's own body. No define can have it.
const ownName = "\x00"

func parseFile(text *source.Text) (*file, *render.Error) {
	if strings.Count(text.Data, "{{") > MaxActions {
		return nil, render.PastLimit.At(text.Span(0, 0), "the template has more than the limit of %d actions", MaxActions)
	}
	tree := parse.New(ownName)
	tree.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	if _, err := tree.Parse(text.Data, "", "", trees); err != nil {
		return nil, refusal(text, err)
	}
	f := &file{definition{tree.Root, text}, map[string]definition{}}
	for name, defined := range trees {
		if name != ownName {
			f.defines[name] = definition{defined.Root, text}
		}
	}
	return f, nil
}

// refusal places an error of the parser, which reads "template: NAME:LINE: REASON".
func refusal(text *source.Text, err error) *render.Error {
	number, reason, _ := strings.Cut(strings.TrimPrefix(err.Error(), "template: "+ownName+":"), ": ")
	reason, opened, hasOpening := strings.Cut(reason, " started at "+ownName+":")
	if hasOpening {
		number = opened
		reason = strings.TrimSuffix(reason, " in action")
	}
	line, _ := strconv.Atoi(number)
	refused := &render.Error{At: text.Line(line).Trim(), Reason: "this is not a valid Go template: " + reason}
	switch {
	case reason == "unexpected EOF":
		refused.At = text.LineAt(text.All().Trim().End).Trim()
		refused.Hint = "close each if, range, with and define with {{ end }}"
	case strings.HasPrefix(reason, "undefined variable"):
		refused.Hint = "declare it with :=, or if the braces are for another program, write {{ `{{ … }}` }}"
	}
	return refused
}

// actionAt returns the action around a position, with its braces.
func actionAt(text *source.Text, position parse.Pos) source.Span {
	// An action is short, and the search must not grow with the file.
	const reach = 1 << 10
	at := text.Span(int(position), int(position))
	before := text.Span(at.Start-reach, at.Start)
	if i := strings.LastIndex(before.String(), "{{"); i >= 0 {
		at.Start = before.Start + i
	}
	if i := strings.Index(text.Span(at.End, at.End+reach).String(), "}}"); i >= 0 {
		at.End += i + len("}}")
	}
	return at
}

// Result is all that a template produces.
type Result struct {
	render.Result
	// AsGiven is set if the first variant is what the values give as they stand.
	AsGiven bool
	// Partial is set if the first variant leaves something out for want of a value.
	Partial bool
}

// Render renders a template that is no part of a chart, so that none of its data is known.
func Render(text *source.Text) Result {
	f, err := parseFile(text)
	if err != nil {
		return Result{Result: render.Result{Err: err}}
	}
	return f.each(nil, f.defines, func(e *evaluator) *value { return e.unknown("") })
}

func (f *file) each(chart *Chart, defines map[string]definition, data func(*evaluator) *value) Result {
	var result Result
	runs, guessed, found := 0, false, false
	result.Result = render.Each(f.text.All(), func(run *render.Run) (render.Output, *render.Error) {
		e := newEvaluator(run, chart, defines)
		e.at = f.text.Span(0, 0)
		output, err := e.execute(f.definition, data)
		if !hasContent(output.String()) {
			output = nil
		} else if !found {
			found, guessed = true, e.guessed
			result.AsGiven, result.Partial = runs == 0, e.lacks
		}
		runs++
		return output, err
	})
	if result.AsGiven {
		result.Variants[0].Chosen = guessed
	}
	return result
}

// hasContent reports whether output has more than comments and the lines between documents.
func hasContent(output string) bool {
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if line != "" && line != "---" && line[0] != '#' {
			return true
		}
	}
	return false
}
