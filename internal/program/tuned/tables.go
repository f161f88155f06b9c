package tuned

import (
	_ "embed"
	"iter"
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var (
	//go:embed names.tsv
	namesTSV string
	//go:embed sysctls.tsv
	sysctlsTSV string
	//go:embed cmdline.tsv
	cmdlineTSV string
	//go:embed stock.tsv
	stockTSV string
	//go:embed behaviours.tsv
	behavioursTSV string
	//go:embed lists.tsv
	listsTSV string
)

var (
	behaviours = target.Behaviours{Table: behavioursTSV, Of: target.OpenShiftComponent}
	lists      = table.Lists{Table: listsTSV}
)

// names is what some version of TuneD knows.
type names struct {
	plugins   map[string]plugin
	functions map[string]arity
	// sectionKeys may stand in any section.
	sectionKeys table.Words
	// stock profiles are in the operator's image, and notInstalled ones only in TuneD's source.
	stock, notInstalled table.Words
	// variables are those that the stock profiles define or use.
	variables table.Words
}

// arity is how many arguments a function takes. A most of zero is no limit.
type arity struct{ least, most int }

// plugin is the options that one takes. A * ends a prefix.
type plugin table.Words

func (p plugin) takes(option string) bool {
	for name := range p.options() {
		if prefix, open := strings.CutSuffix(name, "*"); name == option || open && strings.HasPrefix(option, prefix) {
			return true
		}
	}
	return false
}

func (p plugin) options() iter.Seq[string] { return table.Words(p).All() }

func pluginNames() iter.Seq[string] { return maps.Keys(known().plugins) }

var known = sync.OnceValue(func() *names {
	n := &names{plugins: map[string]plugin{}, functions: map[string]arity{}}
	plain := map[string]*table.Words{
		"section": &n.sectionKeys, "stock": &n.stock, "not-installed": &n.notInstalled,
	}
	for row := range table.Rows(namesTSV) {
		name, words := row.Get("name"), table.Words(row.Get("words"))
		switch row.Get("kind") {
		case "plugin":
			n.plugins[name] = plugin(words)
		case "function":
			limits := row.List("words")
			n.functions[name] = arity{table.Must(strconv.Atoi(limits[0])), table.Must(strconv.Atoi(limits[1]))}
		case "variables":
			n.variables = words
		default:
			*plain[name] = words
		}
	}
	return n
})

// operatorSysctls are those in the files that the Machine Config Operator gives every node.
var operatorSysctls = sync.OnceValue(func() map[string][]fileSysctl {
	byName := map[string][]fileSysctl{}
	for row := range table.Rows(sysctlsTSV) {
		s := fileSysctl{file: row.Get("file"), value: row.Get("value"), releases: target.ReleasesIn(row)}
		byName[row.Get("name")] = append(byName[row.Get("name")], s)
	}
	return byName
})

// generatedKey is an option of [bootloader] in a generated profile, with the name of one of its arguments.
type generatedKey struct {
	key, argument string
	releases      target.Range[target.Release]
}

var generatedKeys = sync.OnceValue(func() (keys []generatedKey) {
	for row := range table.Rows(cmdlineTSV) {
		keys = append(keys, generatedKey{row.Get("key"), row.Get("argument"), target.ReleasesIn(row)})
	}
	return keys
})

// stockOption is an option of [bootloader] that a stock profile has, perhaps from a parent.
type stockOption struct {
	profile, from, key   string
	arguments, variables []string
}

var stockOptions = sync.OnceValue(func() (all []stockOption) {
	for row := range table.Rows(stockTSV) {
		all = append(all, stockOption{row.Get("profile"), row.Get("from"), row.Get("key"), row.List("arguments"), row.List("variables")})
	}
	return all
})
