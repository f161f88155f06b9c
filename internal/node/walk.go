package node

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Walk is the first boot played forward: which step of which unit makes and uses each path.
// Its paths are canonical on the likely OS.
type Walk struct {
	node *Node
	Jobs []*Job
	// made has the steps that are known to make a path. around has those that may, since they deal with
	// something below it, and filled those that may make anything at or below it.
	made, around, filled map[string][]*Step
	// needed holds the paths that a step needs or tests, and used those and the ones that a unit's setting has.
	needed, used map[string]bool
	// handled holds those that a step of a unit or a script does something known to.
	handled map[handling]bool
	// units holds those that a step gives to systemctl, and layering the steps that add packages for the next boot.
	units    map[systemd.Name]bool
	layering []*Step
	// blind are the steps that may make paths which they do not name.
	blind []*Step
	// followed has the units and the scripts whose every command is a step.
	followed map[string]bool
	// hasUnread is set if some unit of the configs could not be followed to its end.
	hasUnread bool

	byBase   map[string][]string
	byFolder map[string][]string
	siblings map[string]*spelling.Index
}

type handling struct{ by, path string }

// Walk follows every unit of the machine, so ask it last.
func (n *Node) Walk() *Walk {
	n = n.System()
	if n.walk != nil {
		return n.walk
	}
	w := &Walk{
		node: n, made: map[string][]*Step{}, around: map[string][]*Step{}, filled: map[string][]*Step{},
		needed: map[string]bool{}, used: map[string]bool{}, handled: map[handling]bool{},
		followed: map[string]bool{}, units: map[systemd.Name]bool{},
	}
	n.walk = w
	for _, manager := range n.Managers() {
		for _, u := range manager.Units() {
			if loaded := u.Newest(); !loaded.Masked {
				job := manager.Job(loaded)
				w.add(job)
				w.hasUnread = w.hasUnread || !job.Whole && u.Main.Path != ""
			}
		}
	}
	return w
}

func (w *Walk) add(job *Job) {
	w.Jobs = append(w.Jobs, job)
	w.followed[string(job.Unit.Name)] = !job.isCut
	for _, setting := range job.Unit.Settings {
		if name := strings.TrimLeft(setting.Value.Value, "|!-"); path.IsAbs(name) && !strings.HasPrefix(setting.Key, "Exec") {
			w.used[w.node.Real(name)] = true
		}
	}
	for _, s := range job.Steps {
		if s.Script != "" {
			w.followed[s.Script] = !job.isCut
		}
		if program := s.Argv[0]; path.IsAbs(program.Value) {
			w.use(s, program)
		}
		for _, effect := range s.Does {
			w.addEffect(s, effect)
		}
		if !s.IsUnderstood() {
			w.addUnknown(s)
		}
	}
}

func (w *Walk) use(s *Step, name source.Word) {
	if !name.Unknown {
		real := w.node.Real(name.Value)
		w.needed[real], w.used[real] = true, true
		w.handle(s, name.Value)
	}
}

func (w *Walk) handle(s *Step, name string) {
	w.handled[handling{string(s.Job.Unit.Name), w.node.Real(name)}] = true
	w.handled[handling{s.Script, w.node.Real(name)}] = true
}

func (w *Walk) addEffect(s *Step, effect shell.Effect) {
	name := effect.Object
	switch effect.Verb {
	case shell.Needs, shell.Tests, shell.Sources:
		w.use(s, name)
	case shell.Removes, shell.SetsMode, shell.SetsOwner:
		w.handle(s, name.Value)
	case shell.NeedsUnit:
		w.units[systemd.Name(UnitNamed(name).Value)] = true
	case shell.Layers:
		if len(w.layering) < mostSources && !slices.Contains(w.layering, s) {
			w.layering = append(w.layering, s)
		}
	case shell.Fills:
		w.fill(s, name)
	case shell.Writes, shell.Downloads, shell.MakesParents:
		if name.Unknown {
			w.fill(s, name)
			return
		}
		w.handle(s, name.Value)
		made := w.node.Real(name.Value)
		if effect.Verb == shell.MakesParents {
			addAbove(w.around, made, s)
		} else {
			addStep(w.made, made, s)
		}
	}
}

// addUnknown is for a program that may do anything to what it names, and in its working folder.
func (w *Walk) addUnknown(s *Step) {
	for _, name := range s.Paths() {
		w.use(s, name)
	}
	for _, name := range hostPaths(s) {
		w.fill(s, name)
	}
	if s.Folder != "/" && s.Folder != "" {
		w.fill(s, s.Argv[0].Span().As(s.Folder))
	}
	if w.isBlind(s) {
		w.blind = append(w.blind, s)
	}
}

// hostPaths returns the paths that a step names, less those that it means inside a container.
func hostPaths(s *Step) (names []source.Word) {
	command := container.Parse(s.Argv)
	if command == nil || !command.Whole() || !command.Creates() && command.Verb != "exec" {
		return s.Paths()
	}
	for _, mount := range command.Mounts() {
		if mount.Bind {
			names = append(names, mount.Source)
		}
	}
	return append(names, command.Values("--cidfile", "--pidfile", "--conmon-pidfile")...)
}

// isBlind reports whether a step that is not understood may make what it does not name. The OS's own programs keep to theirs.
func (w *Walk) isBlind(s *Step) bool {
	isUnknown := func(word source.Word) bool { return word.Unknown }
	switch {
	case slices.ContainsFunc(s.Argv, isUnknown) || s.Elsewhere || s.Has(shell.Sources) || shell.Has(s.Name(), shell.Expands):
		return true
	case s.Has(shell.Installs):
		// A package keeps to the image's folders and its own state, and an archive to the folder that it is unpacked in.
		return !s.Has(shell.NeedsRoot) && s.Option("-C", "--directory", "-d") == nil && (s.Folder == "" || s.Folder == "/")
	case s.Has(shell.RunsContainer) && (!shell.Has(s.Name(), shell.Container) || s.HasOperand("compose") || s.HasOperand("kube")):
		return true
	}
	n := w.node
	return n.Program(s.Argv[0].Value) != nil || n.Image(n.LikelyOS()).Program(s.Name()) != stock.Present
}

// fill lists a step under as much of a path as can be known.
func (w *Walk) fill(s *Step, name source.Word) {
	known := name.Value
	if name.Unknown {
		end := strings.IndexAny(known, "$%*?[{")
		known = path.Dir(known[:max(end, 0)] + "_")
	}
	if !path.IsAbs(known) || known == "/" && name.Unknown {
		w.blind = append(w.blind, s)
		return
	}
	known = w.node.Real(known)
	addStep(w.filled, known, s)
	addAbove(w.around, known, s)
}

// mostSources is how many steps are kept for one path. With more, it is taken to be there.
const mostSources = 16

func addStep(index map[string][]*Step, name string, s *Step) {
	if steps := index[name]; len(steps) <= mostSources && !slices.Contains(steps, s) {
		index[name] = append(steps, s)
	}
}

func addAbove(index map[string][]*Step, name string, s *Step) {
	for name = path.Dir(name); name != "/"; name = path.Dir(name) {
		addStep(index, name, s)
	}
}

// Sources is what may bring a path into being at boot.
type Sources struct {
	// Makers are known to make it, and Others may.
	Makers, Others []*Step
	// Unseen is set if something that is not followed names it.
	Unseen bool
}

// IsEmpty reports whether nothing is seen that may make the path.
func (s Sources) IsEmpty() bool { return len(s.Makers)+len(s.Others) == 0 && !s.Unseen }

// SourcesOf returns those of an absolute path, but for one step, which may be nil.
func (w *Walk) SourcesOf(name string, except *Step) Sources {
	real := w.node.Real(name)
	found := Sources{Makers: slices.Clone(w.made[real]), Others: slices.Clone(w.around[real])}
	found.Unseen = len(found.Makers) > mostSources || len(found.Others) > mostSources
	for folder := real; folder != "/"; folder = path.Dir(folder) {
		found.Others = append(found.Others, w.filled[folder]...)
		found.Unseen = found.Unseen || len(w.filled[folder]) > mostSources
	}
	isExcepted := func(s *Step) bool { return s == except }
	found.Makers = slices.DeleteFunc(found.Makers, isExcepted)
	found.Others = slices.DeleteFunc(found.Others, isExcepted)
	found.Unseen = found.Unseen || w.isNamedUnseen(name, real)
	return found
}

// isNamedUnseen reports whether a path is named where no step accounts for it, as in a here-document or a udev rule.
func (w *Walk) isNamedUnseen(name, real string) bool {
	seen := 0
	for writer := range w.node.Writers(name) {
		seen++
		named := writer.Object.Value
		isExact := path.IsAbs(named) && w.node.Real(named) == real
		if seen > mostSources*mostSources || !w.followed[writer.By] || isExact && !w.handled[handling{writer.By, real}] {
			return true
		}
	}
	return false
}

// IsUsed reports whether a step or a unit's setting needs or tests a path.
func (w *Walk) IsUsed(name string) bool { return w.used[w.node.Real(name)] }

// IsNeeded is IsUsed for steps alone.
func (w *Walk) IsNeeded(name string) bool { return w.needed[w.node.Real(name)] }

// Handles reports whether a step of a unit does something known to a path, or gives it to an unknown program.
func (w *Walk) Handles(job *Job, name string) bool {
	return w.handled[handling{string(job.Unit.Name), w.node.Real(name)}]
}

// HandlesUnit reports whether a step gives a unit to systemctl.
func (w *Walk) HandlesUnit(name systemd.Name) bool { return w.units[name] }

// Layering returns the first steps that add packages for the next boot.
func (w *Walk) Layering() []*Step { return slices.Clone(w.layering) }

// MayMakeAnything reports whether a step that passes a test may make paths that it does not name.
func (w *Walk) MayMakeAnything(counts func(*Step) bool) bool {
	return w.hasUnread || len(w.blind) > mostSources*mostSources || slices.ContainsFunc(w.blind, counts)
}

// NearestMade returns the path that a step makes and nothing uses, and that a missing one was likely meant to be, or "".
// That has the same name in another folder, or nearly the same name in the same.
func (w *Walk) NearestMade(name string) string {
	if w.byBase == nil {
		w.byBase, w.byFolder = map[string][]string{}, map[string][]string{}
		for _, made := range slices.Sorted(maps.Keys(w.made)) {
			if !w.used[made] {
				w.byBase[path.Base(made)] = append(w.byBase[path.Base(made)], made)
				w.byFolder[path.Dir(made)] = append(w.byFolder[path.Dir(made)], path.Base(made))
			}
		}
	}
	folder, base := path.Split(w.node.Real(name))
	siblings := cached(&w.siblings, folder, func() *spelling.Index {
		return spelling.NewIndex(slices.Values(w.byFolder[path.Clean(folder)]))
	})
	if meant, found := siblings.Nearest(base, nil); found {
		return folder + meant
	}
	if namesakes := w.byBase[base]; len(namesakes) == 1 {
		return namesakes[0]
	}
	return ""
}
