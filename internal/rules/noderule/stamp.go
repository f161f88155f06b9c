package noderule

import (
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	untilStamped = "[Unit]\nConditionPathExists=!/var/lib/app.stamp"
	stamping     = "ExecStart=/usr/bin/touch /var/lib/app.stamp\n"
	rebooting    = "ExecStart=/usr/bin/systemctl --no-block reboot\n"
)

var unwrittenStamp = &rule.Rule{
	ID:       "node/unwritten-stamp",
	Severity: fault.Warning,
	Summary:  "A unit is to run until a file exists, and nothing makes that file",
	Explanation: `ConditionPathExists=! makes a unit run once only if the unit then writes that very path, and if the path lasts:
/run and /tmp are empty at each boot. A file that someone makes by hand to turn a unit off is left alone.
For a unit that disables itself, this is an info.`,
	Bad:  oneshotApp + "ExecStart=/usr/bin/touch /var/lib/app.done\n" + untilStamped,
	Good: oneshotApp + stamping + untilStamped,
	Check: forJobs(func(p *rule.Pass, u unit, steps []step) {
		if !steps[0].Job.Whole {
			return
		}
		for _, stamp := range u.conditions(true) {
			if u.isThere(stamp.Value) {
				continue
			}
			if sources := u.on.Walk().SourcesOf(stamp.Value, nil); sources.IsEmpty() {
				u.checkUnwritten(p, stamp, steps)
			} else if isVolatile(u.on.Real(stamp.Value)) && len(u.conditions(true)) == 1 {
				u.checkVolatile(p, stamp, steps)
			}
		}
	}),
}

func (u unit) checkUnwritten(p *rule.Pass, stamp source.Word, steps []step) {
	walk := u.on.Walk()
	f := fault.Fault{
		Outcome: fault.Unintended,
		At:      stamp.Span(),
		Message: fmt.Sprintf("%s runs until %s exists, and nothing makes that", u.Name, say.Quote(stamp.Value)),
		Effect:  "it runs again at every boot",
		Hint:    "add ExecStart=/usr/bin/touch with that path, after the work and before any reboot",
	}
	reboots := slices.ContainsFunc(steps, func(s step) bool { return s.Has(shell.Reboots) })
	if reboots {
		f.Effect = "it runs again at every boot, and reboots each time"
	}
	if slices.ContainsFunc(steps, func(s step) bool { return disables(u.Name)(s.Step) }) {
		f.Outcome = fault.Harmless
		f.Effect = "the condition never holds it back, and only its being disabled does"
	}
	isNamedAfterUnit := stem(path.Base(stamp.Value)) == u.Name.Stem()
	mayWriteIt := func(s *node.Step) bool {
		// No program of a package knows of such a file.
		isPackaged := lists.Get("image-program-folders").Has(path.Dir(s.Argv[0].Value)+"/") && !shell.Has(s.Name(), shell.Expands)
		return s.Job == steps[0].Job && (!isNamedAfterUnit || !isPackaged || s.Has(shell.Writes))
	}
	isBlind := walk.MayMakeAnything(mayWriteIt)
	meant := u.otherStamp(stamp.Value, steps)
	switch {
	case meant != "":
		f.Message = fmt.Sprintf("%s runs until %s exists, but it makes %s", u.Name, say.Quote(stamp.Value), say.Quote(meant))
		f.Hint = "use one path in both places"
	case isBlind || u.ServiceType() != "oneshot" || !reboots && !lists.Get("stamp-endings").Has(path.Ext(stamp.Value)):
		return
	case !u.on.Complete && !isNamedAfterUnit:
		// It may be another unit's stamp.
		return
	}
	u.report(p, f)
}

// otherStamp returns the file that the unit makes in place of its stamp: one of nearly that name, or
// one that it only touches, beside the stamp or named like one.
func (u unit) otherStamp(stamp string, steps []step) string {
	endings := lists.Get("stamp-endings")
	tested := u.conditions(true)
	for _, s := range steps {
		for _, file := range append(s.Objects(shell.Writes), s.Objects(shell.Downloads)...) {
			if file.Unknown || indexOfName(tested, file.Value) >= 0 {
				continue
			}
			isBeside := path.Dir(u.on.Real(file.Value)) == path.Dir(u.on.Real(stamp))
			_, isNear := spelling.Nearest(path.Base(stamp), slices.Values([]string{path.Base(file.Value)}))
			isStamp := s.Name() == "touch" && (isBeside || endings.Has(path.Ext(file.Value)) && endings.Has(path.Ext(stamp)))
			if isBeside && isNear || isStamp && !u.on.Walk().IsNeeded(file.Value) {
				return file.Value
			}
		}
	}
	return ""
}

func (u unit) checkVolatile(p *rule.Pass, stamp source.Word, steps []step) {
	if reboot := slices.IndexFunc(steps, step.surelyReboots); reboot >= 0 && !steps[reboot].hasBeside(doing(shell.DisablesUnit)) {
		u.report(p, fault.Fault{
			Outcome: fault.Unintended,
			At:      stamp.Span(),
			Message: fmt.Sprintf("%s runs until %s exists, and its reboot empties that folder", u.Name, say.Quote(stamp.Value)),
			Effect:  "it runs again at every boot, and reboots each time",
			Hint:    "keep the file in /var/lib",
		})
	}
}

// surelyReboots leaves out rpm-ostree and bootc, which reboot only when they have changed something.
func (s step) surelyReboots() bool {
	return s.Has(shell.Reboots) && s.IsSure() && !s.Has(shell.Installs)
}
