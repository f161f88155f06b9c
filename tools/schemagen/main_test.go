package main

import (
	"os"
	"testing"
)

func TestTheEmbeddedTableIsCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("it downloads the modules that the table comes from")
	}
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../internal/knowledge/schema/types.txt")
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != want {
		t.Error("internal/knowledge/schema/types.txt is stale: run make schemas")
	}
}

func TestAmendments(t *testing.T) {
	table := newTable()
	table.types["v1.Inner"] = &shape{fields: map[string]*member{"a": {shape: named("string")}}}
	table.types["v1.Outer"] = &shape{fields: map[string]*member{"items": {shape: &shape{bracket: "[", elem: named("v1.Inner")}}}}
	table.kinds["v1.Outer"] = true
	if err := table.amend("require v1.Outer items.a\nadd v1.Inner b [bool]\n"); err != nil {
		t.Fatal(err)
	}
	if got, want := table.String(), "v1.Inner\t{a!:string b:[bool]}\nv1.Outer\t{items:[v1.Inner]}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, stale := range []string{"require v1.Inner gone", "add v1.Inner a bool", "set v1.Gone a bool"} {
		if table.amend(stale) == nil {
			t.Errorf("%q was taken", stale)
		}
	}
}
