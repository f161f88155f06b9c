package node

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/bootvet/bootvet/internal/program/systemd"
)

func addAwaited(b *Boot, awaited map[jobID]bool, j *job) {
	for _, w := range j.waits {
		if !awaited[w.to] {
			awaited[w.to] = true
			addAwaited(b, awaited, b.jobs[w.to])
		}
	}
}

func TestAwaitsAgreesWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for graph := range 200 {
		b := newBoot(nil)
		pick := func() *job { return b.job(systemd.Name(strconv.Itoa(random.IntN(12)))) }
		for range random.IntN(24) {
			pick().wait(pick(), after, nil)
		}
		for _, from := range b.jobs {
			awaited := map[jobID]bool{}
			addAwaited(b, awaited, from)
			for _, to := range b.jobs {
				if got := b.Awaits(from.name, to.name); got != awaited[to.id] {
					t.Fatalf("graph %d: Awaits(%s, %s) is %t", graph, from.name, to.name, got)
				}
			}
		}
	}
}
