package noderule

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var missingDirectory = &rule.Rule{
	ID:       "node/missing-working-directory",
	Severity: fault.Error,
	Summary:  "A unit's working directory will not be there when it starts",
	Explanation: `systemd changes to WorkingDirectory= before every command, ExecStartPre= included, so a unit cannot
make its own with mkdir. List it in storage.directories, or have systemd make it with StateDirectory=
or RuntimeDirectory=.`,
	Bad: `-- app.service --
[Service]
WorkingDirectory=/var/lib/app
ExecStartPre=/usr/bin/mkdir -p /var/lib/app
ExecStart=/usr/bin/sleep infinity
[Install]
WantedBy=multi-user.target`,
	Good: `-- app.service --
[Service]
WorkingDirectory=/var/lib/app
StateDirectory=app
ExecStart=/usr/bin/sleep infinity
[Install]
WantedBy=multi-user.target`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		setting := u.Get("WorkingDirectory")
		if setting == nil || setting.Value.Unknown || !path.IsAbs(setting.Value.Value) ||
			u.Partial || u.mayWait || u.hasFolder(path.Clean(setting.Value.Value)) {
			return
		}
		name := path.Clean(setting.Value.Value)
		finding := fault.Fault{At: setting.Value.Span(), Effect: fmt.Sprintf("%s fails with status 200/CHDIR", u.Name),
			Message: fmt.Sprintf("the working directory %s does not exist: nothing creates it", say.Quote(name)),
			Hint:    "list it in storage.directories, or use StateDirectory= or RuntimeDirectory="}
		switch own, others := u.writersOf(name); {
		case others:
		case own && u.writesEarly(name):
			finding.Outcome = min(u.absence(true), u.failure())
			finding.Message = fmt.Sprintf("the working directory %s is made by ExecStartPre=, but systemd changes to it before that command too", say.Quote(name))
			finding.Hint = `write "-" before the path, or ` + finding.Hint
		case u.on.Complete && !u.on.Installs() && u.on.IsWanted(u.Name):
			finding.Outcome = fault.Unintended
		}
		u.report(p, finding)
	}),
}

// hasFolder reports whether the OS, the configs or systemd itself may make a folder.
func (u unit) hasFolder(name string) bool {
	n := u.on
	for _, key := range [...]string{"StateDirectory", "RuntimeDirectory", "CacheDirectory", "LogsDirectory", "ConfigurationDirectory"} {
		if u.Get(key) != nil && strings.Contains(name, "/"+strings.Split(strings.Fields(u.Value(key) + " .")[0], "/")[0]) {
			return true
		}
	}
	for _, known := range [...]string{"/usr", "/run", "/proc", "/sys", "/var/tmp", "/var/lib/containers", "/var/lib/docker", "/var/lib/kubelet", "/etc/kubernetes"} {
		if name == known || node.IsBelow(name, known) && !node.IsBelow(name, "/usr/local") {
			return true
		}
	}
	os := n.LikelyOS()
	landing := n.Canonical(os, name)
	for folder := landing; folder != "/"; folder = path.Dir(folder) {
		// A filesystem may come with anything on it.
		if n.MountUnit(folder) != nil || n.MountedByIgnition(folder) && folder == landing {
			return true
		}
	}
	user, home := n.HomeOf(os, landing)
	return name == "/" || u.isShipped(name) || user != nil && user.HasHome && home == landing || n.HasFolder(landing)
}
