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
	"github.com/bootvet/bootvet/internal/program/systemd"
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
	case entry.Kind != config.File || n.unitOf(entry).Valid():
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
	case entry.Mode&0o111 != 0 && (listed == readsData || listed == readsSettings && path.Ext(entry.Path) == ""):
		// A shell runs it even with no #! line.
		return readsCommands
	}
	return listed
}

// fileEffects returns what a file may do, if it is read in a certain way.
func (n *Node) fileEffects(entry *config.Entry, as reading) iter.Seq[shell.Effect] {
	var effects []shell.Effect
	switch as {
	case readsEnvironment:
		effects = append(effects, unknownEffect(shell.SetsManagerVariable, entry.At))
	case readsShell:
		return n.Scripts.Parse(entry.Text.All().Word()).Effects()
	case readsInstalls:
		effects = append(effects, unknownEffect(shell.Installs, entry.At))
	case readsCommands:
		effects = shell.Mentions(entry.Text.All().Word(), shell.Code)
	case readsSettings:
		effects = shell.Mentions(entry.Text.All().Word(), shell.Settings)
	case readsUnit:
		effects = shell.Mentions(withoutProse(entry.Text), shell.Code)
		if slices.ContainsFunc(effects, func(e shell.Effect) bool { return e.Verb == shell.SetsVariable && e.Object.Value == "Image" }) {
			effects = append(effects, unknownEffect(shell.RunsContainer, entry.At))
		}
	case readsTmpfiles:
		effects = lineEffects(entry.Text, shell.Writes, shell.SetsMode, shell.SetsOwner)
		effects = append(effects, shell.Mentions(entry.Text.All().Word(), shell.Settings)...)
	case readsSysusers:
		effects = append(effects, unknownEffect(shell.MakesAccount, entry.At))
		if entry.IsText() {
			effects = append(lineEffects(entry.Text, shell.MakesAccount), shell.Mentions(entry.Text.All().Word(), shell.Settings)...)
		}
	}
	return slices.Values(effects)
}

func unknownEffect(verb shell.Verb, at source.Span) shell.Effect {
	object := at.Word()
	object.Unknown = true
	return shell.Effect{Verb: verb, Object: object}
}

// lineEffects reads tmpfiles.d or sysusers.d, where a line has its type and then its object.
func lineEffects(text *source.Text, verbs ...shell.Verb) (effects []shell.Effect) {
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
	return effects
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

// CommandEffects returns what one command of a unit may do, with its sh -c code but without the files that it runs.
func (n *Node) CommandEffects(u *systemd.Unit, c *systemd.Command) []shell.Effect {
	effects, known := n.commands[c]
	if known {
		return effects
	}
	argv := c.CommandLine()
	if i, _ := shell.FindInline(argv); i >= 0 && argv[i].Unknown {
		if code, found := u.InlineCode(c); found {
			argv = slices.Clone(argv)
			argv[i] = code
		}
	}
	n.commands[c] = n.Scripts.Command(argv)
	return n.commands[c]
}

// Executed returns the delivered file that an effect runs or reads as code, or nil.
func (n *Node) Executed(e shell.Effect) *config.Entry {
	if !e.IsCall() || e.Object.Unknown || !path.IsAbs(e.Object.Value) {
		return nil
	}
	return n.Reached(e.Object.Value)
}

// ScriptOf returns the delivered shell script that an effect runs or reads, if there is one.
func (n *Node) ScriptOf(e shell.Effect) (script shell.Script, found bool) {
	entry := n.Executed(e)
	if entry == nil || !entry.IsText() {
		return script, false
	}
	byShell := e.Verb == shell.Sources || e.Verb == shell.Interprets && shell.Has(e.Tool, shell.Bash)
	if !byShell && !shell.IsScript(entry.Path, entry.Text.Data) {
		return script, false
	}
	return n.Scripts.Parse(entry.Text.All().Word()), true
}

// AllEffectsOf yields what a command of a unit may do, and what the files that it runs may.
func (n *Node) AllEffectsOf(u *systemd.Unit, c *systemd.Command) iter.Seq[shell.Effect] {
	return func(yield func(shell.Effect) bool) {
		seen := map[*config.Entry]bool{}
		for _, effect := range n.CommandEffects(u, c) {
			if !yield(effect) {
				return
			}
			entry := n.Executed(effect)
			if entry == nil || seen[entry] {
				continue
			}
			seen[entry] = true
			for inner := range n.fileEffects(entry, n.readingAsCode(entry, effect)) {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// readingAsCode says how to read an entry that an effect executes.
func (n *Node) readingAsCode(entry *config.Entry, e shell.Effect) reading {
	_, isShell := n.ScriptOf(e)
	switch {
	case isShell:
		return readsShell
	case entry.IsText():
		return readsCommands
	}
	return readsNone
}

// layeredImage returns where a MachineConfig adds packages to the OS, or replaces it.
func (n *Node) layeredImage() (at source.Span, found bool) {
	objects := []*input.Object{n.MachineConfig}
	if n.Pool != nil {
		objects = n.Pool.MachineConfigs
	}
	for _, o := range objects {
		if o == nil {
			continue
		}
		if extensions := o.Root.Get("spec", "extensions"); len(extensions.List()) > 0 {
			return extensions.Span(), true
		}
		if image := o.Root.Get("spec", "osImageURL"); image.Str() != "" && o.Annotation(input.GeneratedBy) == nil {
			return image.Span(), true
		}
	}
	return source.Span{}, false
}
