package network

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func hosts() check.Format {
	return check.Format{Program: "the resolver", Refusal: "the names on the line do not resolve", Read: readHosts}
}

func readHosts(r *check.Reading) {
	hasLocalhost := false
	for line := range r.Lines("#") {
		checkHostsLine(r, line)
		hasLocalhost = hasLocalhost || slices.Contains(strings.Fields(check.Uncommented(line).String()), "localhost")
	}
	dropsLocalhost := !r.Appended && !hasLocalhost
	if dropsLocalhost && r.Node.Target().OpenShift && len(r.Faults) == 0 {
		r.Suspects(check.DropsStock, r.End(), "the file replaces the stock one, and has no entry for localhost",
			"pods on the host's network may not resolve localhost", "add 127.0.0.1 localhost and ::1 localhost")
	}
}

func checkHostsLine(r *check.Reading, line source.Span) {
	entry := check.Uncommented(line)
	words := check.Fields(entry)
	switch {
	case len(words) == 0:
	case !check.IsAddress(words[0].String()):
		r.Refuses(check.Syntax, words[0], "the line starts with "+check.Show(words[0])+" and not an IP address",
			"write the address first, and then its names")
	case len(words) == 1:
		r.Skips(check.Missing, line, "the address "+check.Show(words[0])+" has no name", "add a name after it")
	case strings.ContainsAny(entry.String(), ",*"):
		r.Suspects(check.BadValue, line, "a name in "+check.Show(line)+" has a comma or a wildcard",
			"it matches no host", "list whole names, with spaces between")
	}
}

func hostname() check.Format {
	return check.Format{Program: "systemd", Refusal: "the node does not get this hostname", Read: readHostname}
}

func readHostname(r *check.Reading) {
	const longest = 64
	isInvalid := func(c rune) bool { return !check.IsAlphanumeric(c) && !strings.ContainsRune(".-?", c) }
	for line := range r.Lines("#") {
		switch {
		case strings.ContainsFunc(line.String(), isInvalid):
			r.Refuses(check.BadValue, line, check.Show(line)+" is not a valid hostname",
				"write the name alone, in letters, digits, hyphens and dots")
		case len(line.String()) > longest:
			r.Refuses(check.BadValue, line, check.Show(line)+" is longer than the 64 characters that a hostname may have",
				"use a shorter name")
		}
		// systemd reads only the first line.
		return
	}
}

func resolver() check.Format {
	return check.Format{
		Program: "the resolver",
		Refusal: "the resolver ignores the line",
		KeepsCR: true,
		Read:    readResolver,
	}
}

func readResolver(r *check.Reading) {
	keywords := lists.Get("resolver.keywords")
	servers := 0
	for line := range r.Lines("#;") {
		words := check.Fields(line)
		check.OneOf(r.Refuses, check.UnknownKey, words[0], keywords, "a keyword of resolv.conf")
		if words[0].String() == "nameserver" {
			servers++
			checkNameserver(r, line, words[1:], servers)
		}
	}
}

// checkNameserver checks a nameserver line. The first has the number 1.
func checkNameserver(r *check.Reading, line source.Span, addresses []source.Span, number int) {
	const layout = "write nameserver ADDRESS, once for each server"
	const maxServers = 3
	switch {
	case len(addresses) == 0 || !check.IsAddress(addresses[0].String()):
		r.Refuses(check.BadValue, line, check.Show(line)+" does not give one IP address", layout)
	case len(addresses) > 1 && check.IsAddress(addresses[1].String()):
		r.Skips(check.NoEffect, addresses[1], check.Show(addresses[1])+" is a second address on a nameserver line", layout)
	case number == maxServers+1:
		r.Skips(check.NoEffect, line, "this is the fourth nameserver, and only three are used", "keep three")
	}
}
