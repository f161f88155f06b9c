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

var accidentalSpecifier = &rule.Rule{
	ID:       "exec/accidental-specifier",
	Severity: fault.Warning,
	Summary:  "A % that was meant for the program is replaced by systemd",
	Explanation: `systemd replaces % and a letter that it knows, even in quotes, and says nothing. So
date +%s gets /bin/sh, lvcreate's 100%VG gets 100/var/tmpG, and the %C3 of a URL becomes
a folder. systemd 219 also drops a % that ends a word. %% stands for the character.`,
	Bad: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/sh -c 'date +%s > /run/started'`,
	Good: `
-- app.service --
[Service]
Type=oneshot
ExecStart=/bin/sh -c 'date +%%s > /run/started'`,
	Check: unitpass.Check(func(u unitpass.View) {
		for _, c := range u.Commands {
			reportSpecifiers(u, c.Specifiers, c)
		}
		for i := range u.Settings {
			reportSpecifiers(u, u.Settings[i].Specifiers, nil)
		}
	}),
}

var emptyInstance = &rule.Rule{
	ID:          "exec/empty-instance",
	Severity:    fault.Warning,
	Summary:     "A unit that is not a template uses %i",
	Explanation: `%i and %I are what follows the @ in a unit's name. Without an @ they are empty.`,
	Bad:         appService + "ExecStart=/usr/bin/podman start --attach app-%i",
	Good:        appService + "ExecStart=/usr/bin/podman start --attach %N",
	Check: forCommands(func(u unitpass.View, c *systemd.Command) {
		for _, s := range c.Specifiers {
			isInstance := s.Letter == 'i' || s.Letter == 'I'
			if isInstance && !strings.Contains(string(u.Name), "@") && u.Name.Valid() && !u.Partial {
				doubt := fault.Sure
				if !u.Node.KeepsNames() {
					doubt = fault.Unlikely
				}
				u.Report(fault.Fault{
					Outcome: fault.Unintended,
					Doubt:   doubt,
					At:      s.At,
					Message: s.At.String() + " is the instance name, but " + string(u.Name) + " is not a template",
					Effect:  "it expands to nothing",
					Hint:    "put an @ before the suffix of the unit's name, or write the value out",
				})
				return
			}
		}
	}),
}

// reportSpecifiers judges those of a command, or of Environment= if there is none.
func reportSpecifiers(u unitpass.View, specifiers []systemd.Specifier, c *systemd.Command) {
	if len(specifiers) == 0 {
		return
	}
	report := u.Report
	if c != nil && unitpass.RunsKubelet(c) {
		report = u.ReportForKubelet
	}
	var reported source.Span
	for _, s := range specifiers {
		token := unitpass.Token(s.At)
		meant := meantAs(s, token)
		if meant == aSpecifier || s.At.Start < reported.End {
			continue
		}
		f := fault.Fault{
			Outcome: fault.Unintended,
			At:      s.At,
			Cause:   token,
			Message: say.Quote(s.At.String()) + " looks like " + intentNames[meant] + ", but is a specifier to systemd",
			Effect:  "it becomes " + systemd.SpecifierMeaning(s.Letter),
			Hint:    "write %% for a percent sign",
			Fix:     unitpass.DoublePercents(s.At),
		}
		if !s.Value.Unknown {
			f.Effect += ", " + say.Quote(s.Value.Value)
		}
		switch meant {
		case aPercentage:
			f.Message = "a % ends the word " + say.Quote(token.String())
			f.Effect = "systemd drops it"
		case anExtent:
			f.Message = say.Quote(s.At.String()) + " in " + say.Quote(token.String()) + " is a specifier to systemd"
			if c != nil {
				f.Outcome = c.FailureOutcome()
			}
		case aDateFormat:
			reported = token
			f.Fix = unitpass.DoublePercents(token)
		}
		report(f)
	}
}

// intent is what a % may have been meant as.
type intent uint8

const (
	aSpecifier intent = iota
	aPercentage
	anExtent
	aDateFormat
	aFormat
	anEncoding
	aTrim
)

var intentNames = [...]string{
	aPercentage: "a percentage",
	anExtent:    "a share of a volume group",
	aDateFormat: "part of a date format",
	aFormat:     "part of a format",
	anEncoding:  "percent-encoding",
	aTrim:       "the shell's way to trim a variable",
}

// meantAs says what the text around a specifier shows it to be.
func meantAs(s systemd.Specifier, token source.Span) intent {
	text := s.At.Text
	lead := text.Span(token.Start, s.At.Start).String()
	tail := text.Span(s.At.End, token.End).String()
	statement := text.Span(s.At.Start-120, s.At.Start).String()
	statement = statement[strings.LastIndexAny(statement, ";|&\n")+1:]
	uses := func(program string) bool {
		words := strings.FieldsFunc(statement, func(r rune) bool { return strings.ContainsRune(" \t/(`='\"", r) })
		return slices.Contains(words, program)
	}
	// The instance and the unit's name are meant wherever they stand.
	switch usual := strings.IndexByte("iInNpPjJt", s.Letter) >= 0; {
	case s.Letter == 0:
		return aPercentage
	case s.Letter == 'V' && strings.HasPrefix(tail, "G") || s.Letter == 'P' && strings.HasPrefix(tail, "VS"):
		return anExtent
	case uses("date") && inDateFormat(statement) && s.Letter != 'i':
		return aDateFormat
	case uses("printf") && strings.IndexByte("sdbqf", s.Letter) >= 0, uses("-printf") && s.Letter != 'i' && s.Letter != 'I',
		uses("stat") && !usual && !strings.Contains(lead+tail, "/"):
		return aFormat
	case usual:
	case unitpass.IsPercentEncoding(s.At) && strings.Contains(lead, "://"):
		return anEncoding
	case inShellBraces(lead) && strings.Contains(tail, "}"):
		return aTrim
	}
	return aSpecifier
}

// inShellBraces reports whether the text ends inside a $${…}, which is the shell's.
func inShellBraces(text string) bool {
	return strings.LastIndex(text, "$${") > strings.LastIndex(text, "}")
}

// inDateFormat reports whether the text ends inside a word that starts with "+".
func inDateFormat(statement string) bool {
	plus := strings.LastIndexByte(statement, '+')
	if plus < 1 || !strings.ContainsAny(statement[plus-1:plus], ` "'`) {
		return false
	}
	format := statement[plus-1:]
	quotes := strings.Count(format, `"`) + strings.Count(format, "'")
	return !strings.ContainsAny(format, ")`>") && (quotes == 1 || quotes == 0 && !strings.Contains(format[1:], " "))
}
