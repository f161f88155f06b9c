package target

import "testing"

func TestReachFollowsTheSeverityRule(t *testing.T) {
	on := func(first, last Systemd) func(*Set) Reach {
		return func(s *Set) Reach { return s.OnSystemd(func(v Systemd) bool { return v >= first && v <= last }) }
	}
	kubeletFrom := func(first Kubelet) func(*Set) Reach {
		return func(s *Set) Reach { return s.OnKubelet(func(k Kubelet) bool { return k >= first }) }
	}
	for _, c := range []struct {
		name   string
		flags  Flags
		ask    func(*Set) Reach
		extent Extent
		where  string
	}{
		{"everywhere", Flags{}, on(219, 262), Surely, ""},
		{"some versions", Flags{}, on(240, 242), Somewhere, " on systemd 240 to 242"},
		{"a named version", Flags{Systemd: "241"}, on(240, 242), Surely, " on systemd 241"},
		{"219 is not assumed", Flags{}, on(219, 219), Nowhere, ""},
		{"a RHEL 7 worker", Flags{OpenShift: "4.4"}, on(219, 219), Somewhere, " on RHEL workers with systemd 219"},
		{"no RHEL 7 worker", Flags{OpenShift: "4.16"}, on(219, 219), Nowhere, ""},
		{"219 for the kubelet", Flags{}, func(s *Set) Reach {
			return s.OnSystemdOfKubelet(func(v Systemd) bool { return v == rhel7 })
		}, Somewhere, " on RHEL workers with systemd 219"},
		{"too new", Flags{}, func(s *Set) Reach { return on(219, 243)(s).UnlessTooNew() }, Nowhere, ""},
		{"too new for a named release", Flags{OpenShift: "4.12"}, func(s *Set) Reach { return on(219, 243)(s).UnlessTooNew() }, Surely, " on systemd 239"},
		{"withdrawn", Flags{}, kubeletFrom(27), Somewhere, " on kubelet 1.27 and later"},
		{"unchecked at first", Flags{}, func(s *Set) Reach { return kubeletFrom(20)(s).AsBadValue() }, Surely, " on kubelet 1.20 and later"},
		{"an upgrade", Flags{OpenShift: "4.16..4.19"}, kubeletFrom(31), Surely, " on kubelet 1.31 to 1.32 (first in OpenShift 4.18)"},
		{"one stage", Flags{}, func(s *Set) Reach {
			return s.OnCluster(func(_ Release, stage Stage) bool { return stage == Day2 })
		}, Somewhere, " on a running cluster"},
	} {
		set, err := New(c.flags)
		if err != nil {
			t.Fatal(err)
		}
		if got := c.ask(set); got.Extent != c.extent || got.Where != c.where {
			t.Errorf("%s: got %d %q, want %d %q", c.name, got.Extent, got.Where, c.extent, c.where)
		}
	}
}
