package stock

import (
	_ "embed"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

//go:embed programs.tsv
var programsTSV string

// program is what a row of programs.tsv says of a name.
type program struct {
	shipped
	rpms       table.Words
	onlyInSbin bool
}

var programs = table.Lazy(func() map[string]*program {
	byName := make(map[string]*program, 640)
	for row := range table.Rows(programsTSV) {
		anywhere := &program{shipped: readShipped(row), rpms: table.Words(row.Get("rpms"))}
		inSbin := &program{anywhere.shipped, anywhere.rpms, true}
		for name := range strings.FieldsSeq(row.Get("names")) {
			if name, marked := strings.CutSuffix(name, "*"); marked {
				byName[name] = inSbin
			} else {
				byName[name] = anywhere
			}
		}
	}
	return byName
})

// Program says whether /usr/bin or /usr/sbin has a program of this name. One of Flatcar's opt-in extensions Varies.
func (im Image) Program(name string) Presence {
	if presence := programs()[name].on(im); presence != Unlisted {
		return presence
	}
	return im.fromPackages(name)
}

func (p *program) on(im Image) Presence {
	if p == nil {
		return Unlisted
	}
	presence := p.shipped.on(im)
	if p.rpms == "" || im.OS == target.Flatcar {
		return presence
	}
	// Where the lists leave it open, the row knows of other releases too.
	listed := im.anyPackage(p.rpms)
	if listed == Present || listed == Absent || presence == Unlisted {
		return listed
	}
	return presence
}

// OnlyInSbin reports whether a program is known to be in /usr/sbin and not in
// /usr/bin. Fedora CoreOS and Flatcar have come to merge the two.
func (im Image) OnlyInSbin(name string) bool {
	p := programs()[name]
	return im.OS == target.RHCOS && p != nil && p.onlyInSbin && p.on(im).Possible()
}

// programNames has every program that some image may have.
var programNames = sync.OnceValue(func() *spelling.Index {
	names := slices.Collect(maps.Keys(programs()))
	for h := range holdingsIn(contentsTSV) {
		if h.kin != "" && path.Ext(h.name) == "" {
			names = append(names, h.name)
		}
	}
	return spelling.NewIndex(slices.Values(names))
})

// NearestProgram returns the program that a name is a typo for, of those that the image is known to have in some version.
func (im Image) NearestProgram(name string) (string, bool) {
	has := func(name string) bool {
		h, _ := holdingOf(name)
		return programs()[name].on(im).Possible() || h.kin.Has(string(im.OS)) && im.Program(name).Possible()
	}
	// Most names are near none, which a search with no test shows soonest.
	if nearest, found := programNames().Nearest(name, nil); !found || has(nearest) {
		return nearest, found
	}
	return programNames().Nearest(name, has)
}
