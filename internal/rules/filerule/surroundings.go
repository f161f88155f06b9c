package filerule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
)

// surroundings answers a reader's questions about a node. Readers ask only
// once they have found something, so sound input costs no search.
type surroundings struct {
	node *node.Node
	// words and phrases map to the first two entries that hold them.
	words, phrases map[string][]string
}

func (s *surroundings) Target() *target.Set { return s.node.Target }

func (s *surroundings) Names(path string) bool { return hasOther(s.indexed(path), path) }

func (s *surroundings) Sets(variable, except string) bool {
	return hasOther(s.indexed(variable+"="), except)
}

func (s *surroundings) Mentions(phrase, except string) bool {
	if s.phrases == nil {
		s.phrases = map[string][]string{}
	}
	if _, done := s.phrases[phrase]; !done {
		s.phrases[phrase] = nil
		for _, entry := range s.node.Config.Entries {
			if strings.Contains(contentOf(entry), phrase) || strings.Contains(entry.Path, phrase) && (entry.FromUnit || strings.Contains(phrase, "/")) {
				addHolder(s.phrases, phrase, entry.Path)
			}
		}
		for _, unit := range s.node.Config.Tree.Get("systemd", "units").List() {
			if strings.Contains(unit.Get("name").Str(), phrase) && unit.Get("enabled").IsTrue() {
				addHolder(s.phrases, phrase, "")
			}
		}
	}
	return hasOther(s.phrases[phrase], except)
}

// indexed returns the entries that hold a path, or a variable's name and its "=".
func (s *surroundings) indexed(word string) []string {
	if s.words == nil {
		s.words = map[string][]string{}
		for _, entry := range s.node.Config.Entries {
			for line := range strings.Lines(contentOf(entry)) {
				if !strings.HasPrefix(line, "#") {
					s.index(line, entry.Path)
				}
			}
		}
	}
	return s.words[word]
}

func (s *surroundings) index(line, holder string) {
	for start := 0; start < len(line); {
		length := strings.IndexAny(line[start:], " \t\r\n\"'`=:;,<>()|&")
		if length < 0 {
			length = len(line) - start
		}
		if word := strings.TrimPrefix(line[start:start+length], "-"); strings.HasPrefix(word, "/") {
			addHolder(s.words, word, holder)
		} else if strings.HasPrefix(line[start+length:], "=") {
			addHolder(s.words, line[start:start+length+1], holder)
		}
		start += length + 1
	}
}

func contentOf(entry *config.Entry) string {
	if entry.IsText() {
		return entry.Text.Data
	}
	return entry.Target
}

func addHolder(index map[string][]string, word, holder string) {
	if holders := index[word]; len(holders) == 0 || len(holders) == 1 && holders[0] != holder {
		index[word] = append(holders, holder)
	}
}

func hasOther(holders []string, except string) bool {
	return len(holders) > 1 || len(holders) == 1 && holders[0] != except
}
