package noderule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
)

// checkRace is for a path that another unit makes, which may or may not be done in time.
func (s step) checkRace(p *rule.Pass, needed need, what string, makers []*node.Step) {
	u, maker := s.of, makers[0]
	other := maker.Job.Unit
	isSole := !slices.ContainsFunc(makers, func(m *node.Step) bool { return m.Job != maker.Job })
	creates := maker.Has(shell.Downloads) || needed.isProgram && !u.on.IsLoose() && maker.Has(shell.Copies) ||
		!maker.Has(shell.Needs) && u.isOwnPlace(needed.path)
	if !isSole || !creates || maker.Job == s.Job || maker.Job.On != u.on || !maker.AtStart() || other.Name.IsTemplate() {
		return
	}
	if u.mayWait || u.keepsTrying() || s.mayWaitOut() || !u.startsAtBoot() || !likelyBoot(u.on).Starts(other.Name) {
		return
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      needed.at,
		Message: fmt.Sprintf("%s needs %s, and does not wait for %s, which makes it", chain(s.Step), what, chain(maker)),
		Effect:  "on a new node it may come first, and fail",
		Hint:    fmt.Sprintf("add Wants=%s and After=%[1]s to [Unit]", other.Name),
	}
	if !s.mayFollow(maker) {
		f.Effect = "on a new node it fails"
		f.Hint = fmt.Sprintf("order it after %s, and not before", other.Name)
	}
	if u.awaitsUnit(other.Name) {
		kind := other.ServiceType()
		if maker.Exec.Line.Key != "ExecStart" || kind != "simple" && kind != "exec" || other.Partial {
			return
		}
		f.Message = fmt.Sprintf("%s needs %s from %s, and After= waits only until that unit is launched", chain(s.Step), what, chain(maker))
		f.Hint = fmt.Sprintf("give %s Type=oneshot, if it ends by itself", other.Name)
	}
	u.report(p, f)
}
