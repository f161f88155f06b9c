package format_test

import (
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/target"
)

func TestAnEffectNamesTheVersionsOfTheTarget(t *testing.T) {
	noMatch := sample{path: "/etc/systemd/network/a.link", content: "[Link]\nMTUBytes=9000\n"}
	noVersion := sample{path: "/etc/containerd/config.toml", content: "[plugins.\"io.containerd.grpc.v1.cri\"]\n"}
	for _, test := range []struct {
		file  sample
		flags target.Flags
		want  string
	}{
		{noMatch, target.Flags{OpenShift: "4.12"}, "it applies to every interface"},
		{noMatch, target.Flags{OpenShift: "4.19"}, "systemd ignores it"},
		{noMatch, target.Flags{OS: "flatcar"}, "systemd ignores it, but on systemd 243 it applies to every interface"},
		{noVersion, target.Flags{OS: "fcos:41"}, "the section is ignored on Fedora CoreOS 41"},
	} {
		test.file.flags = test.flags
		faults := test.file.read(t)
		if len(faults) != 1 || faults[0].Effect != test.want {
			t.Errorf("%s with %+v gives %+v", test.file.path, test.flags, faults)
		}
	}
}
