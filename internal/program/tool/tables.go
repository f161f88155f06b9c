package tool

import (
	"cmp"
	_ "embed"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var (
	//go:embed commands.tsv
	commandsTable string
	//go:embed usage.tsv
	usageTable string
	//go:embed lists.tsv
	listsTable string

	lists = table.Lists{Table: listsTable}
)

// spec is what commands.tsv says of one command.
type spec struct {
	source string
	traits []string
	// options are by each of their names, with the dashes.
	options  map[string]*option
	commands map[string]count
}

type option struct {
	kind  string
	names []string
}

// The kinds of option that are not followed by a value.
const (
	noValue       = "bool"
	optionalValue = "optional"
)

// count is how many operands a command takes.
type count struct{ least, most int }

const unlimited = 1 << 30

func parseCount(text string) count {
	if text == "" {
		return count{0, unlimited}
	}
	takes := table.Must(target.ParseRange(text, strconv.Atoi))
	if strings.HasSuffix(text, "..") {
		takes.Last = unlimited
	}
	return count{takes.First, takes.Last}
}

// specs has each command by its path, such as "rpm-ostree override remove".
var specs = table.Groups[spec]{Table: commandsTable, Parse: readSpec}

// bare is a subcommand with no row: it has only the options that it inherits.
var bare spec

func specOf(path string) *spec { return cmp.Or(specs.Get(path), &bare) }

func readSpec(rows iter.Seq[table.Row]) *spec {
	s := &spec{options: map[string]*option{}, commands: map[string]count{}}
	for row := range rows {
		kind, words := row.Get("kind"), row.Get("words")
		if kind == "source" {
			s.source = words
			continue
		}
		for word := range strings.FieldsSeq(words) {
			s.add(kind, word)
		}
	}
	return s
}

func (s *spec) add(kind, word string) {
	switch kind {
	case "traits":
		s.traits = append(s.traits, word)
	case "commands":
		name, takes, _ := strings.Cut(word, "=")
		s.commands[name] = parseCount(takes)
	default:
		o := &option{kind, strings.Split(word, ",")}
		for _, name := range o.names {
			// Releases may differ in an option's names, and the later word has the more.
			s.options[name] = o
		}
	}
}

func (s *spec) is(trait string) bool { return slices.Contains(s.traits, trait) }

// usage is a row of usage.tsv.
type usage struct {
	when, unless, needs, refuses, values []string
	operands                             count
}

var usages = sync.OnceValue(func() map[string][]usage {
	all := map[string][]usage{}
	for r := range table.Rows(usageTable) {
		u := usage{r.List("when"), r.List("unless"), r.List("needs"), r.List("refuses"), r.List("values"), parseCount(r.Get("operands"))}
		for path := range strings.SplitSeq(r.Get("commands"), ", ") {
			all[path] = append(all[path], u)
		}
	}
	return all
})
