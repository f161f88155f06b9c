package manifestrule_test

import (
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

func object(apiVersion, kind, metadata, rest string) string {
	return "-- site.yaml --\napiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {" + metadata + "}\n" + rest + "\n"
}

func machineSet(labels string) string {
	return object("machine.openshift.io/v1beta1", "MachineSet", "name: a",
		"spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {"+labels+"}}}}")
}

func TestSeverityFollowsWhatMayYetPutAFaultRight(t *testing.T) {
	const (
		config        = "config.openshift.io/v1"
		complete      = "--complete\n"
		installConfig = "-- install-config.yaml --\napiVersion: v1\nbaseDomain: example.com\n"
	)
	portless := object("v1", "Service", "name: a", "spec: {}")
	pullSecret := object("v1", "Secret", "name: a", "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: none}")
	profile := object(config, "Scheduler", "name: cluster", "spec: {profile: Packed}")
	sdn := object(config, "Network", "name: cluster", "spec: {networkType: openshiftsdn}")
	for _, test := range []struct{ name, input, want string }{
		{"an overlay may add a port", portless, "info invalid-service"},
		{"no overlay is left", complete + portless, "error invalid-service"},
		{"an overlay may add a label", machineSet(""), "info machine-selector"},
		{"a label has another value", machineSet("a: c"), "error machine-selector"},
		{"a secret may be blanked", pullSecret, "warning invalid-data"},
		{"a secret is applied as it is", complete + pullSecret, "error invalid-data"},
		{"kustomize may quote it", object("v1", "Namespace", "name: a, annotations: {a: 1}", ""), "warning wrong-type"},
		{"a choice that no release has", "--openshift 4.16\n" + profile, "error invalid-value"},
		{"a newer release may have the choice", "--openshift 9.0\n" + profile, "warning invalid-value"},
		{"a plugin in its last release", "--openshift 4.16\n" + sdn, ""},
		{"a plugin that was removed", "--openshift 4.17\n" + sdn, "error invalid-network"},
		{"a blanked key", installConfig + "sshKey: none", "info install-ssh-key"},
		{"a key's path", installConfig + "sshKey: ~/.ssh/id.pub", "warning install-ssh-key"},
		{"a mistyped namespace", object("v1", "ConfigMap", "name: a, namespace: openshift-kube-sheduler", ""), "warning unknown-namespace"},
		{"an add-on's namespace", object("v1", "ConfigMap", "name: a, namespace: openshift-kube-descheduler-operator", ""), ""},
	} {
		var got []string
		for _, f := range ruletest.Check(t, test.input) {
			got = append(got, string(f.Severity)+" "+strings.TrimPrefix(f.Rule, "manifest/"))
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
