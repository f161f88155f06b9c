package stock

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

func image(t testing.TB, flags target.Flags) Image {
	t.Helper()
	set, err := target.New(flags)
	if err != nil {
		t.Fatal(err)
	}
	return Of(set.OS[0], set).Managed()
}

func TestUnitPresence(t *testing.T) {
	for _, test := range []struct {
		flags target.Flags
		unit  string
		want  Presence
	}{
		{target.Flags{OS: "flatcar"}, "locksmithd.service", Present},
		{target.Flags{OS: "fcos"}, "locksmithd.service", Absent},
		{target.Flags{OS: "fcos"}, "getty@tty1.service", Present},
		{target.Flags{OS: "fcos"}, "kubelet.service", Unlisted},
		{target.Flags{OpenShift: "4.16"}, "kubelet-dependencies.target", Present},
		{target.Flags{OpenShift: "4.10..4.16"}, "kubelet-dependencies.target", Varies},
		{target.Flags{OpenShift: "4.10"}, "kubelet-dependencies.target", Unlisted},
		{target.Flags{OpenShift: "4.16"}, "aws-kubelet-nodename.service", Varies},
		{target.Flags{OpenShift: "4.16", OS: "fcos"}, "crio.service", Varies},
	} {
		if _, got := image(t, test.flags).Unit(test.unit); got != test.want {
			t.Errorf("%s with %+v: presence %d, want %d", test.unit, test.flags, got, test.want)
		}
	}
}

func TestOperatorDropinsAddToTheOSUnit(t *testing.T) {
	crio, _ := image(t, target.Flags{OpenShift: "4.16"}).Unit("crio.service")
	if crio.Type != "notify" || !slices.Contains(crio.After, "network-online.target") ||
		!slices.Contains(crio.After, "kubelet-dependencies.target") {
		t.Errorf("crio.service is %+v", crio)
	}
}

func TestProgramFollowsRHEL(t *testing.T) {
	for release, want := range map[string]Presence{"4.12": Absent, "4.16": Present, "4.12..4.16": Varies} {
		if got := image(t, target.Flags{OpenShift: release}).Program("python"); got != want {
			t.Errorf("python on %s: presence %d, want %d", release, got, want)
		}
	}
}

func TestPlace(t *testing.T) {
	fcos, flatcar := image(t, target.Flags{OS: "fcos"}), image(t, target.Flags{OS: "flatcar"})
	for path, want := range map[string][2]Place{
		"/etc/x":     {Writable, Writable},
		"/usr/bin/x": {ReadOnly, ReadOnly},
		"/data/x":    {NewTopLevel, Writable},
		"/tmp/x":     {Covered, Covered},
	} {
		if got := [2]Place{fcos.Place(path), flatcar.Place(path)}; got != want {
			t.Errorf("%s: places %v, want %v", path, got, want)
		}
	}
}

func TestUseraddSeesOnlyEtc(t *testing.T) {
	fcos := image(t, target.Flags{OS: "fcos"})
	wheel, _ := fcos.Group("wheel")
	dialout, presence := fcos.Group("dialout")
	if !wheel.InEtc || dialout.InEtc || presence != Present {
		t.Errorf("wheel is %+v, and dialout %+v with presence %d", wheel, dialout, presence)
	}
}

func TestOSReleaseKeepsSpaces(t *testing.T) {
	variables := maps.Collect(image(t, target.Flags{OS: "rhcos"}).OSRelease())
	if !strings.Contains(variables["VERSION"], " ") || variables["ID"] != "rhcos" {
		t.Errorf("os-release is %v", variables)
	}
}

func BenchmarkUnit(b *testing.B) {
	im := image(b, target.Flags{OpenShift: "4.16"})
	for b.Loop() {
		im.Unit("kubelet.service")
	}
}
