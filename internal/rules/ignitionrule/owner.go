package ignitionrule

import (
	"fmt"
	"strconv"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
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
				owner := account{places[0].node, places[0].Node.Get(kind, "name").Str()}
				if !missing[owner] && checkOwner(p, places[0], kind) {
					missing[owner] = true
				}
			}
		}
	},
}

// checkOwner reports whether it found a fault in an entry's user or group.
func checkOwner(p *rule.Pass, e placedEntry, kind string) bool {
	n := e.node
	owner := e.Node.Get(kind, "name")
	name := owner.Str()
	if name == "" || name == "root" || n.Accounts().Unknown {
		return false
	}
	accounts := n.Accounts()
	lookup, findNearest := stock.Image.Group, n.NearestGroup
	if kind == "user" {
		lookup, findNearest = stock.Image.User, n.NearestUser
	}
	if kind == "user" && accounts.Users[name] != nil || kind == "group" && accounts.Groups[name] {
		return false
	}
	on, found := rule.FailsOnOS(n, func(os target.OS) bool {
		_, presence := lookup(n.Image(os), name)
		return !presence.Possible() || accounts.Removed[name]
	})
	if !found {
		return false
	}
	finding := fault.Fault{
		At:      owner.Span(),
		Outcome: fault.Fails,
		Message: fmt.Sprintf("the %s %s that owns %s does not exist%s", kind, say.Quote(name), say.Quote(e.Path), on.Where),
		Effect:  writeFails(n),
		Hint:    fmt.Sprintf("create it in passwd.%ss, or give its number in %s.id", kind, kind),
	}
	nearest, isNear := findNearest(on.OS, name)
	switch {
	case isNumber(name):
		finding.Hint = fmt.Sprintf("a number goes in %s.id, without quotes", kind)
	case isNear:
		finding.Hint = say.DidYouMean(nearest) + " If not, " + finding.Hint
	case !n.Complete && !n.IsManaged():
		return false
	case accounts.Removed[name] || accounts.Users[name] != nil || n.MakesAccount(name):
		// The configs themselves remove it, leave it out, or make it too late.
	default:
		// The table of the OS's accounts may lack it.
		finding.Doubted(fault.Unsure)
	}
	if !n.Complete && !isNumber(name) {
		finding.Doubted(fault.Unsure)
	}
	isOwn := isNear && (accounts.Users[nearest] != nil || accounts.Groups[nearest])
	reportOn(p, on.Regardless(isOwn || isNumber(name) || accounts.Removed[name] || accounts.Users[name] != nil), finding)
	return true
}

func isNumber(name string) bool {
	_, err := strconv.Atoi(name)
	return err == nil
}
