package format

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

var auditdKeys = lazyShape("auditd")

func auditRules() format {
	return format{program: "auditctl", refusal: "auditctl stops at this line, and later audit rules are not loaded", read: readAuditRules}
}

func auditdConf() format {
	return format{program: "auditd", refusal: "auditd will not start", fatal: true, keepsCR: true, read: readAuditdConf}
}

const (
	auditFlags   names = "-D -c -i --loginuid-immutable --reset-lost --reset_backlog_wait_time_actual"
	auditOptions names = "-a -A -d -w -W -p -k -F -C -S -b -e -f -r -q --backlog_wait_time"
	auditFields  names = "a0 a1 a2 a3 arch auid loginuid devmajor devminor dir egid euid exe exit fsgid fstype fsuid filetype gid inode key " +
		"msgtype obj_uid obj_gid obj_user obj_role obj_type obj_lev_low obj_lev_high path perm pers pid ppid saddr_fam sessionid " +
		"subj_user subj_role subj_type subj_sen subj_clr sgid success suid uid"
	auditLists names = "always never exit task user exclude filesystem io_uring entry"
)

func readAuditRules(r *reading) {
	for line := range r.lines("#") {
		words, before := fields(line), len(r.problems)
		for i := 0; i < len(words) && len(r.problems) == before; i++ {
			switch word := words[i].String(); {
			case auditFlags.has(word):
			case auditOptions.has(word) && i+1 < len(words):
				i++
				checkAuditOption(r, word, words[i])
			case auditOptions.has(word):
				r.refuses(Syntax, words[i], "the option "+word+" lacks its value", "keep each rule on one line")
			case len(word) > 2 && auditOptions.has(word[:2]):
				checkAuditOption(r, word[:2], words[i].Slice(2, len(word)))
			case !strings.HasPrefix(word, "--backlog_wait_time="):
				r.refuses(Syntax, words[i], show(words[i])+" is not an option of an audit rule",
					"write the arguments of auditctl alone, with no space inside a -F field, and comments on lines of their own")
			}
		}
	}
}

func checkAuditOption(r *reading, option string, value source.Span) {
	switch text := value.String(); option {
	case "-a", "-A", "-d":
		if list, action, _ := strings.Cut(text, ","); !auditLists.has(list) || !auditLists.has(action) {
			r.refuses(BadValue, value, show(value)+" is not an action and a list", "write it as in: -a always,exit")
		}
	case "-p":
		if strings.Trim(strings.ToLower(text), "rwxa") != "" {
			r.refuses(BadValue, value, show(value)+" is not a set of permissions", "use the letters r, w, x and a")
		}
	case "-w":
		if text[0] != '/' {
			r.refuses(BadValue, value, "the watched path "+show(value)+" is not absolute", "start it with /")
		}
	case "-b", "-e", "-f", "-r":
		if !isDigits(text) {
			r.refuses(BadValue, value, option+" takes a number and not "+show(value), "write a number")
		}
	case "-F":
		end := strings.IndexAny(text, "=!<>&")
		if end <= 0 || strings.Trim(text[end:], "=!<>&") == "" {
			r.refuses(Syntax, value, "-F "+show(value)+" is not a field, an operator and a value", "write it with no spaces, as in: -F auid>=1000")
		} else {
			oneOf(r.refuses, UnknownKey, value.Slice(0, end), auditFields, "an audit field")
		}
	}
}

func readAuditdConf(r *reading) {
	r.checkFinalNewline()
	for line := range r.lines("#") {
		words := fields(line)
		if len(words) < 3 || words[1].String() != "=" {
			r.skips(Syntax, line, show(line)+" is not KEY = VALUE, with a space on each side of the =", "write KEY = VALUE")
			continue
		}
		want := auditdKeys().getFold(words[0].String())
		if want == nil {
			instead, sure := auditdKeys().advise(auditdKeys(), words[0].String())
			r.refuses(UnknownKey, words[0], show(words[0])+" is an unknown keyword", instead).Fatal = sure
		} else if choices := want.choices(); choices != "" && !choices.hasFold(words[2].String()) {
			r.refuses(BadValue, words[2], show(words[2])+" is not a valid value of "+words[0].String(), choices.suggest(words[2].String()))
		}
	}
}
