package stock

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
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

func TestEachRowOfTheOperatorIsFound(t *testing.T) {
	im := image(t, target.Flags{OpenShift: "4.16"})
	for row := range table.Rows(operatorTSV) {
		name, at := row.Get("name"), im.At(target.ReleasesIn(row).First)
		presence := map[string]Presence{
			"unit":   at.OperatorUnit(name),
			"file":   at.OperatorFile(name),
			"dropin": at.OperatorFile("/etc/systemd/system/" + name),
		}[row.Get("kind")]
		if !presence.Possible() {
			t.Errorf("operator.tsv is out of order at %s", name)
		}
	}
}

func TestProgramFollowsRHEL(t *testing.T) {
	for release, want := range map[string]Presence{"4.12": Absent, "4.16": Present, "4.12..4.16": Varies} {
		if got := image(t, target.Flags{OpenShift: release}).Program("python"); got != want {
			t.Errorf("python on %s: presence %d, want %d", release, got, want)
		}
	}
}

func TestPackage(t *testing.T) {
	for _, test := range []struct {
		flags target.Flags
		name  string
		want  Presence
	}{
		{target.Flags{OpenShift: "4.18"}, "strace", Present},
		{target.Flags{OpenShift: "4.18"}, "tcpdump", Absent},
		{target.Flags{OpenShift: "4.19"}, "conntrack-tools", Varies},
		{target.Flags{OpenShift: "4.12"}, "strace", Varies},
		{target.Flags{OpenShift: "4.12..4.18"}, "tcpdump", Unlisted},
		{target.Flags{OpenShift: "4.14", OS: "fcos"}, "cri-o", Unlisted},
		{target.Flags{OS: "rhcos"}, "tcpdump", Unlisted},
		{target.Flags{OS: "fcos"}, "podman", Present},
		{target.Flags{OS: "fcos"}, "bootc", Varies},
		{target.Flags{OS: "fcos:38"}, "bootc", Absent},
		{target.Flags{OS: "fcos:42..43"}, "bootc", Present},
		{target.Flags{OS: "fcos:50"}, "htop", Unlisted},
		{target.Flags{OS: "flatcar:4300"}, "tcpdump", Present},
		{target.Flags{OS: "flatcar"}, "zlib", Unlisted},
		{target.Flags{OS: "flatcar"}, "nginx", Absent},
	} {
		if got := image(t, test.flags).Package(test.name); got != test.want {
			t.Errorf("%s with %+v: presence %d, want %d", test.name, test.flags, got, test.want)
		}
	}
}

func TestProgramFollowsRelease(t *testing.T) {
	for os, want := range map[string]Presence{"fcos:38": Absent, "fcos:42": Present, "fcos": Varies} {
		if got := image(t, target.Flags{OS: os}).Program("bootc"); got != want {
			t.Errorf("bootc on %s: presence %d, want %d", os, got, want)
		}
	}
}

// The rows that were written by hand must agree with the package lists and the specs.
func TestProgramsAgreeWithPackages(t *testing.T) {
	for _, flags := range []target.Flags{{OpenShift: "4.16..4.22"}, {OS: "fcos:42..43"}} {
		im := image(t, flags)
		for name := range programs() {
			h, packaged := holdingOf(name)
			switch presence := im.Program(name); {
			case presence == Absent && packaged && im.anyPackage(h.packages).Possible():
				t.Errorf("%s is absent with %+v, which has one of %s", name, flags, h.packages)
			case presence == Present && im.OS == target.FCOS && im.LackedPackage(name) != "":
				t.Errorf("%s is present with %+v, which lacks %s", name, flags, h.packages)
			}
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
