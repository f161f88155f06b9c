package login

import (
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var sshdKeys = check.LazyKeys(tables, "sshd")

func sshd() check.Format {
	return check.Format{
		Program: "sshd",
		Refusal: "sshd will not start, and nobody can log in over SSH",
		Outcome: fault.Fails,
		Read:    readSSHD,
	}
}

const sshdConfig = "/etc/ssh/sshd_config"

func readSSHD(r *check.Reading) {
	if r.Path != sshdConfig && lacksSSHDropIns(r) {
		return
	}
	inMatch := false
	// firstValues has the keywords outside of Match blocks, in lower case.
	firstValues := map[string]source.Span{}
	for line := range r.Lines("#") {
		key, value := splitSSHDLine(line)
		want := sshdKeyword(r, key, inMatch)
		if want == nil {
			continue
		}
		checkSSHDValue(r, key, value, want)
		name := strings.ToLower(key.String())
		first, isRepeated := firstValues[name]
		switch {
		case inMatch:
		case !isRepeated:
			firstValues[name] = value
			checkStockOverride(r, key, value)
		case want.Syntax != "repeats" && !strings.EqualFold(first.String(), value.String()):
			r.Suspects(check.NoEffect, line, key.String()+" was already set to "+check.Show(first),
				"sshd keeps the first value, and ignores this one", "keep one of the two lines")
		}
		if name == "match" {
			inMatch = !strings.EqualFold(value.String(), "all")
		}
	}
	checkLockout(r, firstValues)
	if r.Path == sshdConfig && !r.Appended {
		checkStockSSHD(r, firstValues)
	}
}

// splitSSHDLine splits a line at white space or an =, and drops a comment after the value.
func splitSSHDLine(line source.Span) (key, value source.Span) {
	const separators = " \t="
	text := line.String()
	keyEnd := strings.IndexAny(text+" ", separators)
	valueStart := len(text) - len(strings.TrimLeft(text[keyEnd:], separators))
	value, _, _ = check.Cut(line.Slice(valueStart, len(text)), " #")
	return line.Slice(0, keyEnd), value
}

// sshdKeywords has the keywords of both scopes, among which an unknown one may have its near miss.
var sshdKeywords = sync.OnceValue(func() *schema.Type {
	var keywords []schema.Key
	for _, scope := range []*schema.Type{sshdKeys().Field("match"), sshdKeys().Field("global")} {
		for name := range scope.Names() {
			keywords = append(keywords, *scope.Key(name))
		}
	}
	root := schema.NewStruct(keywords)
	root.Component = sshdKeys().Component
	return root
})

// sshdKeyword returns what a keyword takes, or records why it cannot stand here.
func sshdKeyword(r *check.Reading, key source.Span, inMatch bool) *schema.Type {
	name := key.String()
	want, found := check.Lookup{Keys: sshdKeywords(), AnyCase: true, Complete: true}.Find(r, key.As(name))
	if want == nil {
		found.Message = check.Show(key) + " is a bad configuration option"
		if found.Meant == "" && sshdKeys().Field("client").KeyFold(name) != nil {
			found.Hint = "it is an option of the client: move it to /etc/ssh/ssh_config.d"
		}
	}
	if found != nil {
		check.Record(r.Refuses, check.UnknownKey, *found)
		return nil
	}
	if inMatch && sshdKeys().Field("match").KeyFold(name) == nil {
		r.Refuses(check.Syntax, key, name+" is not allowed within a Match block, which runs to the end of the file",
			"move it above the first Match line")
		return nil
	}
	return want
}

func checkSSHDValue(r *check.Reading, key, value source.Span, want *schema.Type) {
	name := key.String()
	text := strings.Trim(value.String(), `"`)
	choices := want.Choices()
	switch {
	case want.Syntax == schema.ObsoleteSyntax:
		r.Suspects(check.Obsolete, key, name+" is a deprecated option", "sshd logs a notice and ignores it", "remove the line")
	case want.Syntax == "ignored":
	case text == "":
		r.Refuses(check.Missing, key, name+" has no argument", "give it a value, or remove the line")
	case choices != "" && !choices.HasFold(text):
		r.Refuses(check.BadValue, value, check.Show(value)+" is not a valid value of "+name, check.Suggest(choices, text))
	case want.Syntax == "int" && !check.IsDigits(text), strings.EqualFold(name, "Port") && !isPort(text):
		r.Refuses(check.BadValue, value, check.Show(value)+" is not a valid number for "+name, "write one number")
	case want.Syntax == "time" && !isSSHDTime(text):
		r.Refuses(check.BadValue, value, check.Show(value)+" is not a valid time for "+name,
			"write seconds, or a form such as 5m")
	case want.Syntax == "algorithms":
		checkSSHAlgorithms(r, name, value)
	case lists.Get("sshd.account-lists").HasFold(name):
		checkAccountList(r, name, value)
	case strings.EqualFold(name, "Match"):
		checkMatchCriterion(r, value, text)
	}
}

func isPort(s string) bool {
	const highest = "65535"
	return check.IsDigits(s) && (len(s) < len(highest) || len(s) == len(highest) && s <= highest)
}

func isSSHDTime(s string) bool {
	return check.IsDigits(s[:1]) && strings.Trim(s, "0123456789sSmMhHdDwW") == ""
}

func checkAccountList(r *check.Reading, keyword string, value source.Span) {
	// In USER@HOST, the hosts may have commas between them.
	if strings.Contains(value.String(), ",") && !strings.Contains(value.String(), "@") {
		r.Suspects(check.BadValue, value, keyword+" is split at spaces and not commas",
			check.Show(value)+" does not match the accounts that it lists", "separate the names with spaces")
	}
}

// checkMatchCriterion checks the first criterion of a Match line.
func checkMatchCriterion(r *check.Reading, value source.Span, text string) {
	criteria := lists.Get("sshd.criteria")
	// The dot is the first word of a text that has only white space.
	first := strings.Fields(text + " .")[0]
	criterion, _, _ := strings.Cut(first, "=")
	if !criteria.HasFold(criterion) {
		r.Refuses(check.BadValue, value, say.Quote(criterion)+" is not a Match criterion", check.Suggest(criteria, criterion))
	}
}

func checkSSHAlgorithms(r *check.Reading, keyword string, value source.Span) {
	text := strings.Trim(value.String(), `"`)
	if strings.ContainsAny(text, " \t") {
		r.Refuses(check.BadValue, value, "the list of "+keyword+" has a space in it", "separate the names with commas alone")
		return
	}
	known := sshdKeys().Field("algorithms").KeyFold(keyword)
	// A list that starts with - removes algorithms, which need not exist.
	if known == nil || text[0] == '-' {
		return
	}
	for algorithm := range strings.SplitSeq(strings.TrimLeft(text, "+^"), ",") {
		if algorithm != "" && !strings.ContainsAny(algorithm, "*?") {
			checkSSHAlgorithm(r, known, keyword, value.As(algorithm))
		}
	}
}

func checkSSHAlgorithm(r *check.Reading, known *schema.Key, keyword string, algorithm source.Word) {
	wasRemoved := check.HasAnyPrefix(algorithm.Value, lists.Get("sshd.removed-algorithms"))
	want, found := check.Lookup{Keys: known.Type, Complete: wasRemoved}.Find(r, algorithm)
	if found == nil {
		return
	}
	if want == nil {
		found.Message = say.Quote(algorithm.Value) + " in " + keyword + " is not an algorithm that OpenSSH supports"
	}
	check.Record(r.Refuses, check.BadValue, *found)
}
