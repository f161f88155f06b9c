package login

import (
	"maps"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var sshdKeys = check.LazyShape(tables, "sshd")

func sshd() check.Format {
	return check.Format{Program: "sshd", Refusal: "sshd will not start, and nobody can log in over SSH", Fatal: true, Read: readSSHD}
}

const sshdConfig = "/etc/ssh/sshd_config"

func readSSHD(r *check.Reading) {
	if r.Path != sshdConfig && lacksSSHDropIns(r) {
		return
	}
	inMatch, seen := false, map[string]source.Span{}
	for line := range r.Lines("#") {
		end := strings.IndexAny(line.String()+" ", " \t=")
		key := line.Slice(0, end)
		value := line.Slice(len(line.String())-len(strings.TrimLeft(line.String()[end:], " \t=")), line.End-line.Start)
		value, _, _ = check.Cut(value, " #")
		name := strings.ToLower(key.String())
		want := sshdKeyword(r, key, inMatch)
		if want == nil {
			continue
		}
		checkSSHDValue(r, key, value, want)
		if first, again := seen[name]; !again && !inMatch {
			seen[name] = value
			checkStockOverride(r, key, value)
		} else if !inMatch && want.Kind != "repeats" && !strings.EqualFold(first.String(), value.String()) {
			r.Suspects(check.NoEffect, line, key.String()+" was already set to "+check.Show(first), "sshd keeps the first value, and ignores this one", "keep one of the two lines")
		}
		if name == "match" {
			inMatch = !strings.EqualFold(value.String(), "all")
		}
	}
	if r.Path == sshdConfig && !r.Appended {
		checkStockSSHD(r, seen)
	}
}

// lacksSSHDropIns reports a drop-in on RHEL 8, whose sshd_config includes none.
func lacksSSHDropIns(r *check.Reading) bool {
	reach := r.OnRHEL8()
	return reach.Extent == target.Surely && !r.Node.Uses(sshdConfig+".d", r.Path) && !r.Node.Uses("sshd_config.d", r.Path) &&
		r.NeverRead("the sshd_config of RHEL 8 has no Include for sshd_config.d", "put the settings in "+sshdConfig, reach)
}

// replacesStockDropIn reports whether the configs overwrite, or may remove, the drop-in that turns passwords off.
func replacesStockDropIn(r *check.Reading) bool {
	return slices.ContainsFunc([]string{"40-disable-passwords.conf", "40-rhcos-defaults.conf"}, func(name string) bool {
		return r.Node.Delivers(name) || r.Node.Uses(name, r.Path)
	})
}

// sshdKeyword returns what a keyword takes, or records why it cannot stand here.
func sshdKeyword(r *check.Reading, key source.Span, inMatch bool) *check.Shape {
	keys, name := sshdKeys(), key.String()
	if want := keys.Get("match").GetFold(name); want != nil {
		return want
	}
	if want := keys.Get("global").GetFold(name); want != nil && inMatch {
		r.Refuses(check.Syntax, key, name+" is not allowed within a Match block, which runs to the end of the file", "move it above the first Match line")
		return nil
	} else if want != nil {
		return want
	}
	instead := "correct the name, or remove the line"
	if keys.Get("client").GetFold(name) != nil {
		instead = "it is an option of the client: move it to /etc/ssh/ssh_config.d"
	}
	for _, scope := range [...]string{"global", "match"} {
		if nearest, found := spelling.Nearest(name, maps.Keys(keys.Get(scope).Keys)); found {
			instead = "did you mean " + check.Quote(nearest) + "?"
		}
	}
	r.Refuses(check.UnknownKey, key, check.Show(key)+" is a bad configuration option", instead)
	return nil
}

func checkSSHDValue(r *check.Reading, key, value source.Span, want *check.Shape) {
	name, text := key.String(), strings.Trim(value.String(), `"`)
	switch choices := want.Choices(); {
	case want.Kind == "obsolete":
		r.Suspects(check.Obsolete, key, name+" is a deprecated option", "sshd logs a notice and ignores it", "remove the line")
	case want.Kind == "ignored":
	case text == "":
		r.Refuses(check.Missing, key, name+" has no argument", "give it a value, or remove the line")
	case choices != "" && !choices.HasFold(text):
		r.Refuses(check.BadValue, value, check.Show(value)+" is not a valid value of "+name, check.Suggest(choices, text))
	case want.Kind == "int" && !check.IsDigits(text), strings.EqualFold(name, "Port") && !isPort(text):
		r.Refuses(check.BadValue, value, check.Show(value)+" is not a valid number for "+name, "write one number")
	case want.Kind == "time" && (strings.Trim(text, "0123456789sSmMhHdDwW") != "" || !check.IsDigits(text[:1])):
		r.Refuses(check.BadValue, value, check.Show(value)+" is not a valid time for "+name, "write seconds, or a form such as 5m")
	case want.Kind == "algorithms":
		checkSSHAlgorithms(r, name, value)
	case check.HasAnyPrefix(strings.ToLower(name), "allowusers allowgroups denyusers denygroups") && strings.Contains(text, ",") && !strings.Contains(text, "@"):
		r.Suspects(check.BadValue, value, name+" is split at spaces and not commas", check.Show(value)+" does not match the accounts that it lists", "separate the names with spaces")
	case strings.EqualFold(name, "Match"):
		criterion, _, _ := strings.Cut(strings.Fields(text + " .")[0], "=")
		if !sshdCriteria.HasFold(criterion) {
			r.Refuses(check.BadValue, value, check.Quote(criterion)+" is not a Match criterion", check.Suggest(sshdCriteria, criterion))
		}
	}
}

const sshdCriteria table.Words = "All User Group Host LocalAddress LocalPort RDomain Address Version Invalid-User"

func isPort(s string) bool { return check.IsDigits(s) && (len(s) < 5 || len(s) == 5 && s <= "65535") }

func checkSSHAlgorithms(r *check.Reading, name string, value source.Span) {
	text := strings.Trim(value.String(), `"`)
	if strings.ContainsAny(text, " \t") {
		r.Refuses(check.BadValue, value, "the list of "+name+" has a space in it", "separate the names with commas alone")
		return
	}
	known := sshdKeys().Get("algorithms").GetFold(name)
	if known == nil || text[0] == '-' {
		return
	}
	for algorithm := range strings.SplitSeq(strings.TrimLeft(text, "+^"), ",") {
		if algorithm == "" || known.Get(algorithm) != nil || strings.ContainsAny(algorithm, "*?") {
			continue
		}
		instead, sure := known.Advise(known, algorithm)
		r.Refuses(check.BadValue, value, check.Quote(algorithm)+" in "+name+" is not an algorithm that OpenSSH supports", instead).Fatal = sure ||
			check.HasAnyPrefix(algorithm, "arcfour blowfish cast128 hmac-ripemd160")
	}
}

// checkStockOverride looks for a setting that loses to what the OS ships.
func checkStockOverride(r *check.Reading, key, value source.Span) {
	const firstStockDropIn = "40-"
	switch name := strings.ToLower(key.String()); {
	case name == "passwordauthentication" && value.String() == "yes" && r.Path != sshdConfig && r.Name() > firstStockDropIn+"~":
		reach := r.OnlyOn("rhcos fcos")
		if reach.Extent != target.Nowhere && !replacesStockDropIn(r) {
			r.Suspects(check.NoEffect, key, "a stock drop-in that sorts earlier sets PasswordAuthentication no", "sshd keeps the first value, and refuses passwords",
				"give the file a name that sorts first, such as 20-enable-passwords.conf").Reach = reach
		}
	case name == "port" && value.String() != "22" && !r.Node.Uses("sshd.socket", r.Path):
		r.Suspects(check.NoEffect, key, "sshd is started by sshd.socket, which chooses the Port", "it still listens on port 22",
			"set ListenStream= in a drop-in for sshd.socket").Reach = r.OnlyOn("flatcar")
	}
}

// checkStockSSHD looks at an sshd_config that replaces the one of the OS.
func checkStockSSHD(r *check.Reading, set map[string]source.Span) {
	for _, key := range [...]string{"include", "authorizedkeyscommand"} {
		if _, found := set[key]; found {
			return
		}
	}
	if strings.Contains(set["authorizedkeysfile"].String(), "authorized_keys.d") {
		return
	}
	reach := r.OnlyOn("fcos")
	if all := r.Node.Target(); all.OpenShift {
		reach = all.OnRelease(func(release target.Release) bool { return release.Facts().RHEL >= 9 })
	}
	if reach.Extent != target.Nowhere {
		r.Suspects(check.DropsStock, r.End(), "the file replaces the stock one, and has no Include for sshd_config.d",
			"sshd does not look in ~/.ssh/authorized_keys.d, where the keys of core are, and key logins fail",
			"add Include /etc/ssh/sshd_config.d/*.conf as the first line, or deliver a drop-in there instead").Reach = reach
	}
}
