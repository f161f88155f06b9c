package manifestrule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var misplacedSetting = &rule.Rule{
	ID:       "manifest/unread-setting",
	Severity: fault.Warning,
	Summary:  "An operator does not look for its setting in this namespace, or under this key",
	Explanation: `The API server takes the object, and nothing reads it. The monitoring operator reads config.yaml of one
ConfigMap in each of its namespaces, and the ingress operator only the IngressControllers in its own.`,
	Bad:  monitoring + "    enableUserWorkloads: true",
	Good: monitoring + "    enableUserWorkload: true",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			switch {
			case o.is("", "ConfigMap") && o.Name == "cluster-monitoring-config":
				checkHome(p, o, "openshift-monitoring")
				checkMonitoringKeys(p, o)
			case o.is("", "ConfigMap") && o.Name == "user-workload-monitoring-config":
				checkHome(p, o, "openshift-user-workload-monitoring")
			case o.is("operator.openshift.io", "IngressController"):
				checkHome(p, o, "openshift-ingress-operator")
			}
		}
	},
}

// checkHome looks only at OpenShift's own namespaces, since a hub keeps copies for other clusters in theirs.
func checkHome(p *rule.Pass, o *object, home string) {
	namespace := o.Root.Get("metadata", "namespace")
	if strings.HasPrefix(known(namespace), "openshift-") && namespace.Value != home {
		p.Report(fault.Fault{
			At:      namespace.Span(),
			Outcome: fault.Unintended,
			Message: "the operator does not read " + say.Quote(o.Name) + " in the namespace " + say.Quote(namespace.Value),
			Effect:  "it has no effect",
			Hint:    "write namespace: " + home,
		})
	}
}

func checkMonitoringKeys(p *rule.Pass, o *object) {
	text := o.Root.Get("data", "config.yaml")
	if entries := o.Root.Get("data").Entries(); text == nil && len(entries) > 0 && !o.Partial {
		p.Report(fault.Fault{
			At:      entries[0].Key.Span(),
			Outcome: fault.Unintended,
			Message: "the monitoring operator reads only the key config.yaml, and not " + say.Quote(entries[0].Key.Value),
			Effect:  "the settings are not applied",
			Hint:    "put them under config.yaml",
		})
	}
	if known(text) == "" {
		return
	}
	documents, _ := source.ParseYAML(text.Text())
	if len(documents) == 0 {
		return
	}
	for key, meant := range misspeltKeys(documents[0], lists.Get("monitoring-keys")) {
		p.Report(fault.Fault{
			At:      key.Span(),
			Outcome: fault.Unintended,
			Message: "the monitoring configuration has no field " + say.Quote(key.Value),
			Effect:  "the operator ignores it, or in newer releases refuses the configuration",
			Hint:    say.Correct(key.Value, meant),
		})
	}
}
