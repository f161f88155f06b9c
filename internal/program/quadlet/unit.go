package quadlet

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// unit is a Quadlet file on its way to being a service.
type unit struct {
	*run
	main *document
	// name is that of the file, and kind its section.
	name, kind string
	files      []File
	// input is the file with its drop-ins.
	input, service unitFile
	slips          []slip

	refused, hasSlip bool
	// isPartial is set if some of its lines cannot be known, and lostDropIn if a drop-in does not parse.
	isPartial, lostDropIn bool

	// serviceName has no suffix.
	serviceName string
	// resource is podman's name for what the service makes. Its value is empty until that is known.
	resource source.Word
	// members are the services that a pod starts.
	members []string
	links   []Link
	aliases []systemd.Name
}

func (u *unit) serviceFile() string { return u.serviceName + ".service" }

func (u *unit) stem() string { return strings.TrimSuffix(u.name, path.Ext(u.name)) }

// chooseNames works out the names that other files may need before this one is converted.
func (u *unit) chooseNames() {
	stem, suffix := u.stem(), "-"+strings.ToLower(u.kind)
	prefix, isTemplate := strings.CutSuffix(stem, "@")
	switch chosen := u.get("ServiceName"); {
	case chosen.isSet():
		u.serviceName = chosen.Value
		u.checkServiceName(chosen)
	case lists.Get("plain-names").Has(u.kind):
		u.serviceName = stem
	case isTemplate && u.writes(namesTemplateResources):
		u.serviceName = prefix + suffix + "@"
	default:
		u.serviceName = stem + suffix
	}
	switch u.kind {
	case "Container":
		if name := strings.ReplaceAll(u.containerName().Value, "%N", u.serviceName); !strings.Contains(name, "%") {
			u.resource = own(name)
		}
	case "Pod":
		u.resource = u.resourceName("PodName")
	case "Build":
		if tags := u.each("ImageTag"); len(tags) > 0 {
			u.resource = tags[0].Word
		}
	}
}

func (u *unit) checkServiceName(chosen value) {
	if stem, hasSuffix := strings.CutSuffix(chosen.Value, ".service"); hasSuffix {
		u.suspect(check.BadValue, chosen.Span(), "Quadlet adds .service to ServiceName=",
			"the unit is called "+say.Value(u.serviceFile()), "write ServiceName="+say.Value(stem))
	}
}

// resourceName returns the name that a key gives, or else the one that comes from the file's.
func (u *unit) resourceName(key string) source.Word {
	if given := u.get(key); given.Value != "" {
		return given.Word
	}
	name := "systemd-" + u.stem()
	if u.kind != "Pod" && strings.Contains(u.name, "@") && u.writes(namesTemplateResources) {
		name = name[:len(name)-1] + "-%i"
	}
	return own(name)
}

func (u *unit) convert() {
	u.copySections()
	u.translateDependencies()
	u.awaitNetwork()
	u.service.add("Unit", "SourcePath", own(u.main.Path))
	u.service.add("Unit", "RequiresMountsFor", own("%t/containers"))
	u.checkRestart()
	u.checkServiceUser()
	switch u.kind {
	case "Container":
		u.convertContainer()
	case "Pod":
		u.convertPod()
	case "Kube":
		u.convertKube()
	case "Network":
		u.convertNetwork()
	case "Volume":
		u.convertVolume()
	case "Build":
		u.convertBuild()
	default:
		u.convertPull()
	}
	u.install()
}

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
		u.refuse(mode.Span(), say.Quote(mode.Value)+" is an invalid KillMode for Quadlet", "remove KillMode=, or write mixed or control-group")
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

// absolute resolves a path against the folder of the Quadlet file.
func (u *unit) absolute(name source.Word) source.Word {
	if path.IsAbs(name.Value) || startsWithSpecifier(name.Value) {
		return name
	}
	folder := path.Dir(u.main.Path)
	whole := path.Join(folder, name.Value)
	if rest := strings.TrimPrefix(name.Value, "./"); whole == folder+"/"+rest {
		return concat(as(name.Slice(0, len(name.Value)-len(rest)), folder+"/"), from(name, len(name.Value)-len(rest)))
	}
	return as(name, whole)
}

func startsWithSpecifier(text string) bool {
	return strings.HasPrefix(text, "%") && !strings.HasPrefix(text, "%%")
}
