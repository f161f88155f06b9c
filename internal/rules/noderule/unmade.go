package noderule

import (
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const makesFolder = "ExecStart=/usr/bin/mkdir -p /var/srv/app\n"

var pathNotMade = &rule.Rule{
	ID:       "node/path-not-made",
	Severity: fault.Warning,
	Summary:  "A command needs a path that is not there yet",
	Explanation: `bootvet follows each unit's commands and scripts, and notes which make and which need each path. It speaks if
the path is made only later, or by a unit that this one does not wait for, or under a name one slip away. It also does
if nothing makes it, where only the configs put anything and every command before it is known.`,
	Bad:  oneshotApp + "ExecStart=/usr/bin/touch /var/srv/app/ready\n" + makesFolder,
	Good: oneshotApp + makesFolder + "ExecStart=/usr/bin/touch /var/srv/app/ready",
	Check: forJobs(func(p *rule.Pass, u unit, steps []step) {
		said := map[string]bool{}
		for _, s := range steps {
			if s.Optional || s.Conditional || s.Retried || s.Elsewhere || !s.AtStart() || u.Partial {
				continue
			}
			for _, needed := range s.needs() {
				if !said[needed.path] && !u.isThere(needed.path) {
					said[needed.path] = true
					s.checkNeed(p, needed)
				}
			}
		}
	}),
}

// need is a path that a step cannot do without.
type need struct {
	path string
	at   source.Span
	// isParent is set for the folder of a file that it writes, and isProgram for what it runs.
	isParent, isProgram bool
}

func (s step) needs() (needs []need) {
	add := func(name source.Word) {
		if !name.Unknown && path.IsAbs(name.Value) && container.IsPlain(name) {
			needs = append(needs, need{path: path.Clean(name.Value), at: name.Span()})
		}
	}
	add(s.Argv[0])
	add(s.File)
	for i := range needs {
		needs[i].isProgram = true
	}
	for _, effect := range s.Does {
		switch name := effect.Object; {
		case effect.Verb == shell.Needs:
			add(name)
		case effect.Verb == shell.Writes && !name.Unknown && !s.Has(shell.MakesParents):
			needs = append(needs, need{path: path.Dir(name.Value), at: name.Span(), isParent: true})
		}
	}
	if command := container.Parse(s.Argv); command != nil {
		for _, mount := range command.Mounts() {
			if mount.Bind && !mount.Makes {
				add(mount.Source)
			}
		}
		for _, file := range command.EnvFiles() {
			add(file)
		}
	}
	return needs
}

func (s step) checkNeed(p *rule.Pass, needed need) {
	u, walk := s.of, s.of.on.Walk()
	isCondition := func(name source.Word) bool { return name.Value == needed.path || node.IsBelow(name.Value, needed.path) }
	if slices.ContainsFunc(u.conditions(false), isCondition) || s.follows(s.doingTo(shell.Tests, needed.path)) {
		return
	}
	sources := walk.SourcesOf(needed.path, s.Step)
	if needed.isProgram {
		sources = s.placing(sources, needed.path)
	}
	if s.isInNewFolder(needed) {
		// A daemon that is given a file in it is there to read that.
		sources.Others = slices.DeleteFunc(sources.Others, func(other *node.Step) bool {
			return other.Job.Unit.ServiceType() != "oneshot" && other.Job != s.Job
		})
	}
	if sources.Unseen || slices.ContainsFunc(sources.Others, s.mayFollow) {
		return
	}
	what := say.Quote(needed.path)
	if needed.isParent {
		what = "the folder " + what
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      needed.at,
		Message: fmt.Sprintf("%s needs %s, which nothing makes", chain(s.Step), what),
		Effect:  s.failure("No such file or directory"),
		Hint:    "make it in an earlier command, or list it in storage",
	}
	if slices.ContainsFunc(sources.Makers, func(maker *node.Step) bool { return maker.Job != s.Job || maker.Index < s.Index }) {
		s.checkRace(p, needed, what, sources.Makers)
		return
	}
	isSeen := s.Job.Whole && (u.isOwnPlace(needed.path) && !walk.MayMakeAnything(s.mayFollow) || s.isInNewFolder(needed))
	switch meant := s.meantFor(needed); {
	case len(sources.Makers) > 0 && isSeen && !s.Guarded:
		f.Message = fmt.Sprintf("%s needs %s, which %s makes only later", chain(s.Step), what, sources.Makers[0].Name())
		f.Hint = "put that command first"
	case len(sources.Makers) > 0:
		return
	case meant != "":
		f.Hint = say.DidYouMean(meant)
	case needed.isProgram && u.isForgottenScript(needed.path):
		f.Hint = "deliver it in storage.files, as the scripts beside it are"
	case !isSeen || !u.on.Complete || !u.startsAtBoot() || u.mayWait || s.Guarded || u.mayRetry() || !needed.isParent && s.Index == 0:
		// A unit's own program has a rule of its own.
		return
	}
	u.report(p, f)
}

// placing takes for makers the steps that copy or move a file of a program's name into its folder, and forgets those that only label it.
func (s step) placing(sources node.Sources, program string) node.Sources {
	isIt := func(file source.Word) bool { return !file.Unknown && s.of.on.Real(file.Value) == s.of.on.Real(program) }
	places := func(other *node.Step) bool { return slices.ContainsFunc(other.Objects(shell.Fills), isIt) }
	if i := slices.IndexFunc(sources.Others, places); i >= 0 {
		placer := sources.Others[i]
		sources.Makers = append(sources.Makers, placer)
		sources.Others = slices.DeleteFunc(sources.Others, func(other *node.Step) bool {
			return other.Job == placer.Job || other.Argv[0].Value == program
		})
	}
	return sources
}

// isInNewFolder reports whether the unit has just made the folder above a missing one, and has run nothing since that may fill it.
func (s step) isInNewFolder(needed need) bool {
	if !needed.isParent || s.of.isThere(path.Dir(needed.path)) {
		return false
	}
	walk := s.of.on.Walk()
	return slices.ContainsFunc(walk.SourcesOf(path.Dir(needed.path), nil).Makers, func(maker *node.Step) bool {
		isBetween := func(other *node.Step) bool {
			return other.Job == s.Job && other.Index > maker.Index && other.Index < s.Index
		}
		return maker.Job == s.Job && maker.Index < s.Index && maker.Has(shell.MakesFolder) && !walk.MayMakeAnything(isBetween)
	})
}

// isForgottenScript reports whether a missing script belongs in a folder that the configs make for their own. No installer fills that.
func (u unit) isForgottenScript(name string) bool {
	endings := lists.Get("script-endings")
	isScript := func(entry *config.Entry) bool { return endings.Has(path.Ext(entry.Path)) }
	return u.on.Complete && !u.mayWait && u.on.IsWanted(u.Name) && endings.Has(path.Ext(name)) &&
		!u.isShipped(u.on.Real(path.Dir(name))) && slices.ContainsFunc(u.on.Folder(path.Dir(name)), isScript)
}

// meantFor returns the path that an earlier step makes or the configs deliver, and that a missing one is a slip away from.
func (s step) meantFor(needed need) string {
	n, walk := s.of.on, s.of.on.Walk()
	isBefore := func(other *node.Step) bool { return other.Job == s.Job && other.Index < s.Index }
	isBetween := func(maker *node.Step) bool {
		return isBefore(maker) && walk.MayMakeAnything(func(other *node.Step) bool { return isBefore(other) && other.Index > maker.Index })
	}
	meant := walk.NearestMade(needed.path)
	if meant != "" && !spelling.DifferInNumber(meant, needed.path) {
		makers := walk.SourcesOf(meant, s.Step).Makers
		isSameFolder := path.Dir(meant) == path.Dir(n.Real(needed.path))
		isFolder := slices.ContainsFunc(makers, doing(shell.MakesFolder))
		// A file of the same name elsewhere may be a copy, and a folder of the same name another of the same program's.
		isCopy := slices.ContainsFunc(makers, doing(shell.Copies))
		fits := isSameFolder || !isFolder && !isCopy && !needed.isParent && s.of.isOwnPlace(needed.path)
		if fits && slices.ContainsFunc(makers, isBefore) && !slices.ContainsFunc(makers, isBetween) {
			return meant
		}
	}
	if needed.isParent || walk.MayMakeAnything(isBefore) && !n.Complete {
		return ""
	}
	isMeant := func(entry *config.Entry) bool {
		return !spelling.DifferInNumber(entry.Path, needed.path) && !walk.IsUsed(entry.Path) && n.IsUnused(entry)
	}
	if sibling := n.NearestSibling(needed.path, isMeant); sibling != "" && path.Dir(sibling) == path.Dir(needed.path) {
		if stem(sibling) != needed.path && stem(needed.path) != sibling {
			return sibling
		}
	}
	return ""
}

func stem(name string) string { return name[:len(name)-len(path.Ext(name))] }
