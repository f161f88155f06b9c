// Package keyfile reads one of NetworkManager's profiles as libnm does: it drops the values that
// it cannot read, fills in what follows from the rest, and then takes or refuses the profile whole.
package keyfile

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

//go:embed lists.tsv
var listsTable string

var lists = table.Lists{Table: listsTable}

// Read records in the reading what NetworkManager drops or refuses, and returns the part of the network that the profile sets up.
func Read(r *check.Reading) *hostnet.Host {
	host := &hostnet.Host{At: r.Text.All()}
	sections, sound := check.ReadINI(r, "#", false)
	if !sound {
		host.Unknown = true
		return host
	}
	p := profile{Reading: r, settings: map[string]*setting{}, lost: map[name]int{}}
	for _, section := range merged(sections) {
		p.readSection(section)
	}
	if r.Appended || r.HasTooManyFaults() {
		host.Unknown = true
		return host
	}
	p.verify()
	if !p.isRefused {
		p.verifyBond()
	}
	if !p.isRefused {
		p.checkNormalized()
	}
	p.fill(host)
	return host
}

// profile is a keyfile on its way through libnm.
type profile struct {
	*check.Reading
	// settings are by their full names, and order has them as they are written.
	settings map[string]*setting
	order    []*setting
	// kind and portType are connection.type and connection.port-type, once the sections have filled them in.
	kind, portType string
	// lost has the index of the fault for which libnm lacks a key, or a setting if the key is empty.
	// The setting is empty if the key stands in another section.
	lost map[name]int
	// isRefused is set once there is a reason to. libnm names only the first, and the others may follow from it.
	isRefused bool
	// hasHoles is set when a template has yet to fill in a value.
	hasHoles bool
}

// name is a key of a setting.
type name struct{ setting, key string }

func (n name) String() string { return n.setting + "." + n.key }

// setting is a section, with the values that libnm could read. The methods that read it accept nil.
type setting struct {
	name   string
	at     source.Span
	values map[string]value
	ip     ipSettings
	// isRefused is set when one of its values is wrong in itself.
	isRefused bool
}

// value is what stands after a key's equals sign. White space at its end is a part of it.
type value struct {
	hostnet.Word
	key    source.Span
	number int64
}

func (s *setting) get(key string) value {
	if s == nil {
		return value{}
	}
	return s.values[key]
}

// exists tells an empty value from none.
func (v value) exists() bool { return !v.key.IsZero() }

// is reports whether the value is known to be one of the choices.
func (v value) is(choices ...string) bool {
	return v.exists() && !v.Unknown && slices.Contains(choices, v.Value)
}

// or returns the value if it exists, and otherwise the other.
func (v value) or(other value) value {
	if v.exists() {
		return v
	}
	return other
}

// items returns the parts of a list, of which the last may end in a semicolon.
func (v value) items() (parts []source.Span) {
	start := 0
	for part := range strings.SplitAfterSeq(v.At.String(), ";") {
		if part != "" {
			parts = append(parts, v.At.Slice(start, start+len(strings.TrimSuffix(part, ";"))))
		}
		start += len(part)
	}
	return parts
}

func (p *profile) get(setting, key string) value { return p.settings[setting].get(key) }

// controller has two names. libnm reads keys in the order of the alphabet, so the older one wins, as slave-type does.
func (p *profile) controller() value {
	return p.get("connection", "master").or(p.get("connection", "controller"))
}

// merged joins the sections of one name, and keeps the last value of each key, as GLib does.
func merged(sections []check.Section) (all []check.Section) {
	indexes := map[string]int{}
	type place struct {
		section int
		key     string
	}
	places := map[place]int{}
	for _, section := range sections {
		i, found := indexes[section.Name.String()]
		if !found {
			i = len(all)
			indexes[section.Name.String()] = i
			all = append(all, check.Section{Name: section.Name})
		}
		for _, entry := range section.Settings {
			if j, found := places[place{i, entry.Key.String()}]; found {
				all[i].Settings[j] = entry
				continue
			}
			places[place{i, entry.Key.String()}] = len(all[i].Settings)
			all[i].Settings = append(all[i].Settings, entry)
		}
	}
	return all
}

// valueOf returns an entry's value up to the end of its line.
func (p *profile) valueOf(entry check.Setting) value {
	at := entry.Value
	if at.Start < at.End {
		rest, _, _ := strings.Cut(at.Text.Data[at.End:], "\n")
		at.End += len(strings.TrimSuffix(rest, "\r"))
	}
	unknown := template.HasVariable(at) || template.Within(at) >= template.Likely || at.IsUnknown()
	p.hasHoles = p.hasHoles || unknown || template.Within(at) != template.None
	return value{Word: hostnet.Word{Value: at.String(), At: at, Unknown: unknown}, key: entry.Key}
}

// drop records a value that libnm passes over.
func (p *profile) drop(lost name, at source.Span, message, hint string) {
	p.Skips(check.BadValue, at, message, hint)
	p.noteLost(lost)
}

// noteLost ties the last fault to the key that libnm lacks for it.
func (p *profile) noteLost(lost name) {
	if _, found := p.lost[lost]; !found {
		p.lost[lost] = len(p.Faults) - 1
	}
}

// refuse records a reason for which libnm takes nothing of the profile.
func (p *profile) refuse(code fault.Code, at source.Span, message, hint string) {
	p.Refuses(code, at, message, hint)
	p.isRefused = true
}

// refuseValue is refuse for a value that is wrong in itself.
func (p *profile) refuseValue(s *setting, v value, hint string) {
	if v.Unknown {
		return
	}
	if strings.TrimSpace(v.Value) != v.Value {
		hint = "remove the white space at the end of the line, which is a part of the value"
	}
	p.refuse(check.BadValue, v.At.Trim(), invalid(s, v), hint)
	s.isRefused = true
}

// conflict is refuse for a value that does not go with the rest, and so may be sound once an earlier reason is gone.
func (p *profile) conflict(v value, message, hint string) {
	if !p.isRefused {
		p.refuse(check.BadValue, v.At.Trim(), message, hint)
	}
}

// lacks is refuse for a key that is not there.
func (p *profile) lacks(key name, at source.Span, message, hint string) {
	if !p.isRefused && !p.blame(key, message) {
		p.refuse(check.Missing, at, message, hint)
	}
}

// blame makes the mistake through which a key was lost the reason for the refusal, if there is such a mistake.
func (p *profile) blame(key name, reason string) bool {
	for _, lost := range [...]name{key, {setting: key.setting}, {key: key.key}} {
		if i, found := p.lost[lost]; found {
			f := &p.Faults[i]
			f.Outcome, f.Doubt, f.Reach = p.Outcome, fault.Sure, nil
			f.Effect = "without it, " + reason + ": " + p.Refusal
			p.isRefused = true
			return true
		}
	}
	return false
}
