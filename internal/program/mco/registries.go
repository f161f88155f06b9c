package mco

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/bootvet/bootvet/internal/text/source"
)

// RegistriesFile is where the mirror sets end up.
const RegistriesFile = "/etc/containers/registries.conf"

// stockRegistries is the file that a cluster without mirrors has.
const stockRegistries = "unqualified-search-registries = ['registry.access.redhat.com', 'docker.io']\n"

const digestOnly = "digest-only"

// registries is the part of registries.conf that decides whether a change needs a drain.
type registries struct {
	Search     []string   `toml:"unqualified-search-registries"`
	Registries []registry `toml:"registry,omitempty"`
}

type registry struct {
	Prefix     string   `toml:"prefix,omitempty"`
	Location   string   `toml:"location,omitempty"`
	Blocked    bool     `toml:"blocked,omitempty"`
	Insecure   bool     `toml:"insecure,omitempty"`
	DigestOnly bool     `toml:"mirror-by-digest-only,omitempty"`
	Mirrors    []mirror `toml:"mirror,omitempty"`
}

type mirror struct {
	Location string `toml:"location"`
	PullFrom string `toml:"pull-from-mirror,omitempty"`
}

func parseRegistries(data string) (r registries, err error) {
	err = toml.Unmarshal([]byte(cmp.Or(data, stockRegistries)), &r)
	return r, err
}

// isSafeChange reports whether no image that a running pod pulled could now resolve differently.
func isSafeChange(oldData, newData string) bool {
	before, oldErr := parseRegistries(oldData)
	after, newErr := parseRegistries(newData)
	if oldErr != nil || newErr != nil {
		return false
	}
	// Registries to search may only be added at the end.
	if len(after.Search) < len(before.Search) || !slices.Equal(before.Search, after.Search[:len(before.Search)]) {
		return false
	}
	left := map[string]registry{}
	for _, r := range before.Registries {
		left[cmp.Or(r.Prefix, r.Location)] = r
	}
	for _, r := range after.Registries {
		old, existed := left[cmp.Or(r.Prefix, r.Location)]
		delete(left, cmp.Or(r.Prefix, r.Location))
		if existed && !r.keeps(old) || !existed && len(r.Mirrors) == 0 && !r.DigestOnly || !r.addsOnlyDigests(old) {
			return false
		}
	}
	return len(left) == 0
}

func (r registry) keeps(old registry) bool {
	return r.Prefix == old.Prefix && r.Location == old.Location && r.Blocked == old.Blocked && r.Insecure == old.Insecure &&
		!slices.ContainsFunc(old.Mirrors, func(m mirror) bool {
			return !slices.ContainsFunc(r.Mirrors, func(other mirror) bool { return other.Location == m.Location })
		})
}

func (r registry) addsOnlyDigests(old registry) bool {
	return r.DigestOnly || !slices.ContainsFunc(r.Mirrors, func(m mirror) bool {
		return m.PullFrom != digestOnly && !slices.Contains(old.Mirrors, m)
	})
}

// generateRegistries returns the registries.conf that mirror rules and an Image's registrySources give.
func generateRegistries(rules []mirrorRule, sources *source.Node) string {
	byScope := map[string]*registry{}
	entry := func(scope string) *registry {
		if byScope[scope] == nil {
			byScope[scope] = &registry{Location: scope}
			if strings.HasPrefix(scope, "*.") {
				byScope[scope] = &registry{Prefix: scope}
			}
		}
		return byScope[scope]
	}
	// The operator reads objects by name, whichever files they came in.
	slices.SortStableFunc(rules, func(a, b mirrorRule) int { return cmp.Compare(a.object.String(), b.object.String()) })
	for _, rule := range rules {
		for _, location := range rule.Get("mirrors").List() {
			r := entry(rule.Get("source").Str())
			r.Blocked = r.Blocked || rule.blocksSource()
			m := mirror{Location: location.Value, PullFrom: digestOnly}
			if rule.object.Kind == "ImageTagMirrorSet" {
				m.PullFrom = "tag-only"
			}
			if !slices.Contains(r.Mirrors, m) {
				r.Mirrors = append(r.Mirrors, m)
			}
		}
	}
	for _, scope := range sources.Get("blockedRegistries").List() {
		entry(scope.Value).Blocked = true
	}
	for _, scope := range sources.Get("insecureRegistries").List() {
		entry(scope.Value).Insecure = true
	}
	// Neither can fail: the text is a constant, and the types are strings and booleans.
	file, _ := parseRegistries("")
	for _, scope := range slices.Sorted(maps.Keys(byScope)) {
		file.Registries = append(file.Registries, *byScope[scope])
	}
	data, _ := toml.Marshal(file)
	return string(data)
}
