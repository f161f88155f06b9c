package ignitionrule

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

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
	Check: forEntries(func(e placedEntry) bool {
		return e.collides() && e.overwriteReach().Extent != target.Nowhere
	}, describeCollision),
}

// collides reports whether the OS may have something at the path that Ignition will not replace.
func (e placedEntry) collides() bool {
	if e.Node.Get("overwrite").IsTrue() || e.onFreshFilesystem() {
		return false
	}
	own, presence := e.node.Stock(e.os, e.resolved)
	switch {
	case !presence.Possible() || e.node.HasSpec2() && e.Node.Get("overwrite") == nil:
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
func (e placedEntry) onFreshFilesystem() bool {
	user, _ := e.node.HomeOf(e.os, e.resolved)
	return user == nil && !strings.HasPrefix(e.resolved, "/var/") && e.onOwnFilesystem()
}

// overwriteReach says on which releases an entry arrives at Ignition without overwrite.
func (e placedEntry) overwriteReach() target.Reach {
	n := e.node
	if !n.IsManaged() || e.Kind != config.File || e.Node.Get("overwrite") != nil {
		return target.Reach{Extent: target.Surely}
	}
	reach := n.Target.OnRelease(func(r target.Release) bool {
		// Spec 2 overwrites unasked.
		if r.Facts().Renders.Major() == 2 || mco.DefaultsOverwrite.In(r) {
			return false
		}
		// The operator's own entry for the path has overwrite, and the merge keeps it.
		return n.Image(e.os).At(r).OperatorFile(e.Path) != stock.Present
	})
	if !n.Target.Known.Release && reach.Extent != target.Surely {
		return target.Reach{}
	}
	return reach
}

// mayGetNoNewNode reports whether a pool may have only running nodes, on which Ignition never runs again.
func mayGetNoNewNode(n *node.Node) bool {
	t := n.Target
	return n.IsManaged() && slices.Contains(t.Stages, target.Day2) && (!t.Named.Release || t.Known.Stage)
}

func describeCollision(e placedEntry, on rule.OnOS) fault.Fault {
	own, presence := e.node.Stock(e.os, e.resolved)
	exists := say.Quote(e.Path) + " already exists"
	finding := fault.Fault{
		At:      e.At,
		Outcome: fault.Fails,
		Reach:   new(e.overwriteReach()),
		Message: exists + on.Where + ", and overwrite is not true",
		Effect:  stopsBoot,
		Hint:    "set overwrite to true to replace it, or use append to keep what it holds",
	}
	if presence != stock.Present {
		finding.Doubt = fault.Unsure
		if e.node.DoubtOfOS() != fault.Sure {
			finding.Doubt = fault.Unlikely
		}
		finding.Message = exists + " in some versions of the image" + on.Where + ", and overwrite is not true"
	}
	if mayGetNoNewNode(e.node) {
		finding.Doubted(fault.Unsure)
	}
	if e.node.IsManaged() {
		finding.Effect = "Ignition fails on every new node" + finding.Where() + ", which stops in the emergency shell"
	}
	if e.Kind != config.File {
		finding.Hint = "set overwrite to true to replace it"
	}
	switch {
	case e.Kind == config.Directory && own.Kind == stock.Link:
		finding.Message = exists + " as a symlink" + on.Where + ", and not as a directory"
		finding.Hint = "name the folder that it leads to, " + e.node.Canonical(e.os, e.Path) + ", or leave the entry out"
	case e.Kind != config.Directory && own.Kind == stock.Directory:
		finding.Message = exists + " as a directory" + on.Where
		finding.Hint = "add the file's name to the path; to set the folder's mode or owner, move the entry to storage.directories"
	case e.Kind == config.File && e.Extends:
		finding.Message = exists + " as a symlink" + on.Where + ", and only a regular file can be appended to or changed"
		finding.Hint = "give the whole file in contents, and set overwrite to true"
	case e.Node.Get("overwrite").IsFalse(), own.Kind == stock.Directory:
		// Whether to go back on a choice, or to delete a folder with all that is in it, is the user's to decide.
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
	Check: forEntries(func(e placedEntry) bool { return e.deletes() != "" }, func(e placedEntry, on rule.OnOS) fault.Fault {
		finding := fault.Fault{
			At:      e.Node.Get("overwrite").Span().Or(e.At),
			Outcome: fault.Unintended,
			Message: fmt.Sprintf("overwrite deletes the folder %s with all that is in it%s", say.Quote(e.Path), on.Where),
			Effect:  "the node loses " + e.deletes(),
			Hint:    "remove overwrite: Ignition sets the mode and owner of a folder that exists",
		}
		if e.Kind == config.File {
			finding.At = e.At
			finding.Hint = "add the file's name to the path"
			finding.Message = fmt.Sprintf("%s is a directory%s, and is deleted to make way for a file", say.Quote(e.Path), on.Where)
		}
		return finding
	}),
}

// deletes names something of value that goes when overwrite removes the entry's path, or is "".
func (e placedEntry) deletes() string {
	if e.Kind == config.Link || !e.Node.Get("overwrite").IsTrue() {
		return ""
	}
	user, home := e.node.HomeOf(e.os, e.resolved)
	if user != nil && len(user.Node.Get("sshAuthorizedKeys").List()) > 0 {
		if e.resolved == home || lists.Get("home.keys").Has(e.resolved[len(home):]) {
			return "the SSH keys of " + say.Quote(user.Name)
		}
	}
	image := e.node.Image(e.os)
	if own, presence := image.Entry(e.resolved); presence != stock.Present || own.Kind != stock.Directory {
		return ""
	}
	for name := range image.Below(e.resolved) {
		if e.node.Written(e.os)[name] == nil {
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
	Check: forEntries(placedEntry.empties, func(e placedEntry, on rule.OnOS) fault.Fault {
		return fault.Fault{
			At:      e.At,
			Outcome: fault.Unintended,
			Message: say.Quote(e.Path) + " is given a mode or owner and no contents, which empties the OS's own file" + on.Where,
			Effect:  "the file is truncated, and what it held is lost",
			Hint:    "give the whole contents, or set the mode with a z line in /etc/tmpfiles.d",
		}
	}),
}

func (e placedEntry) empties() bool {
	if e.Kind != config.File || e.Text == nil || e.Text.Data != "" || e.Node.Get("append") != nil || e.node.IsBootstrap() {
		return false
	}
	replaces := e.Node.Get("overwrite").IsTrue() && !e.Extends || e.node.IsManaged() && e.Extends
	if !replaces || !e.isAboutModeOrOwner() {
		return false
	}
	own, presence := e.node.Stock(e.os, e.resolved)
	return presence == stock.Present && own.Kind == stock.File
}

// isAboutModeOrOwner reports whether an entry with no content seems to be there for its mode or its owner.
func (e placedEntry) isAboutModeOrOwner() bool {
	url := e.Node.Get("contents", "source")
	// An empty data URL that the user wrote may well be meant, unless the mode stands out.
	if strings.HasPrefix(url.Str(), "data:") && !url.IsComputed() {
		return e.Mode != 0o644
	}
	return cmp.Or(e.Node.Get("mode"), e.Node.Get("user"), e.Node.Get("group")) != nil
}
