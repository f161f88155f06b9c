package kubelet

import (
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

func parse(t testing.TB, yaml string) *source.Node {
	t.Helper()
	documents, err := source.ParseYAML(source.NewFile("input.yaml", yaml))
	if err != nil {
		t.Fatal(err)
	}
	return documents[0]
}

func TestPoolSettings(t *testing.T) {
	spec := parse(t, `kubeletConfig:
  MaxPods: 500
  serverTLSBootstrap: false
  protectKernelDefaults: false
  unknown: 1
  reservedSystemCPUs: 0-1
  systemReserved: {memory: 3Gi, pid: "1000"}
  authentication: {anonymous: {enabled: true}}
`)
	for _, c := range []struct {
		release    target.Release
		spec       *source.Node
		path, want string
	}{
		{416, nil, "maxPods", "250"},
		{416, nil, "systemReserved", `{"cpu":"500m","memory":"1Gi","ephemeral-storage":"1Gi"}`},
		{421, nil, "systemReserved", `{"ephemeral-storage":"1Gi"}`},
		{422, nil, "systemReservedCgroup", `"/system.slice"`},
		{416, spec, "maxPods", "500"},
		{416, spec, "serverTLSBootstrap", "true"},
		{416, spec, "protectKernelDefaults", "false"},
		{416, spec, "unknown", "null"},
		{416, spec, "authentication", `{"anonymous":{"enabled":true},"x509":{"clientCAFile":"/etc/kubernetes/kubelet-ca.crt"}}`},
		{416, spec, "systemReserved", `{"memory":"3Gi","cpu":"500m","ephemeral-storage":"1Gi"}`},
		{406, spec, "systemReserved.pid", `"1000"`},
		{422, spec, "systemReservedCgroup", "null"},
		{422, spec, "enforceNodeAllocatable", `["pods"]`},
	} {
		got := PoolSettings(c.release, Worker, c.spec).Get(strings.Split(c.path, ".")...).AppendJSON(nil)
		if string(got) != c.want {
			t.Errorf("%s on %s: got %s, want %s", c.path, c.release, got, c.want)
		}
	}
}

// TestStockSettingsAreSound gives the kubelet of each release that release's own file.
func TestStockSettingsAreSound(t *testing.T) {
	for _, release := range target.Releases() {
		for _, role := range []Role{Master, Worker} {
			file := source.NewFile("kubelet.conf", string(PoolSettings(release, role, nil).AppendJSON(nil)))
			for _, f := range dryRun(t, target.Flags{OpenShift: release.String()}).CheckFile(file) {
				t.Errorf("the stock %s of %s: %s", role, release, f.Message)
			}
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("maxPods: 1\nevictionSoft: {memory.available: 5%}\nlogging: {vmodule: [{}], flushFrequency: 1s}\nregisterWithTaints: [null]")
	f.Add("memoryManagerPolicy: Static\nreservedMemory: [{limits: {memory: 1e3}}]\nsystemReserved: {cpu: ~}\nreservedSystemCPUs: 0-1")
	f.Add(`{"cpuManagerPolicy": "static", "cpuManagerPolicyOptions": {"align-by-socket": "1"}, ` +
		`"tlsCipherSuites": ["x"], "featureGates": {"AllBeta": false}}`)
	f.Fuzz(func(t *testing.T, body string) {
		file := header + body
		run := dryRun(t, target.Flags{})
		faults, _ := run.Start([]Variant{{Command: commandWith("--config=/kubelet.conf")}}, testFiles{"/kubelet.conf": file})
		requireSound(t, faults)
		text := source.NewFile("input.yaml", body)
		documents, _ := source.Parse(text)
		for _, document := range documents {
			spec := mapNode(document.Span(), entry("kubeletConfig", document))
			requireSound(t, run.CheckKubeletConfig(spec, Worker))
			PoolSettings(422, Worker, spec).AppendJSON(nil)
			overlay := Overlay{Base: document}
			overlay.Impose("cpuManagerPolicy", builtinString("static"), "remove it")
			overlay.Fill("kubeReserved", "memory", "500Mi")
			overlay.Tree().AppendJSON(nil)
			requireSound(t, run.CheckOverlay(overlay, Worker))
		}
	})
}

func BenchmarkKubeletConfigOnEveryVersion(b *testing.B) {
	spec := parse(b, "kubeletConfig: {maxPods: 250, systemReserved: {cpu: 500m, memory: 1Gi}}")
	run := dryRun(b, target.Flags{})
	run.Target = run.Target.ForOpenShift()
	b.ReportAllocs()
	for b.Loop() {
		run.CheckKubeletConfig(spec, Worker)
	}
}
