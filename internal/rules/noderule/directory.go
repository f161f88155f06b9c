package noderule

import (
	"fmt"
	"path"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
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
	Check: forUnits(checkWorkingDirectory),
}

func checkWorkingDirectory(p *rule.Pass, u unit) {
	setting := u.Get("WorkingDirectory")
	if setting == nil || setting.Value.Unknown || !path.IsAbs(setting.Value.Value) || u.Partial || u.mayWait {
		return
	}
	name := path.Clean(setting.Value.Value)
	if u.hasFolder(name) {
		return
	}
	finding := fault.Fault{
		Outcome: fault.Fails,
		At:      setting.Value.Span(),
		Message: fmt.Sprintf("the working directory %s does not exist: nothing creates it", say.Quote(name)),
		Effect:  fmt.Sprintf("%s fails with status 200/CHDIR", u.Name),
		Hint:    "list it in storage.directories, or use StateDirectory= or RuntimeDirectory=",
	}
	switch own, others := u.writersOf(name); {
	case others:
		return
	case own && u.writesEarly(name):
		finding.Doubt = u.doubtOfAbsence(true)
		finding.Message = "the working directory " + say.Quote(name) +
			" is made by ExecStartPre=, but systemd changes to it before that command too"
		finding.Hint = `write "-" before the path, or ` + finding.Hint
	case u.on.Complete && !u.on.Installs() && u.on.IsWanted(u.Name):
		finding.Doubt = fault.Unsure
	default:
		return
	}
	u.report(p, finding)
}
