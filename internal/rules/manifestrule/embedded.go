package manifestrule

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const monitoring = `-- monitoring.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-monitoring-config, namespace: openshift-monitoring}
data:
  config.yaml: |
    prometheusK8s:
      retention: 15d
`

var embeddedConfig = &rule.Rule{
	ID:       "manifest/embedded-syntax",
	Severity: fault.Error,
	Summary:  "The YAML or JSON in a string of a manifest does not parse",
	Explanation: `To the API server it is only text, so the object is created. The operator that reads the monitoring
configuration, the copy of the install config or a network attachment then fails on it.`,
	Bad:  monitoring + "     enableUserWorkload: true",
	Good: monitoring + "    enableUserWorkload: true",
	Check: func(p *rule.Pass) {
		for _, o := range objects(p) {
			switch {
			case o.is("", "ConfigMap") && (o.Name == "cluster-monitoring-config" || o.Name == "user-workload-monitoring-config"):
				checkEmbedded(p, o.Root.Get("data", "config.yaml"), "YAML", "the monitoring operator degrades")
			case o.is("", "ConfigMap") && o.Name == "cluster-config-v1":
				checkEmbedded(p, o.Root.Get("data", "install-config"), "YAML", "the operators that read the install config fail")
			case o.is("k8s.cni.cncf.io", "NetworkAttachmentDefinition"):
				checkEmbedded(p, o.Root.Get("spec", "config"), "JSON", "the attachment is refused, or no pod that uses it starts")
			}
		}
	},
}

func checkEmbedded(p *rule.Pass, value *source.Node, format, effect string) {
	if known(value) == "" || template.Holds(value.Value) {
		return
	}
	var err *source.Error
	if format == "JSON" {
		_, err = source.ParseJSON(value.Text())
	} else {
		_, err = source.ParseYAML(value.Text())
	}
	if err != nil && !err.Limit && !template.Explains(value.Text(), err) && template.At(err.At) == template.None {
		p.Report(fault.Fault{
			At:      err.At,
			Outcome: fault.Fails,
			Message: fmt.Sprintf("the text in this string is not valid %s: %s", format, err.Reason),
			Effect:  effect,
			Hint:    "check the indentation, quotes and commas here and on the line before",
		})
	}
}
