package network

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

var networkManagerKeys = check.LazyShape(tables, "networkmanager")

func networkManagerConf() check.Format {
	return check.Format{Program: "NetworkManager", Refusal: "NetworkManager will not start, and the node has no network", Fatal: true, Read: readNetworkManagerConf}
}

func readNetworkManagerConf(r *check.Reading) {
	sections, _ := check.ReadINI(r, "#", false)
	for _, s := range sections {
		name := s.Name.String()
		if check.HasAnyPrefix(name, "connection device global-dns-domain- .") && name != "connectivity" {
			continue
		}
		in := check.KnownSection(r.Skips, networkManagerKeys(), s.Name)
		if in == nil {
			continue
		}
		for _, entry := range s.Settings {
			key := entry.Key.Slice(0, len(strings.TrimRight(entry.Key.String(), "+-")))
			want := check.KnownKey(r.Skips, networkManagerKeys(), in, s.Name, key)
			if value := entry.Value.String(); want != nil && value != "" && want.Choices() != "" && !want.Choices().HasFold(value) {
				r.Skips(check.BadValue, entry.Value, check.Show(entry.Value)+" is not a valid value of "+key.String(), check.Suggest(want.Choices(), value))
			}
		}
	}
}
