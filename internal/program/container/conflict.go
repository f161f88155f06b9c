package container

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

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
	k.checkQuotedCommand()
	if k.Tool == Podman {
		k.checkAutoUpdate()
		k.checkExclusions()
	}
}

// checkExclusions looks for podman's options that another one, a pod or a network mode rules out.
func (k *checker) checkExclusions() {
	k.excludes(k.Option("--userns"), "--uidmap", "--gidmap", "--subuidname", "--subgidname")
	k.excludes(k.Switch("--no-healthcheck"), "--health-cmd", "--health-startup-cmd")
	k.excludes(k.Option("--cpus"), "--cpu-period", "--cpu-quota")
	if k.Value("--uts").Value == "host" {
		k.excludes(k.Option("--uts"), "--hostname")
	}
	if ipc := k.Value("--ipc").Value; ipc == "host" || ipc == "none" {
		k.excludes(k.Option("--ipc"), "--shm-size")
	}
	k.standsAlone("--group-add", "keep-groups")
	k.standsAlone("--dns", "none")
	k.standsAlone("--dns-search", ".")
	k.checkCapabilities()
	k.checkIDMap("--uidmap")
	k.checkIDMap("--gidmap")
	k.checkNetworks()
	k.checkPodMember()
}

// place is the value of an option, or for want of one its name.
func (o Option) place() source.Word {
	if o.Value.Span().File() != "" {
		return o.Value
	}
	return o.Word
}

func (k *checker) excludes(first *Option, others ...string) {
	if other := k.Option(others...); first != nil && other != nil {
		k.refuses(BadValue, other.place(), other.shown()+" conflicts with "+first.shown(), "", "remove one of them")
	}
}

func (k *checker) standsAlone(option, special string) {
	values := k.Values(option)
	if i := slices.IndexFunc(values, func(w source.Word) bool { return w.Value == special }); i >= 0 && len(values) > 1 {
		k.refuses(BadValue, values[i], say.Quote(special)+" cannot be beside another value of "+k.Option(option).shown(), "",
			"keep either it or the others")
	}
}

func (k *checker) checkCapabilities() {
	if k.Switch("--privileged") != nil {
		return
	}
	dropped := map[string]bool{}
	for _, name := range k.Values("--cap-drop") {
		dropped[capabilityName(name.Value)] = IsPlain(name)
	}
	for _, name := range k.Values("--cap-add") {
		if dropped[capabilityName(name.Value)] {
			k.refuses(BadValue, name, "the capability "+say.Quote(name.Value)+" is both added and dropped", "", "remove one of them")
		}
	}
}

// joinedPod returns the option by which a new container joins a pod that exists, or nil. pod create writes its --pod-id-file.
func (k *checker) joinedPod() *Option {
	pod := k.Option("--pod", "--pod-id-file")
	if pod == nil || !k.Creates() || !k.Whole() || pod.Value.Value == "" || strings.HasPrefix(pod.Value.Value, "new:") {
		return nil
	}
	return pod
}

// checkPodMember looks for what a container cannot have of its own, since it shares its pod's namespaces.
func (k *checker) checkPodMember() {
	pod := k.joinedPod()
	if pod == nil {
		return
	}
	belongsToPod := func(says string, names ...string) {
		if o := k.Option(names...); o != nil {
			// A pod may be made not to share the namespace.
			message := "a container in a pod cannot have its own " + o.shown()
			k.refuses(BadValue, o.place(), message, says, "set it on the pod").Doubt = fault.Unsure
		}
	}
	if k.Option("--network") == nil {
		belongsToPod("extra host entries must be specified on the pod", "--add-host")
		belongsToPod("networks must be defined when the pod is created", "--ip", "--ip6", "--mac-address", "--network-alias")
	}
	if k.Option("--uts") == nil {
		belongsToPod("cannot set hostname when joining the pod UTS namespace", "--hostname")
	}
	mode, _, _ := strings.Cut(k.Value("--userns").Value, ":")
	// Before 5.8, podman overlooked it beside --pod-id-file.
	if lists.Get("userns-modes").Has(mode) && pod.Name == "--pod" {
		belongsToPod("", "--userns")
	}
}
