package source

import "sync"

// mostRemembered bounds the bytes of the texts in a Memo.
const mostRemembered = 2 << 20

// Memo has the last tree of each file, for a caller that reads the same files again and again.
// Its zero value is ready to use, and goroutines may share it. A nil Memo keeps nothing.
type Memo struct {
	mutex  sync.Mutex
	byFile map[string]remembered
	size   int
}

type remembered struct {
	data      string
	documents []*Node
}

// Parse is the function of that name, but copies the tree of a file that is as it was.
func (m *Memo) Parse(t *Text) ([]*Node, *Error) {
	if m == nil || t.File == "" || !t.Parent.IsZero() {
		return Parse(t)
	}
	m.mutex.Lock()
	old, isKnown := m.byFile[t.File]
	m.mutex.Unlock()
	if isKnown && old.data == t.Data {
		return (&cloner{text: t}).items(old.documents), nil
	}
	documents, err := Parse(t)
	if err == nil {
		m.remember(t, documents)
	}
	return documents, err
}

func (m *Memo) remember(t *Text, documents []*Node) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	size := m.size + len(t.Data) - len(m.byFile[t.File].data)
	// A copy would make two values of one that has an alias.
	if size > mostRemembered || sharesValues(documents) {
		return
	}
	if m.byFile == nil {
		m.byFile = map[string]remembered{}
	}
	_, documents = Clone(t, documents)
	m.byFile[t.File], m.size = remembered{t.Data, documents}, size
}

func sharesValues(documents []*Node) bool {
	seen := map[*Node]bool{}
	for n := range (&Node{Items: documents}).Walk() {
		if seen[n] {
			return true
		}
		seen[n] = true
	}
	return false
}
