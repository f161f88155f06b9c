package stock

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Presence says whether an image has something.
type Presence uint8

// The presences, from the least to the most likely to be there.
const (
	// Absent is known not to be there.
	Absent Presence = iota
	// Unlisted is not in the tables.
	Unlisted
	// Varies is there in some versions, or on some platforms.
	Varies
	// Present is there in every version that is left.
	Present
)

// Possible reports whether some version is known to have it.
func (p Presence) Possible() bool { return p >= Varies }

// and returns the presence over two sets of versions.
func (p Presence) and(other Presence) Presence {
	switch {
	case p == other:
		return p
	case p.Possible() || other.Possible():
		return Varies
	}
	return Unlisted
}

// shipped is the rhcos, fcos and flatcar cells of a row. In each, y is Present,
// ? is Varies, n is Absent and nothing is Unlisted. RHCOS may have several
// letters, each for some major versions of RHEL: "n@8 y@9..".
type shipped struct {
	rhcos         []rhelPresence
	fcos, flatcar Presence
}

type rhelPresence struct {
	Presence
	majors target.Range[int]
}

func readShipped(row table.Row) shipped {
	s := shipped{fcos: letter(row.Get("fcos")), flatcar: letter(row.Get("flatcar"))}
	for word := range strings.FieldsSeq(row.Get("rhcos")) {
		presence, majors := target.CutRanges(word)
		s.rhcos = append(s.rhcos, rhelPresence{letter(presence), table.Must(target.ParseRange(majors, strconv.Atoi))})
	}
	return s
}

func letter(cell string) Presence {
	switch cell {
	case "":
		return Unlisted
	case "y":
		return Present
	case "?":
		return Varies
	case "n":
		return Absent
	}
	panic("malformed table: presence " + cell)
}

func (s shipped) on(im Image) Presence {
	switch im.OS {
	case target.Flatcar:
		return s.flatcar
	case target.FCOS:
		// OKD lays OpenShift's packages over Fedora CoreOS.
		if s.fcos == Unlisted && im.releases.First != 0 && s.onRHEL(okdRHEL()).Possible() {
			return Varies
		}
		return s.fcos
	}
	presence := s.onRHEL(im.oldestRHEL)
	for major := im.oldestRHEL + 1; major <= im.newestRHEL; major++ {
		presence = presence.and(s.onRHEL(major))
	}
	return presence
}

var okdRHEL = sync.OnceValue(func() int { return table.Must(strconv.Atoi(string(lists.Get("okd-rhel")))) })

func (s shipped) onRHEL(major int) Presence {
	for _, p := range s.rhcos {
		if p.majors.Has(major) {
			return p.Presence
		}
	}
	return Unlisted
}

// listing is one row's word on a name, and leads to the next row's.
type listing[T any] struct {
	shipped
	value *T
	next  *listing[T]
}

// index holds a table by name.
type index[T any] map[string]*listing[T]

func (x index[T]) add(name string, l *listing[T]) {
	if first := x[name]; first != nil {
		// A row's listing is shared by all its names, so the chain is made of copies.
		l = first.then(l)
	}
	x[name] = l
}

func (l *listing[T]) then(last *listing[T]) *listing[T] {
	if l == nil {
		return last
	}
	return &listing[T]{l.shipped, l.value, l.next.then(last)}
}

// find returns what the first row that speaks of the image says.
func (x index[T]) find(name string, im Image) (value T, presence Presence) {
	for l := x[name]; l != nil; l = l.next {
		presence = l.on(im)
		if presence.Possible() {
			return *l.value, presence
		}
		if presence == Absent {
			return value, Absent
		}
	}
	return value, Unlisted
}

// names yields, in byte order, all that the image may have.
func (x index[T]) names(im Image) iter.Seq[string] {
	return slices.Values(slices.DeleteFunc(slices.Sorted(maps.Keys(x)), func(name string) bool {
		_, presence := x.find(name, im)
		return !presence.Possible()
	}))
}
