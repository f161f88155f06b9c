package quadlet

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// This file has what Quadlet does to the sections that it copies.

// copySections starts the service as a copy, in which systemd passes over Quadlet's own sections.
func (u *unit) copySections() {
	for _, s := range u.input.sections {
		name := s.name
		isQuadlets := name.Value == u.kind || name.Value == commonSection && u.writes(allAwaitNetwork)
		if isQuadlets {
			name = own("X-" + name.Value)
		}
		copied := u.service.ensure(name)
		for _, e := range s.entries {
			// No rule on units has anything to say of what systemd does not read.
			e.isJudged = e.isJudged || !lists.Get("copied-sections").Has(name.Value)
			copied.entries = append(copied.entries, e)
		}
	}
}

// translateDependencies puts the name of its service in place of each Quadlet file in After= and the like.
func (u *unit) translateDependencies() {
	for key := range lists.Get("dependencies").All() {
		var names []source.Word
		for _, e := range u.service.all("Unit", key) {
			names = append(names, splitWords(e.value, asList).words...)
		}
		if !slices.ContainsFunc(names, namesFile) {
			continue
		}
		if !u.does(translatesDependencies) {
			u.checkUntranslated(key)
			continue
		}
		written := u.service.last("Unit", key).key
		for i, name := range names {
			if file := (value{name, written}); namesFile(name) {
				names[i] = u.refer(file).serviceFor(file)
			}
		}
		u.service.unset("Unit", key)
		u.service.add("Unit", key, join(names, " "))
	}
}

func namesFile(w source.Word) bool { return kindOfName(w.Value) != "" }

func (u *unit) checkUntranslated(key string) {
	entries := u.service.entries("Unit")
	for i, e := range entries {
		names := splitWords(e.value, asList).words
		if e.key.Value != key || !slices.ContainsFunc(names, namesFile) {
			continue
		}
		for j, name := range names {
			if !namesFile(name) {
				continue
			}
			hint := "write the name of its service"
			if other := u.byName[name.Value]; other != nil {
				hint = "write " + other.serviceFile()
			}
			u.suspect(check.BadValue, name.Span(), key+"= takes the name of a service, and not of the Quadlet file "+say.Quote(name.Value),
				"systemd ignores that dependency", hint+translatesDependencies.upgradeHint())
			// systemd's own complaint would be an echo.
			names[j] = own(name.Value)
		}
		entries[i].value = join(names, " ")
	}
}

func (u *unit) awaitNetwork() {
	awaited := "network-online.target"
	switch wanted := u.getIn(commonSection, "DefaultDependencies"); {
	case !u.writes(allAwaitNetwork):
		if !u.writes(pullsAwaitNetwork) || !lists.Get("pulling").Has(u.kind) {
			return
		}
	case wanted.isSet() && !u.boolean(wanted):
		return
	case u.User:
		awaited = "podman-user-wait-network-online.service"
	}
	u.service.prepend("Unit", "After", awaited)
	u.service.prepend("Unit", "Wants", awaited)
}

// checkRestart looks for the policies of podman and Compose, which people bring along.
func (u *unit) checkRestart() {
	e := u.service.last("Service", "Restart")
	policies := lists.Get("restart-policies")
	if e == nil || e.value.Value == "" || policies.Has(strings.TrimSpace(e.value.Value)) {
		return
	}
	e.isJudged = true
	u.suspect(check.BadValue, e.value.Span(), say.Quote(e.value.Value)+" is not a valid value of Restart=",
		"systemd ignores it, and never restarts the container", check.Suggest(policies, e.value.Value))
}

// checkOwnStart looks for an ExecStart= of the user's, beside which Quadlet writes its own.
func (u *unit) checkOwnStart() {
	starts := u.input.all("Service", "ExecStart")
	if kind := u.service.last("Service", "Type"); len(starts) == 0 || u.refused || strings.Trim(kind.value.Value, `"`) == "oneshot" {
		return
	}
	f := u.suspect(check.BadValue, starts[0].key.Span(), "Quadlet writes an ExecStart= of its own, after this one",
		"systemd refuses a service that has more than one", "remove it, or write ExecStartPre=; a container's command goes in Exec=")
	f.Outcome = fault.Fails
}

// checkServiceUser looks for the way of running a container without root that people try first.
func (u *unit) checkServiceUser() {
	user := u.getIn("Service", "User")
	if u.User || user.Value == "" || user.Value == "root" || user.Value == "0" {
		return
	}
	f := u.suspect(check.BadValue, user.key.Span(), "Quadlet does not support User= in [Service]",
		"podman runs without that user's session, which it needs for its files and cgroups",
		"deliver the file to that user's .config/containers/systemd; User= in [Container] sets the user inside the container")
	f.Outcome, f.Doubt = fault.Fails, fault.Unsure
}

// runsContainers sets up a service that stays as long as its containers run. It reports whether they notify systemd.
func (u *unit) runsContainers() (notifies bool) {
	u.service.add("Service", "Environment", own("PODMAN_SYSTEMD_UNIT=%n"))
	if mode := u.getIn("Service", "KillMode"); mode.isSet() && !lists.Get("kill-modes").Has(mode.Value) {
		u.refuse(mode.Span(), say.Quote(mode.Value)+" is an invalid KillMode for Quadlet",
			"remove KillMode=, or write mixed or control-group")
	}
	u.service.setDefault("KillMode", "mixed")
	kind := u.getIn("Service", "Type")
	if kind.isSet() && !lists.Get("service-types").Has(kind.Value) {
		u.refuse(kind.Span(), say.Quote(kind.Value)+" is an invalid service Type for Quadlet", "remove Type=, or write notify or oneshot")
	}
	if kind.Value != "oneshot" {
		u.service.set("Type", "notify")
		u.service.set("NotifyAccess", "all")
	}
	u.service.setDefault("SyslogIdentifier", "%N")
	return kind.Value != "oneshot"
}

// runsOnce sets up a service that makes something and ends.
func (u *unit) runsOnce() {
	set := u.service.setDefault
	if !u.writes(keepsOneshotSettings) {
		set = u.service.set
	}
	set("SyslogIdentifier", "%N")
	set("Type", "oneshot")
	if u.kind != "Build" || !u.writes(keepsOneshotSettings) {
		set("RemainAfterExit", "yes")
	}
}
