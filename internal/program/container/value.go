package container

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/linux"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// checkValues checks what describes a container, a pod, a network or a volume, which the program reads once the command has parsed.
func (k *checker) checkValues() {
	switch {
	case k.Creates() || k.Verb == "pod create":
		k.checkPorts()
		k.checkMounts()
		for _, o := range k.Options {
			k.checkContainerOption(o)
		}
		k.checkHealth()
		k.checkConflicts()
	case k.Tool != Podman:
	case k.Verb == "network create":
		k.checkNewName()
		k.checkNewNetwork()
	case k.Verb == "volume create":
		k.checkNewName()
		k.checkNewVolume()
	case k.Verb == "pull" || k.Verb == "build":
		k.checkFetching()
	}
}

const nameHint = "write letters, digits, _, . and -, with a letter or a digit first"

func (k *checker) checkNewName() {
	if len(k.Operands) == 1 && IsPlain(k.Operands[0]) && !isName(k.Operands[0].Value) {
		kind, _, _ := strings.Cut(k.Verb, " ")
		k.refuses(BadValue, k.Operands[0], say.Quote(k.Operands[0].Value)+" cannot be the name of a "+kind, "names must match", nameHint)
	}
}

// checkFetching judges the options of a pull or a build that mean the same as a container's.
func (k *checker) checkFetching() {
	for _, o := range k.Options {
		switch policies := Podman.choices("--pull"); {
		case !IsPlain(o.Value):
		case o.Name == "--retry-delay" || o.Name == "--dns":
			k.checkSetting(o)
		case o.Name == "--policy" && !policies.HasFold(o.Value.Value):
			k.refusesValue(o, o.Value, choose(o.Value.Value, policies))
		}
	}
}

func (k *checker) checkContainerOption(o Option) {
	switch {
	case o.Name == "--env" || o.Name == "--label":
		k.checkVariable(o)
	case o.Name == "--health-cmd" || o.Name == "--health-startup-cmd" || o.Name == "--entrypoint":
		k.checkArray(o)
	case IsPlain(o.Value):
		k.checkValue(o)
	case (o.Name == "--cap-add" || o.Name == "--cap-drop") && isName(o.Value.Value) && !o.Value.Unknown:
		// Its capitals make it look like a placeholder, which a near miss is not.
		if _, isNear := spelling.Nearest(capabilityName(o.Value.Value), linux.Capabilities().All()); isNear {
			k.checkSetting(o)
		}
	}
}

func (k *checker) checkValue(o Option) {
	value := o.Value.Value
	refuse := func(hint string) *fault.Fault { return k.refusesValue(o, o.Value, hint) }
	switch o.Name {
	case "--name":
		if !isName(strings.TrimPrefix(value, "/")) {
			refuse(nameHint)
		}
	case "--memory", "--memory-reservation", "--memory-swap", "--shm-size":
		k.checkSize(value, refuse)
		// No program starts in less.
		const leastMemory = 1 << 18
		if bytes, err := strconv.Atoi(value); err == nil && bytes > 0 && bytes < leastMemory && o.Name == "--memory" {
			refuse("add a unit, as in " + value + "m: a bare number counts bytes")
		}
	case "--add-host":
		if !strings.ContainsAny(value, ":=") {
			refuse("write NAME:ADDRESS")
		} else {
			k.checkSetting(o)
		}
	case "--tz":
		k.checkTimeZone(o)
	case "--tmpfs":
		k.checkTmpfs(o)
	case "--ip", "--ip6":
		if _, err := netip.ParseAddr(value); err != nil {
			refuse("write " + wanted["ip"])
		}
	case "--restart":
		policy, retries, hasRetries := strings.Cut(value, ":")
		_, err := strconv.ParseUint(retries, 10, 32)
		if !k.Tool.choices(o.Name).HasFold(policy) || hasRetries && (err != nil || !strings.EqualFold(policy, "on-failure")) {
			refuse(choose(policy, k.Tool.choices(o.Name)))
		}
	default:
		if choices := k.Tool.choices(o.Name); choices != "" && !choices.HasFold(value) {
			refuse(choose(value, choices))
		}
		k.checkSetting(o)
	}
}

// checkHealth judges the settings of each health check, which are read only if it has a command.
func (k *checker) checkHealth() {
	hasCheck, hasStartup := k.Option("--health-cmd") != nil, k.Option("--health-startup-cmd") != nil
	for _, o := range k.Options {
		isTime := false
		switch o.Name {
		case "--health-interval", "--health-timeout", "--health-start-period":
			isTime = hasCheck
		case "--health-startup-interval", "--health-startup-timeout":
			isTime = hasStartup
		case "--health-retries":
			if hasCheck && k.Tool == Podman && o.Value.Value == "0" && IsPlain(o.Value) {
				k.refusesValue(o, o.Value, "write 1 or more")
			}
		}
		if isTime && !fits("duration", o.Value.Value) && o.Value.Value != "disable" && IsPlain(o.Value) {
			k.refusesValue(o, o.Value, "write "+wanted["duration"])
		}
	}
}

// strictSizes is the first version of each program whose go-units refuses Kubernetes' suffixes, such as Mi.
var strictSizes = map[Tool]target.Version{Podman: 403, Docker: 2300}

func (k *checker) checkSize(value string, refuse func(hint string) *fault.Fault) {
	const hint = "write a number and b, k, m or g, as in 512m"
	number := strings.TrimRight(strings.ToLower(value), "kmgtpib")
	suffix := strings.ToLower(value[min(len(number), len(value)):])
	unit := strings.TrimLeft(suffix, "kmgtp")
	isUnit := len(suffix)-len(unit) <= 1 && slices.Contains([]string{"", "b", "ib", "i"}, unit)
	switch {
	case !fits("float", strings.TrimSuffix(number, " ")) || !isUnit:
		refuse(hint)
	case unit == "i":
		f := refuse(hint)
		k.limit(f, func(v target.Version) bool { return v >= strictSizes[k.Tool] })
	}
}

// isName reports whether a container, a pod, a volume or a network may be called so.
func isName(name string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return strings.IndexAny(name, alphanumeric) == 0 && strings.Trim(name, alphanumeric+"_.-") == ""
}
