package input

import (
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/base/ahead"
	"github.com/bootvet/bootvet/internal/text/source"
)

// filesOf returns the file of each member that has a text, and nil for the others.
func (l *loader) filesOf(members []member, texts []*source.Text) []*File {
	files := make([]*File, len(members))
	var manifests []*File
	for i, m := range members {
		if texts[i] == nil {
			continue
		}
		files[i] = newFile(texts[i], m.installPath)
		if l.HasIdleCore && l.Memo == nil && claimOf(m.kindName()) != claimsIgnition {
			manifests = append(manifests, files[i])
		}
	}
	parseAhead(manifests)
	return files
}

// parseAhead parses files on another goroutine, from the last, while the caller
// works from the first. Parsing touches no text but the file's own.
func parseAhead(files []*File) {
	if len(files) < 2 {
		return
	}
	var parses []func() ([]*source.Node, *source.Error)
	// A YAML alias can give two files one text, which is then parsed only in its turn.
	seen := map[*source.Text]int{}
	for _, file := range files {
		seen[file.Text]++
	}
	for _, file := range slices.Backward(files) {
		if seen[file.Text] == 1 {
			file.parsed = sync.OnceValues(func() ([]*source.Node, *source.Error) { return source.Parse(file.Text) })
			parses = append(parses, file.parsed)
		}
	}
	ahead.Run(parses)
}

func (f *File) parse(memo *source.Memo) ([]*source.Node, *source.Error) {
	if f.parsed != nil {
		return f.parsed()
	}
	return memo.Parse(f.Text)
}
