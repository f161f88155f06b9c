package network

import (
	"github.com/bootvet/bootvet/internal/program/format/check"
)

var wireGuardKeys = check.LazyShape(tables, "wireguard")

func wireGuard() check.Format {
	return check.Format{Program: "wg-quick", Refusal: "wg-quick fails, and the tunnel does not come up", Fatal: true, Read: readWireGuard}
}

func readWireGuard(r *check.Reading) {
	sections, _ := check.ReadINI(r, "#", true)
	for _, s := range sections {
		in := wireGuardKeys().GetFold(s.Name.String())
		if in == nil {
			check.KnownSection(r.Refuses, wireGuardKeys(), s.Name)
			continue
		}
		for _, entry := range s.Settings {
			if in.GetFold(entry.Key.String()) == nil {
				check.KnownKey(r.Refuses, wireGuardKeys(), in, s.Name, entry.Key)
			}
		}
	}
}
