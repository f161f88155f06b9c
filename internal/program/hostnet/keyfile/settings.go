package keyfile

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed settings.tsv
var settingsTable string

// property is a row of settings.tsv.
type property struct {
	kind   string
	values table.Words
}

// aliases are the short names that a keyfile has for three settings.
var aliases = map[string]string{
	"ethernet":      wired,
	"wifi":          wireless,
	"wifi-security": wirelessSecurity,
}

const (
	wired            = "802-3-ethernet"
	wireless         = "802-11-wireless"
	wirelessSecurity = "802-11-wireless-security"
)

func fullName(written string) string {
	if full, found := aliases[written]; found {
		return full
	}
	return written
}

type knownKeys struct {
	properties map[name]property
	// sections has each setting under all its names, for the search for a name.
	sections *schema.Type
}

var known = sync.OnceValue(func() knownKeys {
	all := knownKeys{properties: map[name]property{}}
	keys := map[string][]schema.Key{}
	versions := map[string]target.Ranges[target.Version]{}
	text := &schema.Type{Form: schema.String}
	add := func(key name, p property, in target.Ranges[target.Version]) {
		all.properties[key] = p
		keys[key.setting] = append(keys[key.setting], schema.Key{Name: key.key, Type: text, Versions: in})
	}
	for row := range table.Rows(settingsTable) {
		key := name{row.Get("setting"), row.Get("key")}
		var in target.Ranges[target.Version]
		if row.Get("versions") != "" {
			in = table.Must(target.ParseRanges(row.Get("versions"), target.ParseVersion))
		}
		switch {
		case key.key == "":
			versions[key.setting] = in
		case row.Get("type") != "hash":
			add(key, property{row.Get("type"), table.Words(row.Get("values"))}, in)
		}
	}
	for word := range lists.Get("further-keys").All() {
		setting, key, _ := strings.Cut(word, ".")
		add(name{setting, key}, property{kind: "other"}, nil)
	}
	for option := range hostnet.BondOptionsByName() {
		add(name{"bond", option}, property{kind: "bond"}, nil)
	}
	var sections []schema.Key
	for _, written := range slices.Concat(slices.Collect(maps.Keys(versions)), slices.Collect(maps.Keys(aliases))) {
		full := fullName(written)
		sections = append(sections, schema.Key{Name: written, Type: schema.NewStruct(keys[full]), Versions: versions[full]})
	}
	all.sections = schema.NewStruct(sections)
	all.sections.Component = target.NetworkManager
	return all
})

func (p *profile) readSection(section check.Section) {
	written := section.Name.String()
	full := fullName(written)
	switch {
	case p.HasTooManyFaults() || lists.Get("other-sections").Has(written):
		return
	case strings.HasPrefix(written, peerPrefix):
		p.readPeer(section)
		return
	}
	lookup := check.Lookup{Keys: known().sections}
	if !lookup.Section(p.Reading, p.Skips, section.Name) && known().sections.Key(written) == nil {
		if meant := p.Faults[len(p.Faults)-1].Meant; meant != "" {
			p.noteLost(name{setting: fullName(meant)})
		}
		return
	}
	if earlier := p.settings[full]; earlier != nil && !earlier.at.IsZero() {
		ignored := section.Name
		if written == full {
			ignored = earlier.at
		}
		p.Skips(check.NoEffect, ignored, "["+ignored.String()+"] is another name for ["+full+"], which the file has too",
			"join the two sections")
		if written != full {
			return
		}
	}
	s := p.addSetting(full, section.Name)
	for _, entry := range section.Settings {
		if !p.HasTooManyFaults() {
			p.readEntry(s, entry)
		}
	}
	if family, isIP := familyOf(full); isIP {
		p.readIP(s, family)
	}
}

func (p *profile) addSetting(full string, at source.Span) *setting {
	s := &setting{name: full, at: at, values: map[string]value{}}
	p.order = append(slices.DeleteFunc(p.order, func(other *setting) bool { return other.name == full }), s)
	p.settings[full] = s
	return s
}

func (p *profile) readEntry(s *setting, entry check.Setting) {
	key := name{s.name, entry.Key.String()}
	v := p.valueOf(entry)
	_, isIP := familyOf(s.name)
	if isIP && stemOf(key.key) != "" {
		s.ip.numbered = append(s.ip.numbered, v)
		return
	}
	want, isKnown := known().properties[key]
	if !isKnown && (lists.Get("open-sections").Has(s.name) || check.HasAnyPrefix(key.String(), lists.Get("item-keys"))) {
		return
	}
	lookup := check.Lookup{Keys: known().sections}
	lookup.Key(p.Reading, p.Skips, s.at.String(), entry.Key)
	switch {
	case !isKnown:
		p.explainUnknown(key, isIP)
	case v.Unknown || p.readValue(s, key, want, &v):
		s.values[key.key] = v
	}
}

// explainUnknown notes which key was meant by the one of the last fault.
func (p *profile) explainUnknown(key name, isIP bool) {
	f := &p.Faults[len(p.Faults)-1]
	stem := strings.TrimRight(key.key, "0123456789")
	meant, isNear := spelling.Nearest(stem, lists.Get("numbered-keys").All())
	switch {
	case isIP && isNear && stem != meant:
		f.Hint = say.DidYouMean(meant + key.key[len(stem):])
		p.noteLost(name{key.setting, stemOf(meant)})
	case stemOf(key.key) != "":
		f.Hint = "move it to [ipv4] or [ipv6]"
		p.noteLost(name{key: stemOf(key.key)})
	case f.Meant != "":
		p.noteLost(name{key.setting, f.Meant})
	default:
		p.noteLost(name{key: key.key})
	}
}
