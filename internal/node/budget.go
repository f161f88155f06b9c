package node

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// What the nodes of one cluster may get, in lines. docs/limits.md states it for users.
const (
	// mostLines is the allowance of any cluster, and the most words of one unit.
	mostLines = 300_000
	// The allowance grows with each node and with the input, so that only what multiplies can use it up.
	linesPerNode = 500
	bytesPerLine = 4
	// entryLines is what a path or a config costs on each node that gets it.
	entryLines = 4
	// unitLines is what a file for all users costs beside its lines, for each user but the first.
	unitLines = 100
)

// budget keeps a small input from making nodes too large to check, by gzip, or by giving many nodes the same configs.
type budget struct {
	cluster *input.Cluster
	left    int
	// read has the files that were charged. Each is parsed once, however many nodes get it.
	read map[delivery]bool
	// credited has the user's files that were added to the allowance.
	credited map[string]bool
}

type delivery struct {
	path string
	text *source.Text
}

func newBudget(c *input.Cluster) *budget {
	b := &budget{cluster: c, left: mostLines, read: map[delivery]bool{}, credited: map[string]bool{}}
	for _, file := range c.Files {
		b.credit(file.Text)
	}
	return b
}

func (b *budget) credit(text *source.Text) {
	// The name is quick to find, and the place in the file is not.
	if name := text.All().File(); !b.credited[name] {
		b.credited[name] = true
		b.left += len(text.All().InFile().Text.Data) / bytesPerLine
	}
}

func (b *budget) isSpent() bool { return b.left < 0 }

// admit charges what a node gets. If that is too much, it adds the fault to the cluster.
func (b *budget) admit(m *config.Merged) bool {
	b.left += linesPerNode - entryLines*(len(m.Configs)+len(m.Entries))
	// dropIns has the lines in each folder of drop-ins, by the name that it is for.
	dropIns := map[string]int{}
	var units []systemd.Name
	for _, entry := range m.Entries {
		if entry.Text == nil {
			continue
		}
		owner, isDropIn := strings.CutSuffix(path.Base(path.Dir(entry.Path)), ".d")
		name := systemd.Name(path.Base(entry.Path))
		isQuadlet := inQuadletFolder(entry.Path)
		isUnit := isQuadlet || strings.Contains(entry.Path, "/systemd/") && (isDropIn || name.Valid())
		if !b.read[delivery{entry.Path, entry.Text}] && !b.charge(entry, isUnit) {
			return false
		}
		if isUnit && isDropIn {
			dropIns[owner] += 1 + strings.Count(entry.Text.Data, "\n")
		} else if isUnit {
			units = append(units, name)
		}
	}
	if len(dropIns) > 0 {
		for _, name := range units {
			b.left -= sharedLines(name, dropIns)
		}
	}
	b.left -= repeatedForUsers(m.Entries)
	if b.isSpent() && len(m.Entries) > 0 {
		b.refuse(m.Entries[0].At)
	} else if b.isSpent() {
		b.refuse(m.Configs[0].Root.Span().Slice(0, 1))
	}
	return !b.isSpent()
}

func (b *budget) charge(entry *config.Entry, isUnit bool) bool {
	data := entry.Text.Data
	lines := 0
	switch {
	case isUnit:
		lines = strings.Count(data, "\n") + strings.Count(data, " ") + strings.Count(data, "\t") + strings.Count(data, "$")
	case len(data) > 0 && format.IsParsed(entry.Path, entry.Text):
		lines = strings.Count(data, "\n")
	}
	if lines == 0 {
		return true
	}
	if isUnit && lines > mostLines {
		message := fmt.Sprintf("%s is past the limit of %d words", entry.Path, mostLines)
		b.cluster.Faults = append(b.cluster.Faults, config.Limit(entry.At, message))
		return false
	}
	b.read[delivery{entry.Path, entry.Text}] = true
	b.credit(entry.Text)
	b.left -= lines
	if b.isSpent() {
		b.refuse(entry.At)
	}
	return !b.isSpent()
}

// sharedLines returns the lines of the drop-ins that a unit shares with others: its type's, its template's and its prefixes'.
func sharedLines(name systemd.Name, dropIns map[string]int) int {
	// The ending may be a Quadlet's, which is no type of systemd's.
	ending := path.Ext(string(name))
	lines := dropIns[strings.TrimPrefix(ending, ".")]
	for end, c := range name.Stem() {
		if c == '-' || c == '@' {
			lines += dropIns[string(name[:end+1])+ending]
		}
	}
	return lines
}

// repeatedForUsers returns the lines that the units and Quadlets of all users cost in the managers after the first.
func repeatedForUsers(entries []*config.Entry) int {
	owners, lines := map[string]bool{}, 0
	for _, entry := range entries {
		home, uid, isUsers := ownerOf(entry.Path)
		switch {
		case !isUsers || entry.Kind == config.Directory:
		case home != "" || uid != "":
			owners[home+uid] = true
		case entry.Text == nil:
			lines += entryLines
		default:
			lines += unitLines + strings.Count(entry.Text.Data, "\n")
		}
	}
	return lines * max(len(owners)-1, 0)
}

func (b *budget) refuse(at source.Span) {
	f := config.Limit(at, fmt.Sprintf("what the nodes get multiplies past the limit of %d lines beyond the input's own", mostLines))
	f.Effect = "this node and the cluster's later ones were not checked"
	b.cluster.Faults = append(b.cluster.Faults, f)
}
