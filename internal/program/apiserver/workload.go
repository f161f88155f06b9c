package apiserver

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

// controller judges the spec of a kind that makes pods from a template.
func (v *validator) controller(spec field) {
	v.code = Workload
	switch v.Kind {
	case "CronJob":
		schedule := spec.get("schedule")
		if v.require(schedule, `add a schedule such as "0 3 * * *"`) && schedule.Is(source.String) &&
			len(strings.Fields(schedule.Value)) != 5 && !strings.ContainsAny(schedule.Value, "@=") {
			v.refuse(schedule, say.Quote(schedule.Value)+" does not have five fields", "write minute, hour, day, month and weekday")
		}
		v.job(spec.get("jobTemplate").get("spec"))
	case "Job":
		v.job(spec)
	case "Deployment", "DaemonSet", "ReplicaSet", "StatefulSet":
		if replicas, _ := spec.Get("replicas").Int(); replicas < 0 {
			v.refuse(spec.get("replicas"), "may not be negative", "write 0 or more")
		}
		v.oneOf(spec.get("template").get("spec").get("restartPolicy"), "Always")
		if strategy := spec.get("strategy"); strategy.Get("type").Str() == "Recreate" && strategy.Get("rollingUpdate").IsSet() {
			v.refuse(strategy.get("rollingUpdate"), "may not be given with the type Recreate", "remove it")
		}
		v.template(spec.get("template"))
		v.templateSelector(spec)
	}
}

func (v *validator) job(spec field) {
	policy := spec.get("template").get("spec").get("restartPolicy")
	if policy.parent.IsSet() && v.require(policy, "add restartPolicy: OnFailure or Never") {
		v.oneOf(policy, "OnFailure", "Never")
	}
	v.template(spec.get("template"))
}

func (v *validator) templateSelector(spec field) {
	selector, labels := spec.get("selector"), spec.get("template").get("metadata").get("labels")
	v.selector(selector)
	// Before apps/v1beta2 the selector defaults to the template's labels.
	if discovery.Version(v.APIVersion) == "v1beta1" {
		return
	}
	if !v.require(selector, "add selector.matchLabels with the template's labels") {
		return
	}
	if selector.Is(source.Map) && selector.get("matchLabels").empty() && selector.get("matchExpressions").empty() {
		v.require(selector.get("matchLabels"), "put the labels under selector.matchLabels")
	}
	if r, found := label.Unmatched(selector.Get("matchLabels"), labels.Node); found && !labels.unknown() {
		v.lack(selector.get("matchLabels").get(r.Key),
			"does not match the template's labels, which lack "+say.Quote(r.String()),
			"give spec.template.metadata.labels every label of the selector")
	}
}

func (v *validator) template(template field) {
	v.labelsAndAnnotations(template.get("metadata"))
	v.code = Workload
	// Most releases do not look into a StatefulSet's pod, whose mounts may name its claims.
	if v.Kind != "StatefulSet" && v.require(template.get("spec"), "add the pod's spec under the template") {
		v.pod(template.get("spec"))
	}
}

func (v *validator) pod(spec field) {
	v.code = Label
	v.labels(spec.get("nodeSelector"))
	v.code = Workload
	volumes, names := map[string]bool{}, map[string]bool{}
	v.distinct(spec.get("volumes"), "name", volumes)
	for volume := range spec.get("volumes").items() {
		v.dnsLabel(volume.get("name"))
	}
	if spec.get("volumes").HasUnknown() {
		volumes = nil
	}
	v.require(spec.get("containers"), "add a container")
	for _, list := range [...]string{"containers", "initContainers"} {
		v.distinct(spec.get(list), "name", names)
		for container := range spec.get(list).items() {
			v.container(container)
			v.mounts(container.get("volumeMounts"), volumes)
		}
	}
	for toleration := range spec.get("tolerations").items() {
		exists := toleration.Get("operator").Str() == "Exists"
		if exists && toleration.Get("value").Str() != "" {
			v.refuse(toleration.get("value"), "must be empty with the operator Exists", "remove the value, or use Equal")
		} else if !exists && toleration.Is(source.Map) && toleration.get("key").empty() {
			v.refuse(toleration.get("operator"), "must be Exists when there is no key", "add operator: Exists, or a key")
		}
	}
}

func (v *validator) container(c field) {
	v.dnsLabel(c.get("name"))
	v.require(c.get("image"), "name the container's image")
	v.distinct(c.get("ports"), "name", map[string]bool{})
	for port := range c.get("ports").items() {
		v.port(port.get("containerPort"))
		v.portName(port.get("name"))
	}
	for variable := range c.get("env").items() {
		if variable.Get("value").Str() != "" && variable.Get("valueFrom").IsSet() {
			v.refuse(variable.get("valueFrom"), "may not be given together with a value", "remove one of the two")
		}
	}
	for _, name := range [...]string{"livenessProbe", "readinessProbe", "startupProbe"} {
		v.probe(c.get(name))
	}
	context := c.get("securityContext")
	if context.Get("privileged").IsTrue() && context.Get("allowPrivilegeEscalation").IsFalse() {
		v.refuse(context.get("allowPrivilegeEscalation"), "cannot be false in a privileged container", "remove one of the two")
	}
	v.resources(c.get("resources"))
}

func (v *validator) mounts(mounts field, volumes map[string]bool) {
	v.distinct(mounts, "mountPath", map[string]bool{})
	for mount := range mounts.items() {
		if name := mount.get("name"); name.Str() != "" && volumes != nil && !volumes[name.Value] {
			v.lack(name, say.Quote(name.Value)+" is not found among the pod's volumes", "add a volume of that name, or correct it")
		}
	}
}

func (v *validator) probe(probe field) {
	if !probe.Is(source.Map) {
		return
	}
	handlers := 0
	for name := range lists.Get("probe.handlers").All() {
		if probe.Get(name).IsSet() {
			handlers++
		}
	}
	if handlers != 1 {
		v.lack(probe, fmt.Sprintf("has %d handlers, and must have one", handlers),
			"give one of "+say.And(slices.Collect(lists.Get("probe.handlers").All())))
	}
}

func (v *validator) resources(resources field) {
	for _, list := range [...]string{"limits", "requests"} {
		for _, entry := range resources.Get(list).Entries() {
			name := entry.Key.Value
			f := resources.get(list).get(name)
			amount, _ := quantity(f)
			limit, limited := quantity(resources.get("limits").get(name))
			switch {
			case !isResourceName(name):
				v.refuse(resources.get(list).keyOf(entry), "has "+say.Quote(name)+", which is not a standard resource",
					"use "+say.Or(slices.Collect(lists.Get("standard-resources").All())))
			case amount.Sign() < 0:
				v.refuse(f, "may not be negative", "remove the minus sign")
			case limited && limit.Sign() >= 0 && amount.Cmp(limit) > 0:
				v.refuse(f, fmt.Sprintf("is %s, which is more than the limit of %s", &amount, &limit),
					"lower the request, or raise the limit")
			}
		}
	}
}

// isResourceName reports whether a name is that of a standard resource, of huge pages, or has a vendor's prefix.
func isResourceName(name string) bool {
	return lists.Get("standard-resources").Has(name) || strings.HasPrefix(name, "hugepages-") || strings.Contains(name, "/")
}

func quantity(f field) (resource.Quantity, bool) {
	if !f.IsSet() {
		return resource.Quantity{}, false
	}
	return schema.ParseQuantity(f.Value)
}

func (v *validator) port(f field) {
	if number, isInt := f.Int(); isInt && (number < 1 || number > 65535) {
		v.refuse(f, "is "+f.Value+", which is not a port", "write a number from 1 to 65535")
	}
}

func (v *validator) portName(f field) {
	if f.Str() != "" && !label.IsPortName(f.Value) {
		v.refuse(f, say.Quote(f.Value)+" is an invalid port name",
			"write a number without quotes, or at most 15 lowercase letters, digits and inner, single '-', with at least one letter")
	}
}
