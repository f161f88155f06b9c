package network

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

var wireGuardKeys = check.LazyKeys(tables, "wireguard")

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
	lookup := check.Lookup{Keys: wireGuardKeys(), AnyCase: true, Complete: true}
	for _, section := range sections {
		if !lookup.Section(r, r.Refuses, section.Name) {
			continue
		}
		for _, setting := range section.Settings {
			lookup.Key(r, r.Refuses, section.Name.String(), setting.Key)
		}
	}
}
