package system

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func sysusers() check.Format {
	return check.Format{
		Program: "systemd-sysusers",
		Refusal: "systemd-sysusers fails on the line, and the account is not made",
		Read:    readSysusers,
	}
}

// The columns of a line of sysusers.d.
const (
	userType = iota
	userName
	userID
	userGECOS
	userHome
	userShell
)

// sysusersSpecifiers are the letters that may follow a %.
const sysusersSpecifiers = "aAbBHlmMoqTvVwW"

// sysusersLine is a line, read as parse_line in systemd's sysusers.c reads it.
type sysusersLine struct{ columnLine }

// kind is the line's type without its modifier.
func (l sysusersLine) kind() string { return l.Words[userType].Value[:1] }

// account is a user, of the kind u, or a group.
type account struct{ kind, name string }

func readSysusers(r *check.Reading) {
	const layout = `write TYPE NAME ID "GECOS" HOME SHELL, with - for a field that is not needed`
	first := map[account]sysusersLine{}
	var users []sysusersLine
	// gids are the numbers that the file gives to groups.
	gids := map[string]bool{}
	for line := range r.Lines("#") {
		columns, ok := splitLine(r, line, false, layout)
		l := sysusersLine{columns}
		if !ok || !l.checkShape() || !l.checkColumns() || !l.checkID() || l.kind() == "m" || l.kind() == "r" {
			continue
		}
		made := account{l.kind(), l.field(userName)}
		if earlier, found := first[made]; found {
			l.checkRepeat(earlier)
			continue
		}
		first[made] = l
		gids[l.field(userID)] = true
		if l.kind() == "u" {
			users = append(users, l)
		}
	}
	for _, user := range users {
		if _, hasOwnGroup := first[account{"g", user.field(userName)}]; !hasOwnGroup && !r.HasTooManyFaults() {
			user.checkGroup(gids)
		}
	}
}

func (l sysusersLine) checkShape() bool {
	kind := l.Words[userType]
	types := lists.Get("sysusers.types")
	switch {
	case !types.Has(kind.Value):
		l.Refuses(check.Syntax, kind.Span().Or(l.at), say.Quote(kind.Value)+" is not a line type", check.Suggest(types, kind.Value))
	case len(l.Words) < 2 || l.Rest.Value != "" || strings.Contains("mr", kind.Value) && l.field(userID) == "":
		l.Refuses(check.Syntax, l.at, check.Show(l.at)+" has the wrong number of fields", l.layout)
	default:
		if kind.Value == "u!" {
			f := l.Refuses(check.Syntax, kind.Span(), `"u!", which came with systemd 257, is unknown`, "write u")
			f.Reach, f.Age = new(l.On(check.SysusersLacksLock)), fault.TooNew
		}
		return true
	}
	return false
}

func (l sysusersLine) checkColumns() bool {
	for _, word := range l.Words[userName:] {
		if !l.checkSpecifiers(word, sysusersSpecifiers) {
			return false
		}
	}
	for column := userGECOS; column <= userShell; column++ {
		if l.kind() != "u" && l.field(column) != "" {
			l.refuse(column, "", "is in a field that a line of type "+l.kind()+" does not take")
			return false
		}
	}
	switch {
	case l.kind() == "r" && l.field(userName) != "":
		l.refuse(userName, "", "is a name, which a line of type r does not take")
	case l.kind() != "r" && !isAccountName(l.field(userName)):
		l.refuseName(userName)
	case !isPasswdField(l.field(userGECOS)):
		l.refuse(userGECOS, "the description ", "has a colon or a control character")
	case !isPasswdPath(l.field(userHome)):
		l.refuse(userHome, "the home ", "is not an absolute path")
	case !isPasswdPath(l.field(userShell)):
		l.refuse(userShell, "the shell ", "is not an absolute path")
	default:
		return true
	}
	return false
}

func (l sysusersLine) refuseName(column int) {
	name := l.Words[column]
	l.Refuses(check.BadValue, name.Span().Or(l.at), say.Quote(name.Value)+" is not a valid user or group name",
		"write one name of at most 31 letters, digits, _ and -, which starts with a letter or _")
}

func (l sysusersLine) checkID() bool {
	id := l.field(userID)
	uid, group, hasGroup := strings.Cut(id, ":")
	switch {
	case id == "" || strings.Contains(id, "%"):
	case l.kind() == "m":
		if !isAccountName(id) {
			l.refuseName(userID)
			return false
		}
	case l.kind() == "r":
		if !isIDRange(id) {
			l.refuse(userID, "", "is not a range of numbers, such as 500-900")
			return false
		}
	case id[0] == '/' || isID(id):
	case l.kind() == "g" || !hasGroup || uid != "-" && !isID(uid) || !isID(group) && !isAccountName(group):
		l.refuse(userID, "", "is in the place of the ID, and is not one")
		return false
	}
	return true
}

func (l sysusersLine) checkRepeat(earlier sysusersLine) {
	for column := userID; column <= userShell; column++ {
		if l.field(column) != earlier.field(column) {
			l.Skips(check.NoEffect, l.Words[userName].Span(), "an earlier line makes "+say.Quote(l.field(userName))+" in another way",
				"keep one line for it")
			return
		}
	}
}

// checkGroup reports a user whose primary group nothing makes.
func (l sysusersLine) checkGroup(gids map[string]bool) {
	id := l.field(userID)
	uid, group, hasGroup := strings.Cut(id, ":")
	if !hasGroup || id[0] == '/' || strings.Contains(id, "%") {
		return
	}
	word := l.Words[userID].Slice(len(uid)+1, len(id))
	gid, err := strconv.Atoi(group)
	if err != nil {
		l.RequireAccount(l.Refuses, "group", word)
	} else if !gids[group] && l.Node.LacksGID(gid, l.Path) {
		l.MayRefuse(check.Missing, word.Span(), "no group has the GID "+group, "add the line: g "+l.field(userName)+" "+group)
	}
}

// isAccountName applies systemd's strict rules. A name with a specifier passes.
func isAccountName(name string) bool {
	const longest = 31
	isOdd := func(c rune) bool { return !check.IsAlphanumeric(c) && c != '_' && c != '-' }
	if strings.Contains(name, "%") {
		return true
	}
	return name != "" && len(name) <= longest && !strings.ContainsFunc(name, isOdd) && !strings.ContainsAny(name[:1], "-0123456789")
}

func isIDRange(text string) bool {
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		return isID(first)
	}
	return isID(first) && isID(last) && cmp.Or(len(first)-len(last), strings.Compare(first, last)) <= 0
}

func isPasswdField(text string) bool {
	return !strings.Contains(text, ":") && !strings.ContainsFunc(text, unicode.IsControl)
}

func isPasswdPath(text string) bool {
	return text == "" || isPasswdField(text) && (path.IsAbs(text) || text[0] == '%') && !strings.Contains(text+"/", "/../")
}
