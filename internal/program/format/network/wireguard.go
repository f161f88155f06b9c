package network

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

var wireGuardKeys = check.LazyShape(tables, "wireguard")

func wireGuard() check.Format {
	return check.Format{
		Program: "wg-quick",
		Refusal: "wg-quick fails, and the tunnel does not come up",
		Outcome: fault.Fails,
		Read:    readWireGuard,
	}
}

func readWireGuard(r *check.Reading) {
	sections, _ := check.ReadINI(r, "#", true)
	// wg-quick takes names in any letter case, so KnownSection and KnownKey only word the fault.
	for _, section := range sections {
		keys := wireGuardKeys().GetFold(section.Name.String())
		if keys == nil {
			check.KnownSection(r.Refuses, wireGuardKeys(), section.Name)
			continue
		}
		for _, setting := range section.Settings {
			if keys.GetFold(setting.Key.String()) == nil {
				check.KnownKey(r.Refuses, wireGuardKeys(), keys, section.Name, setting.Key)
			}
		}
	}
}
