package target

import "testing"

func TestAndNeedsBothConditions(t *testing.T) {
	s, err := New(Flags{})
	if err != nil {
		t.Fatal(err)
	}
	onNewKubelets := s.OnKubeletVersion(func(k Kubelet) bool { return k >= 25 })
	onFlatcar := s.OnOS(func(os OS) bool { return os == Flatcar })
	both := onNewKubelets.And(onFlatcar)
	if want := " on version 1.25 and later and on Flatcar"; both.Where != want {
		t.Errorf("got %q, want %q", both.Where, want)
	}
	if both.AsBadValue().Extent != Somewhere {
		t.Error("a bad value on one OS counts as wrong everywhere")
	}
	if onNewKubelets.And(Reach{Extent: Surely}).AsBadValue().Extent != Surely {
		t.Error("a condition that always holds narrows a bad value")
	}
	if onNewKubelets.And(Reach{}).AsBadValue().Extent != Nowhere {
		t.Error("a fault holds though one condition never does")
	}
}
