package kernel

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var auditdKeys = check.LazyShape(tables, "auditd")

func auditRules() check.Format {
	return check.Format{Program: "auditctl", Refusal: "auditctl stops at this line, and later audit rules are not loaded", Read: readAuditRules}
}

func auditdConf() check.Format {
	return check.Format{Program: "auditd", Refusal: "auditd will not start", Fatal: true, KeepsCR: true, Read: readAuditdConf}
}

const (
	auditFlags   table.Words = "-D -c -i --loginuid-immutable --reset-lost --reset_backlog_wait_time_actual"
	auditOptions table.Words = "-a -A -d -w -W -p -k -F -C -S -b -e -f -r -q --backlog_wait_time"
	auditFields  table.Words = "a0 a1 a2 a3 arch auid loginuid devmajor devminor dir egid euid exe exit fsgid fstype fsuid filetype gid inode key " +
		"msgtype obj_uid obj_gid obj_user obj_role obj_type obj_lev_low obj_lev_high path perm pers pid ppid saddr_fam sessionid " +
		"subj_user subj_role subj_type subj_sen subj_clr sgid success suid uid"
	auditLists table.Words = "always never exit task user exclude filesystem io_uring entry"
)

func readAuditRules(r *check.Reading) {
	for line := range r.Lines("#") {
		words, before := check.Fields(line), len(r.Problems)
		for i := 0; i < len(words) && len(r.Problems) == before; i++ {
			switch word := words[i].String(); {
			case auditFlags.Has(word):
			case auditOptions.Has(word) && i+1 < len(words):
				i++
				checkAuditOption(r, word, words[i])
			case auditOptions.Has(word):
				r.Refuses(check.Syntax, words[i], "the option "+word+" lacks its value", "keep each rule on one line")
			case len(word) > 2 && auditOptions.Has(word[:2]):
				checkAuditOption(r, word[:2], words[i].Slice(2, len(word)))
			case !strings.HasPrefix(word, "--backlog_wait_time="):
				r.Refuses(check.Syntax, words[i], check.Show(words[i])+" is not an option of an audit rule",
					"write the arguments of auditctl alone, with no space inside a -F field, and comments on lines of their own")
			}
		}
	}
}

func checkAuditOption(r *check.Reading, option string, value source.Span) {
	switch text := value.String(); option {
	case "-a", "-A", "-d":
		if list, action, _ := strings.Cut(text, ","); !auditLists.Has(list) || !auditLists.Has(action) {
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
		end := strings.IndexAny(text, "=!<>&")
		if end <= 0 || strings.Trim(text[end:], "=!<>&") == "" {
			r.Refuses(check.Syntax, value, "-F "+check.Show(value)+" is not a field, an operator and a value", "write it with no spaces, as in: -F auid>=1000")
		} else {
			check.OneOf(r.Refuses, check.UnknownKey, value.Slice(0, end), auditFields, "an audit field")
		}
	}
}

func readAuditdConf(r *check.Reading) {
	r.CheckFinalNewline()
	for line := range r.Lines("#") {
		words := check.Fields(line)
		if len(words) < 3 || words[1].String() != "=" {
			r.Skips(check.Syntax, line, check.Show(line)+" is not KEY = VALUE, with a space on each side of the =", "write KEY = VALUE")
			continue
		}
		want := auditdKeys().GetFold(words[0].String())
		if want == nil {
			instead, sure := auditdKeys().Advise(auditdKeys(), words[0].String())
			r.Refuses(check.UnknownKey, words[0], check.Show(words[0])+" is an unknown keyword", instead).Fatal = sure
		} else if choices := want.Choices(); choices != "" && !choices.HasFold(words[2].String()) {
			r.Refuses(check.BadValue, words[2], check.Show(words[2])+" is not a valid value of "+words[0].String(), check.Suggest(choices, words[2].String()))
		}
	}
}
