package mcorule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

const (
	group     = "machineconfiguration.openshift.io"
	poolLabel = "pools.operator." + group + "/"
	live      = ", uid: 7c1d"
)

func object(kind, metadata, spec string) string {
	return fmt.Sprintf("---\napiVersion: %s/v1\nkind: %s\nmetadata: {%s}\nspec: {%s}\n", group, kind, metadata, spec)
}

func machineConfig(name, role, spec string) string {
	return object("MachineConfig", "name: "+name+", labels: {"+group+"/role: "+role+"}", spec)
}

func ignition(version, sections string) string {
	return "config: {ignition: {version: " + version + "}, " + sections + "}"
}

func worker(version, sections string) string {
	return machineConfig("50-site", "worker", ignition(version, sections))
}

func file(name, role, path, content string) string {
	return machineConfig(name, role, ignition("3.2.0", `storage: {files: [{path: `+path+`, overwrite: true, contents: {source: "data:,`+content+`"}}]}`))
}

func kubeletConfig(name, selector, settings string) string {
	return object("KubeletConfig", "name: "+name, "machineConfigPoolSelector: {"+selector+"}, kubeletConfig: {"+settings+"}")
}

func runtimeConfig(settings string) string {
	return object("ContainerRuntimeConfig", "name: site",
		"machineConfigPoolSelector: {matchLabels: {"+poolLabel+`worker: ""}}, containerRuntimeConfig: {`+settings+"}")
}

func allowing(registry string) string {
	return "apiVersion: config.openshift.io/v1\nkind: Image\nmetadata: {name: cluster}\n" +
		"spec: {registrySources: {allowedRegistries: [" + registry + "]}}\n"
}

func pool(name, roles string) string {
	return object("MachineConfigPool", "name: "+name, "nodeSelector: {matchLabels: {site: a}}, "+
		"machineConfigSelector: {matchExpressions: [{key: "+group+"/role, operator: In, values: ["+roles+"]}]}")
}

func TestSeverityFollowsReleaseStageAndCompleteness(t *testing.T) {
	const (
		workers  = "matchLabels: {" + poolLabel + `worker: ""}`
		argument = "kernelArguments: [nosmt]"
		disk     = "storage: {disks: [{device: /dev/sdb}]}"
		folder   = "storage: {directories: [{path: /var/lib/a}]}"
		gzipped  = `storage: {files: [{path: /etc/a, contents: {compression: gzip, source: "data:;base64,H4sIAAAAAAAAA8vPSwUA8YZsegMAAAA="}}]}`
	)
	twoKubelets := kubeletConfig("a", workers, "maxPods: 300") + kubeletConfig("b", workers, "podsPerCore: 10")
	infraFile := pool("infra", "worker, infra") + file("50-infra", "infra", "/etc/a", "1") + file("60-worker", "worker", "/etc/a", "2")
	for _, test := range []struct {
		// target is any of a release, a stage and "complete". want is the mco/ findings, as SEVERITY RULE.
		target, input, want string
	}{
		{"", worker("3.5.0", ""), ""},
		{"4.16..4.19", worker("3.5.0", ""), "error spec-version"},
		{"", worker("2.3.0", ""), "error spec-version"},
		{"", worker("3.6.0", ""), "error spec-version"},
		{"", machineConfig("50-site", "worker", "extensions: [sysstat], kernelType: 64k-pages"), ""},
		{"", machineConfig("50-site", "worker", "extensions: [wasm]"), "warning extension"},
		{"", machineConfig("50-site", "worker", "extensions: [tcpdump]"), "warning extension"},
		{"4.16", machineConfig("50-site", "worker", "extensions: [tcpdump]"), "error extension"},
		{"", machineConfig("50-a", "worker", "extensions: [kernel-devel]") + machineConfig("50-b", "worker", "kernelType: realtime"), "error extension"},
		{"", machineConfig("50-a", "worker", "extensions: [kernel-devel]") + machineConfig("50-b", "master", "kernelType: realtime"), ""},
		{"", machineConfig("50-site", "worker", `kernelArguments: ['dyndbg="file a.c +p"', "hugepagesz=1G hugepages=4", "console= quiet=1"]`), ""},
		{"4.12", machineConfig("50-site", "worker", "kernelArguments: [hugepagesz=1G, hugepages=4, hugepagesz=2M, hugepages=4]"), "warning kernel-argument"},
		{"", worker("3.2.0", gzipped), ""},
		{"4.9", worker("3.2.0", gzipped), "error compression"},
		{"", worker("3.1.0", "storage: {files: [{path: /etc/a}]}"), ""},
		{"4.6", worker("3.1.0", "storage: {files: [{path: /etc/a}]}"), "error empty-source"},
		{"", worker("2.2.0", "storage: {files: [{path: /etc/a, filesystem: root}]}"), "error empty-source"},
		{"", worker("2.2.0", `storage: {files: [{path: /etc/a, filesystem: root, append: true, contents: {source: "data:,a"}}]}`), "error append"},
		{"", worker("3.2.0", disk), "info install-only"},
		{"day2", worker("3.2.0", disk), "error install-only"},
		{"day2", machineConfig("50-site"+live, "worker", ignition("3.2.0", disk)), ""},
		{"", worker("3.2.0", folder), "warning directory-or-link"},
		{"install", worker("3.2.0", folder), ""},
		{"", worker("3.3.0", "kernelArguments: {shouldExist: [nosmt]}"), "warning install-only"},
		{"4.13 day2", worker("3.3.0", "kernelArguments: {shouldExist: [nosmt]}"), ""},
		{"install", worker("3.2.0", "passwd: {users: [{name: admin}]}"), ""},
		{"4.16 day2", worker("3.2.0", "passwd: {users: [{name: admin}]}"), "error other-user"},
		{"", worker("2.2.0", "passwd: {users: [{name: admin}]}"), "error other-user"},
		{"4.12 day2", worker("3.2.0", "passwd: {groups: [{name: site}]}"), "warning user-field"},
		{"4.16 day2", worker("3.2.0", "passwd: {groups: [{name: site}]}"), "error user-field"},

		{"", machineConfig("50-site", "worker1", argument) + machineConfig("50-b", "worker-rt", argument) + machineConfig("50-c", "arbiter", argument), ""},
		{"complete", machineConfig("50-site", "worker-rt", argument), "warning unselected-role"},
		{"", machineConfig("50-site", "wroker", argument), "warning unselected-role"},
		{"", machineConfig("50-site", "infras", argument) + pool("infra", "worker, infra"), "warning unselected-role"},
		{"", object("MachineConfig", "name: 50-site, labels: {app: site}", argument), "info missing-role"},
		{"", object("MachineConfig", "name: 50-site, labels: {"+group+"/roles: worker}", argument), "warning missing-role"},
		{"", object("MachineConfig", "name: rendered-worker-0123456789abcdef0123456789abcdef", "extensions: [tcpdump]"), ""},
		{"", object("MachineConfigPool", "name: worker", "paused: true"), ""},
		{"", pool("edge", "master, edge"), "warning pool-without-base"},
		{"4.16", pool("edge", "master, edge"), ""},

		{"", kubeletConfig("a", "matchLabels: {custom-kubelet: large}", "maxPods: 300"), ""},
		{"complete", kubeletConfig("a", "matchLabels: {custom-kubelet: large}", "maxPods: 300"), "warning unmatched-selector"},
		{"", kubeletConfig("a", "matchLabels: {"+poolLabel+`infra: ""}`, "maxPods: 300"), ""},
		{"", kubeletConfig("a", "matchLabels: {"+poolLabel+`infra: ""}`, "maxPods: 300") + pool("infra", "worker, infra"), "warning unmatched-selector"},
		{"", kubeletConfig("a", "matchLabels: {"+poolLabel+`workers: ""}`, "maxPods: 300"), "warning unmatched-selector"},
		{"", kubeletConfig("a", "matchLabels: {"+poolLabel+`worker: "true"}`, "maxPods: 300"), "warning unmatched-selector"},
		{"", kubeletConfig("a", "matchLabels: {pool.operator."+group+`/worker: ""}`, "maxPods: 300"), "warning unmatched-selector"},
		{"", kubeletConfig("a", "matchLabels: {"+group+"/role: worker}", "maxPods: 300"), "warning unmatched-selector"},
		{"4.5", kubeletConfig("a", workers, "maxPods: 300"), "warning unmatched-selector"},
		{"", kubeletConfig("a", "", "maxPods: 300"), "error missing-selector"},
		{"", kubeletConfig("a", "matchLabels: {a: b}, matchExpressions: [{key: a, operator: DoesNotExist}]", "maxPods: 300"), "error impossible-selector"},
		{"", kubeletConfig("a", workers, "maxPods: 300") + pool("infra, labels: {"+poolLabel+`worker: ""}`, "worker"), ""},
		{"", twoKubelets, "warning several-kubelet-configs"},
		{"install", twoKubelets, "error several-kubelet-configs"},
		{"4.9 install", twoKubelets, "warning several-kubelet-configs"},
		{"", strings.ReplaceAll(twoKubelets, workers, "matchLabels: {custom-kubelet: large}"), "warning several-kubelet-configs"},

		{"", infraFile, ""},
		{"4.14", infraFile, "warning overridden"},
		{"4.14..4.16", infraFile, "warning overridden"},
		{"", file("50-a", "worker", "/etc/a", "1") + file("50-b", "worker", "/etc/a", "1") + file("50-c", "master", "/etc/a", "2"), ""},
		{"", file("00-site", "worker", "/etc/containers/policy.json", "%7B%7D"), "warning overridden"},
		{"", file("50-site", "worker", "/etc/containers/policy.json", "%7B%7D"), ""},
		{"", file("50-site", "worker", "/etc/kubernetes/kubelet.conf", "a") + kubeletConfig("a", workers, "maxPods: 300"), "warning overridden"},
		{"", file("01-worker-cpu-partitioning", "worker", "/etc/a", "1") + file("50-b", "worker", "/etc/a", "2"), ""},
		{"", file("40-site-cpu-partitioning", "worker", "/etc/a", "1") + file("50-b", "worker", "/etc/a", "2"), "warning overridden"},
		{"", file("50-a"+live, "worker", "/etc/a", "1") + file("50-b", "worker", "/etc/a", "2"), "info overridden"},

		{"", runtimeConfig("defaultRuntime: crun"), ""},
		{"4.11", runtimeConfig("defaultRuntime: crun"), "warning runtime-value"},
		{"5.0", runtimeConfig("defaultRuntime: crun"), ""},
		{"", runtimeConfig("defaultRuntime: runc"), "warning runtime-value"},
		{"4.23", runtimeConfig("defaultRuntime: runc"), ""},
		{"5.0", runtimeConfig("defaultRuntime: runc"), "error runtime-value"},
		{"", runtimeConfig("logLevel: trace"), ""},
		{"4.7", runtimeConfig("logLevel: trace"), "error runtime-value"},
		{"", runtimeConfig("logSizeMax: 8Ki"), "error runtime-value"},
		{"", runtimeConfig("overlaySize: -1G"), "error runtime-value"},
		{"4.7", runtimeConfig("overlaySize: -1G"), ""},

		{"4.12", worker("3.2.0", "passwd: {users: [{name: core, passwordHash: x}]}"), "warning user-field"},
		{"day2", worker("3.2.0", "storage: {luks: [{name: a, device: /dev/sdb}]}"), "warning install-only"},
		{"", kubeletConfig("a", "matchLabels: {"+poolLabel+`a: "", `+poolLabel+`b: ""}`, "maxPods: 300"), "warning impossible-selector"},

		{"", allowing("quay.io/openshift-release-dev"), ""},
		{"", allowing("quay.io.example.com"), "warning release-registry-not-allowed"},
	} {
		if got := findings(t, test.target, test.input); got != test.want {
			t.Errorf("for %q want %q, got %q:\n%s", test.target, test.want, got, test.input)
		}
	}
}

func findings(t *testing.T, target, input string) string {
	t.Helper()
	var options validate.Options
	for word := range strings.FieldsSeq(target) {
		switch {
		case word == "complete":
			options.Complete = true
		case unicode.IsDigit(rune(word[0])):
			options.Target.OpenShift = word
		default:
			options.Target.Stage = word
		}
	}
	report, err := validate.Check(t.Context(), fstest.MapFS{"site.yaml": {Data: []byte(input)}}, []string{"."}, options)
	if err != nil || len(report.Summary.Faults) > 0 {
		t.Fatal(err, report)
	}
	var found []string
	for _, f := range report.Findings {
		if id, own := strings.CutPrefix(f.Rule, "mco/"); own {
			found = append(found, string(f.Severity)+" "+id)
		}
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}

// In spec 3 Ignition's own warning about the mode stays, and takes the severity of the operator's refusal.
func TestSpecialBitsFailUnlessTheOperatorMasksThem(t *testing.T) {
	for _, test := range []struct{ release, spec, want string }{
		{"4.12", "3.2.0", "error"},
		{"4.16", "3.3.0", "warning"},
		{"4.16", "3.4.0", "error"},
	} {
		input := worker(test.spec, "storage: {files: [{path: /etc/a, mode: 04755, contents: {source: 'data:,a'}}]}")
		found := ruletest.Check(t, "--openshift "+test.release+"\n-- site.yaml --\n"+input)
		if len(found) != 1 || string(found[0].Severity) != test.want {
			t.Errorf("spec %s on %s: want one %s, got %v", test.spec, test.release, test.want, found)
		}
	}
}
