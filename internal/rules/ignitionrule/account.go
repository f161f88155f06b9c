package ignitionrule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var unknownOwner = &rule.Rule{
	ID:       "ignition/unknown-owner",
	Severity: fault.Warning,
	Summary:  "An entry's user or group will not exist when it is written",
	Explanation: `Ignition looks an owner's name up before the system starts, among the OS's accounts and those of
the passwd section. One that a package, a container or sysusers.d brings later is not there yet.
Create the account in passwd, or give the number in id.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"directories": [
  {"path": "/var/lib/grafana", "user": {"name": "grafana"}}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"directories": [
  {"path": "/var/lib/grafana", "user": {"id": 472}}]}}`,
	Check: func(p *rule.Pass) {
		// A missing account gets one finding, and a missing user's own group is missing with it.
		type account struct {
			on   *node.Node
			name string
		}
		missing := map[account]bool{}
		for _, places := range storageEntries(p) {
			for _, kind := range [...]string{"user", "group"} {
				if owner := (account{places[0].on, places[0].Node.Get(kind, "name").Str()}); !missing[owner] && checkOwner(p, places[0], kind) {
					missing[owner] = true
				}
			}
		}
	},
}

// checkOwner reports whether it found a fault in an entry's user or group.
func checkOwner(p *rule.Pass, e landed, kind string) bool {
	n, owner := e.on, e.Node.Get(kind, "name")
	name := owner.Str()
	if name == "" || name == "root" || n.Accounts().Unknown {
		return false
	}
	a := n.Accounts()
	lookup, findNearest := stock.Image.Group, n.NearestGroup
	if kind == "user" {
		lookup, findNearest = stock.Image.User, n.NearestUser
	}
	if kind == "user" && a.Users[name] != nil || kind == "group" && a.Groups[name] {
		return false
	}
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
		_, presence := lookup(n.Image(os), name)
		return !presence.Possible() || a.Removed[name]
	})
	if !found {
		return false
	}
	finding := fault.Fault{Outcome: fault.Fails, Reach: failing.Reach, Doubt: failing.Doubt, At: owner.Span(), Effect: writeFails(n),
		Message: fmt.Sprintf("the %s %s that owns %s does not exist%s", kind, say.Quote(name), say.Quote(e.Path), failing.Where),
		Hint:    fmt.Sprintf("create it in passwd.%ss, or give its number in %s.id", kind, kind)}
	_, err := strconv.Atoi(name)
	nearest, isNear := findNearest(failing.OS, name)
	switch {
	case err == nil:
		finding.Hint = fmt.Sprintf("a number goes in %s.id, without quotes", kind)
	case isNear:
		finding.Hint = "did you mean " + say.Quote(nearest) + "? If not, " + finding.Hint
	case !n.Complete && !n.IsManaged():
		return false
	case a.Removed[name] || a.Users[name] != nil || n.MakesAccount(name):
		// The configs themselves remove it, leave it out, or make it too late.
	default:
		finding.Outcome = min(finding.Outcome, fault.Unintended)
	}
	if !n.Complete && err != nil {
		finding.Outcome = min(finding.Outcome, fault.Unintended)
	}
	p.Report(finding)
	return true
}

var unknownGroup = &rule.Rule{
	ID:       "ignition/unknown-group",
	Severity: fault.Error,
	Summary:  "A user is put in a group that useradd cannot see",
	Explanation: `useradd reads only /etc/group, which holds a handful of groups such as wheel and sudo. The OS keeps
the others (dialout, video, kvm, users) under /usr. Ignition can neither add a user to those nor create
them. Use SupplementaryGroups= in the service, or a unit that copies the group's line to /etc/group.`,
	Bad: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "sensor", "groups": ["dialout"]}]}}`,
	Good: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "passwd": {"users": [{"name": "sensor", "groups": ["wheel"]}]}}`,
	Check: forPasswd(func(p *rule.Pass, n *node.Node, groups, users []*source.Node) {
		made := map[string]bool{}
		for _, group := range groups {
			made[group.Get("name").Str()], made[idOf(group, "gid")] = true, true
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
	if _, err := strconv.Atoi(name); err == nil {
		return
	}
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
		// Ignition joins the groups with commas, so one item may hold several.
		return slices.ContainsFunc(strings.Split(name, ","), func(part string) bool {
			account, _ := n.Image(os).Group(part)
			return !account.InEtc && !made[part]
		})
	})
	if !found {
		return
	}
	finding := fault.Fault{Outcome: fault.Fails, Reach: failing.Reach, Doubt: failing.Doubt, At: group.Span(),
		Message: fmt.Sprintf("the group %s of the user %s does not exist%s", say.Quote(name), say.Quote(user.Get("name").Value), failing.Where),
		Effect:  "useradd fails, and the node stops in the emergency shell",
		Hint:    "create it in passwd.groups, or remove it"}
	if _, presence := n.Image(failing.OS).Group(name); presence.Possible() {
		finding.Message = fmt.Sprintf("the group %s is kept under /usr%s, and useradd looks only in /etc/group", say.Quote(name), failing.Where)
		finding.Hint = "remove it, and use SupplementaryGroups= in the service, or a unit that copies the group's line to /etc/group and runs usermod"
	} else if nearest, isNear := n.NearestGroup(failing.OS, name); isNear && (made[nearest] || !n.Accounts().Groups[nearest]) {
		finding.Hint = "did you mean " + say.Quote(nearest) + "? If not, " + finding.Hint
		if !n.Complete {
			finding.Outcome = min(finding.Outcome, fault.Unintended)
		}
	} else if !n.Complete || n.Accounts().Unknown {
		return
	}
	p.Report(finding)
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
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
		_, presence := n.Image(os).Group(name.Value)
		// Where core is made at first boot, its group is not there yet.
		return presence == stock.Present && (name.Value != "core" || os == target.Flatcar)
	})
	if !found {
		return
	}
	finding := fault.Fault{Outcome: fault.Fails, Reach: failing.Reach, Doubt: failing.Doubt, At: name.Span(),
		Message: fmt.Sprintf("the group %s already exists%s", say.Quote(name.Value), failing.Where),
		Effect:  "groupadd fails, and the node stops in the emergency shell",
		Hint:    "remove it from passwd.groups"}
	if account, _ := n.Image(failing.OS).Group(name.Value); account.InEtc || n.HasSpec2() {
		finding.Outcome = min(finding.Outcome, fault.Unintended)
		finding.Effect = "before Ignition 2.25 " + finding.Effect
	}
	p.Report(finding)
}

func checkNewUser(p *rule.Pass, n *node.Node, user *source.Node, listedGroups map[string]bool) {
	name := user.Get("name")
	if name.Value == "root" || name.Value == "core" && !listedGroups["core"] {
		return
	}
	isStock := func(os target.OS) bool { _, presence := n.Image(os).User(name.Value); return presence == stock.Present }
	if failing, found := rule.FailsOnOS(n, isStock); found && name.Value != "core" {
		p.Report(fault.Fault{Outcome: fault.Unintended, Reach: failing.Reach, Doubt: failing.Doubt, At: name.Span(),
			Message: fmt.Sprintf("the user %s already exists%s, as a system account kept under /usr", say.Quote(name.Value), failing.Where),
			Effect:  "usermod cannot change it, so Ignition fails if the entry asks for any change",
			Hint:    "choose another name"})
		return
	}
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
		_, presence := n.Image(os).Group(name.Value)
		return node.MakesOwnGroup(user) && (listedGroups[name.Value] || presence == stock.Present) && (name.Value != "core" || os != target.Flatcar)
	})
	if found {
		p.Report(fault.Fault{Outcome: fault.Fails, Reach: failing.Reach, Doubt: failing.Doubt, At: name.Span(),
			Message: fmt.Sprintf("useradd would make a group for the user %s, but a group of that name already exists%s", say.Quote(name.Value), failing.Where),
			Effect:  "useradd fails, and the node stops in the emergency shell",
			Hint:    "set primaryGroup to " + say.Quote(name.Value)})
	}
}

func checkIDs(p *rule.Pass, n *node.Node, accounts []*source.Node, key string) {
	taken := map[int64]string{}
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
			return stockHolder(n, os, key, int(id))
		}
		if failing, found := rule.FailsOnOS(n, func(os target.OS) bool { return holder(os) != "" && holder(os) != name }); found {
			if !n.Complete && taken[id] == "" {
				failing.Doubt = max(failing.Doubt, fault.Unsure)
			}
			p.Report(fault.Fault{Outcome: fault.Fails, Reach: failing.Reach, Doubt: failing.Doubt, At: account.Get(key).Span(), Effect: stopsBoot,
				Message: fmt.Sprintf("%s %d of %s is not unique: %s already has it%s", key, id, say.Quote(name), say.Quote(holder(failing.OS)), failing.Where),
				Hint:    "choose another " + key + ", or leave it out"})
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
		moved := key == "uid" && (n.Accounts().Removed[name] || n.Accounts().Users[name] != nil && n.Accounts().Users[name].Node.Get("uid") != nil)
		if account.ID == id && account.InEtc && presence == stock.Present && !moved {
			return name
		}
	}
	return ""
}
