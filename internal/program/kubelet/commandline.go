package kubelet

import (
	"net"
	"slices"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/bootvet/bootvet/internal/knowledge/label"
)

// checkCommandLine runs the checks that involve a setting which only a flag can give.
func (s *settings) checkCommandLine() {
	s.checkLabels()
	s.checkRuntime()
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
		s.needGate(v.named(), "DynamicKubeletConfig", Stops, 0)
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

func (s *settings) checkRuntime() {
	const remedy = "set --container-runtime-endpoint to the runtime's socket, such as unix:///run/containerd/containerd.sock"
	for v := range s.written("--container-runtime") {
		switch shim := when("dockershim"); v.Value {
		case "remote":
		case "docker":
			s.stop(BadValue, v.only(^shim), "needs dockershim, which was removed in kubelet "+shim.after().oldest().String(), "remove the flag, and "+remedy).withdrawn()
		default:
			s.stop(BadValue, v, "is an unsupported runtime", "write remote, and "+remedy)
		}
	}
	for v := range s.each("containerRuntimeEndpoint") {
		switch noDefault := when("endpoint-has-no-default"); {
		case v.text() != "":
			if scheme, _, found := strings.Cut(v.Value, "://"); found && scheme != "unix" {
				s.stop(BadValue, v.only(^when("dockershim")), "is not a unix socket", remedy)
			}
		case v.Node != nil:
			s.stop(BadValue, v.only(noDefault|noDefault.after()), "is empty", remedy)
		case s.sight == seesAll:
			s.stop(BadValue, s.program.only(v.on&noDefault), "is given no --container-runtime-endpoint, and has no default for it", remedy).tooNew()
		}
	}
}

// checkWebhooks finds a kubelet with no API server to ask.
func (s *settings) checkWebhooks() {
	standalone := s.where("--kubeconfig", "")
	for _, want := range [...][2]string{{"authentication.webhook.enabled", "true"}, {"authorization.mode", "Webhook"}} {
		for v := range s.each(want[0]) {
			if v.text() != want[1] || v.on&standalone == 0 {
				continue
			}
			reason, blamed := "needs an API server, but there is no --kubeconfig", v
			if !v.written() {
				reason, blamed = "brings "+v.describe()+", which "+reason, s.last("--config").named().only(v.on)
			}
			s.stop(Conflict, blamed.only(standalone), reason,
				"add --kubeconfig, or turn off webhook authentication and set the authorization mode to AlwaysAllow").unsureIf(!v.written())
			return
		}
	}
}

func (s *settings) checkCloudProvider(v value) {
	if v.Value == "" || v.Value == "external" {
		return
	}
	const remedy = "write external, and run that cloud's controller manager"
	has, known := behaviourTable()["cloud-provider"][v.Value]
	if !known {
		s.stop(BadValue, v, "is an unknown cloud provider", remedy).unsureIf(s.OpenShift)
		return
	}
	gone := has.after() | s.gateIs("DisableCloudProviders", true)
	s.stop(BadValue, v.only(gone), "is a built-in cloud provider that was removed or disabled in kubelet "+gone.oldest().String(), remedy).
		withdrawn().unsureIf(s.OpenShift)
}

func (s *settings) checkNodeIP(v value) {
	const remedy = "give one address, or one IPv4 and one IPv6 address"
	if v.Value == "" {
		return
	}
	var addresses []net.IP
	for text := range strings.SplitSeq(v.Value, ",") {
		if ip := netutils.ParseIPSloppy(strings.TrimSpace(text)); ip != nil {
			addresses = append(addresses, ip)
		} else {
			s.mislead(IgnoredValue, v, "holds something that is not an IP address, and that is ignored", remedy)
		}
	}
	if len(addresses) < 2 {
		return
	}
	dual := when("dual-stack-node-ip")
	s.mislead(IgnoredValue, v.only(^dual), "is ignored: before kubelet "+dual.oldest().String()+" it takes one address", "give one address").tooNew()
	switch v = v.only(dual); {
	case len(addresses) > 2 || netutils.IsIPv6(addresses[0]) == netutils.IsIPv6(addresses[1]):
		s.stop(BadValue, v, "is neither a single IP nor a dual-stack pair", remedy)
	case slices.ContainsFunc(addresses, net.IP.IsUnspecified):
		s.stop(BadValue, v, "is a dual-stack pair with 0.0.0.0 or :: in it", "give two real addresses")
	default:
		s.needGate(v, "IPv6DualStack", Stops, dual)
	}
}

func (s *settings) checkLabels() {
	labels := s.last("--node-labels")
	for _, f := range labels.Entries() {
		key, v := f.Key.Value, s.child(labels, f)
		name := value{Node: f.Key, key: labels.key, name: "the node label", on: labels.on, origin: fromFlag}
		switch {
		case v.unknown && !strings.HasPrefix(key, "node-role.kubernetes.io/"):
		case isRestricted(key):
			s.restrictedLabel(name, v.unknown)
		case !label.IsKey(key):
			s.badLabel(name, "is not a valid label key", "write [prefix/]name, in "+labelSyntax)
		}
		if !v.unknown && !label.IsValue(v.Value) && label.IsKey(key) {
			remedy := "use " + labelSyntax
			if strings.Contains(v.Span().String(), "${VERSION}") {
				remedy = "write ${VERSION_ID}: VERSION is for people, and looks like this value"
			}
			s.badLabel(v, "is not a valid label value", remedy)
		}
	}
}

const labelSyntax = "at most 63 letters, digits, dots, dashes and underscores, with a letter or digit at each end"

func (s *settings) badLabel(v value, reason, remedy string) {
	checked := when("label-syntax-checked")
	if s.Versions&checked != 0 {
		s.stop(BadLabel, v.only(checked), reason, remedy)
	} else {
		s.mislead(BadLabel, v, reason+", so the API server will refuse to register the node", remedy)
	}
}

func (s *settings) restrictedLabel(v value, partly bool) {
	const remedy = "use node.kubernetes.io/ or a prefix of your own in --node-labels, or label the node through the API once it has joined"
	reason := "is in a namespace where a kubelet may not label itself"
	if s.OpenShift {
		role, isRole := strings.CutPrefix(v.Value, "node-role.kubernetes.io/")
		if partly || isRole && slices.Contains([]string{"master", "control-plane", "worker", "arbiter", "etcd"}, role) {
			return
		}
	}
	if refused := when("label-namespace-refused"); refused&s.Versions != 0 {
		s.stop(RestrictedLabel, v.only(refused), reason, remedy).withdrawn().unsureIf(s.OpenShift)
	} else {
		s.mislead(RestrictedLabel, v.only(when("label-namespace-warned")), reason+", and is refused from kubelet "+refused.oldest().String(), remedy)
	}
}

// isRestricted reports whether a label is one of Kubernetes' own that a node may not set.
func isRestricted(key string) bool {
	prefix, name, found := strings.Cut(key, "/")
	under := func(domain string) bool { return prefix == domain || strings.HasSuffix(prefix, "."+domain) }
	if !found || !under("kubernetes.io") && !under("k8s.io") || under("kubelet.kubernetes.io") || under("node.kubernetes.io") {
		return false
	}
	switch prefix {
	case "kubernetes.io":
		return name != "hostname" && name != "os" && name != "arch"
	case "beta.kubernetes.io":
		return name != "instance-type" && name != "os" && name != "arch"
	case "topology.kubernetes.io", "failure-domain.beta.kubernetes.io":
		return name != "zone" && name != "region"
	}
	return true
}

func (s *settings) checkTaints() {
	effects := []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
	for taint := range s.listed("registerWithTaints") {
		if key := s.member(taint, "key"); !key.unknown && !label.IsKey(key.text()) {
			s.stop(BadTaint, key, "is not a valid taint key", "write [prefix/]name, in "+labelSyntax)
		}
		if text := s.member(taint, "value"); !text.unknown && !label.IsValue(text.text()) {
			s.stop(BadTaint, text, "is not a valid taint value", "use "+labelSyntax)
		}
		if effect := s.member(taint, "effect"); !effect.unknown && effect.text() != "" && !slices.Contains(effects, effect.Value) {
			s.stop(BadTaint, effect, "is not a taint effect", choose(effect.Value, slices.Values(effects)))
		}
		if added := s.member(taint, "timeAdded"); added.IsSet() && !added.unknown {
			s.stop(BadTaint, added.named(), "may not be set on a taint to register with", "remove it")
		}
	}
}
