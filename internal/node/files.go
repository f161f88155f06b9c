package node

import (
	_ "embed"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed files.tsv
var filesTable string

// reading is how a file bears on the boot. files.tsv explains the values that it has.
type reading string

const (
	readsNone        reading = "none"
	readsUnit        reading = "unit"
	readsCommands    reading = "commands"
	readsTmpfiles    reading = "tmpfiles"
	readsSysusers    reading = "sysusers"
	readsSettings    reading = "settings"
	readsInstalls    reading = "installs"
	readsEnvironment reading = "environment"
	readsShell       reading = "shell"
	readsData        reading = ""
)

type fileRow struct {
	// parts are a pattern, split at its stars.
	parts   []string
	reading reading
}

var fileRows = sync.OnceValue(func() (rows []fileRow) {
	for row := range table.Rows(filesTable) {
		for _, pattern := range row.List("paths") {
			rows = append(rows, fileRow{strings.Split(pattern, "*"), reading(row.Get("reading"))})
		}
	}
	return rows
})

func (r fileRow) matches(name string) bool {
	rest, found := strings.CutPrefix(name, r.parts[0])
	if len(r.parts) == 1 || !found {
		return found && rest == ""
	}
	for _, part := range r.parts[1 : len(r.parts)-1] {
		_, rest, found = strings.Cut(rest, part)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(rest, r.parts[len(r.parts)-1])
}

// readingOf says how an entry bears on the boot, by its path and its first line.
func (n *Node) readingOf(entry *config.Entry) reading {
	listed := readsData
	i := slices.IndexFunc(fileRows(), func(row fileRow) bool { return row.matches(entry.Path) })
	if i >= 0 {
		listed = fileRows()[i].reading
	}
	switch {
	case listed == readsInstalls || listed == readsEnvironment:
		return listed
	case entry.Kind == config.File && entry.Text == nil && strings.HasPrefix(entry.Path, "/etc/systemd/system.conf"):
		// It may have a DefaultEnvironment=.
		return readsEnvironment
	case entry.Kind != config.File || n.isPartOfUnit(entry):
		// What a unit does is in its commands.
		return readsData
	case entry.Text == nil && shell.IsScript(entry.Path, ""):
		return readsInstalls
	case !entry.IsText() && listed != readsSysusers:
		return readsNone
	case !entry.IsText():
		return listed
	case shell.IsScript(entry.Path, entry.Text.Data):
		return readsShell
	case strings.HasPrefix(entry.Text.Data, "#!"):
		return readsCommands
	case shell.IsProse(entry.Path):
		return readsNone
	case entry.Mode&0o111 != 0 && (listed == readsData || listed == readsSettings && path.Ext(entry.Path) == ""):
		// A shell runs it even with no #! line.
		return readsCommands
	}
	return listed
}

// fileEffects returns what a file may do, if it is read in a certain way.
func (n *Node) fileEffects(entry *config.Entry, as reading) iter.Seq[shell.Effect] {
	switch as {
	case readsEnvironment:
		return only(unknownEffect(shell.SetsManagerVariable, entry.At))
	case readsInstalls:
		return only(unknownEffect(shell.Installs, entry.At))
	case readsShell:
		return n.Scripts.Parse(entry.Text.All().Word()).Effects()
	case readsCommands:
		return shell.Mentions(entry.Text.All().Word(), shell.Code)
	case readsSettings:
		return shell.Mentions(entry.Text.All().Word(), shell.Settings)
	case readsUnit:
		effects := slices.Collect(shell.Mentions(withoutProse(entry.Text), shell.Code))
		setsImage := func(e shell.Effect) bool { return e.Verb == shell.SetsVariable && e.Object.Value == "Image" }
		if slices.ContainsFunc(effects, setsImage) {
			effects = append(effects, unknownEffect(shell.RunsContainer, entry.At))
		}
		return only(effects...)
	case readsTmpfiles:
		return lineEffects(entry.Text, shell.Writes, shell.SetsMode, shell.SetsOwner)
	case readsSysusers:
		if !entry.IsText() {
			return only(unknownEffect(shell.MakesAccount, entry.At))
		}
		return lineEffects(entry.Text, shell.MakesAccount)
	}
	return only()
}

func only(effects ...shell.Effect) iter.Seq[shell.Effect] { return slices.Values(effects) }

func unknownEffect(verb shell.Verb, at source.Span) shell.Effect {
	object := at.Word()
	object.Unknown = true
	return shell.Effect{Verb: verb, Object: object}
}

// lineEffects reads tmpfiles.d or sysusers.d, where a line has its type and then its object.
func lineEffects(text *source.Text, verbs ...shell.Verb) iter.Seq[shell.Effect] {
	effects := slices.Collect(shell.Mentions(text.All().Word(), shell.Settings))
	end := 0
	for line := range strings.Lines(text.Data) {
		start := end
		end += len(line)
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0][0] == '#' {
			continue
		}
		objects := fields[1:2]
		if fields[0] == "m" {
			// Adding a user to a group makes both.
			objects = fields[1:min(3, len(fields))]
		}
		for _, name := range objects {
			name = strings.Trim(name, `"'`)
			at := start + strings.Index(line, name)
			object := text.Span(at, at+len(name)).Word()
			object.Unknown = strings.ContainsAny(name, "*?[%")
			for _, verb := range verbs {
				effects = append(effects, shell.Effect{Verb: verb, Object: object})
			}
		}
	}
	return only(effects...)
}

// withoutProse returns a unit file less the lines that are only for people.
func withoutProse(text *source.Text) source.Word {
	var kept source.WordBuilder
	end := 0
	for line := range strings.Lines(text.Data) {
		end += len(line)
		key, _, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		if key != "Description" && key != "Documentation" {
			kept.Add(text.Span(end-len(line), end).Word())
		}
	}
	return kept.Take()
}

// layeredImage returns where a MachineConfig adds packages to the OS, or replaces it.
func (n *Node) layeredImage() (at source.Span, found bool) {
	for _, o := range n.MachineConfigs() {
		if extensions := o.Root.Get("spec", "extensions"); len(extensions.List()) > 0 {
			return extensions.Span(), true
		}
		if image := o.Root.Get("spec", "osImageURL"); image.Str() != "" && o.Annotation(input.GeneratedBy) == nil {
			return image.Span(), true
		}
	}
	return source.Span{}, false
}
