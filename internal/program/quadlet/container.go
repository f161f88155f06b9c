package quadlet

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const (
	idFile          = "--cidfile=%t/%N.cid"
	autoUpdateLabel = "io.containers.autoupdate"
)

func (u *unit) containerName() source.Word {
	switch given := u.get("ContainerName"); {
	case given.Value != "":
		return given.Word
	case !strings.Contains(u.name, "@"):
		return own("systemd-%N")
	case u.writes(namesInstances):
		return own("systemd-%p_%i")
	}
	return own("systemd-%P_%I")
}

// container returns the word by which the commands that stop and reload the container find it.
func (u *unit) container() source.Word {
	if u.writes(refersByName) {
		return own(u.containerName().Value)
	}
	return own(idFile)
}

func (u *unit) convertContainer() {
	image, rootfs := u.get("Image"), u.get("Rootfs")
	switch {
	case image.Value == "" && rootfs.Value == "":
		u.lacksRequired("Image")
	case image.Value != "" && rootfs.Value != "":
		u.refuse(rootfs.key.Span(), "Rootfs= cannot be used beside Image=", "remove one of them")
	}
	update := u.autoUpdate(image)
	image = u.image(image)
	notifies := u.runsContainers()
	u.service.add("Service", "Delegate", own("yes"))
	remove := u.podman("rm", "-v", "-f", "-i").word(u.container())
	remove.into("ExecStop")
	remove.argv[0] = own("-" + remove.argv[0].Value)
	remove.into("ExecStopPost")
	u.reload()

	c := u.podman("run")
	c.identity()
	c.runtime()
	c.plain(lastValue, eachValue, onOrOff)
	c.checkTmpfs()
	c.networks()
	if notifies {
		c.notify()
	}
	c.security()
	c.user()
	c.userNamespace()
	c.volumes()
	if update.Value != "" {
		c.option("--label", update.after(autoUpdateLabel+"="))
	}
	c.exposedPorts()
	c.publishedPorts()
	c.plain(eachPair)
	c.files()
	c.health()
	c.pod()
	c.podmanArgs()
	if rootfs.Value != "" {
		c.option("--rootfs", rootfs)
	} else {
		c.values(image)
	}
	c.values(u.lastWords("Exec")...).into("ExecStart")
}

func (u *unit) reload() {
	signal, words := u.get("ReloadSignal"), u.lastWords("ReloadCmd")
	switch {
	case signal.Value != "" && len(words) > 0:
		u.refuse(signal.key.Span(), "ReloadSignal= cannot be used beside ReloadCmd=", "remove one of them")
	case len(words) > 0:
		u.podman("exec").word(u.container()).values(words...).into("ExecReload")
	case signal.Value != "" && u.writes(refersByName):
		u.podman("kill", "--signal").values(signal).word(u.container()).into("ExecReload")
	case signal.Value != "":
		u.podman("kill", idFile, "--signal").values(signal).into("ExecReload")
	}
}

func (c *command) identity() {
	if c.writes(separatesValues) {
		c.fixed("--name").word(c.containerName())
	} else {
		c.word(prefixed("--name=", c.containerName()))
	}
	if !c.writes(refersByName) {
		c.fixed(idFile)
	}
	c.fixed("--replace", "--rm")
}

func (c *command) logging() {
	c.option("--log-driver", c.get("LogDriver"))
	c.option("--log-opt", c.words("LogOpt", asList)...)
}

func (c *command) runtime() {
	c.logging()
	if mode := c.get("CgroupsMode"); mode.Value != "" {
		c.option("--cgroups", mode)
	} else {
		c.fixed("--cgroups=split")
	}
	if entrypoint := c.get("Entrypoint"); entrypoint.isSet() && c.writes(passesEmptyEntrypoint) {
		c.values(entrypoint.after("--entrypoint="))
	} else {
		c.optionIfGiven("--entrypoint", "Entrypoint")
	}
}

func (c *command) notify() {
	switch notify := c.get("Notify"); {
	case strings.EqualFold(notify.Value, "healthy"):
		c.word(as(notify.Word, "--sdnotify=healthy"))
	case c.isTrue("Notify", false):
		c.word(as(notify.Word, "--sdnotify=container"))
	default:
		c.fixed("--sdnotify=conmon")
	}
	c.fixed("-d")
}

func (c *command) security() {
	const option = "--security-opt"
	switchOn := func(key string, words ...string) {
		if c.isTrue(key, false) {
			c.flag(c.get(key), words...)
		}
	}
	give := func(key, prefix string) {
		if v := c.get(key); v.Value != "" {
			c.option(option, v.after(prefix))
		}
	}
	label := "label="
	if !c.writes(separatesValues) {
		label = "label:"
	}
	switchOn("NoNewPrivileges", option+"=no-new-privileges")
	switchOn("SecurityLabelDisable", option, label+"disable")
	switchOn("SecurityLabelNested", option, label+"nested")
	give("SecurityLabelType", "label=type:")
	give("SecurityLabelFileType", "label=filetype:")
	give("SecurityLabelLevel", "label=level:")
	give("AppArmor", "apparmor=")
	for _, device := range c.words("AddDevice", asList) {
		// Quadlet leaves an optional device out if the node lacks it, so that is no fault of the user's.
		if name, isOptional := strings.CutPrefix(device.Value, "-"); isOptional {
			device = value{own(name), own("AddDevice")}
		}
		c.option("--device", device)
	}
	if profile := c.get("SeccompProfile"); profile.isSet() {
		c.option(option, profile.after("seccomp="))
	}
	c.option("--cap-drop", lowered(c.words("DropCapability", asList))...)
	c.option("--cap-add", lowered(c.words("AddCapability", asList))...)
	c.option("--sysctl", c.words("Sysctl", asList)...)
	c.boolOption("--read-only", "ReadOnly")
	if !c.isTrue("ReadOnly", false) {
		switchOn("VolatileTmp", "--tmpfs", "/tmp:rw,size=512M,mode=1777")
	}
}

func lowered(values []value) []value {
	for i, v := range values {
		values[i].Word = as(v.Word, strings.ToLower(v.Value))
	}
	return values
}

// files adds what is masked in the container, and the files that it gets.
func (c *command) files() {
	c.option("--security-opt", allAfter("mask=", c.words("Mask", asCommand))...)
	c.option("--security-opt", allAfter("unmask=", c.words("Unmask", asCommand))...)
	for _, file := range c.words("EnvironmentFile", asCommand) {
		if strings.HasPrefix(file.Value, "-/") || strings.HasPrefix(file.Value, "-%") {
			f := c.suspect(check.BadValue, file.Span(), "in [Container], a - does not make EnvironmentFile= optional",
				"Quadlet takes it for a relative path, and podman fails to open that", "remove the -")
			f.Outcome = fault.Fails
			c.fixed("--env-file", c.absolute(file.Word).Value)
			continue
		}
		if strings.HasPrefix(file.Value, "~/") {
			c.suspect(check.BadValue, file.Span(), "nothing expands the ~ in EnvironmentFile=",
				"Quadlet takes it for a relative path, and podman fails to open that", "write %h").Outcome = fault.Fails
		}
		c.option("--env-file", file.with(c.absolute(file.Word)))
	}
	c.option("--secret", c.words("Secret", asCommand)...)
	c.mounts()
}

func (c *command) health() {
	for item := range lists.Get("health").All() {
		key, option, _ := strings.Cut(item, "=")
		c.optionIfGiven("--health-"+option, key)
	}
}

func (c *command) checkTmpfs() {
	for _, tmpfs := range c.each("Tmpfs") {
		if strings.Count(tmpfs.Value, ":") > 1 && !c.does(passesTmpfs) {
			c.refuse(tmpfs.Span(), say.Quote(tmpfs.Value)+" is not a valid value of Tmpfs=",
				"write PATH:OPTIONS, with commas between the options")
		}
	}
}

// portRange is Quadlet's own test, which looks only at the end of a text.
var portRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d(/udp|/tcp)?$`) })

func (c *command) exposedPorts() {
	for _, port := range c.each("ExposeHostPort") {
		if !portRange().MatchString(strings.TrimSpace(port.Value)) {
			c.refuse(port.Span(), say.Quote(port.Value)+" is an invalid port for ExposeHostPort=",
				"write one port or range, as in 8080 or 50-59/udp")
		}
		c.option("--expose", port)
	}
}

func (c *command) publishedPorts() {
	for _, port := range c.each("PublishPort") {
		if !isPlainPort(port.Value) && !c.does(passesPorts) {
			c.refuse(port.Span(), say.Quote(port.Value)+" is an invalid port for PublishPort=",
				"write [[IP:]HOST_PORT:]CONTAINER_PORT in numbers")
		}
		c.option("--publish", port)
	}
}

// isPlainPort reports whether the versions that parsed PublishPort= themselves take a value.
func isPlainPort(port string) bool {
	if end := strings.IndexByte(port, ']'); strings.HasPrefix(port, "[") && end > 0 {
		port = "address" + port[end+1:]
	}
	parts := strings.Split(strings.TrimSpace(port), ":")
	isBad := func(part string) bool { return part != "" && !portRange().MatchString(part) }
	return len(parts) <= 3 && !slices.ContainsFunc(parts[max(len(parts)-2, 0):], isBad)
}

// autoUpdate returns the policy, and looks for a short name, which podman cannot look up in a registry.
func (u *unit) autoUpdate(image value) value {
	update := u.get("AutoUpdate")
	isPlain := image.Value != "" && kindOfName(image.Value) == "" && !strings.ContainsAny(image.Value, "%$") &&
		!template.Holds(image.Value)
	if update.Value != "registry" || !isPlain || imageref.Parse(image.Value).Host != "" {
		return update
	}
	f := u.suspect(check.BadValue, update.Span(), "AutoUpdate=registry needs a fully qualified image, and Image= is a short name",
		"podman refuses to create the container", "start the image with its registry, such as docker.io/")
	f.Outcome, f.Doubt = fault.Fails, fault.Unsure
	// A finding on the generated label would be an echo.
	return update.with(own(update.Value))
}
