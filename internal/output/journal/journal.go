// Package journal filters the logs of an install: it explains each wait once, folds the
// repeats, and marks the failures that will never resolve.
package journal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/output/report"
	"github.com/bootvet/bootvet/internal/text/secret"
)

// longestLine is the length past which a line is passed on unread, in pieces.
const longestLine = 256 << 10

// Filter copies the log from in to out as it arrives, and returns how many
// failures that will never resolve were still open at its end.
func Filter(in io.Reader, out io.Writer, install Install) (fatal int, err error) {
	f := newFilter(out, install)
	reader, whole := bufio.NewReaderSize(in, longestLine), true
	for {
		line, err := reader.ReadSlice('\n')
		cut := errors.Is(err, bufio.ErrBufferFull)
		if whole && !cut {
			f.line(string(line))
		} else {
			f.pass(string(line))
		}
		whole = !cut
		if err != nil && !cut {
			fatal = f.summary()
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return fatal, errors.Join(err, f.out.Flush())
		}
		// Flush before a read that may block, so that a followed log is shown at once.
		if ahead, _ := reader.Peek(reader.Buffered()); !slices.Contains(ahead, '\n') {
			if err := f.out.Flush(); err != nil {
				return 0, err
			}
		}
	}
}

type filter struct {
	Install
	out *bufio.Writer

	waits             []*wait
	bySubject, byFile map[string]*wait
	// judged holds the failures that were explained.
	judged map[entry]bool
	// open are the causes that are not yet over, in the order of the log, and sightings is their index.
	open      []*sighting
	sightings map[occurrence]*sighting
	// openOf counts them by cause.
	openOf map[*cause]int
	folded int
}

func newFilter(out io.Writer, install Install) *filter {
	return &filter{
		Install: install, out: bufio.NewWriter(out),
		bySubject: map[string]*wait{}, byFile: map[string]*wait{}, judged: map[entry]bool{},
		sightings: map[occurrence]*sighting{}, openOf: map[*cause]int{},
	}
}

// wait is one explanation, with the count of manifests that it still holds back. An open cause counts as one.
type wait struct {
	verdict
	files int
}

// pass writes text as a line of its own, so that no two pieces join into a command to a CI runner.
func (f *filter) pass(text string) {
	if text != "" {
		// A terminal, as with ssh -t, ends each line in CRLF.
		line := strings.TrimRight(secret.Prose(text), "\r\n")
		// A failed write is kept by the writer, and returned by Flush.
		_, _ = f.out.WriteString(report.InertLine(line) + "\n")
	}
}

func (f *filter) say(format string, words ...any) {
	f.pass("bootvet: " + fmt.Sprintf(format, words...))
}

func (f *filter) line(text string) {
	switch e := parse(text); {
	case e.event == other:
		f.diagnose(text)
	case e.event == created:
		f.pass(text)
		f.release(e.file)
	case e.event == round, f.judged[e] && f.byFile[e.file] != nil:
		f.folded++
	default:
		f.failure(e, text)
	}
}

func (f *filter) failure(e entry, text string) {
	v, understood := f.judge(e)
	if !understood {
		f.diagnose(text)
		return
	}
	f.judged[e] = true
	w := f.bySubject[v.subject]
	if w == nil {
		w = &wait{}
		f.bySubject[v.subject], f.waits = w, append(f.waits, w)
	}
	if w.outlook == "" || w.outlook != v.outlook && v.outlook != expected {
		w.verdict = v
		f.pass(text)
		f.say("%s: %s: %s", v.outlook, v.subject, v.why)
	} else {
		f.folded++
	}
	if f.byFile[e.file] != w {
		f.release(e.file)
		f.byFile[e.file] = w
		w.files++
	}
}

// release notes that a file no longer waits for what it did.
func (f *filter) release(file string) {
	w := f.byFile[file]
	if w == nil {
		return
	}
	delete(f.byFile, file)
	w.files--
	if w.files == 0 {
		f.say("resolved: %s", w.subject)
	}
}

func (f *filter) summary() (fatal int) {
	if f.folded > 0 {
		f.say("folded %d repeated lines", f.folded)
	}
	open := slices.DeleteFunc(f.waits, func(w *wait) bool { return w.files == 0 })
	// The worst come last, where they stay on the screen.
	order := []outlook{expected, doubtful, never}
	slices.SortStableFunc(open, func(a, b *wait) int { return slices.Index(order, a.outlook) - slices.Index(order, b.outlook) })
	for _, w := range open {
		if w.outlook == expected {
			f.say("still waiting: %s; if that lasts, the cause is in the control plane, not in the manifest", w.subject)
			continue
		}
		f.say("%s: %s: %s", w.outlook, w.subject, w.why)
		if w.outlook == never {
			fatal++
		}
	}
	return fatal
}
