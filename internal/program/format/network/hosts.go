package network

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

func hosts() check.Format {
	return check.Format{Program: "the resolver", Refusal: "the names on the line do not resolve", Read: readHosts}
}

func hostname() check.Format {
	return check.Format{Program: "systemd", Refusal: "the node does not get this hostname", Read: readHostname}
}

func resolver() check.Format {
	return check.Format{Program: "the resolver", Refusal: "the resolver ignores the line", KeepsCR: true, Read: readResolver}
}

func readHosts(r *check.Reading) {
	for line := range r.Lines("#") {
		switch words := check.Fields(check.Uncommented(line)); {
		case len(words) == 0:
		case !check.IsAddress(words[0].String()):
			r.Refuses(check.Syntax, words[0], "the line starts with "+check.Show(words[0])+" and not an IP address", "write the address first, and then its names")
		case len(words) == 1:
			r.Skips(check.Missing, line, "the address "+check.Show(words[0])+" has no name", "add a name after it")
		case strings.ContainsAny(check.Uncommented(line).String(), ",*"):
			r.Suspects(check.BadValue, line, "a name in "+check.Show(line)+" has a comma or a wildcard", "it matches no host", "list whole names, with spaces between")
		}
	}
	if set := r.Node.Target(); set.OpenShift && !r.Appended && !strings.Contains(r.Text.Data, "localhost") && len(r.Problems) == 0 {
		r.Suspects(check.DropsStock, r.End(), "the file replaces the stock one, and has no entry for localhost",
			"pods on the host's network may not resolve localhost", "add 127.0.0.1 localhost and ::1 localhost")
	}
}

func readHostname(r *check.Reading) {
	const longest = 64
	for line := range r.Lines("#") {
		switch name := line.String(); {
		case strings.ContainsFunc(name, func(c rune) bool { return !check.IsAlphanumeric(c) && !strings.ContainsRune(".-?", c) }):
			r.Refuses(check.BadValue, line, check.Show(line)+" is not a valid hostname", "write the name alone, in letters, digits, hyphens and dots")
		case len(name) > longest:
			r.Refuses(check.BadValue, line, check.Show(line)+" is longer than the 64 characters that a hostname may have", "use a shorter name")
		}
		return
	}
}

func readResolver(r *check.Reading) {
	const maxServers = 3
	servers := 0
	for line := range r.Lines("#;") {
		words := check.Fields(line)
		if !check.OneOf(r.Refuses, check.UnknownKey, words[0], "nameserver search domain options sortlist", "a keyword of resolv.conf") || words[0].String() != "nameserver" {
			continue
		}
		switch servers++; {
		case len(words) < 2 || !check.IsAddress(words[1].String()):
			r.Refuses(check.BadValue, line, check.Show(line)+" does not give one IP address", "write nameserver ADDRESS, once for each server")
		case len(words) > 2 && check.IsAddress(words[2].String()):
			r.Skips(check.NoEffect, words[2], check.Show(words[2])+" is a second address on a nameserver line", "write nameserver ADDRESS, once for each server")
		case servers == maxServers+1:
			r.Skips(check.NoEffect, line, "this is the fourth nameserver, and only three are used", "keep three")
		}
	}
}
