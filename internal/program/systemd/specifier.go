package systemd

import (
	"cmp"
	_ "embed"
	"path"
	"strings"
	"sync"

	"github.com/coreos/go-systemd/v22/unit"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed specifiers.tsv
var specifiersTSV string

// Specifier is a "%" and its letter, which systemd replaced. A letter of 0 is
// a "%" at the end of a word, which was dropped.
type Specifier struct {
	Letter byte
	At     source.Span
	Value  source.Word
}

type specifierFacts struct {
	meaning, value              string
	builds, inNames, deprecated Builds
}

var specifierTable = sync.OnceValue(func() *[256]specifierFacts {
	var byLetter [256]specifierFacts
	for row := range table.Rows(specifiersTSV) {
		byLetter[row.Get("letter")[0]] = specifierFacts{
			row.Get("meaning"), row.Get("value"),
			parseBuilds(row.Get("builds")), parseBuilds(row.Get("in_names")), parseBuilds(row.Get("deprecated")),
		}
	}
	return &byLetter
})

// SpecifierMeaning says what a letter stands for on the builds that know it, or returns "".
func SpecifierMeaning(letter byte) string { return specifierTable()[letter].meaning }

// specify expands the specifiers in a word. If systemd does not know one, it returns that and false.
func (l *loader) specify(w source.Word) (source.Word, bool) { return l.specifyIn(w, false) }

// specifyIn is specify, with only those allowed in a unit's name if inName is set.
func (l *loader) specifyIn(w source.Word, inName bool) (source.Word, bool) {
	if !strings.Contains(w.Value, "%") {
		return w, true
	}
	var out source.WordBuilder
	run := 0
	for at := 0; at < len(w.Value); at++ {
		if w.Value[at] != '%' {
			continue
		}
		written := w.Slice(at, min(at+2, len(w.Value)))
		value, ok := l.specifier(written, inName)
		if !ok && !w.Unknown {
			return written, false
		}
		out.Add(w.Slice(run, at))
		out.Add(value)
		run = at + len(written.Value)
		at++
	}
	out.Add(w.From(run))
	return out.Take(), true
}

func (l *loader) specifier(written source.Word, inName bool) (source.Word, bool) {
	if written.Value == "%%" {
		return written.Span().As("%"), true
	}
	if written.Value == "%" {
		if l.has(strictSpecifiers) {
			return written, true
		}
		l.specifiers = append(l.specifiers, Specifier{At: written.Span()})
		return written.Slice(0, 0), true
	}
	letter := written.Value[1]
	facts := &specifierTable()[letter]
	builds := facts.builds
	if inName {
		builds = facts.inNames
	}
	if !l.has(builds) {
		return written, !isAlphanumericOr(written.Value[1:], "") || !l.has(strictSpecifiers)
	}
	if l.has(facts.deprecated) {
		l.report(Deprecated, Logged, written)
	}
	text, known := l.specifierValue(letter, facts.value)
	value := written
	value.Unknown = true
	if known {
		value = written.Span().As(text)
	}
	l.specifiers = append(l.specifiers, Specifier{letter, written.Span(), value})
	return value, true
}

func (l *loader) specifierValue(letter byte, fixed string) (value string, known bool) {
	if l.manager != nil {
		if ofUser, differs := userSpecifiers[letter]; differs {
			return l.manager.expand(ofUser)
		}
	}
	name := l.unit.Name
	concrete := !name.IsTemplate()
	lastPart := name.Prefix()[strings.LastIndexByte(name.Prefix(), '-')+1:]
	switch letter {
	case 'n':
		return string(name), concrete
	case 'N':
		return name.Stem(), concrete
	case 'p':
		return name.Prefix(), true
	case 'P':
		return unit.UnitNameUnescape(name.Prefix()), true
	case 'i':
		return name.Instance(), concrete
	case 'I':
		return unit.UnitNameUnescape(name.Instance()), concrete
	case 'j':
		return lastPart, true
	case 'J':
		return unit.UnitNameUnescape(lastPart), true
	case 'f':
		return unit.UnitNamePathUnescape(cmp.Or(name.Instance(), name.Prefix())), concrete
	case 'd':
		return "/run/credentials/" + string(name), concrete
	case 'y':
		return l.mainPath, l.mainPath != ""
	case 'Y':
		return path.Dir(l.mainPath), l.mainPath != ""
	case 's':
		return fixed, !l.has(shellDependsOnHost)
	case 'u', 'U', 'h':
		if l.has(specifiersFollowUser) {
			return l.userSpecifier(letter, fixed)
		}
	}
	return fixed, fixed != ""
}

// userSpecifier gives %u, %U or %h for the User= of the unit, wherever that line stands.
func (l *loader) userSpecifier(letter byte, ofRoot string) (value string, known bool) {
	if l.user == nil {
		l.user = new(string)
		for _, file := range l.unit.Files {
			for i := range file.Lines {
				if file.Lines[i].Key == "User" {
					*l.user = file.Lines[i].Value.Value
				}
			}
		}
	}
	user := *l.user
	if user == "" || user == "root" || user == "0" {
		return ofRoot, true
	}
	return user, letter == 'u' && !only(user, digits) || letter == 'U' && only(user, digits)
}
