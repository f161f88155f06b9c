package check

import (
	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/linux"
	"github.com/bootvet/bootvet/internal/text/source"
)

// CheckTimeZone records that the program refuses a setting which names no file in /usr/share/zoneinfo.
// It returns the fault, or nil.
func (r *Reading) CheckTimeZone(key string, value *source.Node) *fault.Fault {
	name := value.Str()
	if name == "" || linux.IsTimeZone(name) {
		return nil
	}
	f := r.Refuses(BadValue, value.Span(), key+" is "+say.Quote(value.Value)+", which is not a time zone",
		`write a name from /usr/share/zoneinfo, as in "America/New_York"`)
	meant, isNear := spelling.Nearest(name, linux.TimeZones())
	switch {
	case isNear:
		f.Hint = say.Correct(name, meant)
	case linux.MayBeNewTimeZone(name):
		f.Doubt = fault.Unsure
	}
	return f
}
