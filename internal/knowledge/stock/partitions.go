package stock

import (
	_ "embed"
	"strconv"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

//go:embed partitions.tsv
var partitionsTSV string

// Partition is one of those on an image's boot disk.
type Partition struct {
	Number        int
	Label, Format string
}

var partitions = sync.OnceValue(func() map[target.OS][]Partition {
	byOS := map[target.OS][]Partition{}
	for row := range table.Rows(partitionsTSV) {
		partition := Partition{
			Number: table.Must(strconv.Atoi(row.Get("number"))),
			Label:  row.Get("label"),
			Format: row.Get("format"),
		}
		for _, os := range row.List("os") {
			byOS[target.OS(os)] = append(byOS[target.OS(os)], partition)
		}
	}
	return byOS
})

// Partitions returns those of the boot disk. Root is the last. The list must not be changed.
func (im Image) Partitions() []Partition { return partitions()[im.OS] }
