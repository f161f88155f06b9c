package schema

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// parseKey reads a name with the versions that have it, if it gives any: Entrypoint@5.0..
// An @ that no version follows is a part of the name, as in umac-64@openssh.com.
func parseKey(text string) (Key, error) {
	at := strings.LastIndexByte(text, '@')
	if at < 0 || strings.IndexAny(text[at+1:], ".0123456789") != 0 {
		return Key{Name: text}, nil
	}
	versions, err := target.ParseRanges(text[at+1:], target.ParseVersion)
	return Key{Name: text[:at], Versions: versions}, err
}

// versions reports a key that the target's version of the component lacks, or may lack.
func (w *walker) versions(f source.Field, key *Key) {
	first := key.Versions[0].First
	before := w.Target.OnComponent(w.component, func(v target.Version) bool { return v < first })
	if before.UnlessTooNew().Extent != target.Nowhere {
		since := w.component.String() + " " + first.String()
		tooNew := w.keyFault(NotInVersion, f)
		tooNew.Age = fault.TooNew
		tooNew.Reach = new(before)
		tooNew.Message = say.Quote(key.Name) + ", which came with " + since + ", is unknown"
		tooNew.Hint = "remove it, or use " + since + " or later"
		w.add(tooNew)
		return
	}

	after := w.Target.OnComponent(w.component, func(v target.Version) bool { return v >= first && !key.Versions.Has(v) })
	if after.Extent != target.Nowhere {
		withdrawn := w.keyFault(NotInVersion, f)
		withdrawn.Reach = new(after)
		last := key.Versions[0].Last
		withdrawn.Message = say.Quote(key.Name) + ", which " + w.component.String() + " had until " + last.String() + ", is unknown"
		withdrawn.Hint = "write what took its place, if " + w.component.String() + " has anything, and only then remove it"
		w.add(withdrawn)
	}
}
