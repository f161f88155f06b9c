package target

import (
	_ "embed"
	"sort"
	"strconv"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed releases.tsv
var releasesTSV string

// ReleaseFacts is one row of the release table.
type ReleaseFacts struct {
	Release Release
	Kubelet Kubelet
	// RHEL is the major version that RHCOS is built from.
	RHEL    int
	Systemd Systemd
	// Workers are the systemd versions of the RHEL workers that it supports.
	Workers []Systemd
	// Accepts and Renders are the specs that the Machine Config Operator reads and writes.
	Accepts []Spec
	Renders Spec
	// BootImage are the specs that Ignition reads on the release's boot image.
	BootImage   []Spec
	KernelTypes []string
	Extensions  []string
	// Cgroups is "v1" or "v2", and Runtime "runc" or "crun": the defaults of a new cluster.
	Cgroups, Runtime string
}

var releaseTable = sync.OnceValue(func() []ReleaseFacts {
	var rows []ReleaseFacts
	for row := range table.Rows(releasesTSV) {
		rows = append(rows, ReleaseFacts{
			Release:     table.Must(ParseRelease(row.Get("release"))),
			Kubelet:     table.Must(ParseKubelet(row.Get("kubelet"))),
			RHEL:        table.Must(strconv.Atoi(row.Get("rhel"))),
			Systemd:     table.Must(ParseSystemd(row.Get("systemd"))),
			Workers:     parseAll(row.List("workers"), ParseSystemd),
			Accepts:     parseAll(row.List("accepts"), ParseSpec),
			Renders:     table.Must(ParseSpec(row.Get("renders"))),
			BootImage:   parseAll(row.List("boot_image"), ParseSpec),
			KernelTypes: row.List("kernel_types"),
			Extensions:  row.List("extensions"),
			Cgroups:     row.Get("cgroups"),
			Runtime:     row.Get("runtime"),
		})
	}
	return rows
})

func parseAll[T any](words []string, parse func(string) (T, error)) []T {
	values := make([]T, len(words))
	for i, word := range words {
		values[i] = table.Must(parse(word))
	}
	return values
}

// Releases returns every release in the table, oldest first.
func Releases() []Release {
	releases := make([]Release, len(releaseTable()))
	for i, row := range releaseTable() {
		releases[i] = row.Release
	}
	return releases
}

// Facts returns the row of the newest release in the table that is not newer than r.
func (r Release) Facts() *ReleaseFacts {
	rows := releaseTable()
	// The search goes by index, since a row is large to copy.
	newer := sort.Search(len(rows), func(i int) bool { return rows[i].Release > r })
	return &rows[max(newer-1, 0)]
}

// ReleasesIn reads the releases column of a table.
func ReleasesIn(row table.Row) Range[Release] {
	return table.Must(ParseRange(row.Get("releases"), ParseRelease))
}

// RHELMajors returns the oldest and the newest RHEL that RHCOS was built from.
func RHELMajors() (oldest, newest int) {
	rows := releaseTable()
	return rows[0].RHEL, rows[len(rows)-1].RHEL
}
