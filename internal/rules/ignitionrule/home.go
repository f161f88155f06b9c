package ignitionrule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var rootOwnedParent = &rule.Rule{
	ID:       "ignition/root-owned-parent",
	Severity: fault.Warning,
	Summary:  "A folder in a user's home is made as root",
	Explanation: `Ignition makes the missing parents of an entry as root, whoever owns the entry. Rootless Podman,
systemctl --user and the like then cannot write in ~/.config or ~/.local. List each folder between the
home and the entry in storage.directories, with its owner. Above a container's own data, this is an info.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"directories": [
  {"path": "/home/core/.config/containers", "user": {"name": "core"}}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"directories": [
  {"path": "/home/core/.config", "user": {"name": "core"}},
  {"path": "/home/core/.config/containers", "user": {"name": "core"}}]}}`,
	Check: func(p *rule.Pass) {
		type folder struct{ node, path string }
		said := map[folder]bool{}
		hasOne := func(e placedEntry) bool {
			// Another fragment may list the folder.
			return !e.node.Config.IsPartial() && e.rootOwnedParent() != "" && !e.hasUnknownFolder()
		}
		forEntries(hasOne, func(e placedEntry, _ rule.OnOS) fault.Fault {
			parent := folder{e.node.Name, e.rootOwnedParent()}
			if said[parent] {
				return fault.Fault{}
			}
			said[parent] = true
			user, home := e.node.HomeOf(e.os, e.resolved)
			inHome := strings.TrimPrefix(e.node.Canonical(e.os, parent.path), home)
			outcome := fault.Unintended
			if ending := path.Ext(parent.path); ending == ".wants" || ending == ".requires" || lists.Get("home.only-read").Has(inHome) {
				// systemd and Quadlet only read it, until the user enables another unit.
				outcome = fault.Harmless
			}
			if !lists.Get("home.needed").Has(inHome) && e.isForContainer(user) {
				outcome = fault.Harmless
			}
			return fault.Fault{
				At:      e.At,
				Outcome: outcome,
				Message: fmt.Sprintf("the parent directory %s is given no owner, so it is owned by root", say.Quote(parent.path)),
				Effect:  say.Quote(user.Name) + " cannot create anything in it",
				Hint:    "list it in storage.directories with the user " + say.Quote(user.Name) + ", and likewise each folder below it",
			}
		})(p)
	},
}

// isForContainer reports whether the entry is given to a number that is not the user's, as a container's data is.
func (e placedEntry) isForContainer(user *node.User) bool {
	// Flatcar's core is 500, and useradd counts from 1000.
	const flatcarCore, firstUID, mostUsers = 500, 1000, 100
	id, isGiven := e.Node.Get("user", "id").Int()
	if own, isKnown := user.Node.Get("uid").Int(); isKnown {
		return isGiven && id != own
	}
	return isGiven && id != flatcarCore && (id < firstUID || id >= firstUID+mostUsers)
}

// hasUnknownFolder reports whether a template has yet to name one of the node's directories, which may be the parent.
func (e placedEntry) hasUnknownFolder() bool {
	return slices.ContainsFunc(e.node.Config.Configs, func(c *config.Config) bool {
		return slices.ContainsFunc(c.Tree.Get("storage", "directories").List(), func(folder *source.Node) bool {
			return folder.Unknown || template.Holds(folder.Get("path").Str())
		})
	})
}

// rootOwnedParent returns the topmost folder between a home and the entry that Ignition
// makes as root, and that the user needs to own. It is spelled as in the entry's path.
func (e placedEntry) rootOwnedParent() string {
	user, home := e.node.HomeOf(e.os, e.resolved)
	if user == nil || user.Name == "root" || !user.HasHome || e.resolved == home {
		return ""
	}
	owner := e.Node.Get("user")
	isUsers := owner.Get("name").Str() == user.Name || owner.Get("id") != nil && owner.Get("id").Value != "0"
	hasKeys := len(user.Node.Get("sshAuthorizedKeys").List()) > 0 ||
		user.Name == "core" && (e.os == target.Flatcar || e.node.IsManaged())
	for end := len(home) + 1; end < len(e.resolved); end++ {
		if e.resolved[end] != '/' {
			continue
		}
		folder := e.resolved[:end]
		inHome := folder[len(home):]
		listed := e.node.Written(e.os)[folder]
		needed := lists.Get("home.needed").Has(inHome)
		switch {
		case hasKeys && lists.Get("home.keys").Has(inHome), e.node.MountedByIgnition(folder):
		case listed == nil && (isUsers || needed), listed != nil && needed && listed.Node.Get("user") == nil:
			written := strings.TrimSuffix(e.Path, e.resolved[end:])
			if e.node.ChangesOwners(written) {
				return ""
			}
			return written
		}
	}
	return ""
}
