package config

import (
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// pending is a payload that has yet to get its final text.
type pending struct {
	config   *Config
	resource *source.Node
	name     string
	packed   *source.Text
	size     int
}

// inflater is kept between payloads, because its window is larger than most of them.
type inflater struct {
	gzip.Reader
	buffer [32 << 10]byte
}

var inflaters = sync.Pool{New: func() any { return new(inflater) }}

// inflate decompresses into w, and stops one byte past the limit.
func inflate(w io.Writer, packed string, limit int) (int, error) {
	r := inflaters.Get().(*inflater)
	defer inflaters.Put(r)
	if err := r.Reset(strings.NewReader(packed)); err != nil {
		return 0, err
	}
	size, err := io.CopyBuffer(w, io.LimitReader(r, int64(limit)+1), r.buffer[:])
	return int(size), err
}

// gunzip decompresses a payload of a usual ratio at once. One that grows more
// is only measured, and waits until the cluster's total is known to be within
// the limit, so that a bomb is refused without ever being held in memory.
func (l *Loader) gunzip(job pending) {
	usual := min(4096+16*len(job.packed.Data), source.MaxSize)
	room := max(source.MaxClusterSize-l.decoded, 0)
	var data strings.Builder
	size, err := inflate(&data, job.packed.Data, min(usual, room))
	if size > usual {
		size, err = inflate(io.Discard, job.packed.Data, min(source.MaxSize, room))
	}
	l.decoded += size
	l.finish(job, nil)
	url := job.resource.Get("source").Span()
	switch {
	case size > source.MaxSize:
		job.config.add(Limit(url, fmt.Sprintf("%s decompresses past the limit of %d MiB", job.name, source.MaxSize>>20)))
	case size > room && room == 0 && l.pastLimit:
		// One fault stands for all the payloads past the cluster's limit.
	case size > room:
		l.pastLimit = true
		l.pending = nil
		job.config.add(Limit(url, fmt.Sprintf("the cluster's payloads decode past the limit of %d GiB", source.MaxClusterSize>>30)))
	case err == nil && size > usual:
		job.size = size
		l.pending = append(l.pending, job)
	case err == nil:
		l.finish(job, job.packed.All().Decoded(source.Gzip, data.String()))
	case !IsGzip(job.packed.Data):
		job.fail(job.resource.Get("compression").Span(), "its bytes are not gzip")
	default:
		job.fail(url, fmt.Sprintf("its gzip stream is damaged (%v)", err))
	}
}

func (job pending) fail(at source.Span, reason string) {
	job.config.add(fault.Fault{
		Code:    BadCompression,
		At:      at,
		Field:   job.resource.Field("compression"),
		Subject: job.name,
		Outcome: fault.Fails,
		Message: fmt.Sprintf("compression is gzip for %s, but %s", job.name, reason),
		Effect:  FailsToWrite,
		Hint:    `encode it again with gzip -c FILE | base64 -w0, or set compression to ""`,
	})
}

// Finish decompresses the payloads that were only measured.
func (l *Loader) Finish() {
	for _, job := range l.pending {
		var data strings.Builder
		data.Grow(job.size)
		// It was decompressed once already, to measure it.
		_, _ = inflate(&data, job.packed.Data, job.size)
		l.finish(job, job.packed.All().Decoded(source.Gzip, data.String()))
	}
	l.pending = nil
}

// IsGzip reports whether the data starts as a gzip stream does.
func IsGzip(data string) bool { return strings.HasPrefix(data, "\x1f\x8b\x08") }
