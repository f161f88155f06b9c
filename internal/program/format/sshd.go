package format

import (
	"maps"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

var sshdKeys = lazyShape("sshd")

func sshd() format {
	return format{program: "sshd", refusal: "sshd will not start, and nobody can log in over SSH", fatal: true, read: readSSHD}
}

const sshdConfig = "/etc/ssh/sshd_config"

func readSSHD(r *reading) {
	if r.Path != sshdConfig && r.lacksSSHDropIns() {
		return
	}
	inMatch, seen := false, map[string]source.Span{}
	for line := range r.lines("#") {
		end := strings.IndexAny(line.String()+" ", " \t=")
		key := line.Slice(0, end)
		value := line.Slice(len(line.String())-len(strings.TrimLeft(line.String()[end:], " \t=")), line.End-line.Start)
		value, _, _ = cut(value, " #")
		name := strings.ToLower(key.String())
		want := sshdKeyword(r, key, inMatch)
		if want == nil {
			continue
		}
		checkSSHDValue(r, key, value, want)
		if first, again := seen[name]; !again && !inMatch {
			seen[name] = value
			checkStockOverride(r, key, value)
		} else if !inMatch && want.kind != "repeats" && !strings.EqualFold(first.String(), value.String()) {
			r.suspects(NoEffect, line, key.String()+" was already set to "+show(first), "sshd keeps the first value, and ignores this one", "keep one of the two lines")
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
func (r *reading) lacksSSHDropIns() bool {
	reach := r.onRHEL8()
	return reach.Extent == target.Surely && !r.node.Mentions("sshd_config.d/*", r.Path) &&
		r.neverRead("the sshd_config of RHEL 8 has no Include for sshd_config.d", "put the settings in "+sshdConfig, reach)
}

// sshdKeyword returns what a keyword takes, or records why it cannot stand here.
func sshdKeyword(r *reading, key source.Span, inMatch bool) *shape {
	keys, name := sshdKeys(), key.String()
	if want := keys.get("match").getFold(name); want != nil {
		return want
	}
	if want := keys.get("global").getFold(name); want != nil && inMatch {
		r.refuses(Syntax, key, name+" is not allowed within a Match block, which runs to the end of the file", "move it above the first Match line")
		return nil
	} else if want != nil {
		return want
	}
	instead := "correct the name, or remove the line"
	if keys.get("client").getFold(name) != nil {
		instead = "it is an option of the client: move it to /etc/ssh/ssh_config.d"
	}
	for _, scope := range [...]string{"global", "match"} {
		if nearest, found := spelling.Nearest(name, maps.Keys(keys.get(scope).keys)); found {
			instead = "did you mean " + quote(nearest) + "?"
		}
	}
	r.refuses(UnknownKey, key, show(key)+" is a bad configuration option", instead)
	return nil
}

func checkSSHDValue(r *reading, key, value source.Span, want *shape) {
	name, text := key.String(), strings.Trim(value.String(), `"`)
	switch choices := want.choices(); {
	case want.kind == "obsolete":
		r.suspects(Obsolete, key, name+" is a deprecated option", "sshd logs a notice and ignores it", "remove the line")
	case want.kind == "ignored":
	case text == "":
		r.refuses(Missing, key, name+" has no argument", "give it a value, or remove the line")
	case choices != "" && !choices.hasFold(text):
		r.refuses(BadValue, value, show(value)+" is not a valid value of "+name, choices.suggest(text))
	case want.kind == "int" && !isDigits(text), strings.EqualFold(name, "Port") && !isPort(text):
		r.refuses(BadValue, value, show(value)+" is not a valid number for "+name, "write one number")
	case want.kind == "time" && (strings.Trim(text, "0123456789sSmMhHdDwW") != "" || !isDigits(text[:1])):
		r.refuses(BadValue, value, show(value)+" is not a valid time for "+name, "write seconds, or a form such as 5m")
	case want.kind == "algorithms":
		checkSSHAlgorithms(r, name, value)
	case hasAnyPrefix(strings.ToLower(name), "allowusers allowgroups denyusers denygroups") && strings.Contains(text, ",") && !strings.Contains(text, "@"):
		r.suspects(BadValue, value, name+" is split at spaces and not commas", show(value)+" does not match the accounts that it lists", "separate the names with spaces")
	case strings.EqualFold(name, "Match"):
		criterion, _, _ := strings.Cut(strings.Fields(text + " .")[0], "=")
		if !sshdCriteria.hasFold(criterion) {
			r.refuses(BadValue, value, quote(criterion)+" is not a Match criterion", sshdCriteria.suggest(criterion))
		}
	}
}

const sshdCriteria names = "All User Group Host LocalAddress LocalPort RDomain Address Version Invalid-User"

func isPort(s string) bool { return isDigits(s) && (len(s) < 5 || len(s) == 5 && s <= "65535") }

func checkSSHAlgorithms(r *reading, name string, value source.Span) {
	text := strings.Trim(value.String(), `"`)
	if strings.ContainsAny(text, " \t") {
		r.refuses(BadValue, value, "the list of "+name+" has a space in it", "separate the names with commas alone")
		return
	}
	known := sshdKeys().get("algorithms").getFold(name)
	if known == nil || text[0] == '-' {
		return
	}
	for algorithm := range strings.SplitSeq(strings.TrimLeft(text, "+^"), ",") {
		if algorithm == "" || known.get(algorithm) != nil || strings.ContainsAny(algorithm, "*?") {
			continue
		}
		instead, sure := known.advise(known, algorithm)
		r.refuses(BadValue, value, quote(algorithm)+" in "+name+" is not an algorithm that OpenSSH supports", instead).Fatal = sure ||
			hasAnyPrefix(algorithm, "arcfour blowfish cast128 hmac-ripemd160")
	}
}

// checkStockOverride looks for a setting that loses to what the OS ships.
func checkStockOverride(r *reading, key, value source.Span) {
	const firstStockDropIn = "40-"
	switch name := strings.ToLower(key.String()); {
	case name == "passwordauthentication" && value.String() == "yes" && r.Path != sshdConfig && r.name() > firstStockDropIn+"~":
		if reach := r.onlyOn("rhcos fcos"); reach.Extent != target.Nowhere && !r.node.Mentions("sshd_config.d/"+firstStockDropIn, r.Path) {
			r.suspects(NoEffect, key, "a stock drop-in that sorts earlier sets PasswordAuthentication no", "sshd keeps the first value, and refuses passwords",
				"give the file a name that sorts first, such as 20-enable-passwords.conf").Reach = reach
		}
	case name == "port" && value.String() != "22" && !r.node.Mentions("sshd.socket", r.Path):
		r.suspects(NoEffect, key, "sshd is started by sshd.socket, which chooses the Port", "it still listens on port 22",
			"set ListenStream= in a drop-in for sshd.socket").Reach = r.onlyOn("flatcar")
	}
}

// checkStockSSHD looks at an sshd_config that replaces the one of the OS.
func checkStockSSHD(r *reading, set map[string]source.Span) {
	for _, key := range [...]string{"include", "authorizedkeyscommand"} {
		if _, found := set[key]; found {
			return
		}
	}
	if strings.Contains(set["authorizedkeysfile"].String(), "authorized_keys.d") {
		return
	}
	reach := r.onlyOn("fcos")
	if all := r.node.Target(); all.OpenShift {
		reach = all.OnRelease(func(release target.Release) bool { return release.Facts().RHEL >= 9 })
	}
	if reach.Extent != target.Nowhere {
		r.suspects(DropsStock, r.end(), "the file replaces the stock one, and has no Include for sshd_config.d",
			"sshd does not look in ~/.ssh/authorized_keys.d, where the keys of core are, and key logins fail",
			"add Include /etc/ssh/sshd_config.d/*.conf as the first line, or deliver a drop-in there instead").Reach = reach
	}
}
