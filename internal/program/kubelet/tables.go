package kubelet

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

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
	//go:embed operator.tsv
	operatorTSV string
	//go:embed stock.tsv
	stockTSV string
	//go:embed unit.tsv
	unitTSV string
)

type flagFacts struct {
	name, typ, field, instead string
	versions, deprecated      Versions
}

var flagTable = table.Lazy(func() map[string]*flagFacts {
	flags := map[string]*flagFacts{}
	for row := range table.Rows(flagsTSV) {
		flags[row.Get("flag")] = &flagFacts{
			name: "--" + row.Get("flag"), typ: row.Get("type"), field: row.Get("field"), instead: row.Get("instead"),
			versions: parseVersions(row.Get("versions")), deprecated: parseVersions(row.Get("deprecated")),
		}
	}
	return flags
})

var flagsByFoldedName = sync.OnceValue(func() map[string]*flagFacts {
	flags := map[string]*flagFacts{}
	for name, flag := range flagTable() {
		flags[fold(name)] = flag
	}
	return flags
})

// conditional is a table's word that holds on some versions, written word@versions.
type conditional struct {
	word string
	on   Versions
}

func parseConditionals(words []string) (list []conditional) {
	for _, text := range words {
		word, versions := target.CutRanges(text)
		list = append(list, conditional{word, parseVersions(versions)})
	}
	return list
}

type fieldFacts struct {
	path, typ, gate   string
	pointer           bool
	versions, refused Versions
	fallback          *source.Node
	allowed           []conditional
}

// fieldTable is keyed by the path in lower case as well, for the decoders that ignore case.
var fieldTable = table.Lazy(func() map[string]*fieldFacts {
	fields := map[string]*fieldFacts{}
	for row := range table.Rows(fieldsTSV) {
		f := &fieldFacts{
			path: row.Get("field"), gate: row.Get("gate"), allowed: parseConditionals(row.List("allowed")),
			versions: parseVersions(row.Get("versions")), refused: parseVersions(row.Get("refused")),
		}
		f.typ, f.pointer = strings.CutPrefix(row.Get("type"), "*")
		switch text := row.Get("default"); {
		case text == "":
		case f.typ == "string" || f.typ == "duration":
			f.fallback = builtinString(text)
		default:
			f.fallback = builtinJSON(text)
		}
		fields[f.path], fields[strings.ToLower(f.path)] = f, f
	}
	return fields
})

func builtinString(text string) *source.Node { return source.New(source.String, text, source.Span{}) }

func builtinJSON(text string) *source.Node {
	node, err := source.ParseJSON(source.Builtin("", text))
	if err != nil {
		panic("malformed table: " + err.Reason)
	}
	return node
}

type gateFacts struct {
	versions, on, locked, settled Versions
	lockedTo                      bool
	needs                         []conditional
	successor                     string
}

var gateTable = sync.OnceValue(func() map[string]*gateFacts {
	gates := make(map[string]*gateFacts, strings.Count(gatesTSV, "\n"))
	for row := range table.Rows(gatesTSV) {
		gates[row.Get("gate")] = &gateFacts{
			versions: parseVersions(row.Get("versions")), on: parseVersions(row.Get("on")),
			locked: parseVersions(row.Get("locked")), settled: parseVersions(row.Get("settled")),
			lockedTo: row.Get("locked_to") == "true", needs: parseConditionals(row.List("needs")), successor: row.Get("successor"),
		}
	}
	return gates
})

// dependentGates are the gates that need others, in order.
var dependentGates = sync.OnceValue(func() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(gateTable())), func(name string) bool { return gateTable()[name].needs == nil })
})

type optionFacts struct {
	versions, alpha, beta Versions
	excludes              []string
}

// optionTable is keyed by manager and then by option.
var optionTable = sync.OnceValue(func() map[string]map[string]*optionFacts {
	managers := map[string]map[string]*optionFacts{"CPUManager": {}, "TopologyManager": {}}
	for row := range table.Rows(optionsTSV) {
		managers[row.Get("manager")][row.Get("option")] = &optionFacts{
			versions: parseVersions(row.Get("versions")), alpha: parseVersions(row.Get("alpha")),
			beta: parseVersions(row.Get("beta")), excludes: row.List("excludes"),
		}
	}
	return managers
})

// behaviourTable is keyed by group and then by name. A behaviour written
// without a "group:" is in the group "".
var behaviourTable = table.Lazy(func() map[string]map[string]Versions {
	groups := map[string]map[string]Versions{}
	add := func(behaviour string, on Versions) {
		group, name, grouped := strings.Cut(behaviour, ":")
		if !grouped {
			group, name = "", group
		}
		if groups[group] == nil {
			groups[group] = map[string]Versions{}
		}
		groups[group][name] = on
	}
	for row := range table.Rows(changesTSV) {
		add(row.Get("behaviour"), parseVersions(row.Get("versions")))
	}
	for row := range table.Rows(operatorTSV) {
		add(row.Get("behaviour"), parseReleases(row))
	}
	return groups
})

// when returns the versions that have a behaviour.
func when(behaviour string) Versions {
	on, found := behaviourTable()[""][behaviour]
	if !found {
		panic("the tables lack the behaviour " + behaviour)
	}
	return on
}

// stockTable is keyed by role and then by setting.
var stockTable = table.Lazy(func() map[Role]map[string][]value {
	roles := map[Role]map[string][]value{Master: {}, Worker: {}}
	for row := range table.Rows(stockTSV) {
		v := value{Node: builtinJSON(row.Get("value")), name: row.Get("setting"), on: parseReleases(row), origin: fromStock}
		for role, settings := range roles {
			if only := Role(row.Get("role")); only == "" || only == role {
				settings[v.name] = append(settings[v.name], v)
			}
		}
	}
	return roles
})
