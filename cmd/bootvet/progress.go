package main

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// progressDelay is how long a run may take before it shows its progress.
const progressDelay = time.Second

const eraseLine = "\r\x1b[K"

// progress is a line on a terminal that says how far a check is.
type progress struct {
	out   io.Writer
	timer *time.Timer

	lock          sync.Mutex
	done, total   int
	shown, erased bool
}

func showProgress(out io.Writer, after time.Duration) *progress {
	p := &progress{out: out}
	p.lock.Lock()
	defer p.lock.Unlock()
	p.timer = time.AfterFunc(after, p.draw)
	return p
}

func (p *progress) update(done, total int) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.done, p.total = max(p.done, done), total
}

func (p *progress) draw() {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.erased {
		return
	}
	line := "checking"
	if p.total > 0 {
		line = fmt.Sprintf("checked %d of %d folders", p.done, p.total)
	}
	_, _ = io.WriteString(p.out, eraseLine+line+"…")
	p.shown = true
	p.timer.Reset(100 * time.Millisecond)
}

func (p *progress) erase() {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.timer.Stop()
	p.erased = true
	if p.shown {
		_, _ = io.WriteString(p.out, eraseLine)
	}
}
