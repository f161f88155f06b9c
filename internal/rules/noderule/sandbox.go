package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var sandboxedWrite = &rule.Rule{
	ID:       "node/sandboxed-write",
	Severity: fault.Warning,
	Summary:  "A command writes where its own unit's sandbox is read-only",
	Explanation: `ProtectSystem=full makes /etc read-only to a unit, and strict, which DynamicUser= implies, the whole tree.
ProtectHome= does so to the homes. ReadWritePaths=, StateDirectory= and the like open a part again.`,
	Bad:  oneshotApp + "ProtectSystem=strict\n" + stamping,
	Good: oneshotApp + "ProtectSystem=strict\nReadWritePaths=/var/lib\n" + stamping,
	Check: forSteps(func(p *rule.Pass, s step) {
		if s.Optional || s.of.Partial || s.of.on.IsUser() || strings.Contains(s.Exec.Prefixes, "+") {
			return
		}
		for _, name := range s.Objects(shell.Writes) {
			if setting := s.of.protecting(name); setting != "" && !s.Has(shell.MakesParents) {
				message := fmt.Sprintf("%s writes %s, which %s makes read-only", chain(s.Step), say.Quote(name.Value), setting)
				s.of.report(p, fault.Fault{
					Outcome: fault.Fails,
					Doubt:   fault.Unsure,
					At:      name.Span(),
					Message: message,
					Effect:  s.failure("Read-only file system"),
					Hint:    "add ReadWritePaths=" + say.Value(path.Dir(name.Value)),
				})
			}
		}
	}),
}

// protecting returns the setting that keeps the unit from writing a path, or "".
func (u unit) protecting(name source.Word) string {
	system, home := u.Value("ProtectSystem"), u.Value("ProtectHome")
	if name.Unknown || system == "" && home == "" || u.asksForFolder(name.Value) || u.Get("TemporaryFileSystem") != nil {
		return ""
	}
	real := u.on.Real(name.Value)
	opens := func(folder source.Word) bool {
		open := strings.TrimLeft(folder.Value, "-+")
		return folder.Unknown || !path.IsAbs(open) || u.on.Real(open) == real || node.IsBelow(real, u.on.Real(open))
	}
	user, _ := u.on.HomeOf(u.on.LikelyOS(), real)
	switch {
	case slices.ContainsFunc(u.List("ReadWritePaths"), opens) || u.Get("ReadWriteDirectories") != nil:
	case user != nil && (home == "read-only" || u.Bool("ProtectHome", false)):
		return "ProtectHome=" + home
	case system == "strict" && user == nil && !isInAny(real, lists.Get("open-folders")), system == "full" && node.IsBelow(real, "/etc"):
		return "ProtectSystem=" + system
	}
	return ""
}
