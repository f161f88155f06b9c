package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// fact is one word of the table.
type fact struct{ kind, word string }

// history is what the releases say of one command. Each list has indexes of releases.
type history struct {
	releases []int
	facts    map[fact][]int
	// operands is the widest range that a release takes.
	operands operands
}

type table struct {
	releases []release
	commands map[string]*history
}

func generate(p program) (string, error) {
	releases, err := p.releases()
	if err != nil {
		return "", err
	}
	t := table{releases, map[string]*history{}}
	for i, r := range releases {
		files, err := p.files(r.revision)
		if err != nil {
			return "", err
		}
		root, err := p.commandsOf(files)
		if err != nil {
			return "", fmt.Errorf("%s: %w", r.revision, err)
		}
		t.add(p.name, root, i)
	}
	const header = "# Written by make tables, from the source of %s %s to %s. Do not edit.\n" +
		"# docs/tables.md explains the rows.\ncommand\tkind\twords\n%s\tnewest\t%[3]s\n"
	return fmt.Sprintf(header, p.repository, releases[0], releases[len(releases)-1], p.name) + t.String(), nil
}

func (t table) historyOf(path string, release int, takes operands) *history {
	h := t.commands[path]
	if h == nil {
		h = &history{facts: map[fact][]int{}, operands: takes}
		t.commands[path] = h
	}
	h.releases = append(h.releases, release)
	h.operands = operands{min(h.operands.least, takes.least), max(h.operands.most, takes.most)}
	return h
}

func (h *history) note(kind, word string) {
	f := fact{kind, word}
	h.facts[f] = append(h.facts[f], h.releases[len(h.releases)-1])
}

func (t table) add(path string, c *object, release int) {
	takes, known := c.fields["Args"].(operands)
	if !known || len(c.children) > 0 {
		takes = operands{0, unlimited}
	}
	h := t.historyOf(path, release, takes)
	if _, hasVersion := c.fields["Version"]; hasVersion {
		// cobra adds these by itself.
		c.flags.add(&option{name: "version", short: "v", kind: "bool"})
		h.note("commands", "help")
		t.historyOf(path+" help", release, takes).note("traits", "open")
	}
	h.noteFlags(c.flags)
	if c.fields["DisableFlagParsing"] == true || c.fields["FParseErrWhitelist"] != nil {
		h.note("traits", "open")
	}
	if len(c.inherited.options) > 0 {
		t.historyOf(path+" *", release, operands{0, unlimited}).noteFlags(c.inherited)
	}
	for _, child := range c.children {
		h.note("commands", child.name())
		aliases, _ := child.fields["Aliases"].([]value)
		for _, alias := range aliases {
			h.note("commands", fmt.Sprint(alias, "=", child.name()))
		}
		t.add(path+" "+child.name(), child, release)
	}
}

func (h *history) noteFlags(s *flagSet) {
	for _, o := range s.options {
		h.note(o.kind, o.name)
		if o.short != "" {
			h.note("short", o.short+"="+o.name)
		}
	}
	for alias, name := range s.aliases {
		if s.lookUp(name) != nil {
			h.note("alias", alias+"="+name)
		}
	}
	if s.ordered {
		h.note("traits", "ordered")
	}
	if s.open {
		h.note("traits", "open")
	}
}

func (t table) String() string {
	// Of commands that are alike, the one with the shortest name has the rows.
	byLength := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	first := map[string]string{}
	for _, path := range slices.SortedFunc(maps.Keys(t.commands), byLength) {
		rows := strings.Join(t.rows(t.commands[path]), "\n")
		first[rows] = cmp.Or(first[rows], path)
	}
	var out strings.Builder
	for _, path := range slices.Sorted(maps.Keys(t.commands)) {
		rows := t.rows(t.commands[path])
		if like := first[strings.Join(rows, "\n")]; like != path && len(rows) > 3 {
			rows = []string{"like\t" + like}
		}
		for _, row := range rows {
			fmt.Fprintf(&out, "%s\t%s\n", path, row)
		}
	}
	return out.String()
}

const widest = 90

// rows returns a command's kinds and words.
func (t table) rows(h *history) (rows []string) {
	words := map[string][]string{}
	for f, releases := range h.facts {
		words[f.kind] = append(words[f.kind], f.word+t.ranges(releases, h.releases))
	}
	if h.operands.most < unlimited {
		words["operands"] = []string{fmt.Sprint(h.operands.least, "..", h.operands.most)}
	} else if h.operands.least > 0 {
		words["operands"] = []string{fmt.Sprint(h.operands.least, "..")}
	}
	for _, kind := range slices.Sorted(maps.Keys(words)) {
		for i, word := range slices.Sorted(slices.Values(words[kind])) {
			if i == 0 || len(rows[len(rows)-1])+len(word) > widest {
				rows = append(rows, kind+"\t"+word)
			} else {
				rows[len(rows)-1] += " " + word
			}
		}
	}
	return rows
}

// ranges spells out the releases that have a word, among those that have its command. A range
// is open where it ends with the command, and there is none for a word that is always there.
func (t table) ranges(has, among []int) string {
	var runs []string
	for i := 0; i < len(among); i++ {
		if !slices.Contains(has, among[i]) {
			continue
		}
		from, to := "", ""
		if i > 0 {
			from = t.releases[among[i]].String()
		}
		for i+1 < len(among) && slices.Contains(has, among[i+1]) {
			i++
		}
		if i+1 < len(among) {
			to = t.releases[among[i]].String()
		}
		runs = append(runs, from+".."+to)
	}
	return strings.TrimSuffix("@"+strings.Join(runs, ","), "@..")
}
