package format

import "strings"

func hosts() format {
	return format{program: "the resolver", refusal: "the names on the line do not resolve", read: readHosts}
}

func hostname() format {
	return format{program: "systemd", refusal: "the node does not get this hostname", read: readHostname}
}

func resolver() format {
	return format{program: "the resolver", refusal: "the resolver ignores the line", keepsCR: true, read: readResolver}
}

func readHosts(r *reading) {
	for line := range r.lines("#") {
		switch words := fields(uncommented(line)); {
		case len(words) == 0:
		case !isAddress(words[0].String()):
			r.refuses(Syntax, words[0], "the line starts with "+show(words[0])+" and not an IP address", "write the address first, and then its names")
		case len(words) == 1:
			r.skips(Missing, line, "the address "+show(words[0])+" has no name", "add a name after it")
		case strings.ContainsAny(uncommented(line).String(), ",*"):
			r.suspects(BadValue, line, "a name in "+show(line)+" has a comma or a wildcard", "it matches no host", "list whole names, with spaces between")
		}
	}
	if set := r.node.Target(); set.OpenShift && !r.Appended && !strings.Contains(r.Text.Data, "localhost") && len(r.problems) == 0 {
		r.suspects(DropsStock, r.end(), "the file replaces the stock one, and has no entry for localhost",
			"pods on the host's network may not resolve localhost", "add 127.0.0.1 localhost and ::1 localhost")
	}
}

func readHostname(r *reading) {
	const longest = 64
	for line := range r.lines("#") {
		switch name := line.String(); {
		case strings.ContainsFunc(name, func(c rune) bool { return !isAlphanumeric(c) && !strings.ContainsRune(".-?", c) }):
			r.refuses(BadValue, line, show(line)+" is not a valid hostname", "write the name alone, in letters, digits, hyphens and dots")
		case len(name) > longest:
			r.refuses(BadValue, line, show(line)+" is longer than the 64 characters that a hostname may have", "use a shorter name")
		}
		return
	}
}

func isAlphanumeric(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func readResolver(r *reading) {
	const maxServers = 3
	servers := 0
	for line := range r.lines("#;") {
		words := fields(line)
		if !oneOf(r.refuses, UnknownKey, words[0], "nameserver search domain options sortlist", "a keyword of resolv.conf") || words[0].String() != "nameserver" {
			continue
		}
		switch servers++; {
		case len(words) < 2 || !isAddress(words[1].String()):
			r.refuses(BadValue, line, show(line)+" does not give one IP address", "write nameserver ADDRESS, once for each server")
		case len(words) > 2 && isAddress(words[2].String()):
			r.skips(NoEffect, words[2], show(words[2])+" is a second address on a nameserver line", "write nameserver ADDRESS, once for each server")
		case servers == maxServers+1:
			r.skips(NoEffect, line, "this is the fourth nameserver, and only three are used", "keep three")
		}
	}
}
