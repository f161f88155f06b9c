package revision

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"sync"

	"github.com/bootvet/bootvet/internal/text/source"
)

// blobs reads files by their id, from one git cat-file that starts when the first is asked for.
type blobs struct {
	git *git

	mutex   sync.Mutex
	process *exec.Cmd
	asks    io.WriteCloser
	answers *bufio.Reader
	failure error
}

func (b *blobs) start() (err error) {
	process := b.git.command("cat-file", "--batch")
	if b.asks, err = process.StdinPipe(); err != nil {
		return err
	}
	out, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	b.process, b.answers = process, bufio.NewReader(out)
	return nil
}

// read returns the size of a file, and its content up to just past the size limit.
func (b *blobs) read(name, id string) (data []byte, size int64, err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.failure == nil && b.process == nil {
		b.failure = b.start()
	}
	if b.failure != nil {
		return nil, 0, b.failure
	}
	_, _ = fmt.Fprintln(b.asks, id)
	header, _ := b.answers.ReadString('\n')
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		b.failure = fmt.Errorf("this clone lacks the revision's %s, as a partial clone may: fetch it with git cat-file -e %s, "+
			"or clone without --filter", name, id)
		return nil, 0, b.failure
	}
	data = make([]byte, min(size, source.MaxSize+1))
	_, err = io.ReadFull(b.answers, data)
	// A line end follows the content.
	_, rest := io.CopyN(io.Discard, b.answers, size-int64(len(data))+1)
	b.failure = cmp.Or(err, rest)
	return data, size, b.failure
}

func (b *blobs) close() error {
	if b.process != nil {
		_ = b.asks.Close()
		_ = b.process.Wait()
		b.process = nil
	}
	return b.failure
}
