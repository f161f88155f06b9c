package validate_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
)

// installOf starts an install directory of a release.
func installOf(release string) string {
	return "-- manifests/cvo-overrides.yaml --\napiVersion: config.openshift.io/v1\nkind: ClusterVersion\nmetadata: {name: version}\n" +
		"spec: {clusterID: a, channel: stable-" + release + "}\n"
}

func manifestDocument(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {%s}\n%s\n", apiVersion, kind, metadata, rest)
}

func manifestFile(name string, documents ...string) string {
	return "-- " + name + " --\n" + strings.Join(documents, "---\n")
}

// TestManifests wants of each input just the one manifest/ warning or error, written as "severity rule: part of the message or hint".
func TestManifests(t *testing.T) {
	const mco, config, inDefault = "machineconfiguration.openshift.io/v1", "config.openshift.io/v1", "name: a, namespace: default"
	doc, file := manifestDocument, manifestFile
	extra := func(documents ...string) string { return file("openshift/a.yaml", documents...) }
	var (
		now, agent = installOf("4.16"), "-- install-config.yaml --\napiVersion: v1\nbaseDomain: a.io\n" + file("agent-config.yaml", doc("v1beta1", "AgentConfig", "name: a", ""))
		site       = doc("v1", "Namespace", "name: site", "")
		settings   = doc("v1", "ConfigMap", inDefault, "")
		master     = doc(mco, "MachineConfig", "name: 99-a, labels: {machineconfiguration.openshift.io/role: master}", "")
		widget     = doc("example.com/v1", "Widget", "name: a", "spec: {size: 1}")
		list       = "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Namespace, metadata: {name: site}}]\n"
		olm        = file("openshift/s.yaml", doc("operators.coreos.com/v1alpha1", "Subscription", "name: a, namespace: openshift-operators", "spec: {name: a, source: b, sourceNamespace: c}"))
		plugin     = "apiVersion: v1\nkind: MasterConfig\nadmissionConfig: {pluginConfig: {BuildOverrides: {configuration: {kind: BuildOverridesConfig, forcePull: 'true'}}}}\n"
		crd        = file("manifests/crd.yaml", doc("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: widgets.example.com",
			"spec: {group: example.com, scope: Cluster, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,\n"+
				"  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, maximum: 9}}}}}}}]}"))
	)
	for _, c := range []struct{ name, input, want string }{
		{"subfolder", now + file("openshift/more/a.yaml", settings), "error file-left-out: subfolder"},
		{"left out, so not judged", now + file("openshift/a.txt", widget), "warning file-left-out: .txt"},
		{"taken before 4.6", installOf("4.5") + file("openshift/a.txt", widget), "error unknown-kind: Widget"},
		{"backup", now + extra(settings) + file("openshift/a.yaml.bak", settings), ""},
		{"notes", now + "-- openshift/README.md --\nNotes: none\n", ""},
		{"Butane beside its output", now + extra(master) + "-- openshift/a.bu --\nvariant: openshift\nversion: 4.16.0\nmetadata: {name: 99-a, labels: {machineconfiguration.openshift.io/role: master}}\n", ""},
		{"Butane alone", now + "-- openshift/a.bu --\nvariant: openshift\nversion: 4.16.0\nmetadata: {name: 99-a, labels: {machineconfiguration.openshift.io/role: master}}\n", "warning file-left-out: Butane"},
		{"Butane as YAML", now + extra("variant: openshift\nversion: 4.16.0\nmetadata: {name: 99-a, labels: {machineconfiguration.openshift.io/role: master}}\n"), "error not-an-object: Butane"},
		{"kustomization", now + file("openshift/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [a.yaml]\n") + extra(settings), "error not-an-object: Kustomization"},
		{"list", now + extra(list), "error not-an-object: List"},
		{"list given to oc", installOf("4.2") + extra(list), ""},
		{"leading separator", now + extra("# a\n", settings), ""},
		{"empty first document", now + extra("", "# a\n", settings), "error not-an-object: first document"},
		{"trailing separator", now + extra(settings, ""), ""},
		{"lost master config", now + extra(settings, master), "error extra-document: master pool"},
		{"lost namespace", now + extra(settings, site) + file("openshift/b.yaml", doc("v1", "Secret", "name: a, namespace: site", "")), "error extra-document: need site"},
		{"agent splits", agent + extra(site, settings), ""},
		{"agent reads one folder", agent + file("manifests/a.yaml", settings), "error file-left-out: agent-based"},
		{"agent is complete", agent + extra(widget), "error unknown-kind: Widget"},
		{"agent's release", agent + file("cluster-manifests/cluster-image-set.yaml", doc("hive.openshift.io/v1", "ClusterImageSet", "name: a", "spec: {releaseImage: 'quay.io/ocp:4.12.3-x86_64'}")) +
			extra(doc(config, "ImageTagMirrorSet", "name: a", "spec: {}")), "error kind-not-in-release: ImageContentSourcePolicy"},
		{"folders after the install", "-- metadata.json --\n{}\n-- bootstrap.ign --\n{\"ignition\": {\"version\": \"3.2.0\"}}\n" + file("manifests/a.yaml", widget, settings), ""},
		{"unknown kind on day 2", file("a.yaml", widget), ""},
		{"unknown kind, by the user's word", "--stage install\n" + file("a.yaml", widget), "warning unknown-kind: Widget"},
		{"race with OLM", now + olm + extra(widget), "warning unknown-kind: in time"},
		{"unknown in the operator's group", file("a.yaml", "apiVersion: "+mco+"\nkind: NodeTuning\nmetadata: {name: a}"), "warning unknown-kind: NodeTuning"},
		{"misspelt group", file("a.yaml", strings.Replace(master, "openshift.io/v1", "openshift.com/v1", 1)), "error unknown-kind: write apiVersion: " + mco},
		{"own CRD", now + crd + extra(widget), ""},
		{"own CRD's limit", now + crd + extra(strings.Replace(widget, "size: 1", "size: 10", 1)), "error invalid-value: at most 9"},
		{"own CRD's version", now + crd + extra(strings.Replace(widget, "/v1", "/v2", 1)), "error unknown-kind: serves v1"},
		{"upgrade", "--openshift 4.10..4.14\n" + file("a.yaml", doc("policy/v1beta1", "PodDisruptionBudget", inDefault, "")), "error kind-not-in-release: 4.12 to 4.14"},
		{"withdrawn, with no release", file("a.yaml", master, doc("policy/v1beta1", "PodDisruptionBudget", inDefault, "")), "warning kind-not-in-release: policy/v1"},
		{"preview kind", now + extra(doc("config.openshift.io/v1alpha1", "Backup", "name: a", "spec: {etcd: {}}")), "error kind-disabled: preview"},
		{"preview kind turned on", now + extra(doc("config.openshift.io/v1alpha1", "Backup", "name: a", "spec: {etcd: {}}")) +
			file("openshift/f.yaml", doc(config, "FeatureGate", "name: cluster", "spec: {featureSet: TechPreviewNoUpgrade}")), ""},
		{"single node", now + "-- install-config.yaml --\napiVersion: v1\nbaseDomain: a.io\nbootstrapInPlace: {installationDisk: /dev/sda}\n" +
			extra(doc("user.openshift.io/v1", "Group", "name: a", "users: []")), "error kind-disabled: bootstrapInPlace"},
		{"field too new", "--openshift 4.6\n" + file("a.yaml", doc(config, "Scheduler", "name: cluster", "spec: {profile: NoScoring}")), "warning field-not-in-release: 4.7"},
		{"misspelt required field", file("a.yaml", doc("tuned.openshift.io/v1", "Tuned", inDefault, "spec: {profile: [{name: a, Data: b}]}")), "error unknown-field: write data"},
		{"misplaced config", file("a.yaml", master+"spec: {storage: {files: []}}\n"), "error unknown-field: under spec.config"},
		{"fragment", file("a.yaml", doc("apps/v1", "Deployment", "name: a", "spec: {replicas: 2}")), ""},
		{"stand-in", file("a.yaml", doc("v1", "Namespace", "name: <your namespace>", "")), ""},
		{"Secret", now + extra(doc("v1", "Secret", inDefault, "data: {a: hunter2}")), "error invalid-value: base64"},
		{"provider", file("a.yaml", doc("machine.openshift.io/v1beta1", "Machine", inDefault, "spec: {providerSpec: {value: {kind: VSphereMachineProviderSpec, numCPUs: '4'}}}")), "error wrong-type: remove the quotes"},
		{"delivered MasterConfig", "-- /etc/origin/master/master-config.yaml --\n" + plugin, "error wrong-type: forcePull"},
		{"unlisted namespace", now + extra(doc("v1", "ConfigMap", "name: a, namespace: openshift-something-new", "")), "warning unknown-namespace: unless"},
		{"misspelt namespace", now + extra(doc("v1", "ConfigMap", "name: a, namespace: openshift-confg", "")), "error unknown-namespace: write openshift-config"},
		{"identical copies", now + extra(settings) + file("manifests/b.yaml", settings), ""},
		{"SDN", "--openshift 4.17\n" + file("a.yaml", doc(config, "Network", "name: cluster", "spec: {networkType: OpenShiftSDN}")), "error invalid-network: OVNKubernetes"},
		{"misspelt plugin", file("a.yaml", doc(config, "Network", "name: cluster", "spec: {networkType: OVN-Kubernetes}")), "error invalid-network: write OVNKubernetes"},
		{"third party's plugin", file("a.yaml", doc(config, "Network", "name: cluster", "spec: {networkType: Cilium}")), ""},
		{"inside bootstrap.ign", `-- bootstrap.ign --
{"ignition": {"version": "3.2.0"}, "storage": {"files": [{"path": "/opt/openshift/openshift/a.yaml", "contents": {"source": "data:;base64,` +
			base64.StdEncoding.EncodeToString([]byte(doc("v1", "ConfigMap", "name: a", ""))) + `"}}]}}`, "error missing-namespace: ConfigMap a"},
	} {
		var got []string
		for _, f := range ruletest.Check(t, c.input) {
			if name, ours := strings.CutPrefix(f.Rule, "manifest/"); ours && f.Severity != "info" {
				got = append(got, fmt.Sprintf("%s %s: %s / %s", f.Severity, name, f.Message, f.Hint))
			}
		}
		head, part, _ := strings.Cut(c.want, ": ")
		if all := strings.Join(got, "\n"); len(got) != min(len(c.want), 1) || !strings.HasPrefix(all, head) || !strings.Contains(all, part) || strings.Contains(all, "hunter2") {
			t.Errorf("%s: want %q, got %q", c.name, c.want, got)
		}
	}
}
