package kubelet

import (
	"net"
	"slices"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

// checkCommandLine runs the checks that involve a setting which only a flag can give.
func (s *settings) checkCommandLine() {
	s.checkLabels()
	s.checkRuntime()
	s.checkRuntimeEndpoint()
	s.checkWebhooks()
	for v := range s.written("--cloud-provider") {
		s.checkCloudProvider(v)
	}
	for v := range s.written("--node-ip") {
		s.checkNodeIP(v)
	}
	for exit, lock := range s.pairs("--exit-on-lock-contention", "--lock-file") {
		if exit.IsTrue() && lock.isEmpty() {
			s.stop(Conflict, exit.named(), "needs a lock file", "add --lock-file")
		}
	}
	for v := range s.written("--minimum-container-ttl-duration") {
		if v.number() < 0 {
			s.stop(BadValue, v, "is negative", "write a duration such as 6m")
		}
	}
	for v := range s.written("--dynamic-config-dir") {
		s.needGate(v.named(), "DynamicKubeletConfig", fault.Fails, 0)
	}
	for v := range s.written("--root-dir") {
		if v.Value == "" {
			s.stop(BadValue, v, "is empty", "give it a folder, or remove the flag")
		}
	}
	for v := range s.written("--hostname-override") {
		if v.Value != "" && strings.TrimSpace(v.Value) == "" {
			s.stop(BadValue, v, "is blank", "give it a name, or remove the flag")
		}
	}
}

const endpointHint = "set --container-runtime-endpoint to the runtime's socket, " +
	"such as unix:///run/containerd/containerd.sock"

func (s *settings) checkRuntime() {
	for v := range s.written("--container-runtime") {
		switch v.Value {
		case "remote":
		case "docker":
			s.stop(BadValue, v.except(s.when("dockershim")),
				"needs dockershim, which was removed in "+versionsWith("dockershim").after().since(),
				"remove the flag, and "+endpointHint).varies()
		default:
			s.stop(BadValue, v, "is an unsupported runtime", "write remote, and "+endpointHint)
		}
	}
}

func (s *settings) checkRuntimeEndpoint() {
	noDefault := versionsWith("endpoint-has-no-default")
	for v := range s.each("containerRuntimeEndpoint") {
		switch {
		case v.text() != "":
			if scheme, _, found := strings.Cut(v.Value, "://"); found && scheme != "unix" {
				s.stop(BadValue, v.except(s.when("dockershim")), "is not a unix socket", endpointHint)
			}
		case v.Node != nil:
			s.stop(BadValue, v.except(s.running(noDefault.before())), "is empty", endpointHint)
		case s.input == complete:
			s.stop(BadValue, s.program.only(v.on&s.running(noDefault)),
				"is given no --container-runtime-endpoint, and has no default for it", endpointHint).tooNew()
		}
	}
}

// checkWebhooks finds a kubelet with no API server to ask. One fault stands for both webhooks.
func (s *settings) checkWebhooks() {
	if !s.checkWebhook("authentication.webhook.enabled", "true") {
		s.checkWebhook("authorization.mode", "Webhook")
	}
}

// checkWebhook reports whether a setting has the value that asks for a webhook where there is no kubeconfig.
func (s *settings) checkWebhook(path, asking string) (found bool) {
	const (
		reason = "needs an API server, but there is no --kubeconfig"
		hint   = "add --kubeconfig; a kubelet with no cluster can do without the webhooks only if its port is closed to others"
	)
	standalone := s.where("--kubeconfig", "")
	for v := range s.each(path) {
		on := v.on & standalone
		if v.text() != asking || on == 0 {
			continue
		}
		if v.written() {
			s.stop(Conflict, v.only(on), reason, hint)
		} else {
			config := s.last("--config").named()
			s.stop(Conflict, config.only(on), "brings "+v.describe()+", which "+reason, hint).unsureIf(true)
		}
		return true
	}
	return false
}

func (s *settings) checkCloudProvider(v value) {
	if v.Value == "" || v.Value == "external" {
		return
	}
	const hint = "write external, and run that cloud's controller manager"
	builtIn, known := changeTable().cloudProviders[v.Value]
	if !known {
		s.stop(BadValue, v, "is an unknown cloud provider", hint).unsureIf(s.openShift)
		return
	}
	disabled, _ := s.gateState("DisableCloudProviders")
	gone := builtIn.after() | disabled
	reason := "is a built-in cloud provider that was removed or disabled in " + gone.since()
	s.stop(BadValue, v.only(s.running(gone)), reason, hint).varies().unsureIf(s.openShift)
}

func (s *settings) checkNodeIP(v value) {
	const hint = "give one address, or one IPv4 and one IPv6 address"
	if v.Value == "" {
		return
	}
	var addresses []net.IP
	for text := range strings.SplitSeq(v.Value, ",") {
		if ip := netutils.ParseIPSloppy(strings.TrimSpace(text)); ip != nil {
			addresses = append(addresses, ip)
		} else {
			s.mislead(IgnoredValue, v, "holds something that is not an IP address, and that is ignored", hint)
		}
	}
	if len(addresses) < 2 {
		return
	}
	dualStackIn := versionsWith("dual-stack-node-ip")
	dualStack := s.running(dualStackIn)
	s.mislead(IgnoredValue, v.except(dualStack), "is ignored: before "+dualStackIn.since()+" it takes one address",
		"give one address").tooNew()
	v = v.only(dualStack)
	switch {
	case len(addresses) > 2 || netutils.IsIPv6(addresses[0]) == netutils.IsIPv6(addresses[1]):
		s.stop(BadValue, v, "is neither a single IP nor a dual-stack pair", hint)
	case slices.ContainsFunc(addresses, net.IP.IsUnspecified):
		s.stop(BadValue, v, "is a dual-stack pair with 0.0.0.0 or :: in it", "give two real addresses")
	default:
		s.needGate(v, "IPv6DualStack", fault.Fails, dualStack)
	}
}
