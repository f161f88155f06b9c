package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var auditdKeys = check.LazyKeys(tables, "auditd")

func auditRules() check.Format {
	return check.Format{
		Program: "auditctl",
		Refusal: "auditctl stops at this line, and later audit rules are not loaded",
		Read:    readAuditRules,
	}
}

func auditdConf() check.Format {
	return check.Format{
		Program: "auditd",
		Refusal: "auditd will not start",
		Outcome: fault.Fails,
		KeepsCR: true,
		Read:    readAuditdConf,
	}
}

func readAuditRules(r *check.Reading) {
	for line := range r.Lines("#") {
		checkAuditRule(r, check.Fields(line))
	}
}

// checkAuditRule checks the arguments of auditctl, up to the first that is wrong.
func checkAuditRule(r *check.Reading, words []source.Span) {
	options := lists.Get("audit.options")
	before := len(r.Faults)
	for i := 0; i < len(words) && len(r.Faults) == before; i++ {
		word := words[i].String()
		switch {
		case lists.Get("audit.flags").Has(word):
		case options.Has(word) && i+1 < len(words):
			i++
			checkAuditOption(r, word, words[i])
		case options.Has(word):
			r.Refuses(check.Syntax, words[i], "the option "+word+" lacks its value", "keep each rule on one line")
		case len(word) > 2 && options.Has(word[:2]):
			// The value is joined to its option, as in -pwa.
			checkAuditOption(r, word[:2], words[i].Slice(2, len(word)))
		case !strings.HasPrefix(word, "--backlog_wait_time="):
			r.Refuses(check.Syntax, words[i], check.Show(words[i])+" is not an option of an audit rule",
				"write the arguments of auditctl alone, with no space inside a -F field, and comments on lines of their own")
		}
	}
}

func checkAuditOption(r *check.Reading, option string, value source.Span) {
	text := value.String()
	switch option {
	case "-a", "-A", "-d":
		known := lists.Get("audit.lists")
		first, second, _ := strings.Cut(text, ",")
		if !known.Has(first) || !known.Has(second) {
			r.Refuses(check.BadValue, value, check.Show(value)+" is not an action and a list", "write it as in: -a always,exit")
		}
	case "-p":
		if strings.Trim(strings.ToLower(text), "rwxa") != "" {
			r.Refuses(check.BadValue, value, check.Show(value)+" is not a set of permissions", "use the letters r, w, x and a")
		}
	case "-w":
		if text[0] != '/' {
			r.Refuses(check.BadValue, value, "the watched path "+check.Show(value)+" is not absolute", "start it with /")
		}
	case "-b", "-e", "-f", "-r":
		if !check.IsDigits(text) {
			r.Refuses(check.BadValue, value, option+" takes a number and not "+check.Show(value), "write a number")
		}
	case "-F":
		checkAuditField(r, value)
	}
}

// checkAuditField checks a comparison such as auid>=1000.
func checkAuditField(r *check.Reading, comparison source.Span) {
	const operators = "=!<>&"
	text := comparison.String()
	nameEnd := strings.IndexAny(text, operators)
	if nameEnd <= 0 || strings.Trim(text[nameEnd:], operators) == "" {
		r.Refuses(check.Syntax, comparison, "-F "+check.Show(comparison)+" is not a field, an operator and a value",
			"write it with no spaces, as in: -F auid>=1000")
		return
	}
	check.OneOf(r.Refuses, check.UnknownKey, comparison.Slice(0, nameEnd), lists.Get("audit.fields"), "an audit field")
}

func readAuditdConf(r *check.Reading) {
	r.CheckFinalNewline()
	for line := range r.Lines("#") {
		words := check.Fields(line)
		if len(words) < 3 || words[1].String() != "=" {
			r.Skips(check.Syntax, line, check.Show(line)+" is not KEY = VALUE, with a space on each side of the =",
				"write KEY = VALUE")
			continue
		}
		checkAuditdSetting(r, words[0], words[2])
	}
}

func checkAuditdSetting(r *check.Reading, key, value source.Span) {
	want, found := check.Lookup{Keys: auditdKeys(), AnyCase: true}.Find(r, key.As(key.String()))
	if found != nil {
		if want == nil {
			found.Message = check.Show(key) + " is an unknown keyword"
		}
		check.Record(r.Refuses, check.UnknownKey, *found)
		return
	}
	choices := want.Choices()
	if choices != "" && !choices.HasFold(value.String()) {
		r.Refuses(check.BadValue, value, check.Show(value)+" is not a valid value of "+key.String(),
			check.Suggest(choices, value.String()))
	}
}
