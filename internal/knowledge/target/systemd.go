package target

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
)

//go:embed systemd.tsv
var systemdTSV string

// Systemd is a systemd version.
type Systemd int

// rhel7 is the systemd of RHEL 7, which is never assumed unasked.
const rhel7 Systemd = 219

func (s Systemd) String() string { return strconv.Itoa(int(s)) }

// ParseSystemd reads a systemd version such as 252 or 252.38.
func ParseSystemd(s string) (Systemd, error) {
	major, _, _ := strings.Cut(strings.TrimPrefix(s, "v"), ".")
	if n, err := strconv.Atoi(major); err == nil && Systemd(n) >= rhel7 {
		return Systemd(n), nil
	}
	return 0, fmt.Errorf("%q is not a systemd version from %s on, such as 252", s, rhel7)
}

type systemdVersions struct {
	measured []Systemd
	byOS     map[OS][]Systemd
}

var systemdTable = sync.OnceValue(func() systemdVersions {
	versions := systemdVersions{byOS: map[OS][]Systemd{}}
	for row := range table.Rows(systemdTSV) {
		version := table.Must(ParseSystemd(row.Get("version")))
		versions.measured = append(versions.measured, version)
		for _, os := range row.List("os") {
			versions.byOS[OS(os)] = append(versions.byOS[OS(os)], version)
		}
	}
	return versions
})

// MeasuredSystemd returns the versions whose behaviour was measured, oldest first.
func MeasuredSystemd() []Systemd { return slices.Clone(systemdTable().measured) }

// Measured returns the newest measured version that is not newer than s.
func (s Systemd) Measured() Systemd {
	measured := systemdTable().measured
	i, found := slices.BinarySearch(measured, s)
	if !found {
		i = max(i-1, 0)
	}
	return measured[i]
}
