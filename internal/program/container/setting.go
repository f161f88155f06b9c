package container

import (
	"encoding/json"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/linux"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// This file has the small grammars of single options. Each advice function returns what to write, or "" for a sound value.

// checkSetting judges each item of an option's value.
func (k *checker) checkSetting(o Option) {
	for _, item := range o.items() {
		if hint := k.advice(o.Name, item.Value); hint != "" && item.Value != "" {
			k.refusesValue(o, item, hint)
			return
		}
	}
}

func (k *checker) refusesValue(o Option, item source.Word, hint string) *fault.Fault {
	return k.refuses(BadValue, item, say.Quote(item.Value)+" is not a value of "+o.shown(), "", hint)
}

// misreads adds a fault in a value that the program takes, though not as it was meant.
func (k *checker) misreads(at source.Word, message, effect, hint string) *fault.Fault {
	f := fault.Fault{Code: BadValue, At: at.Span(), Outcome: fault.Unintended, Message: message, Effect: effect, Hint: hint}
	k.faults = append(k.faults, f)
	return &k.faults[len(k.faults)-1]
}

func (k *checker) advice(option, value string) string {
	switch option {
	case "--cap-add", "--cap-drop":
		return capabilityAdvice(value)
	case "--stop-signal":
		return unless(isSignal(value), "write a signal's name or number, such as SIGTERM")
	case "--ulimit":
		return ulimitAdvice(value)
	case "--dns":
		return unless(fits("ip", value) || value == "none", "write one IP address for each, with no port")
	case "--mac-address":
		_, err := net.ParseMAC(value)
		return unless(err == nil, "write six pairs of hexadecimal digits, with colons between them")
	case "--expose":
		ports, _, _ := strings.Cut(value, "/")
		_, problem := k.Tool.parseRange(ports)
		return unless(problem == "", "write the container's port or range alone; to map a port of the host, publish it")
	}
	if k.Tool != Podman {
		return ""
	}
	switch option {
	case "--add-host":
		names, address, _ := strings.Cut(value, ":")
		isAddress := address == "host-gateway" || address != "" && fits("ip", address)
		return unless(names != "" && isAddress, "write NAME:ADDRESS, with an IP address or host-gateway")
	case "--device":
		return unless(isDevice(value), "write /dev/NAME[:/dev/INSIDE][:rwm]")
	case "--log-opt", "--annotation":
		return unless(strings.Contains(value, "="), "write KEY=VALUE")
	case "--user":
		return unless(!strings.ContainsAny(value, " ,"), "write USER[:GROUP]")
	case "--retry-delay":
		return unless(fits("duration", value), "write "+wanted["duration"])
	case "--secret":
		return secretAdvice(value)
	case "--security-opt":
		return securityAdvice(value)
	case "--sysctl":
		return sysctlAdvice(value)
	case "--pid", "--uts", "--ipc", "--cgroupns", "--userns":
		return namespaceAdvice(option, value)
	case "--uidmap", "--gidmap":
		_, isSound := parseIDRanges(value)
		return unless(isSound, "write CONTAINER_ID:HOST_ID:AMOUNT in numbers")
	}
	return ""
}

func choose(written string, choices table.Words) string {
	return say.Choose(written, slices.Collect(choices.All()))
}

func unless(isSound bool, hint string) string {
	if isSound {
		return ""
	}
	return hint
}

func capabilityName(written string) string {
	return "CAP_" + strings.TrimPrefix(strings.ToUpper(written), "CAP_")
}

func capabilityAdvice(value string) string {
	name := capabilityName(value)
	if strings.EqualFold(value, "all") || linux.Capabilities().Has(name) {
		return ""
	}
	return say.Nearest(name, linux.Capabilities().All(), "write a name from capabilities(7), such as NET_ADMIN")
}

func isSignal(value string) bool {
	const last = 64
	value = strings.TrimPrefix(value, "-")
	if number, err := strconv.Atoi(value); err == nil {
		return number > 0 && number <= last
	}
	name := strings.TrimPrefix(strings.ToUpper(value), "SIG")
	if offset := strings.IndexAny(name, "+-"); offset > 0 && strings.HasPrefix(name, "RT") {
		name = name[:offset]
	}
	return linux.Signals().Has(name) || lists.Get("signal-aliases").Has(name)
}

func ulimitAdvice(value string) string {
	const form = "write NAME=SOFT[:HARD] in whole numbers, with -1 for no limit"
	name, limits, assigns := strings.Cut(strings.TrimPrefix(strings.ToLower(value), "rlimit_"), "=")
	if !assigns {
		return unless(value == "host", form)
	}
	if !lists.Get("ulimits").Has(name) {
		return choose(name, lists.Get("ulimits"))
	}
	first, second, hasHard := strings.Cut(limits, ":")
	if !hasHard {
		second = first
	}
	soft, softErr := strconv.ParseInt(first, 10, 64)
	hard, hardErr := strconv.ParseInt(second, 10, 64)
	if softErr != nil || hardErr != nil {
		return form
	}
	return unless(hard == -1 || soft != -1 && soft <= hard, "write the soft limit first, and no higher than the hard one")
}

func isDevice(value string) bool {
	// The name of a CDI device, as in nvidia.com/gpu=0:1, has a grammar of its own.
	if strings.Contains(value, "=") {
		return true
	}
	isMode := func(part string) bool { return part != "" && strings.Trim(part, "rwm") == "" }
	switch parts := strings.Split(value, ":"); len(parts) {
	case 1:
		return true
	case 2:
		return parts[1] == "" || path.IsAbs(parts[1]) || isMode(parts[1])
	case 3:
		return (parts[1] == "" || path.IsAbs(parts[1])) && isMode(parts[2])
	}
	return false
}

func secretAdvice(value string) string {
	const form = "write NAME[,type=env][,target=TARGET], with commas and no spaces"
	settings := strings.Split(value, ",")
	if len(settings) == 1 {
		return unless(!strings.ContainsAny(value, "=/"), form)
	}
	given := map[string]string{}
	if !strings.Contains(settings[0], "=") {
		given["source"], settings = settings[0], settings[1:]
	}
	for _, setting := range settings {
		key, text, assigns := strings.Cut(setting, "=")
		switch {
		case !assigns:
			return form
		case !lists.Get("secret-keys").Has(key):
			return choose(key, lists.Get("secret-keys"))
		}
		given[strings.ToLower(key)] = text
	}
	for key, base := range map[string]int{"uid": 10, "gid": 10, "mode": 8} {
		if _, err := strconv.ParseUint(given[key], base, 32); err != nil && given[key] != "" {
			return "write uid and gid as numbers, and mode in octal"
		}
	}
	switch given["type"] {
	case "env":
		if given["uid"]+given["gid"]+given["mode"] != "" {
			return "remove uid, gid and mode, which only a mounted secret has"
		}
	case "", "mount":
	default:
		return "write type=mount or type=env"
	}
	return unless(given["source"] != "", form)
}

func securityAdvice(value string) string {
	key, setting, hasSetting := strings.Cut(value, "=")
	if !hasSetting {
		key, setting, hasSetting = strings.Cut(value, ":")
	}
	switch {
	case !lists.Get("security-options").Has(key):
		return choose(key, lists.Get("security-options"))
	case key == "no-new-privileges":
		return unless(!hasSetting || fits("bool", setting), "write no-new-privileges alone")
	case key == "label":
		part, _, hasValue := strings.Cut(setting, ":")
		isSound := setting == "disable" || setting == "nested" || hasValue && lists.Get("label-parts").Has(part)
		return unless(isSound, "write label=disable, or a part of the label, as in label=type:spc_t")
	}
	return unless(hasSetting, "write "+key+"=VALUE")
}

func sysctlAdvice(value string) string {
	name, setting, assigns := strings.Cut(value, "=")
	if !assigns || strings.TrimSpace(name) != name || strings.TrimSpace(setting) != setting {
		return "write NAME=VALUE, in quotes if the value has a space"
	}
	isNamespaced := strings.HasPrefix(name, "net.") || strings.HasPrefix(name, "fs.mqueue.") || lists.Get("ipc-sysctls").Has(name)
	return unless(isNamespaced, "a container has only those of its network and IPC: set this one on the host, in /etc/sysctl.d")
}

func (k *checker) checkTimeZone(o Option) {
	name := o.Value.Value
	if name == "local" || linux.IsTimeZone(name) {
		return
	}
	f := k.refusesValue(o, o.Value, "write local, or a name from /usr/share/zoneinfo")
	if meant, isNear := spelling.Nearest(name, linux.TimeZones()); isNear {
		f.Hint = say.Correct(name, meant)
	} else if linux.MayBeNewTimeZone(name) {
		f.Doubt = fault.Unsure
	}
}

// checkVariable looks at the name in a value of --env or --label. What follows it may be a secret.
func (k *checker) checkVariable(o Option) {
	name, _, assigns := o.Value.Cut("=")
	switch {
	case name.Value == "" && assigns && !o.Value.Unknown && o.Value.At(0).String() == "=":
		k.refuses(BadValue, o.Value.Slice(0, 1), "an item of "+o.shown()+" has no name", "",
			"write NAME=VALUE, with no space around the =").Cause = lineOf(o.Value.Span())
	case !assigns && IsPlain(name) && (strings.HasSuffix(name.Value, ":") || o.Name == "--env" && strings.Contains(name.Value, ":")):
		name, _, _ = name.Cut(":")
		k.misreads(name, say.Quote(name.Value)+" in "+o.shown()+" has a colon in place of =",
			"the container does not get it", "write NAME=VALUE")
	}
}

// checkArray looks at a command that may be written in JSON.
func (k *checker) checkArray(o Option) {
	text := o.Value.Value
	isMeantAsArray := strings.HasPrefix(text, `["`) || strings.HasPrefix(text, `['`) || strings.HasPrefix(text, "[CMD")
	if k.Tool != Podman || !isMeantAsArray || o.Value.Unknown || template.Holds(text) || json.Valid([]byte(text)) {
		return
	}
	k.misreads(o.Value, "the list in "+o.shown()+" is not valid JSON", "podman takes all of it for one command, which fails",
		"put each word in double quotes, with commas between them, or write a plain command")
}
