package quadlet

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed keys.tsv
var keysTable string

var keys = sync.OnceValue(func() *schema.Type { return schema.FromTable(keysTable) })

// commonSection has the settings of Quadlet itself, in a file of any kind.
const commonSection = "Quadlet"

var sectionsByKind = sync.OnceValue(func() map[string]*schema.Type {
	common := []schema.Key{*keys().Key(commonSection)}
	anyValue := &schema.Type{}
	for section := range lists.Get("copied-sections").All() {
		var directives []schema.Key
		for name := range systemd.DirectiveNames() {
			if systemd.FindDirective(section, name) != nil {
				directives = append(directives, schema.Key{Name: name, Type: anyValue})
			}
		}
		common = append(common, schema.Key{Name: section, Type: schema.NewStruct(directives)})
	}
	byKind := map[string]*schema.Type{}
	for kind := range lists.Get("kinds").All() {
		byKind[kind] = schema.NewStruct(slices.Concat(common, []schema.Key{*keys().Key(kind)}))
		byKind[kind].Component = target.Podman
	}
	return byKind
})

// sectionsOf returns the sections that a file of a kind may have.
func sectionsOf(kind string) *schema.Type { return sectionsByKind()[kind] }

// typo is an unknown name that may be why a key is missing.
type typo struct {
	at source.Span
	// key is what was meant. It is empty for a section, which may have held any.
	key string
}

func (u *unit) typoFor(key string) source.Span {
	for _, s := range u.typos {
		if s.key == key || s.key == "" {
			return s.at
		}
	}
	return source.Span{}
}

// find looks a name up for all the target's versions at once. It returns what is wrong with it, or nil.
func (p *parser) find(name source.Word, sections ...string) (isKnown bool, found *fault.Fault) {
	options := schema.Options{Target: p.Target, Notation: schema.BySection}
	want, faults := schema.Find(sectionsOf(p.kind), sections, name.Span().As(name.Value), options)
	if len(faults) == 0 {
		return true, nil
	}
	found = p.report(p.Text, faults[0])
	p.hasUnknownKey = p.hasUnknownKey || want == nil
	found.Code = check.UnknownKey
	found.Outcome = fault.Unintended
	return want != nil, found
}

func (p *parser) header(name source.Word) {
	p.isChecked = false
	if strings.HasPrefix(name.Value, "X-") {
		p.section = p.ensure(name)
		return
	}
	isKnown, f := p.find(name)
	switch {
	case f == nil:
		p.isChecked = true
	case name.Value == p.kind:
		// That podman does not know this kind of file.
		f.Outcome, f.Effect = fault.Fails, Refusal
	case isKnown:
		f.Effect = "systemd ignores it in the generated service"
	default:
		f.Message = "[" + say.Value(name.Value) + "] is an unknown section"
		f.Effect = "Quadlet ignores it"
		f.Hint = say.Choose(name.Value, slices.Collect(sectionsOf(p.kind).Names()))
		if !p.isDropIn && !p.has(p.kind) {
			p.typos = append(p.typos, typo{at: f.At})
		}
	}
	if !p.isChecked {
		name = own(name.Value)
	}
	p.section = p.ensure(name)
}

// checkKey reports whether a key is one of its section's, and otherwise records what comes of it.
func (p *parser) checkKey(key source.Word) bool {
	section := p.section.name.Value
	isCopied := lists.Get("copied-sections").Has(section)
	if isCopied && strings.HasPrefix(key.Value, "X-") {
		return true
	}
	if !isCopied {
		in := keys().Key(section)
		known := in.Type.Key(key.Value)
		isTaken := known != nil && (known.Versions == nil || known.Versions.Has(p.version))
		p.hasRefusedKey = p.hasRefusedKey || !isTaken && in.Versions.Has(p.version)
	}
	isKnown, f := p.find(key, section)
	if f == nil {
		return true
	}
	if !isKnown {
		f.Message = check.UnknownKeyIn(key.Value, "["+section+"]")
		p.typos = append(p.typos, typo{f.At, key.Value})
	}
	if homes := schema.Homes(sectionsOf(p.kind), key.Value); isCopied && !isKnown && f.Meant != "" && len(homes) > 0 {
		// StartLimitIntervalSec= is a key of [Unit], and no typo for the older one that [Service] has.
		f.Meant, f.Fix, f.Hint = "", nil, "move it to ["+homes[0]+"]"
	}
	if f.Meant != "" {
		p.typos = append(p.typos, typo{f.At, f.Meant})
	}
	if isCopied {
		f.Effect = "systemd ignores it in the generated service"
		return false
	}
	f.Outcome, f.Effect = fault.Fails, Refusal
	if f.Doubt == fault.Unsure {
		p.explainUnknown(f, key.Value)
	}
	return false
}

// explainUnknown is for a key that is like no other.
func (p *parser) explainUnknown(f *fault.Fault, key string) {
	switch {
	case strings.HasPrefix(key, ";"):
		f.Hint = "start a comment with #" + takesSemicolons.upgradeHint()
	case strings.HasPrefix(key, "X-"):
		f.Hint = "move it to [Unit], or to a section whose name starts with X-"
	case key == strings.ToUpper(key) && keys().Key(p.kind).Type.Key("Environment") != nil:
		f.Hint = "to set a variable, put Environment= before it"
	default:
		f.Hint = "correct the unsupported key, or pass the option in PodmanArgs="
	}
	inTables := p.Target.OnComponent(target.Podman, func(v target.Version) bool { return v <= newest.since() })
	if inTables.Extent == target.Nowhere {
		f.Effect += check.UnlessNewer
		return
	}
	f.Doubt = fault.Sure
}
