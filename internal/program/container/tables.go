package container

import (
	"cmp"
	_ "embed"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

var (
	//go:embed podman.tsv
	podmanTable string
	//go:embed docker.tsv
	dockerTable string
	//go:embed choices.tsv
	choicesTable string
	//go:embed lists.tsv
	listsTable string

	lists = table.Lists{Table: listsTable}

	podmanTree = tree{table.Groups[spec]{Table: podmanTable, Parse: readSpec}}
	dockerTree = tree{table.Groups[spec]{Table: dockerTable, Parse: readSpec}}
)

// choices returns the values that an option takes, or "" if they cannot be listed.
func (t Tool) choices(option string) table.Words {
	values, _ := table.Bisect(table.Body(choicesTable), string(t)+" "+option)
	return table.Words(values)
}

// tree is the commands of one program, by their paths, such as "podman pod create".
type tree struct{ table.Groups[spec] }

// spec is what the tables say of one command.
type spec struct {
	// options are by their names with the dashes, and commands by theirs.
	options, commands map[string]meanings
	least, most       int
	// ordered is set if options end at the first operand, and open if the table does not have them all.
	ordered, open bool
	// like is the path of another command, whose rows stand for this one's.
	like string
	// newest is set for the program itself.
	newest target.Version
}

// meaning is what a name is in some versions: another name, or an option with a kind of value.
type meaning struct {
	standsFor, kind string
	versions        target.Ranges[target.Version]
}

type meanings []meaning

// on returns the meaning in a version, or nil.
func (all meanings) on(v target.Version) *meaning {
	for i := range all {
		if all[i].versions.Has(v) {
			return &all[i]
		}
	}
	return nil
}

// latest returns the meaning that lasted longest.
func (all meanings) latest() (latest meaning) {
	var end target.Version
	for _, m := range all {
		last := m.versions[len(m.versions)-1].Last
		if last == 0 {
			return m
		}
		if last > end {
			latest, end = m, last
		}
	}
	return latest
}

const unlimited = 1 << 30

// bare is a command with no row: it has no options of its own, and takes any operands.
var bare = spec{most: unlimited}

// find returns nil for a command with no row.
func (t *tree) find(path string) *spec {
	s := t.Get(path)
	if s != nil && s.like != "" {
		return t.spec(s.like)
	}
	return s
}

func (t *tree) spec(path string) *spec { return cmp.Or(t.find(path), &bare) }

func readSpec(rows iter.Seq[table.Row]) *spec {
	s := &spec{options: map[string]meanings{}, commands: map[string]meanings{}, most: unlimited}
	for row := range rows {
		switch kind, words := row.Get("kind"), row.Get("words"); kind {
		case "like":
			s.like = words
		case "newest":
			s.newest = table.Must(target.ParseVersion(words))
		default:
			for word := range strings.FieldsSeq(words) {
				s.add(kind, word)
			}
		}
	}
	return s
}

func (s *spec) add(kind, word string) {
	word, ranges := target.CutRanges(word)
	name, other, _ := strings.Cut(word, "=")
	versions := table.Must(target.ParseRanges(ranges, target.ParseVersion))
	switch kind {
	case "operands":
		takes := table.Must(target.ParseRange(word, strconv.Atoi))
		s.least = takes.First
		if !strings.HasSuffix(word, "..") {
			s.most = takes.Last
		}
	case "traits":
		s.ordered = s.ordered || word == "ordered" && strings.HasSuffix(ranges, "..")
		s.open = s.open || word == "open"
	case "commands":
		s.commands[name] = append(s.commands[name], meaning{standsFor: other, versions: versions})
	case "short":
		s.options["-"+name] = append(s.options["-"+name], meaning{standsFor: "--" + other, versions: versions})
	case "alias":
		s.options["--"+name] = append(s.options["--"+name], meaning{standsFor: "--" + other, versions: versions})
	default:
		s.options["--"+name] = append(s.options["--"+name], meaning{kind: kind, versions: versions})
	}
}

// scope is the options that a command takes: its own, and then those that it inherits.
type scope []*spec

func (t *tree) scope(path string) scope {
	all := scope{t.spec(path)}
	for {
		if inherited := t.find(path + " *"); inherited != nil {
			all = append(all, inherited)
		}
		last := strings.LastIndexByte(path, ' ')
		if last < 0 {
			return all
		}
		path = path[:last]
	}
}

// latest returns the long name and the kind of an option, in the last version that has it. Both are empty if none has.
func (all scope) latest(written string) (name, kind string) {
	for _, s := range all {
		switch m := s.options[written].latest(); {
		case m.standsFor != "":
			return all.latest(m.standsFor)
		case m.kind != "":
			return written, m.kind
		}
	}
	if written == "--help" || written == "-h" {
		return "--help", "bool"
	}
	return "", ""
}

// kindOn returns the kind of an option in one version, or "" if that lacks it.
func (all scope) kindOn(written string, v target.Version) string {
	for _, s := range all {
		switch m := s.options[written].on(v); {
		case m == nil:
		case m.standsFor != "":
			return all.kindOn(m.standsFor, v)
		default:
			return m.kind
		}
	}
	if written == "--help" || written == "-h" {
		return "bool"
	}
	return ""
}

// longNames yields those of a version.
func (all scope) longNames(v target.Version) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, s := range all {
			for name := range maps.Keys(s.options) {
				if strings.HasPrefix(name, "--") && s.options[name].on(v) != nil && !yield(name) {
					return
				}
			}
		}
	}
}

// always reports whether every version has a name, under one meaning.
func (all meanings) always() bool {
	return len(all) == 1 && all[0].versions[0] == target.Range[target.Version]{}
}

func (all scope) always(written string) bool {
	return slices.ContainsFunc(all, func(s *spec) bool { return s.options[written].always() })
}

// kinds returns each kind that an option has had, by its long name.
func (all scope) kinds(name string) (kinds []string) {
	for _, s := range all {
		for _, m := range s.options[name] {
			kinds = append(kinds, m.kind)
		}
	}
	return kinds
}
