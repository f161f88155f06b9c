package containers

import (
	"cmp"
	"math"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// checkDockerValues makes the checks of dockerd --validate, and those that the daemon makes as it starts.
func checkDockerValues(r *check.Reading, root *source.Node) {
	requireLogLevel(r, root, "log-level", "trace debug info warn error fatal panic")
	requireChoice(r, root, "log-format", "text json")
	requireChoice(r, root, "default-ipc-mode", "private shareable")
	requireChoice(r, root, "default-cgroupns-mode", "private host")
	requireChoice(r, root, "firewall-backend", "iptables nftables")
	for key := range lists.Get("docker.counts").All() {
		requireBetween(r, root, key, 0, math.MaxInt64)
	}
	requireEach(r, root, "default-shm-size", isSize, "is not a size", `write it as in "64M"`)
	requireEach(r, root, "labels", isAssignment, "is not KEY=VALUE", `write it as in "zone=a"`)
	requireEach(r, root, "labels", isFreeLabel, "is in a namespace that Docker keeps for itself", "choose another prefix")
	requireEach(r, root, "node-generic-resources", isAssignment, "is not NAME=VALUE", `write it as in "GPU=UUID1"`)
	if remap := root.Get("userns-remap"); remap.Str() != "" && remap.Value != "default" {
		user, _, _ := strings.Cut(remap.Value, ":")
		r.RequireAccount(r.Refuses, "user", remap.Span().As(user))
	}
	checkDockerNetwork(r, root)
	checkDockerRegistries(r, root)
	checkDockerRuntimes(r, root)
	checkCgroupDriver(r, root)
	checkLogOptions(r, root)
}

func checkDockerNetwork(r *check.Reading, root *source.Node) {
	for key := range lists.Get("docker.addresses").All() {
		requireEach(r, root, key, check.IsAddress, "is not an IP address", "write an address, with no port or prefix length")
	}
	if bip := root.Get("bip"); bip.Str() != "" && !isPrefix(bip.Value) {
		r.Refuses(check.BadValue, bip.Span(), "bip is "+say.Quote(bip.Value)+", not an address with a prefix length",
			`write it as in "172.26.0.1/16"`)
	}
	for _, key := range [...]string{"bip6", "fixed-cidr", "fixed-cidr-v6"} {
		requireEach(r, root, key, isPrefix, "is not an address with a prefix length", "add the length, as in /24 or /64")
	}
	for _, pool := range root.Get("default-address-pools").List() {
		requireEach(r, pool, "base", isPrefix, "is not a subnet", `write it as in "172.80.0.0/16"`)
	}
	requireEach(r, root, "hosts", isDockerHost, "is not an address to listen on", "write tcp://HOST:PORT, unix:///PATH or fd://")
	requireEach(r, root, "dns-search", mayBeSearchDomain, "is not a domain", "write one domain in each entry")
	if root.Get("bridge").Str() != "" && root.Get("bip").Str() != "" {
		r.Refuses(check.BadValue, root.Nearest("bip"), "bip cannot be set when bridge is", "give the address to the bridge itself")
	}
	if root.Get("icc").IsFalse() && root.Get("iptables").IsFalse() {
		r.Refuses(check.BadValue, root.Nearest("icc"), "icc is false, which needs iptables", "set one of the two to true")
	}
}

func checkDockerRegistries(r *check.Reading, root *source.Node) {
	for _, mirror := range stringsIn(root.Get("registry-mirrors")) {
		address, err := url.Parse(mirror.Value)
		switch {
		case err == nil && address.User != nil:
			r.Refuses(check.BadValue, mirror.Span().Slice(0, 1), "a URL in registry-mirrors has a user or a password",
				"remove them, and log in to the mirror with docker login")
		case err != nil || address.Scheme != "http" && address.Scheme != "https":
			refuseValue(r, "registry-mirrors", mirror, "is not a URL", "start it with https://")
		case address.RawQuery != "" || address.Fragment != "":
			r.Refuses(check.BadValue, mirror.Span(), "a URL in registry-mirrors has a query or a fragment", "remove that part")
		}
	}
	requireEach(r, root, "insecure-registries", mayBeInsecureRegistry, "is not a host or a subnet",
		"write HOST[:PORT], or ADDRESS/LENGTH")
}

func checkDockerRuntimes(r *check.Reading, root *source.Node) {
	runtimes := root.Get("runtimes")
	for _, runtime := range runtimes.Entries() {
		hasPath, hasType := runtime.Value.Get("path").Str() != "", runtime.Value.Get("runtimeType").Str() != ""
		switch {
		case r.HasTooManyFaults():
			return
		case runtime.Key.Value == "runc":
			r.Refuses(check.BadValue, runtime.Key.Span(), `the runtime name "runc" is reserved`, "choose another name")
		case hasPath && hasType:
			r.Refuses(check.BadValue, runtime.Value.Nearest("runtimeType"), "a runtime cannot have both path and runtimeType",
				"keep one")
		}
	}
	// A name with a dot is that of a shim of containerd.
	name := root.Get("default-runtime")
	isKnown := name.Str() == "" || name.Value == "runc" || strings.Contains(name.Value, ".") || runtimes.Get(name.Value) != nil
	if isKnown || r.Node.Service(dockerd.unit) != nil {
		return
	}
	f := r.Refuses(check.Missing, name.Span(), "default-runtime is "+say.Quote(name.Value)+", which is not in runtimes",
		"add it to runtimes, with its path")
	if !r.Node.IsComplete() || r.Node.Names(r.Path) || r.Node.MayBring(dockerd.program, r.Path) {
		f.Doubt = fault.Unsure
	}
}

func checkCgroupDriver(r *check.Reading, root *source.Node) {
	const hint = `write "native.cgroupdriver=systemd" or "native.cgroupdriver=cgroupfs"`
	for _, option := range stringsIn(root.Get("exec-opts")) {
		key, driver, found := strings.Cut(option.Value, "=")
		driver = strings.TrimSpace(driver)
		switch {
		case !found:
			refuseValue(r, "exec-opts", option, "is not OPTION=VALUE", hint).Doubt = fault.Unsure
		case !strings.EqualFold(strings.TrimSpace(key), "native.cgroupdriver"):
			// Old versions pass over it.
			refuseValue(r, "exec-opts", option, "is an unknown option", hint).Doubt = fault.Unsure
		case driver != "systemd" && driver != "cgroupfs":
			refuseValue(r, "exec-opts", option, "names no cgroup driver", hint)
		case driver == "systemd":
			isSlice := func(name string) bool { return strings.HasSuffix(name, ".slice") }
			requireEach(r, root, "cgroup-parent", isSlice, "is not a slice, which the systemd driver needs",
				`write it as in "docker.slice"`)
		}
	}
}

func checkLogOptions(r *check.Reading, root *source.Node) {
	driver, options := root.Get("log-driver"), root.Get("log-opts")
	drivers := lists.Get("docker.log-drivers")
	if driver.Str() != "" && !drivers.Has(driver.Value) {
		// Any other name may be a plugin's.
		if meant, isNear := spelling.Nearest(driver.Value, drivers.All()); isNear {
			r.MayRefuse(check.BadValue, driver.Span(), say.Quote(driver.Value)+" is not a log driver",
				say.Correct(driver.Value, meant))
		}
		return
	}
	var known table.Words
	switch cmp.Or(driver.Str(), "json-file") {
	case "json-file", "local":
		known = lists.Get("docker.json-file-options") + " " + lists.Get("docker.log-options")
	case "journald":
		known = lists.Get("docker.log-options")
	default:
		return
	}
	requireChoice(r, options, "mode", "blocking non-blocking")
	if options.Get("max-buffer-size") != nil && options.Get("mode").Str() != "non-blocking" {
		r.Refuses(check.BadValue, options.Nearest("max-buffer-size"), "max-buffer-size is only for the non-blocking mode",
			`add "mode": "non-blocking"`)
	}
	for _, option := range options.Entries() {
		if known.Has(option.Key.Value) || option.Key.Unknown || r.HasTooManyFaults() {
			continue
		}
		f := r.Refuses(check.UnknownKey, option.Key.Span(),
			say.Quote(option.Key.Value)+" is not an option of the log driver "+cmp.Or(driver.Str(), "json-file"),
			say.Nearest(option.Key.Value, known.All(), "remove it, or choose the log-driver that has it"))
		// The command line may choose the driver.
		if driver == nil {
			f.Doubt = fault.Unsure
		}
	}
}

func isAssignment(text string) bool { return strings.Contains(text, "=") }

func isPrefix(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil
}

// isSize accepts a number with a unit such as k, MB or GiB.
func isSize(text string) bool {
	lower := strings.ToLower(text)
	number := strings.TrimRight(lower, "kmgtpib")
	unit := strings.TrimSuffix(strings.TrimSuffix(lower[len(number):], "b"), "i")
	return check.IsNumber(strings.TrimSuffix(number, " ")) && number[0] != '-' && len(unit) <= 1 && strings.Contains("kmgtp", unit)
}

func isFreeLabel(label string) bool {
	return !check.HasAnyPrefix(strings.ToLower(label), "com.docker. io.docker. org.dockerproject.")
}

func isDockerHost(text string) bool {
	scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(text), "://")
	if hasScheme && scheme != "tcp" {
		return scheme == "unix" || scheme == "fd" || scheme == "npipe"
	}
	if !hasScheme {
		rest = scheme
	}
	address, err := url.Parse("tcp://" + rest)
	return err == nil && address.Path == "" && (address.Port() == "" || isPort(address.Port()))
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// mayBeSearchDomain accepts all but what is surely no domain.
func mayBeSearchDomain(text string) bool {
	text = strings.Trim(text, " ")
	hasLetter := strings.ContainsFunc(text, func(c rune) bool { return check.IsAlphanumeric(c) && c > '9' })
	return text == "." || hasLetter && !strings.ContainsAny(text, " ,/_*")
}

func mayBeInsecureRegistry(text string) bool {
	scheme, host, hasScheme := strings.Cut(strings.ToLower(text), "://")
	if !hasScheme {
		host = scheme
	} else if scheme != "http" && scheme != "https" {
		return false
	}
	return isPrefix(host) || !strings.ContainsAny(host, " ,*")
}
