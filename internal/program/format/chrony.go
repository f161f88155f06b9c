package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

func chrony() format {
	return format{program: "chronyd", refusal: "chronyd will not start, and the clock is not kept", fatal: true, read: readChrony}
}

const (
	chronyDirectives names = "acquisitionport allow authselectmode bindacqaddress bindacqdevice bindaddress bindcmdaddress bindcmddevice " +
		"binddevice broadcast clientloglimit clockprecision cmdallow cmddeny cmdport cmdratelimit combinelimit commandkey confdir " +
		"corrtimeratio deny driftfile dscp dumpdir dumponexit fallbackdrift generatecommandkey hwclockfile hwtimestamp hwtstimeout " +
		"include initstepslew keyfile leapseclist leapsecmode leapsectz linux_freq_scale linux_hz local lock_all log logbanner " +
		"logchange logdir mailonchange makestep manual maxchange maxclockerror maxdistance maxdrift maxjitter maxntsconnections " +
		"maxsamples maxslewrate maxstratum maxtxbuffers maxupdateskew minsamples minsources minstratum nocerttimecheck noclientlog " +
		"nosystemcert ntpsigndsocket ntsaeads ntscachedir ntsdumpdir ntsntpserver ntsport ntsprocesses ntsratelimit ntsrefresh " +
		"ntsrotate ntsservercert ntsserverkey ntstrustedcerts opencommands peer pidfile pool port ptpdomain ptpport ratelimit refclock " +
		"refresh reselectdist rtcautotrim rtcdevice rtcfile rtconutc rtcsync sched_priority server smoothtime sourcedir " +
		"stratumweight tempcomp user"
	chronySourceFlags  names = "auto_offline burst copy iburst ipv4 ipv6 noselect nts offline prefer require trust xleave"
	chronySourceValues names = "asymmetry certset extfield filter key maxdelay maxdelaydevratio maxdelayquant maxdelayratio maxpoll maxsamples " +
		"maxsources maxunreach mindelay minpoll minsamples minstratum ntsport offset polltarget port presend version"
	chronyBare   names = "dumponexit lock_all manual noclientlog nosystemcert rtconutc rtcsync"
	chronySingle names = "bindaddress bindcmdaddress cmdport driftfile dumpdir include keyfile leapsectz logchange logdir maxdistance " +
		"maxupdateskew minsources ntsdumpdir port stratumweight user"
)

func readChrony(r *reading) {
	hasSource := false
	for line := range r.lines("#!;%") {
		words := fields(line)
		directive, count := strings.ToLower(words[0].String()), len(words)-1
		hasSource = hasSource || names("server pool peer refclock sourcedir confdir include local manual").has(directive)
		const comments = "; a comment needs a line of its own"
		switch {
		case names("restrict fudge tinker disable statistics statsdir filegen includefile keys").has(directive):
			r.refuses(UnknownKey, words[0], show(words[0])+" is a directive of ntpd, and an invalid one for chronyd", "remove the line")
		case !chronyDirectives.has(directive):
			r.refuses(UnknownKey, words[0], show(words[0])+" is an invalid directive", chronyDirectives.suggest(directive))
		case directive == "server" || directive == "pool" || directive == "peer":
			checkTimeSource(r, words)
		case chronyBare.has(directive) && count != 0, chronySingle.has(directive) && count != 1:
			r.refuses(Syntax, line, show(line)+" has the wrong number of arguments", "write one directive on each line"+comments)
		case directive == "makestep" && (count != 2 || !isNumber(words[1].String()) || !isNumber(words[2].String())):
			r.refuses(Syntax, line, show(line)+" is not a threshold and a limit", "write it as in: makestep 1.0 3"+comments)
		}
	}
	if !hasSource && len(r.problems) == 0 && !r.Appended && r.Path == "/etc/chrony.conf" && !r.node.Names(r.Path) {
		r.suspects(DropsStock, r.end(), "the file replaces the stock one, and names no server, pool or other time source", "the clock is never set", "add a server or pool line")
	}
}

func checkTimeSource(r *reading, words []source.Span) {
	const layout = "write one host on each line, as in: server ntp.example.com iburst; a comment needs a line of its own"
	if len(words) < 2 {
		r.refuses(Missing, words[0], words[0].String()+" names no host", layout)
		return
	}
	if host := words[1].String(); strings.ContainsAny(host, `,/"'[`) || chronySourceFlags.has(host) || strings.Count(host, ":") == 1 {
		r.suspects(BadValue, words[1], show(words[1])+" is taken as a host name", "it never resolves, and gives no time", layout)
		return
	}
	for i := 2; i < len(words); i++ {
		switch option := strings.ToLower(words[i].String()); {
		case chronySourceFlags.has(option):
		case !chronySourceValues.has(option):
			r.refuses(Syntax, words[i], show(words[i])+" is not an option of "+words[0].String(), layout)
			return
		case i+1 == len(words) || option != "extfield" && !isNumber(words[i+1].String()):
			r.refuses(Syntax, words[i], option+" needs a number after it", "write it as in: "+option+" 10")
			return
		default:
			i++
		}
	}
}
