package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// checkCondition looks at a path that must exist for the unit to run.
func (u unit) checkCondition(p *rule.Pass, name source.Word) {
	const effect = "the condition is never met, and the unit is skipped"
	if u.checkNearMiss(p, name, effect) || u.isThere(name.Value) || u.Partial {
		return
	}
	walk, job := u.on.Walk(), u.on.Job(u.Unit)
	isOwn := func(s *node.Step) bool { return s.Job == job }
	isOthers := func(s *node.Step) bool { return s.Job != job }
	sources := walk.SourcesOf(name.Value, nil)
	if sources.Unseen || slices.ContainsFunc(sources.Makers, isOthers) || slices.ContainsFunc(sources.Others, isOthers) {
		return
	}
	f := fault.Fault{
		Outcome: fault.Unintended,
		At:      name.Span(),
		Message: fmt.Sprintf("the condition asks for %s, which nothing makes", say.Quote(name.Value)),
		Effect:  effect,
	}
	isSeen := u.on.Complete && !walk.MayMakeAnything(isOthers)
	creates := func(s *node.Step) bool { return s.Name() == "touch" || isSeen && s.Has(shell.Downloads) }
	switch meant := walk.NearestMade(name.Value); {
	case slices.ContainsFunc(sources.Makers, creates):
		f.Message = fmt.Sprintf("the condition asks for %s, which only this unit creates", say.Quote(name.Value))
		f.Hint = `write "!" before the path to run until it exists, or remove the condition`
	case len(sources.Makers) > 0 || walk.Handles(job, name.Value):
		return
	case meant != "" && !spelling.DifferInNumber(meant, name.Value) && !slices.ContainsFunc(walk.SourcesOf(meant, nil).Makers, isOwn):
		f.Hint = say.DidYouMean(meant)
	case isSeen && u.isStage(name.Value, job):
		f.Hint = "add the unit that makes it, or remove the condition"
	default:
		return
	}
	u.report(p, f)
}

// isStage reports whether a path looks like the stamp of an earlier stage: the unit leaves its own beside it, and never reads it.
func (u unit) isStage(name string, job *node.Job) bool {
	isRead := slices.ContainsFunc(u.Settings, func(s systemd.Setting) bool {
		return !strings.HasPrefix(s.Key, "Condition") && strings.Contains(s.Value.Value, name)
	})
	return !isRead && u.on.IsWanted(u.Name) && slices.ContainsFunc(u.conditions(true), func(own source.Word) bool {
		isAlike := path.Dir(own.Value) == path.Dir(name) && path.Ext(own.Value) == path.Ext(name)
		return isAlike && u.on.Walk().Handles(job, own.Value)
	})
}
