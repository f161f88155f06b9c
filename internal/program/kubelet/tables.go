package kubelet

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

var (
	//go:embed flags.tsv
	flagsTSV string
	//go:embed fields.tsv
	fieldsTSV string
	//go:embed gates.tsv
	gatesTSV string
	//go:embed options.tsv
	optionsTSV string
	//go:embed changes.tsv
	changesTSV string
	//go:embed lists.tsv
	listsTSV string

	lists = table.Lists{Table: listsTSV}
)

// flagFacts is a row of flags.tsv. Its name has the two dashes.
type flagFacts struct {
	name, typ, field, instead string
	versions, deprecated      versions
}

// flagTable is keyed by the name without dashes.
var flagTable = sync.OnceValue(func() map[string]*flagFacts {
	flags := make(map[string]*flagFacts, strings.Count(flagsTSV, "\n"))
	for row := range table.Rows(flagsTSV) {
		flags[row.Get("flag")] = &flagFacts{
			name:       "--" + row.Get("flag"),
			typ:        row.Get("type"),
			field:      row.Get("field"),
			instead:    row.Get("instead"),
			versions:   parseVersions(row.Get("versions")),
			deprecated: parseVersions(row.Get("deprecated")),
		}
	}
	return flags
})

var flagsByFoldedName = sync.OnceValue(func() map[string]*flagFacts {
	flags := map[string]*flagFacts{}
	for name, flag := range flagTable() {
		flags[spelling.Fold(name)] = flag
	}
	return flags
})

// flagLike returns the flag whose name differs from a key only in letter case and separators, or nil.
func flagLike(key string) *flagFacts { return flagsByFoldedName()[spelling.Fold(key)] }

// flagFor returns the newest flag that sets a field, or nil.
func flagFor(path string) (found *flagFacts) {
	for _, flag := range flagTable() {
		// Of two sets, the one with the newer version is the greater number.
		if flag.field == path && (found == nil || flag.versions > found.versions) {
			found = flag
		}
	}
	return found
}

// conditional is a table's word that holds on some versions, written word@versions.
type conditional struct {
	word     string
	versions versions
}

func parseConditionals(words []string) (list []conditional) {
	for _, text := range words {
		word, ranges := target.CutRanges(text)
		list = append(list, conditional{word, parseVersions(ranges)})
	}
	return list
}

// fieldFacts is a row of fields.tsv.
type fieldFacts struct {
	path, typ, gate   string
	pointer           bool
	versions, refused versions
	// defaultValue is nil for a field that has none.
	defaultValue func() *source.Node
	allowed      []conditional
}

var fieldTable = table.Lazy(func() map[string]*fieldFacts {
	fields := make(map[string]*fieldFacts, strings.Count(fieldsTSV, "\n"))
	for row := range table.Rows(fieldsTSV) {
		field := &fieldFacts{
			path:     row.Get("field"),
			gate:     row.Get("gate"),
			versions: parseVersions(row.Get("versions")),
			refused:  parseVersions(row.Get("refused")),
			allowed:  parseConditionals(row.List("allowed")),
		}
		field.typ, field.pointer = strings.CutPrefix(row.Get("type"), "*")
		switch text := row.Get("default"); {
		case text == "":
		case field.typ == "string" || field.typ == "duration":
			field.defaultValue = sync.OnceValue(func() *source.Node { return builtinString(text) })
		default:
			field.defaultValue = lazyJSON(text)
		}
		fields[field.path] = field
	}
	return fields
})

var fieldsInLowerCase = sync.OnceValue(func() map[string]*fieldFacts {
	fields := map[string]*fieldFacts{}
	for path, field := range fieldTable() {
		fields[strings.ToLower(path)] = field
	}
	return fields
})

// fieldInAnyCase returns the field at a path, whatever its letter case, or nil.
func fieldInAnyCase(path string) *fieldFacts {
	if field := fieldTable()[path]; field != nil {
		return field
	}
	return fieldsInLowerCase()[strings.ToLower(path)]
}

func builtinString(text string) *source.Node { return source.New(source.String, text, source.Span{}) }

func builtinJSON(text string) *source.Node {
	node, err := source.ParseJSON(source.Builtin("", text))
	if err != nil {
		panic("malformed table: " + err.Reason)
	}
	return node
}

// lazyJSON is for a cell of a table, of which a run asks for few.
func lazyJSON(text string) func() *source.Node {
	return sync.OnceValue(func() *source.Node { return builtinJSON(text) })
}

// gateFacts is a row of gates.tsv.
type gateFacts struct {
	versions, onByDefault, locked, settled versions
	lockedTo                               bool
	needs                                  []conditional
	successor                              string
}

var gateTable = sync.OnceValue(func() map[string]*gateFacts {
	gates := make(map[string]*gateFacts, strings.Count(gatesTSV, "\n"))
	for row := range table.Rows(gatesTSV) {
		gates[row.Get("gate")] = &gateFacts{
			versions:    parseVersions(row.Get("versions")),
			onByDefault: parseVersions(row.Get("on")),
			locked:      parseVersions(row.Get("locked")),
			settled:     parseVersions(row.Get("settled")),
			lockedTo:    row.Get("locked_to") == "true",
			needs:       parseConditionals(row.List("needs")),
			successor:   row.Get("successor"),
		}
	}
	return gates
})

// dependentGates are the gates that need others, in order.
var dependentGates = sync.OnceValue(func() []string {
	needsNone := func(name string) bool { return gateTable()[name].needs == nil }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(gateTable())), needsNone)
})

// optionFacts is a row of options.tsv.
type optionFacts struct {
	versions, alpha, beta versions
	excludes              []string
}

// optionTable is keyed by manager and then by option.
var optionTable = sync.OnceValue(func() map[string]map[string]*optionFacts {
	managers := map[string]map[string]*optionFacts{"CPUManager": {}, "TopologyManager": {}}
	for row := range table.Rows(optionsTSV) {
		managers[row.Get("manager")][row.Get("option")] = &optionFacts{
			versions: parseVersions(row.Get("versions")),
			alpha:    parseVersions(row.Get("alpha")),
			beta:     parseVersions(row.Get("beta")),
			excludes: row.List("excludes"),
		}
	}
	return managers
})

// names is a group of names that the kubelet takes, each with the versions that know it.
type names map[string]versions

func (n names) has(name string) bool { return n[name] != 0 }

// changes is changes.tsv, where a row "group:name" goes in its group, and any other is a behaviour.
type changes struct {
	behaviours                                  names
	cloudProviders, enforced, reserved, signals names
}

var changeTable = table.Lazy(func() *changes {
	behaviours := names{}
	groups := map[string]names{"cloud-provider": {}, "enforce": {}, "reserve": {}, "signal": {}}
	for row := range table.Rows(changesTSV) {
		behaviour, set := row.Get("behaviour"), parseVersions(row.Get("versions"))
		if group, name, grouped := strings.Cut(behaviour, ":"); grouped {
			groups[group][name] = set
		} else {
			behaviours[behaviour] = set
		}
	}
	return &changes{
		behaviours:     behaviours,
		cloudProviders: groups["cloud-provider"],
		enforced:       groups["enforce"],
		reserved:       groups["reserve"],
		signals:        groups["signal"],
	}
})

// versionsWith returns the versions that have a behaviour of changes.tsv.
func versionsWith(behaviour string) versions {
	set, found := changeTable().behaviours[behaviour]
	if !found {
		panic("changes.tsv lacks the behaviour " + behaviour)
	}
	return set
}
