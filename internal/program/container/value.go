package container

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/source"
)

// checkValues checks what describes a container or a pod, which the program reads once the command has parsed.
func (k *checker) checkValues() {
	if !k.Creates() && k.Verb != "pod create" {
		return
	}
	k.checkPorts()
	k.checkMounts()
	for _, o := range k.Options {
		if IsPlain(o.Value) {
			k.checkValue(o)
		}
	}
	k.checkConflicts()
}

func (k *checker) checkValue(o Option) {
	value := o.Value.Value
	refuse := func(hint string) *fault.Fault {
		return k.refuses(BadValue, o.Value, say.Quote(value)+" is not a value of "+o.shown(), "", hint)
	}
	switch o.Name {
	case "--name":
		if !isName(strings.TrimPrefix(value, "/")) {
			refuse("write letters, digits, _, . and -, with a letter or a digit first")
		}
	case "--memory", "--memory-reservation", "--memory-swap", "--shm-size":
		k.checkSize(value, refuse)
	case "--health-interval", "--health-timeout", "--health-start-period":
		if !fits("duration", value) && value != "disable" && k.Option("--health-cmd") != nil {
			refuse("write " + wanted["duration"])
		}
	case "--add-host":
		if !strings.ContainsAny(value, ":=") {
			refuse("write NAME:ADDRESS")
		}
	case "--ip", "--ip6":
		if _, err := netip.ParseAddr(value); err != nil {
			refuse("write " + wanted["ip"])
		}
	case "--restart":
		policy, retries, hasRetries := strings.Cut(value, ":")
		_, err := strconv.ParseUint(retries, 10, 32)
		if !k.choices(o.Name).HasFold(policy) || hasRetries && (err != nil || !strings.EqualFold(policy, "on-failure")) {
			refuse(choose(policy, k.choices(o.Name)))
		}
	default:
		if choices := k.choices(o.Name); choices != "" && !choices.HasFold(value) {
			refuse(choose(value, choices))
		}
	}
}

// choices returns the values that an option takes, if they can be listed.
func (k *checker) choices(name string) table.Words {
	switch string(k.Tool) + " " + name {
	case "podman --restart":
		return lists.Get("podman.restart")
	case "docker --restart":
		return lists.Get("docker.restart")
	case "podman --pull":
		return lists.Get("podman.pull")
	case "docker --pull":
		return lists.Get("docker.pull")
	case "podman --sdnotify":
		return lists.Get("podman.sdnotify")
	case "podman --cgroups":
		return lists.Get("podman.cgroups")
	case "podman --log-driver":
		return lists.Get("podman.log-driver")
	}
	return ""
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

func (k *checker) checkConflicts() {
	restart := k.Value("--restart")
	mayRestart := restart.Value == "no" || restart.Value == "on-failure" && k.Tool == Podman
	if k.Switch("--rm") != nil && IsPlain(restart) && !mayRestart {
		k.refuses(BadValue, restart, "--rm conflicts with --restart="+say.Value(restart.Value), "",
			"remove --restart, and let systemd restart it with Restart=")
	}
	if replace := k.Switch("--replace"); replace != nil && k.Whole() && k.Name().Span().IsZero() {
		k.refuses(BadValue, replace.Word, "--replace needs the name of what it replaces", "", "add --name, or remove --replace")
	}
	if host := k.Option("--add-host"); host != nil && k.Switch("--no-hosts") != nil {
		k.refuses(BadValue, host.Word, "--add-host conflicts with --no-hosts", "", "remove one of them")
	}
	k.checkPublishing()
	k.checkAutoUpdate()
}

func (k *checker) checkPublishing() {
	published := k.Values("--publish")
	if len(published) == 0 {
		return
	}
	pod := k.Option("--pod", "--pod-id-file")
	if pod != nil && k.Whole() && k.Option("--network") == nil && pod.Value.Value != "" && !strings.HasPrefix(pod.Value.Value, "new:") {
		// A pod may be made not to share its network.
		k.refuses(BadValue, published[0], "a container in a pod cannot publish ports",
			"published or exposed ports must be defined when the pod is created", "publish them on the pod").Doubt = fault.Unsure
	}
	if !k.dropsPorts() {
		return
	}
	network := k.Option("--network", "--net").Value.Value
	f := fault.Fault{
		Code:    BadValue,
		Outcome: fault.Harmless,
		At:      published[0].Span(),
		Message: "no port is published with the network " + say.Quote(network),
		Effect:  string(k.Tool) + " discards the mapping",
		Hint:    "remove the ports, or give the container a network of its own",
	}
	for _, value := range published {
		port, problem := k.Tool.parsePort(value)
		if problem == "" && port.Host.First > 0 && port.Host != port.Container {
			f.Outcome, f.At = fault.Unintended, value.Span()
			break
		}
	}
	k.faults = append(k.faults, f)
}

func (k *checker) checkAutoUpdate() {
	image := k.Image()
	if k.Tool != Podman || !IsPlain(image) || imageref.Parse(image.Value).Host != "" || strings.Contains(image.Value, ":/") {
		return
	}
	for _, label := range k.Values("--label") {
		key, policy, _ := label.Cut("=")
		if key.Value == "io.containers.autoupdate" && (policy.Value == "registry" || policy.Value == "image") {
			message := "updates from a registry need a fully qualified image, and " + say.Quote(image.Value) + " is a short name"
			k.refuses(BadValue, policy, message, "auto updates require fully-qualified image reference",
				"start the image with its registry, such as docker.io/").Doubt = fault.Unsure
		}
	}
}

// EnvFiles returns the files that give the container variables.
func (c *Command) EnvFiles() []source.Word { return c.Values("--env-file") }
