package apiserver

import (
	"net"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/text/source"
)

const rbacGroup = "rbac.authorization.k8s.io"

func (v *validator) rbac(root field) {
	v.code = RBAC
	switch v.Kind {
	case "Role", "ClusterRole":
		for rule := range root.get("rules").items() {
			v.policyRule(rule)
		}
	case "RoleBinding", "ClusterRoleBinding":
		v.roleRef(root.get("roleRef"))
		for subject := range root.get("subjects").items() {
			v.subject(subject)
		}
	}
}

func (v *validator) policyRule(rule field) {
	v.require(rule.get("verbs"), "list the verbs that the rule allows")
	urls := rule.get("nonResourceURLs")
	switch {
	case urls.empty():
		v.require(rule.get("apiGroups"), `list the API groups; the core group is ""`)
		v.require(rule.get("resources"), "list the resources")
	case v.Kind == "Role":
		v.refuse(urls, "may not be in a namespaced Role", "use a ClusterRole")
	case !rule.get("apiGroups").empty() || !rule.get("resources").empty():
		v.refuse(urls, "may not share a rule with apiGroups or resources", "give it a rule of its own")
	}
}

func (v *validator) roleRef(ref field) {
	if !v.require(ref, "add roleRef, with the role's kind and name") {
		return
	}
	v.oneOf(ref.get("apiGroup"), rbacGroup)
	v.require(ref.get("name"), "name the role")
	if kind := ref.get("kind"); v.require(kind, "add kind: ClusterRole or Role") && v.Kind == "RoleBinding" {
		v.oneOf(kind, "Role", "ClusterRole")
	} else {
		v.oneOf(kind, "ClusterRole")
	}
}

func (v *validator) subject(subject field) {
	kind, group := subject.get("kind"), subject.get("apiGroup")
	v.require(subject.get("name"), "name the subject")
	v.require(kind, "add kind: ServiceAccount, User or Group")
	v.oneOf(kind, "ServiceAccount", "User", "Group")
	switch kind.Str() {
	case "ServiceAccount":
		v.dnsSubdomain(subject.get("name"))
		if group.Str() != "" {
			v.refuse(group, "must be empty for a ServiceAccount", "remove it")
		}
		if v.Kind == "ClusterRoleBinding" {
			v.require(subject.get("namespace"), "add the ServiceAccount's namespace")
		}
	case "User", "Group":
		v.oneOf(group, rbacGroup)
	}
}

// highestPriority is the most that a PriorityClass of a user's may have.
const highestPriority = 1_000_000_000

// policy judges the kinds that govern networking, disruption and scheduling.
func (v *validator) policy(root field) {
	v.code = Policy
	spec := root.get("spec")
	switch v.Kind {
	case "PriorityClass":
		name := root.get("metadata").get("name")
		if stock := name.Str() == "system-node-critical" || name.Str() == "system-cluster-critical"; stock {
			return
		}
		if strings.HasPrefix(name.Str(), "system-") {
			v.refuse(name, "starts with system-, which is reserved", "choose another name")
		} else if value, _ := root.Get("value").Int(); value > highestPriority {
			v.refuse(root.get("value"), "is above the highest priority that a user may define", "write at most 1000000000")
		}
	case "PodDisruptionBudget":
		if spec.Get("minAvailable").IsSet() && spec.Get("maxUnavailable").IsSet() {
			v.refuse(spec.get("maxUnavailable"), "cannot be set together with minAvailable", "remove one of the two")
		}
		v.selector(spec.get("selector"))
	case "NetworkPolicy":
		v.peers(spec.get("ingress"), "from")
		v.peers(spec.get("egress"), "to")
		v.selector(spec.get("podSelector"))
	}
}

func (v *validator) peers(rules field, direction string) {
	for rule := range rules.items() {
		for peer := range rule.get(direction).items() {
			cidr := peer.get("ipBlock").get("cidr")
			if _, _, err := net.ParseCIDR(cidr.Str()); err != nil && cidr.Is(source.String) {
				v.refuse(cidr, say.Quote(cidr.Value)+" is not a CIDR", "write an address and a prefix length, such as 10.0.0.1/32")
			}
		}
	}
}
