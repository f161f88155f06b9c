package ignitionrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var unknownGroup = &rule.Rule{
	ID:       "ignition/unknown-group",
	Severity: fault.Error,
	Summary:  "A user is put in a group that useradd cannot see",
	Explanation: `useradd reads only /etc/group, which holds a handful of groups such as wheel and sudo. The OS keeps
the others (dialout, video, kvm, users) under /usr. Ignition can neither add a user to those nor create
them, and usermod, which it runs for a user that the image has, skips them. Use
SupplementaryGroups= in the service, or a unit that copies the group's line to /etc/group.`,
	Bad: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "sensor", "groups": ["dialout"]}]}}`,
	Good: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "sensor", "groups": ["wheel"]}]}}`,
	Check: forPasswd(func(p *rule.Pass, n *node.Node, groups, users []*source.Node) {
		made := map[string]bool{}
		for _, group := range groups {
			made[group.Get("name").Str()] = true
			made[idOf(group, "gid")] = true
		}
		for _, user := range users {
			for _, group := range append(slices.Clip(user.Get("groups").List()), user.Get("primaryGroup")) {
				if group.Str() != "" && !made[group.Value] {
					checkGroup(p, n, user, group, made)
				}
			}
			if node.MakesOwnGroup(user) {
				made[user.Get("name").Str()] = true
			}
		}
	}),
}

// forPasswd runs a check on the groups and users that Ignition makes on each node, in its order.
func forPasswd(check func(p *rule.Pass, n *node.Node, groups, users []*source.Node)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, n := range p.Nodes {
			// On a running node the operator makes no accounts.
			if n.IsManaged() && slices.Contains(n.Target.Stages, target.Day2) {
				continue
			}
			kept := func(list string) []*source.Node {
				return slices.DeleteFunc(slices.Clone(n.Config.Tree.Get("passwd", list).List()), func(item *source.Node) bool {
					return item.Get("shouldExist").IsFalse() || item.Get("name") == nil
				})
			}
			check(p, n, kept("groups"), kept("users"))
		}
	}
}

func idOf(account *source.Node, key string) string {
	if id := account.Get(key); id != nil {
		return id.Value
	}
	return ""
}

func checkGroup(p *rule.Pass, n *node.Node, user, group *source.Node, made map[string]bool) {
	name := group.Value
	if isNumber(name) {
		return
	}
	on, found := rule.FailsOnOS(n, func(os target.OS) bool {
		// Ignition joins the groups with commas, so one item may hold several.
		return slices.ContainsFunc(strings.Split(name, ","), func(part string) bool {
			account, _ := n.Image(os).Group(part)
			return !account.InEtc && !made[part]
		})
	})
	if !found {
		return
	}
	userName := user.Get("name").Value
	finding := fault.Fault{
		At:      group.Span(),
		Outcome: fault.Fails,
		Message: fmt.Sprintf("the group %s of the user %s does not exist%s", say.Quote(name), say.Quote(userName), on.Where),
		Effect:  useraddFails,
		Hint:    "create it in passwd.groups, or remove it",
	}
	_, presence := n.Image(on.OS).Group(name)
	nearest, isNear := n.NearestGroup(on.OS, name)
	switch {
	case presence.Possible() && isInImage(n, on.OS, userName):
		finding.Outcome = fault.Unintended
		finding.Message = fmt.Sprintf("the group %s is kept under /usr%s, and usermod changes only /etc/group",
			say.Quote(name), on.Where)
		finding.Effect = userName + " does not become a member"
		finding.Hint = keptUnderUsr
		if name == "adm" {
			// It only opens the logs, which both of the image's users can read.
			finding.Outcome = fault.Harmless
		}
	case presence.Possible():
		finding.Message = fmt.Sprintf("the group %s is kept under /usr%s, and useradd looks only in /etc/group",
			say.Quote(name), on.Where)
		finding.Hint = keptUnderUsr
	case isNear && (made[nearest] || !n.Accounts().Groups[nearest]):
		finding.Hint = say.DidYouMean(nearest) + " If not, " + finding.Hint
		on = on.Regardless(made[nearest])
		if !n.Complete {
			finding.Doubt = fault.Unsure
		}
	case !n.Complete || n.Accounts().Unknown:
		return
	}
	if finding.Outcome == fault.Fails && isInImage(n, on.OS, userName) {
		finding.Effect = "usermod fails, and the node stops in the emergency shell"
	}
	reportOn(p, on, finding)
}

const (
	useraddFails = "useradd fails, and the node stops in the emergency shell"
	keptUnderUsr = "remove it, and use SupplementaryGroups= in the service, " +
		"or a unit that copies the group's line to /etc/group and runs usermod"
)

// isInImage reports whether a user is there before Ignition, which then runs usermod.
// That looks a group up through NSS, where useradd reads /etc/group. Elsewhere than on Flatcar, core is made at first boot.
func isInImage(n *node.Node, os target.OS, user string) bool {
	return !n.Accounts().Removed[user] && (user == "root" || user == "core" && os == target.Flatcar)
}

var accountExists = &rule.Rule{
	ID:       "ignition/account-exists",
	Severity: fault.Error,
	Summary:  "A new user or group takes a name or number that is in use",
	Explanation: `useradd makes a group named after the user, and fails if there is one, unless primaryGroup or
noUserGroup is set. It also refuses a UID that is taken: on RHCOS and Fedora CoreOS core is made first,
and gets 1000. The accounts that the OS keeps under /usr can be neither created nor changed.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"},
 "passwd": {"groups": [{"name": "app"}], "users": [{"name": "app"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"},
 "passwd": {"groups": [{"name": "app"}], "users": [{"name": "app", "primaryGroup": "app"}]}}`,
	Check: forPasswd(func(p *rule.Pass, n *node.Node, groups, users []*source.Node) {
		listed := map[string]bool{}
		for _, group := range groups {
			listed[group.Get("name").Value] = true
			checkNewGroup(p, n, group.Get("name"))
		}
		for _, user := range users {
			checkNewUser(p, n, user, listed)
		}
		checkIDs(p, n, groups, "gid")
		checkIDs(p, n, users, "uid")
	}),
}

func checkNewGroup(p *rule.Pass, n *node.Node, name *source.Node) {
	on, found := rule.FailsOnOS(n, func(os target.OS) bool {
		_, presence := n.Image(os).Group(name.Value)
		// Where core is made at first boot, its group is not there yet.
		return presence == stock.Present && (name.Value != "core" || os == target.Flatcar)
	})
	if !found {
		return
	}
	finding := fault.Fault{
		At:      name.Span(),
		Outcome: fault.Fails,
		Message: fmt.Sprintf("the group %s already exists%s", say.Quote(name.Value), on.Where),
		Effect:  "groupadd fails, and the node stops in the emergency shell",
		Hint:    "remove it from passwd.groups",
	}
	if account, _ := n.Image(on.OS).Group(name.Value); account.InEtc || n.HasSpec2() {
		// A machine may boot from an older image than that of its release, so the target does not settle the version.
		finding.Doubt = fault.Unsure
		finding.Effect = fmt.Sprintf("before %s %s %s", target.Ignition, behaviours.Get(changesGroups).Since(), finding.Effect)
	}
	reportOn(p, on, finding)
}

func checkNewUser(p *rule.Pass, n *node.Node, user *source.Node, listedGroups map[string]bool) {
	name := user.Get("name")
	if name.Value == "root" || name.Value == "core" && !listedGroups["core"] {
		return
	}
	isStock := func(os target.OS) bool {
		_, presence := n.Image(os).User(name.Value)
		return presence == stock.Present
	}
	if on, found := rule.FailsOnOS(n, isStock); found && name.Value != "core" {
		reportOn(p, on, fault.Fault{
			At:      name.Span(),
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			Message: fmt.Sprintf("the user %s already exists%s, as a system account kept under /usr", say.Quote(name.Value), on.Where),
			Effect:  "usermod cannot change it, so Ignition fails if the entry asks for any change",
			Hint:    "choose another name",
		})
		return
	}
	on, found := rule.FailsOnOS(n, func(os target.OS) bool {
		_, presence := n.Image(os).Group(name.Value)
		groupExists := listedGroups[name.Value] || presence == stock.Present
		return node.MakesOwnGroup(user) && groupExists && !isInImage(n, os, name.Value)
	})
	if found {
		reportOn(p, on.Regardless(listedGroups[name.Value]), fault.Fault{
			At:      name.Span(),
			Outcome: fault.Fails,
			Message: fmt.Sprintf("useradd would make a group for the user %s, but a group of that name already exists%s",
				say.Quote(name.Value), on.Where),
			Effect: useraddFails,
			Hint:   "set primaryGroup to " + say.Quote(name.Value),
		})
	}
}

func checkIDs(p *rule.Pass, n *node.Node, accounts []*source.Node, key string) {
	taken := map[int64]string{}
	// An account whose name a template fills in may be the OS's own, with a new number.
	mayRenumber := slices.ContainsFunc(accounts, func(account *source.Node) bool {
		return account.Get(key) != nil && template.Holds(account.Get("name").Str())
	})
	for _, account := range accounts {
		id, given := account.Get(key).Int()
		if !given {
			continue
		}
		name := account.Get("name").Value
		holder := func(os target.OS) string {
			if other := taken[id]; other != "" {
				return other
			}
			if mayRenumber {
				return ""
			}
			return stockHolder(n, os, key, int(id))
		}
		on, found := rule.FailsOnOS(n, func(os target.OS) bool { return holder(os) != "" && holder(os) != name })
		if found {
			finding := fault.Fault{
				At:      account.Get(key).Span(),
				Outcome: fault.Fails,
				Message: fmt.Sprintf("%s %d of %s is not unique: %s already has it%s",
					key, id, say.Quote(name), say.Quote(holder(on.OS)), on.Where),
				Effect: stopsBoot,
				Hint:   "choose another " + key + ", or leave it out",
			}
			// A config that is not here may remove or renumber the OS's account.
			if !n.Complete && taken[id] == "" {
				finding.Doubt = fault.Unsure
			}
			reportOn(p, on.Regardless(taken[id] != ""), finding)
		}
		taken[id] = name
	}
}

// stockHolder returns the OS's account that has a uid or gid, or "".
func stockHolder(n *node.Node, os target.OS, key string, id int) string {
	image := n.Image(os)
	lookup, names := image.Group, image.Groups
	if key == "uid" {
		lookup, names = image.User, image.Users
	}
	for name := range names() {
		account, presence := lookup(name)
		if account.ID == id && account.InEtc && presence == stock.Present && (key != "uid" || !freesUID(n, name)) {
			return name
		}
	}
	return ""
}

// freesUID reports whether the configs remove one of the OS's users, or give it a uid of their own.
func freesUID(n *node.Node, name string) bool {
	user := n.Accounts().Users[name]
	return n.Accounts().Removed[name] || user != nil && user.Node.Get("uid") != nil
}
