package kubelet

import "testing"

func TestFixes(t *testing.T) {
	for bad, want := range map[string]string{
		`failSwapOn: "false"`:         `failSwapOn: false`,
		`maxPods: '250'`:              `maxPods: 250`,
		`kubeReserved: {cpu: 0.50}`:   `kubeReserved: {cpu: "0.50"}`,
		`maxpods: 250`:                `maxPods: 250`,
		`memoryManagerPolicy: none`:   `memoryManagerPolicy: None`,
		`featureGates: {nodeswap: y}`: `featureGates: {NodeSwap: y}`,
	} {
		file := header + bad
		faults := start(oneKubelet(31), &file)
		if len(faults) != 1 || len(faults[0].Fix) != 1 {
			t.Errorf("%s: want one fault with one edit, got\n%s", bad, describeAll(faults))
			continue
		}
		edit := faults[0].Fix[0]
		if got := file[len(header):edit.At.Start] + edit.New + file[edit.At.End:]; got != want {
			t.Errorf("%s is fixed to %s, want %s", bad, got, want)
		}
	}
}
