package system

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func chrony() check.Format {
	return check.Format{Program: "chronyd", Refusal: "chronyd will not start, and the clock is not kept", Fatal: true, Read: readChrony}
}

const (
	chronyDirectives table.Words = "acquisitionport allow authselectmode bindacqaddress bindacqdevice bindaddress bindcmdaddress bindcmddevice " +
		"binddevice broadcast clientloglimit clockprecision cmdallow cmddeny cmdport cmdratelimit combinelimit commandkey confdir " +
		"corrtimeratio deny driftfile dscp dumpdir dumponexit fallbackdrift generatecommandkey hwclockfile hwtimestamp hwtstimeout " +
		"include initstepslew keyfile leapseclist leapsecmode leapsectz linux_freq_scale linux_hz local lock_all log logbanner " +
		"logchange logdir mailonchange makestep manual maxchange maxclockerror maxdistance maxdrift maxjitter maxntsconnections " +
		"maxsamples maxslewrate maxstratum maxtxbuffers maxupdateskew minsamples minsources minstratum nocerttimecheck noclientlog " +
		"nosystemcert ntpsigndsocket ntsaeads ntscachedir ntsdumpdir ntsntpserver ntsport ntsprocesses ntsratelimit ntsrefresh " +
		"ntsrotate ntsservercert ntsserverkey ntstrustedcerts opencommands peer pidfile pool port ptpdomain ptpport ratelimit refclock " +
		"refresh reselectdist rtcautotrim rtcdevice rtcfile rtconutc rtcsync sched_priority server smoothtime sourcedir " +
		"stratumweight tempcomp user"
	chronySourceFlags  table.Words = "auto_offline burst copy iburst ipv4 ipv6 noselect nts offline prefer require trust xleave"
	chronySourceValues table.Words = "asymmetry certset extfield filter key maxdelay maxdelaydevratio maxdelayquant maxdelayratio maxpoll maxsamples " +
		"maxsources maxunreach mindelay minpoll minsamples minstratum ntsport offset polltarget port presend version"
	chronyBare   table.Words = "dumponexit lock_all manual noclientlog nosystemcert rtconutc rtcsync"
	chronySingle table.Words = "bindaddress bindcmdaddress cmdport driftfile dumpdir include keyfile leapsectz logchange logdir maxdistance " +
		"maxupdateskew minsources ntsdumpdir port stratumweight user"
)

func readChrony(r *check.Reading) {
	hasSource := false
	for line := range r.Lines("#!;%") {
		words := check.Fields(line)
		directive, count := strings.ToLower(words[0].String()), len(words)-1
		hasSource = hasSource || table.Words("server pool peer refclock sourcedir confdir include local manual").Has(directive)
		const comments = "; a comment needs a line of its own"
		switch {
		case table.Words("restrict fudge tinker disable statistics statsdir filegen includefile keys").Has(directive):
			r.Refuses(check.UnknownKey, words[0], check.Show(words[0])+" is a directive of ntpd, and an invalid one for chronyd", "remove the line")
		case !chronyDirectives.Has(directive):
			r.Refuses(check.UnknownKey, words[0], check.Show(words[0])+" is an invalid directive", check.Suggest(chronyDirectives, directive))
		case directive == "server" || directive == "pool" || directive == "peer":
			checkTimeSource(r, words)
		case chronyBare.Has(directive) && count != 0, chronySingle.Has(directive) && count != 1:
			r.Refuses(check.Syntax, line, check.Show(line)+" has the wrong number of arguments", "write one directive on each line"+comments)
		case directive == "makestep" && (count != 2 || !check.IsNumber(words[1].String()) || !check.IsNumber(words[2].String())):
			r.Refuses(check.Syntax, line, check.Show(line)+" is not a threshold and a limit", "write it as in: makestep 1.0 3"+comments)
		}
	}
	if !hasSource && len(r.Problems) == 0 && !r.Appended && r.Path == "/etc/chrony.conf" && !r.Node.Names(r.Path) {
		r.Suspects(check.DropsStock, r.End(), "the file replaces the stock one, and names no server, pool or other time source", "the clock is never set", "add a server or pool line")
	}
}

func checkTimeSource(r *check.Reading, words []source.Span) {
	const layout = "write one host on each line, as in: server ntp.example.com iburst; a comment needs a line of its own"
	if len(words) < 2 {
		r.Refuses(check.Missing, words[0], words[0].String()+" names no host", layout)
		return
	}
	if host := words[1].String(); strings.ContainsAny(host, `,/"'[`) || chronySourceFlags.Has(host) || strings.Count(host, ":") == 1 {
		r.Suspects(check.BadValue, words[1], check.Show(words[1])+" is taken as a host name", "it never resolves, and gives no time", layout)
		return
	}
	for i := 2; i < len(words); i++ {
		switch option := strings.ToLower(words[i].String()); {
		case chronySourceFlags.Has(option):
		case !chronySourceValues.Has(option):
			r.Refuses(check.Syntax, words[i], check.Show(words[i])+" is not an option of "+words[0].String(), layout)
			return
		case i+1 == len(words) || option != "extfield" && !check.IsNumber(words[i+1].String()):
			r.Refuses(check.Syntax, words[i], option+" needs a number after it", "write it as in: "+option+" 10")
			return
		default:
			i++
		}
	}
}
