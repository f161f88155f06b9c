package schema

import (
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
)

// manyKeys is the number of a struct's keys past which a search among them is indexed. A CRD may have any number.
const manyKeys = 128

// keyIndex keeps each unknown key of a document from costing a look at every known one.
type keyIndex struct {
	names *spelling.Index
	// byLower has the first key of each name in lowercase.
	byLower map[string]*Key
	// nested are the keys that have maps below them.
	nested []Key
}

func (t *Type) indexKeys() {
	if len(t.fields) <= manyKeys {
		return
	}
	t.index = sync.OnceValue(func() *keyIndex {
		x := &keyIndex{names: spelling.NewIndex(t.Names()), byLower: map[string]*Key{}}
		for i, key := range t.fields {
			if lower := strings.ToLower(key.Name); x.byLower[lower] == nil {
				x.byLower[lower] = &t.fields[i]
			}
			if key.Type.resolve().inner().Form == Struct {
				x.nested = append(x.nested, key)
			}
		}
		return x
	})
}

// nearestKey returns the key that a mistyped one was meant to be.
func (t *Type) nearestKey(written string) (string, bool) {
	if t.index != nil {
		return t.index().names.Nearest(written, nil)
	}
	return spelling.Nearest(written, t.Names())
}

// mayNest returns the keys, less some that have no map below them.
func (t *Type) mayNest() []Key {
	if t.index != nil {
		return t.index().nested
	}
	return t.fields
}
