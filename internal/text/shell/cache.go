package shell

import (
	"hash/maphash"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/ahead"
	"github.com/bootvet/bootvet/internal/text/source"
)

// A tree takes some fifty times the memory of its text, so these bound the bytes of script that are kept.
const (
	maxCached = 2 * MaxScript
	maxShared = MaxScript / 2
)

// Cache parses each distinct text of a cluster once, since several checks read one script.
// Its zero value is ready to use, by one goroutine. A nil Cache keeps nothing.
type Cache struct {
	// Shared, if it is set, has the scripts that other clusters have too.
	Shared *Shared

	byText map[string]*parsed
	size   int
}

// Parse returns code as a script. The work is done when something is first asked of it.
func (c *Cache) Parse(code source.Word) Script {
	text := code.Value
	if c == nil {
		return Script{code, newParsed(text)}
	}
	if p := c.byText[text]; p != nil {
		return Script{code, p}
	}
	if c.size+len(text) > maxCached {
		return Script{code, newParsed(text)}
	}
	if c.byText == nil {
		c.byText = map[string]*parsed{}
	}
	p := c.Shared.parse(text)
	c.byText[text] = p
	c.size += len(text)
	return Script{code, p}
}

// Shared keeps the scripts that come up in more than one cluster, because a fleet delivers
// the same ones to all. Of the rest it keeps only a hash. Its zero value is ready to use,
// and goroutines may share it.
type Shared struct {
	mutex  sync.Mutex
	seed   maphash.Seed
	seen   map[uint64]bool
	byText map[string]*parsed
	size   int
}

func (s *Shared) parse(text string) *parsed {
	if s == nil || len(text) > maxShared {
		return newParsed(text)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if p := s.byText[text]; p != nil {
		return p
	}
	if s.seen == nil {
		s.seed, s.seen = maphash.MakeSeed(), map[uint64]bool{}
	}
	hash := maphash.String(s.seed, text)
	if !s.seen[hash] {
		s.seen[hash] = true
		return newParsed(text)
	}
	if s.byText == nil || s.size+len(text) > maxShared {
		s.byText, s.size = map[string]*parsed{}, 0
	}
	// The text may be a slice of a much larger file.
	text = strings.Clone(text)
	s.byText[text] = newParsed(text)
	s.size += len(text)
	return s.byText[text]
}

// ParseAhead parses the texts on a goroutine of its own, for a run with an idle
// core. It stops at MaxScript bytes in all, so that the cache can hold them.
func (c *Cache) ParseAhead(texts []*source.Text) {
	var parses []func() ([]*syntax.Stmt, *failure)
	size := 0
	for _, text := range texts {
		size += len(text.Data)
		if size > MaxScript {
			break
		}
		parses = append(parses, c.Parse(text.All().Word()).parsed.tree)
	}
	ahead.Run(parses)
}
