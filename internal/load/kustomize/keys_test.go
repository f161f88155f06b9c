package kustomize

import (
	"os"
	"slices"
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

// tools/kustomizetest writes the file from kustomize's own types.
func TestKeysAreThoseOfKustomize(t *testing.T) {
	data, err := os.ReadFile("testdata/every-key.json")
	if err != nil {
		t.Fatal(err)
	}
	root, failure := source.ParseJSON(source.NewFile("every-key.json", string(data)))
	if failure != nil {
		t.Fatal(failure.Reason)
	}
	for _, f := range schema.Check(root, kustomizationType(), schema.Options{}) {
		t.Error(f.Message)
	}
	if have := slices.Collect(kustomizationType().Names()); len(have) != len(root.Fields) {
		t.Errorf("kustomize lacks some of %v", have)
	}
}
