package noderule

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var missingUser = &rule.Rule{
	ID:       "node/missing-user",
	Severity: fault.Warning,
	Needs:    rule.NeedsOS,
	Summary:  "A unit runs as, or a command names, a user or group that will not exist",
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
	Check: func(p *rule.Pass) {
		forUnits(checkAccountSettings)(p)
		forSteps(checkAccountArguments)(p)
	},
}

func checkAccountArguments(p *rule.Pass, s step) {
	// A getty's failure is ignored as a matter of course.
	if s.Optional && s.Name() != "agetty" || s.Conditional {
		return
	}
	u := s.of
	if s.User.Value == "" && !s.Has(shell.NeedsUser) && !s.Has(shell.NeedsGroup) || u.Bool("DynamicUser", false) {
		return
	}
	for _, owner := range append(s.Objects(shell.NeedsUser), s.User) {
		user, group, _ := owner.Cut(":")
		if !strings.ContainsAny(user.Value, ".#") && !u.checkUser(p, user, chain(s.Step)) {
			u.checkGroup(p, group, chain(s.Step))
		}
	}
	for _, groups := range s.Objects(shell.NeedsGroup) {
		for more := true; more; {
			var group source.Word
			group, groups, more = groups.Cut(",")
			u.checkGroup(p, group, chain(s.Step))
		}
	}
}

func checkAccountSettings(p *rule.Pass, u unit) {
	for _, group := range u.List("SupplementaryGroups") {
		u.checkGroup(p, group, "")
	}
	if u.Bool("DynamicUser", false) {
		return
	}
	for _, prefix := range [...]string{"", "Socket"} {
		user := u.Get(prefix + "User")
		group := u.Get(prefix + "Group")
		userIsMissing := user != nil && u.checkUser(p, user.Value, "")
		// A missing user's own group is missing with it.
		if group != nil && (!userIsMissing || group.Value.Value != user.Value.Value) {
			u.checkGroup(p, group.Value, "")
		}
	}
}

// accountKind is what differs between a user and a group.
type accountKind struct {
	noun string
	// status is what a command exits with if the account is missing.
	status  string
	lookup  func(stock.Image, string) (stock.Account, stock.Presence)
	nearest func(*node.Node, target.OS, string) (string, bool)
}

// checkUser reports whether the user is missing. by names the command that needs it, and is empty for systemd.
func (u unit) checkUser(p *rule.Pass, name source.Word, by string) bool {
	users := accountKind{"user", "217/USER", stock.Image.User, (*node.Node).NearestUser}
	return u.on.Accounts().Users[name.Value] == nil && u.checkAccount(p, users, name, by)
}

func (u unit) checkGroup(p *rule.Pass, name source.Word, by string) {
	groups := accountKind{"group", "216/GROUP", stock.Image.Group, (*node.Node).NearestGroup}
	if !u.on.Accounts().Groups[name.Value] {
		u.checkAccount(p, groups, name, by)
	}
}

// checkAccount reports whether an account that Ignition does not make is missing.
func (u unit) checkAccount(p *rule.Pass, kind accountKind, name source.Word, by string) bool {
	n := u.on
	_, err := strconv.Atoi(name.Value)
	isNumber := err == nil
	if isNumber || name.Unknown || name.Value == "" || n.Accounts().Unknown || u.mayWait {
		return false
	}
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
		_, presence := kind.lookup(n.Image(os), name.Value)
		return !presence.Possible() || n.Accounts().Removed[name.Value]
	})
	if !found || n.MakesAccount(name.Value) {
		return false
	}
	nearest, isNear := kind.nearest(n, failing.OS, name.Value)
	if !isNear && (!n.Complete || n.Installs()) {
		return false
	}
	accounts := n.Accounts()
	failing = failing.Regardless(accounts.Removed[name.Value] || isNear && (accounts.Users[nearest] != nil || accounts.Groups[nearest]))
	finding := fault.Fault{
		Outcome: fault.Fails,
		Reach:   failing.Reach,
		Doubt:   max(failing.Doubt, u.doubtOfAbsence(isNear)),
		At:      name.Span(),
		Message: fmt.Sprintf("the %s %s does not exist%s", kind.noun, say.Quote(name.Value), failing.Where),
		Effect:  fmt.Sprintf("%s fails with status %s", u.Name, kind.status),
		Hint:    fmt.Sprintf("create it in passwd.%ss or with sysusers.d, or use DynamicUser=yes", kind.noun),
	}
	if by != "" {
		finding.Doubted(fault.Unsure)
		finding.Effect = by + " fails"
		finding.Hint = fmt.Sprintf("create it in passwd.%ss, or give its number", kind.noun)
	}
	if isNear {
		finding.Hint = say.DidYouMean(nearest) + " If not, " + finding.Hint
	}
	u.report(p, finding)
	return true
}
