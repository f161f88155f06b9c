package quadlet

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// install makes the links that [Install] asks for, as a generated unit cannot be enabled.
func (u *unit) install() {
	for _, alias := range u.installWords("Alias") {
		u.aliases = append(u.aliases, systemd.Name(alias.Value))
	}
	installers := slices.Concat(u.installWords("WantedBy"), u.installWords("RequiredBy"))
	if upholders := u.installWords("UpheldBy"); len(upholders) > 0 && u.does(installsUpheldBy) {
		installers = append(installers, upholders...)
	} else if len(upholders) > 0 {
		u.suspect(check.NoEffect, upholders[0].key.Span(), "Quadlet makes no link for UpheldBy=",
			"that does not start the service", "write WantedBy="+installsUpheldBy.upgradeHint())
	}
	if u.User {
		u.checkUserTargets(installers)
	}
	name := systemd.Name(u.serviceFile())
	if name.IsTemplate() {
		instance := u.getIn("Install", "DefaultInstance")
		if !instance.isSet() {
			return
		}
		name = systemd.Name(name.Prefix() + "@" + instance.Value + ".service")
	}
	for _, by := range installers {
		if !strings.Contains(by.Value, "/") {
			u.links = append(u.links, Link{By: systemd.Name(by.Value), Unit: name})
		}
	}
}

func (u *unit) installWords(key string) (values []value) {
	for _, e := range u.input.all("Install", key) {
		for _, word := range splitWords(e.value, asList).words {
			values = append(values, value{word, e.key})
		}
	}
	return values
}

// checkUserTargets looks for a service that only the system's targets want.
func (u *unit) checkUserTargets(installers []value) {
	isUsers := func(by value) bool { return !systemd.Name(by.Value).IsSystemTarget() }
	if len(installers) == 0 || slices.ContainsFunc(installers, isUsers) {
		return
	}
	by := installers[0]
	u.report(by.Span().Text, fault.Fault{
		Code:    check.NoEffect,
		At:      by.Span(),
		Outcome: fault.Unintended,
		Message: "a user's systemd has no " + by.Value,
		Effect:  "the container does not start at boot",
		Hint:    "write " + by.setting() + "default.target",
	})
}
