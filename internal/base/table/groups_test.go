package table_test

import (
	"iter"
	"slices"
	"testing"

	"github.com/bootvet/bootvet/internal/base/table"
)

func TestAGroupIsParsedOnceAndOnlyIfAskedFor(t *testing.T) {
	var parsed []string
	groups := table.Groups[int]{
		Table: "# A comment.\ncommand\twords\nip\ta\nip link\tb\nip link\tc\ntar\td\n",
		Parse: func(rows iter.Seq[table.Row]) *int {
			count := 0
			for row := range rows {
				parsed = append(parsed, row.Get("words"))
				count++
			}
			return &count
		},
	}
	first, again := groups.Get("ip link"), groups.Get("ip link")
	if *first != 2 || again != first || groups.Get("command") != nil || !slices.Equal(parsed, []string{"b", "c"}) {
		t.Errorf("got %d rows, from %q", *first, parsed)
	}
}
