package format

import "strings"

var networkManagerKeys = lazyShape("networkmanager")

func networkManagerConf() format {
	return format{program: "NetworkManager", refusal: "NetworkManager will not start, and the node has no network", fatal: true, read: readNetworkManagerConf}
}

func readNetworkManagerConf(r *reading) {
	sections, _ := readINI(r, "#", false)
	for _, s := range sections {
		name := s.name.String()
		if hasAnyPrefix(name, "connection device global-dns-domain- .") && name != "connectivity" {
			continue
		}
		in := knownSection(r.skips, networkManagerKeys(), s.name)
		if in == nil {
			continue
		}
		for _, entry := range s.settings {
			key := entry.key.Slice(0, len(strings.TrimRight(entry.key.String(), "+-")))
			want := knownKey(r.skips, networkManagerKeys(), in, s.name, key)
			if value := entry.value.String(); want != nil && value != "" && want.choices() != "" && !want.choices().hasFold(value) {
				r.skips(BadValue, entry.value, show(entry.value)+" is not a valid value of "+key.String(), want.choices().suggest(value))
			}
		}
	}
}
