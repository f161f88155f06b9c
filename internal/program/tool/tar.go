package tool

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// withDashes rewrites tar's old style, as in xfC FILE FOLDER, where the letters come first and their values follow in order.
func withDashes(words []source.Word, s *spec) (rewritten []source.Word) {
	if len(words) == 0 || !IsPlain(words[0]) || strings.HasPrefix(words[0].Value, "-") {
		return words
	}
	letters, rest := words[0], words[1:]
	for i := range len(letters.Value) {
		name := "-" + letters.Value[i:i+1]
		rewritten = append(rewritten, letters.At(i).As(name))
		if o := s.options[name]; o != nil && o.kind != noValue && len(rest) > 0 {
			rewritten, rest = append(rewritten, rest[0]), rest[1:]
		}
	}
	return append(rewritten, rest...)
}

func (c *Command) checkTar(streams Streams) *fault.Fault {
	archive := c.Option("--file")
	if archive == nil {
		if streams.NoInput && c.Whole && c.Has("--extract") && len(c.Operands) > 0 {
			return c.refuses(Misread, c.Operands[0], "without -f, tar reads the archive from its input, and has none",
				"write -f before the archive")
		}
		return nil
	}
	letters := archive.Value.Value
	if archive.joined && archive.Written == "-f" && letters != "" && strings.Trim(letters, "xczjJvpaC") == "" {
		return c.refuses(Misread, archive.Word, "tar takes "+say.Quote(letters)+", which follows the f, as the name of the archive",
			"put the f last, straight before the archive")
	}
	if !c.Has("--extract", "--list") {
		return nil
	}
	// Only the suffix of another compression counts, since a plain name may hide any.
	suffix := path.Ext(archive.Value.Value)
	named, given := filterOf(suffix), c.Option("--gzip", "--bzip2", "--xz", "--zstd")
	if named == "" || given == nil || given.Is(named) {
		return nil
	}
	return c.refuses(BadValue, given.Word, fmt.Sprintf("tar %s does not unpack a %s file", given.Written, suffix),
		"leave it out, and tar finds the format by itself")
}

func filterOf(suffix string) (option string) {
	switch suffix {
	case ".gz", ".tgz":
		return "--gzip"
	case ".bz2", ".tbz2":
		return "--bzip2"
	case ".xz", ".txz":
		return "--xz"
	case ".zst":
		return "--zstd"
	}
	return ""
}
