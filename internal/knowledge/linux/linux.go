// Package linux has the names that every program on a node shares: capabilities, signals and time zones.
package linux

import (
	_ "embed"
	"iter"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
)

var (
	//go:embed names.tsv
	namesTable string
	//go:embed zones.txt
	zones string

	names = table.Lists{Table: namesTable}
)

// Capabilities returns their names, each with CAP_.
func Capabilities() table.Words { return names.Get("capability") }

// Signals returns their names, without SIG.
func Signals() table.Words { return names.Get("signal") }

// TimeZones yields the names of the files in /usr/share/zoneinfo.
func TimeZones() iter.Seq[string] { return strings.FieldsSeq(zones) }

// IsTimeZone reports whether /usr/share/zoneinfo has a file of that name.
func IsTimeZone(name string) bool {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "posix/"), "right/")
	return strings.Contains("\n"+zones, "\n"+name+"\n")
}

// MayBeNewTimeZone reports whether a name is that of a city in a known area. The database gains one now and then.
func MayBeNewTimeZone(name string) bool {
	area, _, hasArea := strings.Cut(name, "/")
	return hasArea && strings.Contains(zones, "\n"+area+"/") && !strings.Contains(name, " ")
}
