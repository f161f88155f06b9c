package ignitionrule

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var readOnlyPath = &rule.Rule{
	ID:       "ignition/read-only-path",
	Severity: fault.Error,
	Summary:  "Something is written under /usr, which is read-only",
	Explanation: `/usr is the OS image, and /bin, /sbin and /lib are links into it. On RHCOS and Fedora CoreOS
/usr/local is a link into /var and can be written. On Flatcar it cannot, and programs go in /opt/bin.`,
	Bad: `--os fcos
-- /usr/bin/backup.sh 0755 --
#!/bin/sh`,
	Good: `--os fcos
-- /usr/local/bin/backup.sh 0755 --
#!/bin/sh`,
	Check: forEntries(placedEntry.isReadOnly, func(e placedEntry, on rule.OnOS) fault.Fault {
		return fault.Fault{
			At:      e.At,
			Outcome: fault.Fails,
			Message: fmt.Sprintf("%s is on the read-only file system /usr%s", say.Quote(e.Path), on.Where),
			Effect:  writeFails(e.node),
			Hint:    "write it to " + writablePlace(e.node.Image(e.os), e.resolved),
		}
	}),
}

func (e placedEntry) isReadOnly() bool { return e.goesTo(stock.ReadOnly) }

func (e placedEntry) goesTo(place stock.Place) bool {
	return e.node.Image(e.os).Place(e.resolved) == place && !e.onOwnFilesystem()
}

// writablePlace suggests where something that was meant for /usr can go.
func writablePlace(image stock.Image, name string) string {
	base := path.Base(name)
	parent := path.Base(path.Dir(name))
	isProgram := parent == "bin" || parent == "sbin"
	rest, inLib := strings.CutPrefix(name, "/usr/lib/")
	switch {
	case isProgram && image.OSTree():
		return "/usr/local/bin/" + base
	case isProgram:
		return "/opt/bin/" + base
	case inLib && (strings.HasPrefix(rest, "systemd/") || strings.Contains(rest, ".d/")):
		return "/etc/" + rest
	}
	return "a writable place under /etc, /var or /opt"
}

var newTopLevel = &rule.Rule{
	ID:       "ignition/new-top-level-path",
	Severity: fault.Error,
	Summary:  "A file, folder, home or mount point is new directly under /",
	Explanation: `The root of RHCOS and Fedora CoreOS is an immutable OSTree deployment. Only /etc and /var can be
written, along with the links into /var: /home, /opt, /srv, /mnt, /root and /usr/local.`,
	Bad: `--os fcos
-- /data/site.txt --
rack 12`,
	Good: `--os fcos
-- /var/data/site.txt --
rack 12`,
	Check: func(p *rule.Pass) {
		isNew := func(e placedEntry) bool { return e.goesTo(stock.NewTopLevel) }
		forEntries(isNew, func(e placedEntry, on rule.OnOS) fault.Fault {
			return topLevelFinding(e.Node.Get("path"), on, writeFails(e.node))
		})(p)
		for _, n := range p.Nodes {
			for _, filesystem := range n.Storage("filesystems") {
				if mountPath(filesystem) != "" {
					checkTopLevel(p, n, filesystem.Get("path"))
				}
			}
			for _, user := range n.Config.Tree.Get("passwd", "users").List() {
				if home := user.Get("homeDir"); path.IsAbs(home.Str()) && !user.Get("noCreateHome").IsTrue() {
					checkTopLevel(p, n, home)
				}
			}
		}
	},
}

func checkTopLevel(p *rule.Pass, n *node.Node, name *source.Node) {
	isNew := func(os target.OS) bool { return n.Image(os).Place(path.Clean(name.Value)) == stock.NewTopLevel }
	if on, found := rule.FailsOnOS(n, isNew); found {
		reportOn(p, on, topLevelFinding(name, on, stopsBoot))
	}
}

func topLevelFinding(name *source.Node, on rule.OnOS, effect string) fault.Fault {
	top, _, _ := strings.Cut(name.Value[1:], "/")
	return fault.Fault{
		At:      name.Span(),
		Outcome: fault.Fails,
		Message: fmt.Sprintf("%s needs the new top-level entry %s, but the root directory is read-only%s",
			say.Quote(name.Value), say.Quote("/"+top), on.Where),
		Effect: effect,
		Hint:   "only /etc and /var are writable: use " + say.Quote("/var"+name.Value),
	}
}

var hiddenByMount = &rule.Rule{
	ID:       "ignition/hidden-by-mount",
	Severity: fault.Warning,
	Summary:  "A file is written where another filesystem will be mounted",
	Explanation: `Ignition writes to the root disk before the system starts. /run, /tmp, /dev, /proc, /sys and /boot
are then mounted over what it wrote, and so is any mount unit whose filesystem Ignition did not
mount itself. Give such a filesystem a path in storage.filesystems.`,
	Bad: `--os fcos
-- /tmp/join-token.txt --
rack 12`,
	Good: `--os fcos
-- /var/lib/join/token.txt --
rack 12`,
	Check: forEntries(func(e placedEntry) bool { return e.coveredBy() != "" }, func(e placedEntry, on rule.OnOS) fault.Fault {
		finding := fault.Fault{
			At:      e.At,
			Outcome: fault.Unintended,
			Message: fmt.Sprintf("%s is hidden when %s is mounted over it%s", say.Quote(e.Path), e.coveredBy(), on.Where),
			Effect:  "the running node does not have it",
			Hint:    "write it under /etc or /var, or have a tmpfiles.d line or a unit make it at each boot",
		}
		if e.node.IsManaged() {
			finding.Effect = "a new node does not have it, and a running one loses it when it reboots"
		}
		if !e.goesTo(stock.Covered) {
			finding.Hint = "give the filesystem the path " + e.coveredBy() + " in storage.filesystems, so that Ignition writes into it"
		}
		return finding
	}),
}

// coveredBy returns the mount point that hides the entry on the running node, or "".
func (e placedEntry) coveredBy() string {
	if e.goesTo(stock.Covered) && !lists.Get("os.transient-files").Has(e.Path) {
		top, _, _ := strings.Cut(e.resolved[1:], "/")
		return "/" + top
	}
	// On a running node the operator writes after the mount.
	if e.Kind == config.Directory || e.node.IsManaged() || !e.node.Complete {
		return ""
	}
	for folder := path.Dir(e.resolved); folder != "/" && !e.node.MountedByIgnition(folder); folder = path.Dir(folder) {
		if e.node.MountUnit(folder) != nil && !e.node.IsNamed(e.Path) {
			return folder
		}
	}
	return ""
}

var notADirectory = &rule.Rule{
	ID:       "ignition/not-a-directory",
	Severity: fault.Error,
	Summary:  "A path needs a folder where there is a file",
	Explanation: `An entry of storage.files is always a regular file, even with no contents. Nothing can be
written below it. A folder belongs in storage.directories, or can be left out: Ignition makes
missing parents.`,
	Bad: `-- /etc/app --
-- /etc/app/app.conf --
level=2`,
	Good: `-- /etc/app/app.conf --
level=2`,
	Check: forEntries(placedEntry.isBelowFile, func(e placedEntry, on rule.OnOS) fault.Fault {
		name, file := e.fileAbove()
		if file == nil {
			return fault.Fault{
				At:      e.At,
				Outcome: fault.Fails,
				Message: fmt.Sprintf("%s is below %s, which is a file and not a directory%s", say.Quote(e.Path), name, on.Where),
				Effect:  writeFails(e.node),
				Hint:    "write " + name + " itself, or use the folder that its program reads",
			}
		}
		return fault.Fault{
			At:      file.At,
			Outcome: fault.Fails,
			Message: fmt.Sprintf("%s is written as a file, but other entries need it to be a directory%s", say.Quote(file.Path), on.Where),
			Effect:  writeFails(e.node),
			Hint:    "move it to storage.directories, or remove it: Ignition makes missing parents",
		}
	}),
}

func (e placedEntry) isBelowFile() bool {
	name, _ := e.fileAbove()
	return name != ""
}

// fileAbove returns the file in the place of one of the entry's folders, and its entry if the configs write it.
func (e placedEntry) fileAbove() (string, *config.Entry) {
	written, image := e.node.Written(e.os), e.node.Image(e.os)
	for folder := e.resolved; ; {
		folder = folder[:strings.LastIndexByte(folder, '/')]
		if folder == "" {
			return "", nil
		}
		if entry := written[folder]; entry != nil {
			if entry.Kind == config.File {
				return folder, entry
			}
		} else if own, presence := image.Entry(folder); presence == stock.Present && own.Kind == stock.File {
			return folder, nil
		}
	}
}

var pathsMeet = &rule.Rule{
	ID:       "ignition/paths-meet",
	Severity: fault.Error,
	Summary:  "Two entries lead to one place through a symlink of the OS",
	Explanation: `On RHCOS and Fedora CoreOS /opt/x and /var/opt/x are the same file, as are /home/x and
/var/home/x. Ignition's validation compares the paths as written, and it fails only at boot.`,
	Bad: `--os fcos
-- /opt/app/site.txt --
rack 12
-- /var/opt/app/site.txt --
rack 13`,
	Good: `--os fcos
-- /var/opt/app/site.txt --
rack 13`,
	Check: forEntries(func(e placedEntry) bool {
		other := e.node.Written(e.os)[e.resolved]
		return other.Path != e.Path && !other.FromUnit && !e.node.HasSpec2()
	}, func(e placedEntry, on rule.OnOS) fault.Fault {
		return fault.Fault{
			At:      e.At,
			Outcome: fault.Fails,
			Message: fmt.Sprintf("%s and %s are duplicates: through a symlink, both resolve to %s%s",
				say.Quote(e.Path), say.Quote(e.node.Written(e.os)[e.resolved].Path), e.resolved, on.Where),
			Effect: stopsBoot,
			Hint:   "keep one entry, or spell both paths alike so that the later config wins",
		}
	}),
}

var mountPathSymlink = &rule.Rule{
	ID:       "ignition/mount-path-symlink",
	Severity: fault.Error,
	Summary:  "A filesystem's path goes through a symlink",
	Explanation: `Ignition's mount stage refuses a path with a link in it. On RHCOS and Fedora CoreOS /home, /opt,
/srv, /mnt, /root and /usr/local are links into /var. Write the path that they lead to, here and in
the mount unit.`,
	Bad: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"filesystems": [
  {"device": "/dev/vdb", "format": "xfs", "path": "/mnt/data"}]}}`,
	Good: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"filesystems": [
  {"device": "/dev/vdb", "format": "xfs", "path": "/var/mnt/data"}]}}`,
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			for _, filesystem := range n.Storage("filesystems") {
				if at := mountPath(filesystem); at != "" && !lists.Get("os.moved-mount-points").Has(at) {
					checkMountPath(p, n, filesystem.Get("path"), at)
				}
			}
		}
	},
}

func checkMountPath(p *rule.Pass, n *node.Node, written *source.Node, at string) {
	leadsTo := func(os target.OS) string { return path.Dir(n.Landing(os, path.Join(at, "x"))) }
	if on, found := rule.FailsOnOS(n, func(os target.OS) bool { return leadsTo(os) != at }); found {
		reportOn(p, on, fault.Fault{
			At:      written.Span(),
			Outcome: fault.Fails,
			Message: fmt.Sprintf("the mount path %s goes through a symlink%s", say.Quote(at), on.Where),
			Effect:  `Ignition fails with "contains non-directory component", and the node stops in the emergency shell`,
			Hint:    "write the canonical path " + say.Quote(leadsTo(on.OS)) + ", here and in the mount unit",
		})
	}
}
