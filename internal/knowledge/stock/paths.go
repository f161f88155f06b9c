package stock

import (
	_ "embed"
	"iter"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed paths.tsv
var pathsTSV string

// Kind is the type of an Entry.
type Kind string

// The kinds.
const (
	File      Kind = "file"
	Directory Kind = "dir"
	Link      Kind = "link"
)

// Entry is something in an image's filesystem.
type Entry struct {
	Kind Kind
	// Target is where a link leads, as it is written. It is empty for a link to a file that does not matter.
	Target string
}

var paths = table.Lazy(func() index[Entry] {
	x := make(index[Entry], 256)
	for row := range table.Rows(pathsTSV) {
		l := &listing[Entry]{shipped: readShipped(row), value: &Entry{Kind(row.Get("kind")), row.Get("target")}}
		for path := range strings.FieldsSeq(row.Get("paths")) {
			x.add(path, l)
		}
	}
	return x
})

// Entry returns what the OS itself has at a clean path whose folders are not links.
func (im Image) Entry(path string) (Entry, Presence) { return paths().find(path, im) }

// Link returns the target of the OS's link at a path, or "".
func (im Image) Link(path string) string {
	if entry, presence := im.Entry(path); presence == Present {
		return entry.Target
	}
	return ""
}

// Below yields, in byte order, the files that the OS surely has anywhere in a folder.
func (im Image) Below(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path := range paths().names(im) {
			entry, presence := im.Entry(path)
			if strings.HasPrefix(path, folder+"/") && presence == Present && entry.Kind != Directory && !yield(path) {
				return
			}
		}
	}
}

// Place is what becomes of a write.
type Place uint8

// The places.
const (
	// Writable keeps what is written.
	Writable Place = iota
	// ReadOnly refuses it.
	ReadOnly
	// NewTopLevel would add an entry to the root of an OSTree deployment, which is immutable.
	NewTopLevel
	// Covered takes it, and is hidden under another mount when the system starts.
	Covered
)

// Place says what becomes of a write to a clean path whose folders are not links.
func (im Image) Place(path string) Place {
	top, _, below := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch {
	case top == "usr":
		return ReadOnly
	case below && lists.Get("covered-folders").Has(top):
		return Covered
	}
	if _, presence := im.Entry("/" + top); im.OSTree() && top != "" && !presence.Possible() {
		return NewTopLevel
	}
	return Writable
}
