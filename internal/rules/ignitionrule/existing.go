package ignitionrule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// overwriteNeeded is when the operator passed a file of spec 3 on without setting overwrite.
var overwriteNeeded = target.Range[target.Release]{First: 406, Last: 411}

var missingOverwrite = &rule.Rule{
	ID:       "ignition/missing-overwrite",
	Severity: fault.Error,
	Summary:  "The image already has the path, and overwrite is not set",
	Explanation: `From spec 3 Ignition does not replace what exists unless overwrite is true. Appending needs no
overwrite, but works only on a regular file. The Machine Config Operator sets overwrite on files from
OpenShift 4.12. On 4.6 to 4.11 such a file reaches running nodes, and stops new ones.`,
	Bad: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [
  {"path": "/etc/chrony.conf", "contents": {"source": "data:,server%20ntp.example.com%20iburst%0A"}}]}}`,
	Good: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [
  {"path": "/etc/chrony.conf", "overwrite": true,
   "contents": {"source": "data:,server%20ntp.example.com%20iburst%0A"}}]}}`,
	Check: forEntries(func(e landed) bool { return e.collides() && e.overwriteReach().Extent != target.Nowhere }, describeCollision),
}

// collides reports whether the OS may have something at the path that Ignition will not replace.
func (e landed) collides() bool {
	if e.Node.Get("overwrite").IsTrue() || e.onFreshFilesystem() {
		return false
	}
	own, presence := e.on.Stock(e.os, e.landing)
	switch {
	case !presence.Possible() || e.on.HasSpec2() && e.Node.Get("overwrite") == nil:
		return false
	case e.Kind == config.Directory:
		return own.Kind != stock.Directory
	case e.Kind == config.Link:
		return own.Kind != stock.Link || own.Target != "" && own.Target != path.Clean(e.Target)
	}
	return own.Kind != stock.File || !e.Extends
}

// onFreshFilesystem reports whether a filesystem of the configs covers what the image has.
// /var is filled after it is mounted, and home folders are made later still.
func (e landed) onFreshFilesystem() bool {
	user, _ := e.on.HomeOf(e.os, e.landing)
	return user == nil && !strings.HasPrefix(e.landing, "/var/") && e.onOwnFilesystem()
}

// overwriteReach says on which releases an entry arrives at Ignition without overwrite.
func (e landed) overwriteReach() target.Reach {
	n := e.on
	if !n.IsManaged() {
		return target.Reach{Extent: target.Surely}
	}
	reach := target.Reach{Extent: target.Surely}
	if e.Kind == config.File && e.Node.Get("overwrite") == nil {
		// The operator's own entry for the path has overwrite, and the merge keeps it.
		reach = n.Target.OnRelease(func(r target.Release) bool {
			return overwriteNeeded.Has(r) && n.Image(e.os).At(r).OperatorFile(e.Path) != stock.Present
		}).UnlessTooNew()
		if !n.Target.Known.Release && reach.Extent != target.Surely {
			return target.Reach{}
		}
	}
	if slices.Contains(n.Target.Stages, target.Day2) && (!n.Target.Named.Release || n.Target.Known.Stage) {
		return reach.AtMostSomewhere()
	}
	return reach
}

func describeCollision(e landed, failing rule.OnOS) fault.Fault {
	own, presence := e.on.Stock(e.os, e.landing)
	reach := e.overwriteReach()
	finding := fault.Fault{Outcome: rule.Failure(reach), Reach: failing.Reach, Doubt: failing.Doubt, At: e.At, Effect: stopsBoot,
		Message: fmt.Sprintf("%s already exists%s, and overwrite is not true", say.Quote(e.Path), failing.Where),
		Hint:    "set overwrite to true"}
	if presence != stock.Present {
		finding.Outcome = min(finding.Outcome, fault.Unintended)
		finding.Message = fmt.Sprintf("%s already exists in some versions of the image%s, and overwrite is not true", say.Quote(e.Path), failing.Where)
	}
	if e.on.IsManaged() {
		finding.Effect = "Ignition fails on every new node" + reach.Where + ", which stops in the emergency shell"
	}
	switch {
	case e.Kind == config.Directory && own.Kind == stock.Link:
		finding.Message = fmt.Sprintf("%s already exists as a symlink%s, and not as a directory", say.Quote(e.Path), failing.Where)
		finding.Hint = "name the folder that it leads to, " + e.on.Canonical(e.os, e.Path) + ", or leave the entry out"
	case e.Kind != config.Directory && own.Kind == stock.Directory:
		finding.Message = fmt.Sprintf("%s already exists as a directory%s", say.Quote(e.Path), failing.Where)
		finding.Hint = "add the file's name to the path; to set the folder's mode or owner, move the entry to storage.directories"
	case e.Kind == config.File && e.Extends:
		finding.Message = fmt.Sprintf("%s already exists as a symlink%s, and only a regular file can be appended to or changed", say.Quote(e.Path), failing.Where)
		finding.Hint = "give the whole file in contents, and set overwrite to true"
	default:
		finding.Fix = e.Node.Set("overwrite", "true", "path")
	}
	return finding
}

var overwritesFolder = &rule.Rule{
	ID:       "ignition/overwrite-deletes-folder",
	Severity: fault.Warning,
	Summary:  "overwrite on a folder of the OS deletes all that is in it",
	Explanation: `With overwrite, Ignition removes whatever is at the path, recursively, before it makes the entry.
A directory entry needs no overwrite to set the mode or owner of a folder that exists. Home folders
already hold their SSH keys by then.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"directories": [
  {"path": "/etc/ssh", "mode": 493, "overwrite": true}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"directories": [
  {"path": "/etc/ssh", "mode": 493}]}}`,
	Check: forEntries(func(e landed) bool { return e.deletes() != "" }, func(e landed, failing rule.OnOS) fault.Fault {
		finding := fault.Fault{Outcome: fault.Unintended, Reach: failing.Reach, Doubt: failing.Doubt, At: e.Node.Get("overwrite").Span().Or(e.At),
			Message: fmt.Sprintf("overwrite deletes the folder %s with all that is in it%s", say.Quote(e.Path), failing.Where),
			Effect:  "the node loses " + e.deletes(),
			Hint:    "remove overwrite: Ignition sets the mode and owner of a folder that exists"}
		if e.Kind == config.File {
			finding.At, finding.Hint = e.At, "add the file's name to the path"
			finding.Message = fmt.Sprintf("%s is a directory%s, and is deleted to make way for a file", say.Quote(e.Path), failing.Where)
		}
		return finding
	}),
}

// deletes names something of value that goes when overwrite removes the entry's path, or is "".
func (e landed) deletes() string {
	if e.Kind == config.Link || !e.Node.Get("overwrite").IsTrue() {
		return ""
	}
	if user, home := e.on.HomeOf(e.os, e.landing); user != nil && len(user.Node.Get("sshAuthorizedKeys").List()) > 0 {
		if rest := e.landing[len(home):]; rest == "" || rest == "/.ssh" || rest == "/.ssh/authorized_keys.d" {
			return "the SSH keys of " + say.Quote(user.Name)
		}
	}
	image := e.on.Image(e.os)
	if own, presence := image.Entry(e.landing); presence != stock.Present || own.Kind != stock.Directory {
		return ""
	}
	for name := range image.Below(e.landing) {
		if e.on.Written(e.os)[name] == nil {
			return name
		}
	}
	if e.Kind == config.File {
		return "that folder"
	}
	return ""
}

var emptiesFile = &rule.Rule{
	ID:       "ignition/empties-file",
	Severity: fault.Warning,
	Summary:  "An entry that only sets a mode or owner empties a file of the OS",
	Explanation: `In spec 2 a file without contents is an empty file, and replaces what was there. The Machine
Config Operator writes it so on a running node in any spec. To change only a mode or an owner there,
use a z line in /etc/tmpfiles.d.`,
	Bad: `--os flatcar
-- node.ign --
{"ignition": {"version": "2.2.0"}, "storage": {"files": [
  {"filesystem": "root", "path": "/etc/ssh/sshd_config", "mode": 384}]}}`,
	Good: `--os flatcar
-- node.ign --
{"ignition": {"version": "3.3.0"}, "storage": {"files": [
  {"path": "/etc/ssh/sshd_config", "mode": 384}]}}`,
	Check: forEntries(landed.empties, func(e landed, failing rule.OnOS) fault.Fault {
		return fault.Fault{Outcome: fault.Unintended, Reach: failing.Reach, Doubt: failing.Doubt, At: e.At,
			Message: fmt.Sprintf("%s is given a mode or owner and no contents, which empties the OS's own file%s", say.Quote(e.Path), failing.Where),
			Effect:  "the file is truncated, and what it held is lost",
			Hint:    "give the whole contents, or set the mode with a z line in /etc/tmpfiles.d"}
	}),
}

func (e landed) empties() bool {
	if e.Kind != config.File || e.Text == nil || e.Text.Data != "" || e.Node.Get("append") != nil || e.on.IsBootstrap() {
		return false
	}
	replaces := e.Node.Get("overwrite").IsTrue() && !e.Extends || e.on.IsManaged() && e.Extends
	// An empty data URL may well be meant, unless the mode is what stands out.
	asked := !e.Extends && strings.Contains(e.Node.Get("contents", "source").Span().String(), "data:")
	changes := e.Node.Get("mode") != nil && (!asked || e.Mode != 0o644) || !asked && (e.Node.Get("user") != nil || e.Node.Get("group") != nil)
	own, presence := e.on.Stock(e.os, e.landing)
	return replaces && changes && presence == stock.Present && own.Kind == stock.File
}

var rootOwnedParent = &rule.Rule{
	ID:       "ignition/root-owned-parent",
	Severity: fault.Warning,
	Summary:  "A folder in a user's home is made as root",
	Explanation: `Ignition makes the missing parents of an entry as root, whoever owns the entry. Rootless Podman,
systemctl --user and the like then cannot write in ~/.config or ~/.local. List each folder between the
home and the entry in storage.directories, with its owner.`,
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
		forEntries(func(e landed) bool { return e.rootOwnedParent() != "" }, func(e landed, failing rule.OnOS) fault.Fault {
			parent := folder{e.on.Name, e.rootOwnedParent()}
			if said[parent] {
				return fault.Fault{}
			}
			said[parent] = true
			user, _ := e.on.HomeOf(e.os, e.landing)
			return fault.Fault{Outcome: fault.Unintended, Reach: failing.Reach, Doubt: failing.Doubt, At: e.At,
				Message: fmt.Sprintf("the parent directory %s is given no owner, so it is owned by root", say.Quote(parent.path)),
				Effect:  say.Quote(user.Name) + " cannot create anything in it",
				Hint:    "list it in storage.directories with the user " + say.Quote(user.Name) + ", and likewise each folder below it"}
		})(p)
	},
}

// rootOwnedParent returns, as the entry spells it, its topmost folder in a home that goes to root unasked.
func (e landed) rootOwnedParent() string {
	user, home := e.on.HomeOf(e.os, e.landing)
	if user == nil || user.Name == "root" || !user.HasHome || e.landing == home {
		return ""
	}
	owned := e.Node.Get("user", "name").Str() == user.Name || e.Node.Get("user", "id") != nil && e.Node.Get("user", "id").Value != "0"
	hasKeys := len(user.Node.Get("sshAuthorizedKeys").List()) > 0 || user.Name == "core" && (e.os == target.Flatcar || e.on.IsManaged())
	for end := len(home) + 1; end < len(e.landing); end++ {
		if e.landing[end] != '/' {
			continue
		}
		folder := e.landing[:end]
		rest, listed := folder[len(home):], e.on.Written(e.os)[folder]
		// The user's own programs need these, whoever owns the entry.
		needed := rest == "/.config" || rest == "/.local" || rest == "/.local/share" || rest == "/.cache"
		switch {
		case hasKeys && (rest == "/.ssh" || rest == "/.ssh/authorized_keys.d"), e.on.MountedByIgnition(folder):
		case listed == nil && (owned || needed), listed != nil && needed && listed.Node.Get("user") == nil:
			if e.on.ChangesOwners(strings.TrimSuffix(e.Path, e.landing[end:])) {
				return ""
			}
			return strings.TrimSuffix(e.Path, e.landing[end:])
		}
	}
	return ""
}
