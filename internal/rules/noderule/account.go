package noderule

import (
	"fmt"
	"strconv"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var missingUser = &rule.Rule{
	ID:       "node/missing-user",
	Severity: fault.Warning,
	Summary:  "A unit runs as a user or group that will not exist",
	Explanation: `systemd looks up User=, Group= and SupplementaryGroups= when it starts a command. Create the account
in the passwd section or with sysusers.d, or let systemd make one with DynamicUser=yes.`,
	Bad: `-- app.service --
[Service]
User=exporter
ExecStart=/usr/bin/sleep infinity
[Install]
WantedBy=multi-user.target`,
	Good: `-- app.service --
[Service]
User=exporter
DynamicUser=yes
ExecStart=/usr/bin/sleep infinity
[Install]
WantedBy=multi-user.target`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		for _, group := range u.List("SupplementaryGroups") {
			u.checkAccount(p, "group", group)
		}
		if u.Bool("DynamicUser", false) {
			return
		}
		for _, prefix := range [...]string{"", "Socket"} {
			user, group := u.Get(prefix+"User"), u.Get(prefix+"Group")
			// A missing user's own group is missing with it.
			if user != nil && u.checkAccount(p, "user", user.Value) && u.Value(prefix+"Group") == user.Value.Value {
				continue
			}
			if group != nil {
				u.checkAccount(p, "group", group.Value)
			}
		}
	}),
}

// checkAccount reports whether the user or group is missing.
func (u unit) checkAccount(p *rule.Pass, kind string, name source.Word) bool {
	n, a := u.on, u.on.Accounts()
	lookup, findNearest, status := stock.Image.Group, n.NearestGroup, "216/GROUP"
	if kind == "user" {
		lookup, findNearest, status = stock.Image.User, n.NearestUser, "217/USER"
	}
	if _, err := strconv.Atoi(name.Value); err == nil || name.Unknown || name.Value == "" || a.Unknown || u.mayWait ||
		kind == "user" && a.Users[name.Value] != nil || kind == "group" && a.Groups[name.Value] {
		return false
	}
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
		_, presence := lookup(n.Image(os), name.Value)
		return !presence.Possible() || a.Removed[name.Value]
	})
	if !found || n.MakesAccount(name.Value) {
		return false
	}
	finding := fault.Fault{Outcome: fault.Unintended, Reach: failing.Reach, Doubt: failing.Doubt, At: name.Span(),
		Message: fmt.Sprintf("the %s %s does not exist%s", kind, say.Quote(name.Value), failing.Where),
		Effect:  fmt.Sprintf("%s fails with status %s", u.Name, status),
		Hint:    fmt.Sprintf("create it in passwd.%ss or with sysusers.d, or use DynamicUser=yes", kind)}
	nearest, isNear := findNearest(failing.OS, name.Value)
	switch {
	case isNear:
		finding.Outcome = min(u.absence(true), u.failure())
		finding.Hint = "did you mean " + say.Quote(nearest) + "? If not, " + finding.Hint
	case !n.Complete || n.Installs():
		return false
	}
	u.report(p, finding)
	return true
}
