package stock

import (
	"iter"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Current narrows Fedora CoreOS to the newest release that is listed, unless one is named. A new node gets no older one.
func (im Image) Current() Image {
	if im.OS == target.FCOS && im.own.First == 0 && im.releases.First == 0 {
		newest := target.OSRelease(im.listed().Last)
		im.own = target.Range[target.OSRelease]{First: newest, Last: newest}
	}
	return im
}

// Packages yields the name of each package that the image may have.
func (im Image) Packages() iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(table.Body(packagesTSV)) {
			if name, _, _ := strings.Cut(line, "\t"); name != everyPackage && im.Package(name).Possible() && !yield(name) {
				return
			}
		}
	}
}
