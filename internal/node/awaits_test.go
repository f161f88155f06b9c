package node

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

func addAwaited(awaited map[*job]bool, j *job) {
	for _, w := range j.waits {
		if !awaited[w.to] {
			awaited[w.to] = true
			addAwaited(awaited, w.to)
		}
	}
}

func TestAwaitsAgreesWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for graph := range 200 {
		b := &Boot{byName: map[systemd.Name]*job{}}
		pick := func() *job { return b.job(systemd.Name(strconv.Itoa(random.IntN(12)))) }
		for range random.IntN(24) {
			pick().wait(pick(), "After", source.Span{})
		}
		for _, from := range b.jobs {
			awaited := map[*job]bool{}
			addAwaited(awaited, from)
			for _, to := range b.jobs {
				if got := b.Awaits(from.name, to.name); got != awaited[to] {
					t.Fatalf("graph %d: Awaits(%s, %s) is %t", graph, from.name, to.name, got)
				}
			}
		}
	}
}
