package source

import "testing"

func TestAComputedValueStandsForItsSpanAndIsNeverEdited(t *testing.T) {
	at := NewFile("f", "mode: YQ==").Span(6, 10)
	value := New(String, "a", at)
	if parent, exact := value.Text().All().Up(); exact || parent != at {
		t.Errorf("one layer out is %q, exact %v", parent, exact)
	}
	if edits := value.Replace("b"); edits != nil {
		t.Errorf("got %+v", edits)
	}
	if value.Text().Encoding != Computed {
		t.Error("it is taken for something that was decoded")
	}
}
