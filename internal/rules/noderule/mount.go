package noderule

import (
	"fmt"
	"path"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var mountSymlink = &rule.Rule{
	ID:       "node/mount-through-symlink",
	Severity: fault.Error,
	Needs:    rule.NeedsOS,
	Summary:  "A mount unit's path goes through a symlink",
	Explanation: `systemd refuses to mount on a path that is not canonical. On RHCOS and Fedora CoreOS /home, /opt, /srv,
/mnt, /root and /usr/local are links into /var. The unit's name must change along with Where=.`,
	Bad: `--os fcos
-- mnt-data.mount --
[Mount]
What=/dev/vdb
Where=/mnt/data
[Install]
WantedBy=local-fs.target`,
	Good: `--os fcos
-- var-mnt-data.mount --
[Mount]
What=/dev/vdb
Where=/var/mnt/data
[Install]
WantedBy=local-fs.target`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		kind := u.Name.Type()
		if kind != "mount" && kind != "automount" || !u.whole {
			return
		}
		n := u.on
		where := path.Clean(u.Name.Path())
		at := u.at()
		if setting := u.Get("Where"); setting != nil {
			at = setting.Value.Span()
		}
		failing, found := rule.FailsOnOS(n, func(os target.OS) bool { return n.Canonical(os, where) != where })
		// Ignition has failed on the same path before systemd comes to it.
		if !found || n.MountedByIgnition(where) {
			return
		}
		canonical := n.Canonical(failing.OS, where)
		p.Report(fault.Fault{
			Outcome: fault.Fails,
			Reach:   failing.Reach,
			Doubt:   max(failing.Doubt, u.doubtOfStart()),
			At:      at,
			Message: fmt.Sprintf("the mount path %s is not canonical: it contains a symlink%s",
				say.Quote(where), failing.Where),
			Effect: fmt.Sprintf("%s fails, and nothing is mounted there", u.Name),
			Hint:   fmt.Sprintf("write Where=%s, and name the unit %s", canonical, systemd.NameForPath(canonical, kind)),
		})
	}),
}

var mountType = &rule.Rule{
	ID:          "node/mount-type",
	Severity:    fault.Error,
	Summary:     "A mount unit's Type= is not the format that Ignition gives the device",
	Explanation: `mount tries only the type that it is told, and fails with "wrong fs type".`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"},
 "storage": {"filesystems": [{"device": "/dev/vdb", "format": "xfs", "path": "/var/data"}]},
 "systemd": {"units": [{"name": "var-data.mount", "enabled": true,
   "contents": "[Mount]\nWhat=/dev/vdb\nWhere=/var/data\nType=ext4\n[Install]\nRequiredBy=local-fs.target\n"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"},
 "storage": {"filesystems": [{"device": "/dev/vdb", "format": "xfs", "path": "/var/data"}]},
 "systemd": {"units": [{"name": "var-data.mount", "enabled": true,
   "contents": "[Mount]\nWhat=/dev/vdb\nWhere=/var/data\nType=xfs\n[Install]\nRequiredBy=local-fs.target\n"}]}}`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		setting := u.Get("Type")
		if u.Name.Type() != "mount" || setting == nil || setting.Value.Unknown {
			return
		}
		device := node.Device(u.Unit).Value
		kind := setting.Value.Value
		format := u.on.FilesystemOn(device).Get("format")
		if isFormat(kind) && isFormat(format.Str()) && format.Value != kind && !u.on.IsNamed("mkfs."+kind) {
			p.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   u.doubtOfStart(),
				At:      setting.Value.Span(),
				Message: fmt.Sprintf("Type=%s, but Ignition formats %s as %s", kind, say.Quote(device), format.Value),
				Effect:  fmt.Sprintf(`%s fails with "wrong fs type"`, u.Name),
				Hint:    "write Type=" + format.Value,
				Fix:     []source.Edit{{At: setting.Value.Span(), New: format.Value}},
			})
		}
	}),
}

func isFormat(name string) bool { return lists.Get("mountable-formats").Has(name) }
