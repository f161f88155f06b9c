package execrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/source"
)

var keptQuotes = &rule.Rule{
	ID:       "exec/kept-quotes",
	Severity: fault.Error,
	Summary:  "Quotes in the middle of a word stay in it on systemd 219",
	Explanation: `The systemd of RHEL 7 honours a quote only as the first character of a word, so --v="3"
reaches the program with its quotes, and a space between them splits the word. Newer
versions remove them. No quotes, or quotes around the whole word, work everywhere.`,
	Bad: `
--systemd 219
-- kubelet.service --
[Service]
Environment=LEVEL=3
ExecStart=/usr/bin/kubelet --v="${LEVEL}"`,
	Good: `
--systemd 219
-- kubelet.service --
[Service]
Environment=LEVEL=3
ExecStart=/usr/bin/kubelet --v=${LEVEL}`,
	Check: unitpass.Check(func(u unitpass.View) {
		for _, c := range u.Commands {
			keptInCommand(u, c)
		}
		for i := range u.Settings {
			for _, arg := range u.Settings[i].KeptQuotes {
				keptInVariable(u, arg)
			}
		}
	}),
}

func keptInCommand(u unitpass.View, c *systemd.Command) {
	if !c.BadSplit.IsZero() {
		u.Report(fault.Fault{
			Outcome: c.FailureOutcome(),
			At:      c.BadSplit,
			Message: "this quote is never closed",
			Effect:  "systemd cannot split the variable into words, and the command fails",
			Hint:    "close the quote",
		})
	}
	if !slices.ContainsFunc(c.Args, func(arg systemd.Arg) bool { return arg.KeptQuote }) {
		return
	}
	script, _ := c.InlineArg()
	kubelet := unitpass.RunsKubelet(c)
	for i, arg := range c.Args {
		f, found := quotedValue(arg)
		if !found || i == script {
			continue
		}
		name, _, _ := strings.Cut(arg.Value, "=")
		f.Message = "the quotes in " + say.Quote(f.At.String()) + " are not at the start of the word"
		f.Effect = "the program gets them as part of " + name
		if kubelet {
			f.Outcome = fault.Fails
			f.Effect = "the kubelet gets them as part of the value of " + name
			u.ReportForKubelet(f)
		} else {
			u.Report(f)
		}
	}
}

func keptInVariable(u unitpass.View, arg systemd.Arg) {
	f, found := quotedValue(arg)
	name, _, _ := strings.Cut(arg.Value, "=")
	split, kubelet := false, false
	for _, c := range u.Commands[:min(len(u.Commands), mostCompared)] {
		for _, reference := range c.References[:min(len(c.References), mostCompared)] {
			if reference.Name == name {
				split = split || !reference.Braced
				kubelet = kubelet || reference.Braced && unitpass.RunsKubelet(c)
			}
		}
	}
	// Splitting $NAME into words removes the quotes after all.
	if !found || split && f.At.End == arg.Written.Span().End {
		return
	}
	f.Message = "the quotes around the value of " + name + " are not at the start of the word"
	f.Effect = "they become part of the value"
	if kubelet {
		f.Outcome = fault.Fails
		f.Effect = "the kubelet gets them in its arguments"
		u.ReportForKubelet(f)
	} else {
		u.Report(f)
	}
}

// mostCompared bounds a search that is made for each of many words.
const mostCompared = 200

// quotedValue describes a word of the form name="value" whose quotes were kept.
func quotedValue(arg systemd.Arg) (fault.Fault, bool) {
	opened := strings.IndexAny(arg.Written.Value, `"'`)
	if !arg.KeptQuote || opened < 1 || !strings.Contains(arg.Written.Value[:opened], "=") {
		return fault.Fault{}, false
	}
	start := arg.Written.At(0)
	quote := arg.Written.At(opened)
	rest := start.Text.Span(quote.End, min(start.Text.LineAt(quote.Start).End, quote.End+maxFixed))
	inside, after, closed := strings.Cut(rest.String(), quote.String())
	f := fault.Fault{Outcome: fault.Unintended, At: arg.Written.Span(), Hint: "put the quotes around the whole word"}
	if closed && (after == "" || strings.ContainsAny(after[:1], " \t")) && !strings.HasSuffix(inside, `\`) {
		f.At = start.Text.Span(start.Start, quote.End+len(inside)+1)
		word := arg.Written.Value[:opened] + inside
		if strings.ContainsAny(inside, " \t\"'") {
			word = quote.String() + word + quote.String()
		} else {
			f.Hint = "remove the quotes: a ${VARIABLE} stays one word without them"
		}
		f.Fix = []source.Edit{{At: f.At, New: word}}
	}
	f.Cause = f.At
	return f, true
}

// maxFixed is how far the closing quote is looked for.
const maxFixed = 4096

var strippedQuotes = &rule.Rule{
	ID:       "exec/stripped-quotes",
	Severity: fault.Warning,
	Summary:  "systemd removes the quotes of JSON that is not itself in quotes",
	Explanation: `From systemd 239 a quote counts anywhere in a word, so {"a":"b"} reaches the program as
{a:b}, which is not JSON. Single quotes around the whole word keep the inner ones.`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/curl --data {"state":"up"} http://example.com`,
	Good: `
-- app.service --
[Service]
ExecStart=/usr/bin/curl --data '{"state":"up"}' http://example.com`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		for _, arg := range c.Args {
			written := arg.Written.Value
			if isJSON(written) && !strings.Contains(arg.Value, `"`) {
				u.Report(fault.Fault{
					Outcome: fault.Unintended,
					At:      arg.Written.Span(),
					Cause:   arg.Written.Span(),
					Message: "systemd removes the quotes inside " + say.Quote(written),
					Effect:  "the program gets " + say.Quote(arg.Value) + ", which is not JSON",
					Hint:    "put single quotes around the whole word",
				})
			}
		}
	}),
}

// isJSON reports whether a word holds the start of an object with a key.
func isJSON(word string) bool {
	start := strings.Index(word, `{"`)
	return start >= 0 && strings.Contains(word[start:], `":`)
}

var lookalike = &rule.Rule{
	ID:       "exec/lookalike-character",
	Severity: fault.Warning,
	Summary:  "A command has a typographic quote, dash or space where the plain one was meant",
	Explanation: `Text copied from a document or web page may have curly quotes, an en dash for "--", or a
no-break space. To systemd and the program they are ordinary letters.`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/curl –fail https://example.com/ready`,
	Good: `
-- app.service --
[Service]
ExecStart=/usr/bin/curl --fail https://example.com/ready`,
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		for _, arg := range c.Args {
			text := arg.Written.Value
			if !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f }) || strings.ContainsAny(text, `"'`) {
				continue
			}
			_, value, _ := strings.Cut(text, "=")
			f := fault.Fault{
				Outcome: fault.Unintended,
				At:      arg.Written.Span(),
				Cause:   arg.Written.Span(),
				Effect:  "the program gets it as an ordinary character",
			}
			switch {
			case startsWithAny(text, "“‘") || startsWithAny(value, "“‘"):
				f.Message = say.Quote(text) + " has a typographic quote"
				f.Hint = `write the plain " or '`
			case startsWithAny(strings.TrimPrefix(text, "-"), "–—−") && len(text) > len("–"):
				f.Message = say.Quote(text) + " starts with a typographic dash"
				f.Hint = "write the plain - or --"
			case strings.Contains(text, "\u00a0"):
				f.Message = say.Quote(text) + " holds a no-break space"
				f.Hint = "write a plain space"
			default:
				continue
			}
			u.Report(f)
		}
	}),
}

func startsWithAny(text, characters string) bool { return strings.IndexAny(text, characters) == 0 }
