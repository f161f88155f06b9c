package table

import (
	"iter"
	"strings"
	"sync"
)

// Groups reads a large table of which a run needs little. The rows that have one
// first cell lie together, and are parsed when they are first asked for.
type Groups[T any] struct {
	Table string
	Parse func(rows iter.Seq[Row]) *T

	once   sync.Once
	header string
	byKey  map[string]*group[T]
}

type group[T any] struct {
	// start and end are offsets into the table.
	start, end int
	once       sync.Once
	parsed     *T
}

// Get returns what the rows with a first cell come to, or nil if there are none.
func (g *Groups[T]) Get(key string) *T {
	g.once.Do(g.index)
	found := g.byKey[key]
	if found == nil {
		return nil
	}
	found.once.Do(func() { found.parsed = g.Parse(Rows(g.header + g.Table[found.start:found.end])) })
	return found.parsed
}

func (g *Groups[T]) index() {
	body := Body(g.Table)
	at := len(g.Table) - len(body)
	g.header = g.Table[strings.LastIndexByte(g.Table[:at-1], '\n')+1 : at]
	g.byKey = map[string]*group[T]{}
	for line := range strings.Lines(body) {
		key, _, _ := strings.Cut(line, "\t")
		found := g.byKey[key]
		if found == nil {
			found = &group[T]{start: at, end: at}
			g.byKey[key] = found
		}
		if found.end != at {
			panic("malformed table: the rows of " + key + " lie apart")
		}
		at += len(line)
		found.end = at
	}
}
