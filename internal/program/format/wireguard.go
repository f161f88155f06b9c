package format

import "strings"

var wireGuardKeys = lazyShape("wireguard")

func wireGuard() format {
	return format{program: "wg-quick", refusal: "wg-quick fails, and the tunnel does not come up", fatal: true, read: readWireGuard}
}

func readWireGuard(r *reading) {
	sections, _ := readINI(r, "#", true)
	for _, s := range sections {
		in := wireGuardKeys().getFold(s.name.String())
		if in == nil {
			knownSection(r.refuses, wireGuardKeys(), s.name)
			continue
		}
		for _, entry := range s.settings {
			if in.getFold(entry.key.String()) == nil {
				knownKey(r.refuses, wireGuardKeys(), in, s.name, entry.key)
			} else if strings.HasSuffix(strings.ToLower(entry.key.String()), "key") {
				entry.value.Conceal()
			}
		}
	}
}
