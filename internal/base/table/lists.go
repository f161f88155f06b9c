package table

import (
	"strings"
	"sync"
)

// Lists reads a table of named word lists, on first use. The table has the
// columns name and words, and a long list goes on in further rows of its name.
//
// A package keeps its lists in lists.tsv and a variable called lists, so that
// a test can hold the names in its calls of lists.Get against the table.
type Lists struct {
	Table string

	once   sync.Once
	byName map[string]Words
}

// Get returns the list that has the name, and panics if there is none.
func (l *Lists) Get(name string) Words {
	l.once.Do(l.parse)
	words, found := l.byName[name]
	if !found {
		panic("table has no list " + name)
	}
	return words
}

func (l *Lists) parse() {
	l.byName = make(map[string]Words, strings.Count(l.Table, "\n"))
	for row := range Rows(l.Table) {
		name := row.Get("name")
		if l.byName[name] != "" {
			l.byName[name] += " "
		}
		l.byName[name] += Words(row.Get("words"))
	}
}
