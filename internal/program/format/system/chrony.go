package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func chrony() check.Format {
	return check.Format{
		Program: "chronyd",
		Refusal: "chronyd will not start, and the clock is not kept",
		Outcome: fault.Fails,
		Read:    readChrony,
	}
}

const chronyComments = "; a comment needs a line of its own"

func readChrony(r *check.Reading) {
	hasSource := false
	for line := range r.Lines("#!;%") {
		words := check.Fields(line)
		directive := strings.ToLower(words[0].String())
		hasSource = hasSource || lists.Get("chrony.sources").Has(directive)
		checkChronyLine(r, line, directive, words)
	}
	replacesStock := r.Path == "/etc/chrony.conf" && !r.Appended
	if replacesStock && !hasSource && len(r.Faults) == 0 && !r.Node.Names(r.Path) {
		r.Suspects(check.DropsStock, r.End(), "the file replaces the stock one, and names no server, pool or other time source",
			"the clock is never set", "add a server or pool line")
	}
}

func checkChronyLine(r *check.Reading, line source.Span, directive string, words []source.Span) {
	known := lists.Get("chrony.directives")
	name := words[0]
	arguments := words[1:]
	switch {
	case lists.Get("chrony.ntpd-directives").Has(directive):
		r.Refuses(check.UnknownKey, name, check.Show(name)+" is a directive of ntpd, and an invalid one for chronyd",
			"remove the line")
	case !known.Has(directive):
		r.Refuses(check.UnknownKey, name, check.Show(name)+" is an invalid directive",
			say.Nearest(directive, known.All(), check.RenameOrRemove))
	case lists.Get("chrony.hosts").Has(directive):
		checkTimeHost(r, name, arguments)
	case lists.Get("chrony.no-argument").Has(directive) && len(arguments) != 0,
		lists.Get("chrony.one-argument").Has(directive) && len(arguments) != 1:
		r.Refuses(check.Syntax, line, check.Show(line)+" has the wrong number of arguments",
			"write one directive on each line"+chronyComments)
	case directive == "makestep" && !areTwoNumbers(arguments):
		r.Refuses(check.Syntax, line, check.Show(line)+" is not a threshold and a limit",
			"write it as in: makestep 1.0 3"+chronyComments)
	}
}

func areTwoNumbers(words []source.Span) bool {
	return len(words) == 2 && check.IsNumber(words[0].String()) && check.IsNumber(words[1].String())
}

// checkTimeHost checks the arguments of a server, pool or peer line.
func checkTimeHost(r *check.Reading, directive source.Span, arguments []source.Span) {
	const layout = "write one host on each line, as in: server ntp.example.com iburst" + chronyComments
	if len(arguments) == 0 {
		r.Refuses(check.Missing, directive, directive.String()+" names no host", layout)
		return
	}
	flags := lists.Get("chrony.host-flags")
	host := arguments[0].String()
	hasPort := strings.Count(host, ":") == 1
	if hasPort || strings.ContainsAny(host, `,/"'[`) || flags.Has(host) {
		r.Suspects(check.BadValue, arguments[0], say.Quote(host)+" is taken as a host name",
			"it never resolves, and gives no time", layout)
		return
	}
	for i := 1; i < len(arguments); i++ {
		at := arguments[i]
		option := strings.ToLower(at.String())
		if flags.Has(option) {
			continue
		}
		if !lists.Get("chrony.host-options").Has(option) {
			r.Refuses(check.Syntax, at, check.Show(at)+" is not an option of "+directive.String(), layout)
			return
		}
		i++
		// The value of extfield is hexadecimal.
		if i == len(arguments) || option != "extfield" && !check.IsNumber(arguments[i].String()) {
			r.Refuses(check.Syntax, at, option+" needs a number after it", "write it as in: "+option+" 10")
			return
		}
	}
}
