package check

import (
	_ "embed"
	"iter"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed zones.txt
var zones string

// TimeZones yields the names of the files in /usr/share/zoneinfo.
func TimeZones() iter.Seq[string] { return strings.FieldsSeq(zones) }

// CheckTimeZone records that the program refuses a setting which names no file in /usr/share/zoneinfo.
// It returns the fault, or nil.
func (r *Reading) CheckTimeZone(key string, value *source.Node) *fault.Fault {
	name := strings.TrimPrefix(strings.TrimPrefix(value.Str(), "posix/"), "right/")
	if name == "" || strings.Contains("\n"+zones, "\n"+name+"\n") {
		return nil
	}
	f := r.Refuses(BadValue, value.Span(), key+" is "+say.Quote(value.Value)+", which is not a time zone",
		`write a name from /usr/share/zoneinfo, as in "America/New_York"`)
	meant, isNear := spelling.Nearest(name, TimeZones())
	area, _, hasArea := strings.Cut(name, "/")
	switch {
	case isNear:
		f.Hint = say.Correct(name, meant)
	case hasArea && strings.Contains(zones, "\n"+area+"/") && !strings.Contains(name, " "):
		// The database gains a city now and then.
		f.Doubt = fault.Unsure
	}
	return f
}
