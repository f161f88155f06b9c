package main

import (
	"cmp"
	"encoding/xml"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const settingsHeader = `# The keys of a keyfile's sections. type: string, list, bool, int, hash, or other for one with a syntax of its own.
# values: LEAST..MOST, or the choices, with NAME=NUMBER for an int. versions: those that have the key, or - for all.
setting	key	type	values	versions
`

// metadata is one of the two XML files in which NetworkManager's build describes its settings.
type metadata struct {
	Settings []struct {
		Name       string `xml:"name,attr"`
		Properties []struct {
			Name     string `xml:"name,attr"`
			GType    string `xml:"gprop-type,attr"`
			DBusType string `xml:"dbus-type,attr"`
			IsOption string `xml:"is-setting-option,attr"`
			Values   string `xml:"values,attr"`
		} `xml:"property"`
	} `xml:"setting"`
}

type property struct{ setting, key string }

// key is what the releases say of a property.
type key struct{ kind, values, first, last string }

type keys map[property]*key

// add reads libnm's metadata of a release. Releases come oldest first.
func (all keys) add(release, text string) error {
	var file metadata
	if err := xml.Unmarshal([]byte(text), &file); err != nil {
		return err
	}
	for _, setting := range file.Settings {
		// A section with no keys must be known too.
		all.note(property{setting.Name, "-"}, "", release)
		for _, p := range setting.Properties {
			switch {
			case p.IsOption != "":
				all.note(property{setting.Name, p.Name}, map[string]string{"b": "bool", "u": "int"}[p.DBusType], release)
			case p.GType != "":
				all.note(property{setting.Name, p.Name}, kindOf(p.GType), release)
				all[property{setting.Name, p.Name}].values = ranges[p.GType]
			}
		}
	}
	return nil
}

func (all keys) note(p property, kind, release string) {
	if all[p] == nil {
		all[p] = &key{first: release}
	}
	all[p].kind, all[p].last = kind, release
}

var ranges = map[string]string{"guint": "0..4294967295", "gint": "-2147483648..2147483647"}

func kindOf(gtype string) string {
	kinds := map[string]string{"gchararray": "string", "GStrv": "list", "gboolean": "bool", "GHashTable": "hash"}
	if strings.HasPrefix(gtype, "NM") || strings.Contains(gtype, "int") {
		return "int"
	}
	return cmp.Or(kinds[gtype], "other")
}

var (
	numberRange  = regexp.MustCompile(`^(-?\d+) - (\d+)$`)
	namedNumbers = regexp.MustCompile(`([\w-]+)[\w/-]* \((-?\w+)\)`)
)

// addValues reads nmcli's metadata, which has the ranges and the choices.
func (all keys) addValues(text string) error {
	var file metadata
	if err := xml.Unmarshal([]byte(text), &file); err != nil {
		return err
	}
	for _, setting := range file.Settings {
		for _, p := range setting.Properties {
			k := all[property{setting.Name, p.Name}]
			switch {
			case k == nil || p.Values == "":
			case k.kind == "string" || k.kind == "list":
				k.values = strings.ReplaceAll(p.Values, ", ", " ")
			case k.kind == "int" && numberRange.MatchString(p.Values):
				k.values = numberRange.ReplaceAllString(p.Values, "$1..$2")
			case k.kind == "int":
				var named []string
				for _, found := range namedNumbers.FindAllStringSubmatch(p.Values, -1) {
					named = append(named, found[1]+"="+found[2])
				}
				k.values = cmp.Or(strings.Join(named, " "), k.values)
			}
		}
	}
	return nil
}

func (all keys) table(oldest, newest string) string {
	table := settingsHeader
	byName := func(a, b property) int { return cmp.Or(cmp.Compare(a.setting, b.setting), cmp.Compare(a.key, b.key)) }
	for _, p := range slices.SortedFunc(maps.Keys(all), byName) {
		k := all[p]
		versions := strings.TrimPrefix(k.first, oldest) + ".." + strings.TrimPrefix(k.last, newest)
		if versions == ".." {
			versions = ""
		}
		table += row(p.setting, p.key, k.kind, k.values, versions)
	}
	return table
}
