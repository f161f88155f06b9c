package kubelet

import (
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

func TestEachReleaseHasABit(t *testing.T) {
	if releases, room := len(target.Releases()), bits.Len64(uint64(everywhere)); releases > room {
		t.Errorf("there are %d releases, and a subset has %d bits", releases, room)
	}
}

// addRowsForFive gives each table of releases a row for 5.0, which ships the same kubelet as 4.23.
func addRowsForFive(t *testing.T) {
	t.Helper()
	if target.Release(423).Facts().Kubelet != target.Release(500).Facts().Kubelet {
		t.Fatal("4.23 and 5.0 ship different kubelets")
	}
	realOperator, realStock, realUnit := operatorTable, stockTable, unitTSV
	t.Cleanup(func() {
		operatorTable = realOperator
		stockTable = realStock
		unitTSV = realUnit
	})
	operator := parseOperatorFacts(operatorTSV + "forbid:maxPods\t5.0..\n")
	stock := parseStockSettings(stockTSV + "imageGCLowThresholdPercent\t5.0..\t-\t84\n")
	operatorTable = func() operatorFacts { return operator }
	stockTable = func() map[Role]stockSettings { return stock }
	unitTSV += "--added\t5.0..\n"
}

// kubeletConfigFaults returns the code and the reach of each fault in a KubeletConfig's settings.
func kubeletConfigFaults(t *testing.T, flags target.Flags, settings string) string {
	t.Helper()
	var found []string
	for _, f := range dryRun(t, flags).CheckKubeletConfig(parse(t, "kubeletConfig: {"+settings+"}"), Worker) {
		found = append(found, string(f.Code)+f.Where())
	}
	return strings.Join(found, "; ")
}

func TestReleasesWithOneKubeletAreToldApart(t *testing.T) {
	addRowsForFive(t)
	// The operator refuses the first. The kubelet refuses the second, because of the stock value beside it.
	const forbidden, conflicting = "maxPods: 500", "imageGCHighThresholdPercent: 82"
	for _, c := range []struct{ openShift, kubelet, settings, want string }{
		{"4.23", "", forbidden, ""},
		{"5.0", "", forbidden, "forbidden-field on OpenShift 5.0"},
		{"4.22..5.0", "", forbidden, "forbidden-field on OpenShift 5.0"},
		{"", "", forbidden, "forbidden-field on OpenShift 5.0 and later"},
		{"", "1.35", forbidden, ""},
		{"", "1.36", forbidden, "forbidden-field on OpenShift 5.0 and later"},
		{"4.23", "", conflicting, ""},
		{"5.0", "", conflicting, "conflict on version 1.36"},
		{"4.23..5.0", "", conflicting, "conflict on OpenShift 5.0"},
	} {
		flags := target.Flags{OpenShift: c.openShift, Kubelet: c.kubelet}
		if got := kubeletConfigFaults(t, flags, c.settings); got != c.want {
			t.Errorf("%s with %+v: got %q, want %q", c.settings, flags, got, c.want)
		}
	}
	for release, want := range map[string]bool{"4.23": false, "5.0": true, "4.23..5.0": true} {
		flags := OpenShiftUnit().Flags(dryRun(t, target.Flags{OpenShift: release}).Target)
		if slices.Contains(flags, "--added") != want {
			t.Errorf("the unit of %s has %v", release, flags)
		}
	}
}

func TestANamedKubeletKeepsTheReleasesOperator(t *testing.T) {
	for _, c := range []struct{ openShift, kubelet, settings, want string }{
		// The operator of 4.21, which ships 1.34, is the first to forbid this.
		{"4.20", "1.34", "failSwapOn: true", ""},
		{"4.21", "1.33", "failSwapOn: true", "forbidden-field on OpenShift 4.21"},
		// The kubelet refuses this from 1.32.
		{"4.16", "", "runOnce: true", ""},
		{"4.16", "1.32", "runOnce: true", "bad-value on version 1.32"},
		{"4.19", "1.31", "runOnce: true", ""},
		// With no release named, the kubelet stands for the one that ships it, or for the nearest.
		{"", "1.33", "failSwapOn: true", ""},
		{"", "1.34", "failSwapOn: true", "forbidden-field on kubelet 1.34"},
		{"", "1.37", "failSwapOn: true", "forbidden-field on kubelet 1.37"},
		{"", "1.11", "clusterDomain: a", "forbidden-field on kubelet 1.11"},
	} {
		flags := target.Flags{OpenShift: c.openShift, Kubelet: c.kubelet}
		if got := kubeletConfigFaults(t, flags, c.settings); got != c.want {
			t.Errorf("%s with %+v: got %q, want %q", c.settings, flags, got, c.want)
		}
	}
}

func TestRefusalsAreTheOperatorsAlone(t *testing.T) {
	spec := parse(t, "kubeletConfig: {failSwapOn: true, containerLogMaxFiles: 1, serverTLSBootstrap: false}")
	for release, want := range map[target.Release][]fault.Code{420: nil, 421: {ForbiddenField}} {
		var got []fault.Code
		for _, f := range Refusals(release, Worker, spec) {
			got = append(got, f.Code)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s refuses %v, want %v", release, got, want)
		}
	}
}
