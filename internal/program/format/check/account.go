package check

import (
	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
)

// RequireAccount records a fault if a "user" or a "group" that the file names will not exist. It reports whether all is well.
func (r *Reading) RequireAccount(judge verdict, kind string, name source.Word) bool {
	if name.Unknown || name.Value == "root" || IsDigits(name.Value) {
		return true
	}
	meant, lacks := r.Node.LacksAccount(kind, name.Value)
	if !lacks {
		return true
	}
	hint := "create it in passwd." + kind + "s or with sysusers.d, or give its number"
	if meant != "" {
		hint = say.DidYouMean(meant) + " If not, " + hint
	}
	judge(Missing, name.Span(), "the "+kind+" "+say.Quote(name.Value)+" does not exist", hint).Doubt = fault.Unsure
	return false
}
