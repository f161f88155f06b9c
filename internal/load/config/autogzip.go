package config

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"

	"github.com/vincent-petithory/dataurl"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Butane gzips inline and local contents where that makes them shorter. Only a later config that
// inherits the compression can tell, so the contents are kept plain and the question is asked late.

// MayCompress says that Butane chooses a value of compression, which stands as "", for the content.
func (l *Loader) MayCompress(compression *source.Node, content *source.Text) {
	if l.compressible == nil {
		l.compressible = map[*source.Node]*source.Text{}
	}
	l.compressible[compression] = content
}

// SaysGzip reports whether a value of compression is gzip by the time that the node reads it.
func (l *Loader) SaysGzip(compression *source.Node) bool {
	if content := l.compressible[compression]; content != nil {
		return isShorterGzipped([]byte(content.Data))
	}
	return compression.Str() == "gzip"
}

func isShorterGzipped(data []byte) bool {
	const base64Mark = len(";base64")
	var packed bytes.Buffer
	// Neither the level nor a buffer can fail.
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = writer.Write(data)
	_ = writer.Close()
	plain := min(len(dataurl.Escape(data)), base64Mark+base64.StdEncoding.EncodedLen(len(data)))
	return base64Mark+base64.StdEncoding.EncodedLen(packed.Len())+len("gzip") < plain
}
