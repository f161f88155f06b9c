package execrule

import (
	"regexp"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/source"
)

// joinedForms match a word with a long option at its end, which is their group.
var joinedForms = sync.OnceValue(func() (forms struct{ subcommand, anywhere *regexp.Regexp }) {
	forms.subcommand = regexp.MustCompile(`^[a-z]{3,}(--[a-z][A-Za-z-]+)(?:=|$)`)
	// Names of volumes and hosts have two dashes too, but no "=" after them, and none before them.
	forms.anywhere = regexp.MustCompile(`^(?:\S*[A-Za-z0-9/](--[a-z][A-Za-z.-]+)=|--[a-z][A-Za-z-]*[a-z](--[a-z][A-Za-z-]+)$)`)
	return forms
})

var joinedOption = &rule.Rule{
	ID:       "exec/joined-option",
	Severity: fault.Warning,
	Summary:  "A long option is joined to the word before it",
	Explanation: `Without a space before it, an option is a part of the subcommand or of the value that comes before. The program
refuses that word, or takes it and never sees the option.`,
	Bad:  appService + "ExecStart=/usr/bin/podman run --rm quay.io/example/app serve--port 8080",
	Good: appService + "ExecStart=/usr/bin/podman run --rm quay.io/example/app serve --port 8080",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		words := c.CommandLine()
		if len(words) < 2 || unitpass.RunsKubelet(c) {
			return
		}
		words = words[1:]
		if run := container.Parse(c.CommandLine()); run != nil {
			// The tool's own words are checked by its tables.
			if words = nil; run.Creates() && run.Whole() {
				words = run.Arguments()
			}
		}
		for i, word := range words {
			if option, found := joinedIn(word, i == 0); found {
				u.Report(fault.Fault{
					Outcome: fault.Unintended,
					At:      option.Span(),
					Message: "no space parts the option " + say.Quote(option.Value) + " from the word before it",
					Effect:  "the program gets the two as one argument",
					Hint:    "put a space before it",
				})
			}
		}
	}),
}

func joinedIn(word source.Word, isFirst bool) (option source.Word, found bool) {
	if word.Unknown || strings.LastIndex(word.Value, "--") < 1 {
		return option, false
	}
	match := joinedForms().anywhere.FindStringSubmatchIndex(word.Value)
	if match == nil && isFirst {
		match = joinedForms().subcommand.FindStringSubmatchIndex(word.Value)
	}
	for group := 2; group < len(match); group += 2 {
		if match[group] >= 0 {
			return word.Slice(match[group], match[group+1]), true
		}
	}
	return option, false
}
