package spelling

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
)

func TestIndexAnswersAsNearestDoes(t *testing.T) {
	// Few letters, so that near misses are common.
	word := rapid.StringMatching(`[abA_]{0,12}`)
	property.Check(t, func(t *rapid.T) {
		known := rapid.SliceOfN(word, 0, 60).Draw(t, "known")
		name := word.Draw(t, "name")
		want, wantFound := Nearest(name, slices.Values(known))
		got, found := NewIndex(slices.Values(known)).Nearest(name, func(string) bool { return true })
		if got != want || found != wantFound {
			t.Fatalf("got %q, %t; want %q, %t", got, found, want, wantFound)
		}
	})
}

func TestIndexPassesOverRefusedNames(t *testing.T) {
	index := NewIndex(slices.Values([]string{"backups", "backup-db"}))
	if got, _ := index.Nearest("backupds", func(name string) bool { return name != "backup-db" }); got != "backups" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkIndex(b *testing.B) {
	for _, size := range []int{1_000, 100_000} {
		var names []string
		for i := range size {
			names = append(names, fmt.Sprintf("service-%d", i))
		}
		index := NewIndex(slices.Values(names))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				index.Nearest("service-x7y7z", nil)
			}
		})
	}
}
