package network

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

var networkManagerKeys = check.LazyKeys(tables, "networkmanager")

func networkManagerConf() check.Format {
	return check.Format{
		Program: "NetworkManager",
		Refusal: "NetworkManager will not start, and the node has no network",
		Outcome: fault.Fails,
		Read:    readNetworkManagerConf,
	}
}

func readNetworkManagerConf(r *check.Reading) {
	sections, _ := check.ReadINI(r, "#", false)
	for _, section := range sections {
		if !check.HasAnyPrefix(section.Name.String(), lists.Get("networkmanager.unchecked-sections")) {
			checkNetworkManagerSection(r, section)
		}
	}
}

func checkNetworkManagerSection(r *check.Reading, section check.Section) {
	lookup := check.Lookup{Keys: networkManagerKeys()}
	if !lookup.Section(r, r.Skips, section.Name) {
		return
	}
	for _, setting := range section.Settings {
		// KEY+= and KEY-= change a list.
		name := strings.TrimRight(setting.Key.String(), "+-")
		want := lookup.Key(r, r.Skips, section.Name.String(), setting.Key.Slice(0, len(name)))
		if want == nil {
			continue
		}
		value := setting.Value.String()
		choices := want.Choices()
		if value != "" && choices != "" && !choices.HasFold(value) {
			r.Skips(check.BadValue, setting.Value, say.Quote(value)+" is not a valid value of "+name,
				check.Suggest(choices, value))
		}
	}
}
