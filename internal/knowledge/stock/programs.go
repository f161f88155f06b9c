package stock

import (
	_ "embed"
	"iter"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

//go:embed programs.tsv
var programsTSV string

// programs holds whether each is only in /usr/sbin.
var programs = table.Lazy(func() index[bool] {
	x := make(index[bool], 640)
	for row := range table.Rows(programsTSV) {
		on := readShipped(row)
		anywhere := &listing[bool]{shipped: on, value: new(false)}
		inSbin := &listing[bool]{shipped: on, value: new(true)}
		for name := range strings.FieldsSeq(row.Get("names")) {
			if name, marked := strings.CutSuffix(name, "*"); marked {
				x.add(name, inSbin)
			} else {
				x.add(name, anywhere)
			}
		}
	}
	return x
})

// Program says whether /usr/bin or /usr/sbin has a program of this name.
func (im Image) Program(name string) Presence {
	_, presence := programs().find(name, im)
	return presence
}

// OnlyInSbin reports whether a program is known to be in /usr/sbin and not in
// /usr/bin. Fedora CoreOS and Flatcar have come to merge the two.
func (im Image) OnlyInSbin(name string) bool {
	inSbin, _ := programs().find(name, im)
	return inSbin && im.OS == target.RHCOS
}

// Programs yields the name of every program that the image may have.
func (im Image) Programs() iter.Seq[string] { return programs().names(im) }
