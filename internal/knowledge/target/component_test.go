package target

import "testing"

func TestOnComponent(t *testing.T) {
	for _, c := range []struct {
		name      string
		flags     Flags
		component Component
		// has is the versions that have some key. The fault is its absence.
		has    string
		extent Extent
		where  string
	}{
		{"too new for the release", Flags{OpenShift: "4.16"}, Podman, "5.0..", Surely, " on OpenShift 4.16"},
		{"old enough", Flags{OpenShift: "4.17"}, Podman, "5.0..", Nowhere, ""},
		{"part of a named range", Flags{OpenShift: "4.16..4.22"}, Ignition, "2.25..", Surely, " on OpenShift 4.16 to 4.21"},
		{"older than the lists", Flags{OpenShift: "4.12"}, Podman, "5.0..", Surely, " on OpenShift 4.12"},
		{"older than the lists, and unsure", Flags{OpenShift: "4.12"}, Podman, "4.4..", Nowhere, ""},
		{"newer than the lists, and unsure", Flags{OpenShift: "5.0"}, Podman, "6.0..", Nowhere, ""},
		{"withdrawn before the lists end", Flags{OpenShift: "5.0"}, OpenSSH, "..8.7", Surely, " on OpenShift 5.0"},
		{"not in the image", Flags{OpenShift: "4.16"}, Containerd, "2.0..", Nowhere, ""},
		{"too new, with no version known", Flags{OS: "fcos"}, NetworkManager, "1.46..", Nowhere, ""},
		{"newer than all that was seen", Flags{OS: "fcos"}, Podman, "9.0..", Nowhere, ""},
		{"withdrawn", Flags{OS: "flatcar"}, Containerd, "..1.7", Somewhere, " on containerd 2.0 and later"},
		{"withdrawn long ago", Flags{OS: "fcos"}, OpenSSH, "..7.3", Surely, ""},
		{"too new for Flatcar's release", Flags{OS: "flatcar:4152.2.3"}, Containerd, "2.0..", Surely, " on Flatcar 4152"},
		{"part of a range of Fedora's", Flags{OS: "fcos:38..42"}, Podman, "5.0..", Surely, " on Fedora CoreOS 38 to 39"},
		{"came within the release", Flags{OS: "fcos:42"}, Podman, "5.6..", Nowhere, ""},
		{"withdrawn from the release", Flags{OS: "flatcar:4593"}, Docker, "..24.0", Surely, " on Flatcar 4593"},
		{"an alpha, and unsure", Flags{OS: "flatcar:4300"}, Containerd, "2.0..", Nowhere, ""},
		{"an alpha, too old either way", Flags{OS: "flatcar:4300"}, Containerd, "2.1..", Surely, " on Flatcar 4300"},
		{"beyond the tables", Flags{OS: "fcos:50"}, Podman, "9.0..", Nowhere, ""},
		{"not in the release", Flags{OS: "flatcar:4152"}, NetworkManager, "1.46..", Nowhere, ""},
		{"systemd of a release", Flags{OS: "fcos:38..40"}, SystemdComponent, "254..", Surely, " on systemd 253 (Fedora CoreOS 38)"},
		{"CRI-O goes with the kubelet", Flags{OpenShift: "4.16"}, CRIO, "1.30..", Surely, " on CRI-O 1.29"},
		{"systemd", Flags{Systemd: "239"}, SystemdComponent, "245..", Surely, " on systemd 239"},
		{"the kubelet", Flags{Kubelet: "1.29"}, KubeletComponent, "..1.28", Surely, " on kubelet 1.29"},
		{"OpenShift", Flags{OpenShift: "4.16"}, OpenShiftComponent, "4.17..", Surely, " on OpenShift 4.16"},
	} {
		set, err := New(c.flags)
		if err != nil {
			t.Fatal(err)
		}
		has, err := ParseRanges(c.has, ParseVersion)
		if err != nil {
			t.Fatal(err)
		}
		got := set.OnComponent(c.component, func(v Version) bool { return !has.Has(v) }).UnlessTooNew()
		if got.Extent != c.extent || got.Where != c.where {
			t.Errorf("%s: got %d %q, want %d %q", c.name, got.Extent, got.Where, c.extent, c.where)
		}
	}
}

func TestEveryImageHasEveryComponent(t *testing.T) {
	var images []image
	for _, os := range []OS{FCOS, Flatcar} {
		for _, release := range os.Releases() {
			images = append(images, image{os: os, own: release})
		}
	}
	for _, release := range Releases() {
		images = append(images, image{os: RHCOS, release: release})
	}
	for _, component := range packaged {
		for _, im := range images {
			if len(shipped(component)[im]) == 0 {
				t.Errorf("components.tsv has no version of %s for %v", component, im)
			}
		}
	}
}

func TestOwnRuntimesLeaveTheRestOfTheRelease(t *testing.T) {
	set, err := New(Flags{OS: "flatcar:4081"})
	if err != nil {
		t.Fatal(err)
	}
	own := set.WithOwnRuntimes()
	containerd := own.OnComponent(Containerd, func(v Version) bool { return v < 200 }).UnlessTooNew()
	ignition := own.OnComponent(Ignition, func(v Version) bool { return v < 220 })
	if containerd.Extent != Nowhere || ignition.Extent != Surely {
		t.Errorf("containerd 2.0 is too new %+v, and Ignition 2.20 %+v", containerd, ignition)
	}
}

func TestBadOSReleases(t *testing.T) {
	for _, os := range []string{"fcos:", "fcos:stable", "fcos:4152", "fcos:43..41", "fcos:41..", "flatcar:42", "rhcos:4.16", "fcos-42"} {
		if _, err := New(Flags{OS: os}); err == nil {
			t.Errorf("%s was taken", os)
		}
	}
}
