package rule

import (
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Delivered is a file with known content, and the first node that gets it.
type Delivered struct {
	*config.Entry
	On *node.Node
}

// Files returns each file with known content once, however many nodes get it.
func (p *Pass) Files() []Delivered { return deliveredFiles(p) }

var deliveredFiles = Shared(func(p *Pass) []Delivered {
	type identity struct {
		text *source.Text
		at   source.Span
		mode int
	}
	var files []Delivered
	seen := map[identity]bool{}
	for _, n := range p.Nodes {
		for _, entry := range n.Config.Entries {
			if id := (identity{entry.Text, entry.At, entry.Mode}); entry.Text != nil && !seen[id] {
				seen[id] = true
				files = append(files, Delivered{entry, n})
			}
		}
	}
	return files
})
