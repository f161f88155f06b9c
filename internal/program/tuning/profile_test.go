package tuning_test

import (
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/kubelet"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/program/tuning"
	"github.com/bootvet/bootvet/internal/text/source"
)

const header = "apiVersion: performance.openshift.io/v2\nkind: PerformanceProfile\n"

var seeds = []string{
	`metadata: {name: a}
spec:
  cpu: {reserved: "0-1", isolated: "2-7,40", shared: "1", offlined: "9", ovsDpdk: "8", balanceIsolated: false}
  nodeSelector: {node-role.kubernetes.io/worker: ""}
  hugepages: {defaultHugepagesSize: 1G, pages: [{size: 2M, count: 4, node: 0}, {size: 1G, count: 2}, {size: 64k, node: 1}]}
  kernelPageSize: 64k
  realTimeKernel: {enabled: true}
  additionalKernelArgs: [nosmt]
`,
	`metadata:
  name: a
  annotations: {kubeletconfig.experimental: '{"systemReserved": {"memory": "1Gi"}, "evictionHard": {"memory.available": "5%"}}'}
spec:
  cpu: {reserved: "{{ cpus }}", isolated: 3}
  numa: {topologyPolicy: single-numa-node}
  net: {devices: [{interfaceName: "", deviceID: "0x1"}]}
  workloadHints: {realTime: false, mixedCpus: true, perPodPowerManagement: true, highPowerConsumption: true}
  hardwareTuning: {isolatedCpuFreq: 0}
  nodeSelector: {node-role.kubernetes.io/master: ""}
`,
	`metadata: {name: a}
spec:
  cpu: {reserved: "0", isolated: "1"}
  nodeSelector: {cnf: ""}
  machineConfigLabel: {machineconfiguration.openshift.io/role: cnf}
  machineConfigPoolSelector: {pool: cnf}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: cnf, labels: {pool: other}}
spec:
  nodeSelector: {matchLabels: {cnf: ""}}
  machineConfigSelector: {matchLabels: {machineconfiguration.openshift.io/role: cnf}}
`,
}

func clusterOf(t *testing.T, body string) *input.Cluster {
	t.Helper()
	fsys := fstest.MapFS{"profile.yaml": {Data: []byte(header + body)}}
	groups, err := input.FindExcept(t.Context(), fsys, []string{"profile.yaml"}, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return groups[0].Open(input.Options{FS: fsys, Target: table.Must(target.New(target.Flags{}))})[0]
}

func TestSeedsAreProfiles(t *testing.T) {
	for _, seed := range seeds {
		if len(tuning.Profiles(clusterOf(t, seed))) != 1 {
			t.Errorf("no profile was read from\n%s", seed)
		}
	}
}

// FuzzPerformanceProfile holds that each fault has words and a place, and that all that is generated can be written out.
func FuzzPerformanceProfile(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(len(target.Releases())-1))
	}
	f.Fuzz(func(t *testing.T, body string, choice uint8) {
		c := clusterOf(t, body)
		release := target.Releases()[int(choice)%len(target.Releases())]
		faults := tuning.ClusterFaults(c, mco.TuningPools(mco.LikelyPools(c)))
		for _, p := range tuning.Profiles(c) {
			faults = append(faults, p.Faults()...)
			faults = append(faults, kubelet.DryRun{Target: c.Target}.CheckOverlay(p.KubeletSettings(release), kubelet.Worker)...)
			for _, made := range []*input.Object{p.Alone(release), p.KubeletConfig(release, p.PoolLabels())} {
				written := string(made.Root.AppendJSON(nil))
				if _, err := source.ParseJSON(source.Builtin("", written)); err != nil && !err.Limit {
					t.Fatalf("%s: %s", err.Reason, written)
				}
			}
		}
		for _, f := range faults {
			if f.Message == "" || f.At.File() != "profile.yaml" {
				t.Fatalf("the fault %s, %q, has no words or no place", f.Code, f.Message)
			}
		}
	})
}
