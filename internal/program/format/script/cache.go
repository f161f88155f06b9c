package script

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bootvet/bootvet/internal/base/ahead"
	"github.com/bootvet/bootvet/internal/text/source"
)

// maxScript is the size past which a script is an installer with an archive in it.
const maxScript = 1 << 20

// Cache saves time on shell scripts, the dearest files to read. Its zero
// value is ready to use, and goroutines may share it.
type Cache struct {
	// sound has the hashes of the scripts in which nothing was found, because a
	// fleet delivers the same ones to every cluster.
	sound sync.Map
	// ahead has the parse of each text that ParseAhead was given, until it is used.
	ahead sync.Map
}

type scriptParse = func() (*syntax.File, error)

// ParseAhead parses the texts on a goroutine of its own, for a run with an idle
// core. It stops at maxScript bytes in all, which bounds the trees that wait.
func (c *Cache) ParseAhead(texts []*source.Text) {
	var parses []scriptParse
	size := 0
	for _, text := range texts {
		if size += len(text.Data); size > maxScript {
			break
		}
		parse := sync.OnceValues(func() (*syntax.File, error) { return parseShell(text.Data) })
		c.ahead.Store(text, parse)
		parses = append(parses, parse)
	}
	ahead.Run(parses)
}

func (c *Cache) parse(text *source.Text) (*syntax.File, error) {
	if parse, found := c.ahead.LoadAndDelete(text); found {
		return parse.(scriptParse)()
	}
	return parseShell(text.Data)
}

// On each of the operating systems, sh is bash.
var shellParsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangBash)) }}

func parseShell(script string) (*syntax.File, error) {
	parser := shellParsers.Get().(*syntax.Parser)
	defer shellParsers.Put(parser)
	return parser.Parse(strings.NewReader(script), "")
}
