package noderule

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
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var missingEnvFile = &rule.Rule{
	ID:       "node/missing-environment-file",
	Severity: fault.Error,
	Summary:  "A required environment file will not be there when the unit starts",
	Explanation: `systemd reads EnvironmentFile= before every command, ExecStartPre= included, and fails the unit if
the file is missing. So a unit cannot write its own required file. A leading "-" makes it optional.
Cloud metadata in /run/metadata exists only after the OS's metadata service has run.`,
	Bad: `-- app.service --
[Service]
EnvironmentFile=/run/app.env
ExecStartPre=/bin/sh -c 'echo NODE=$(hostname) > /run/app.env'
ExecStart=/usr/bin/echo ${NODE}
[Install]
WantedBy=multi-user.target`,
	Good: `-- app.service --
[Service]
EnvironmentFile=-/run/app.env
ExecStartPre=/bin/sh -c 'echo NODE=$(hostname) > /run/app.env'
ExecStart=/usr/bin/echo ${NODE}
[Install]
WantedBy=multi-user.target`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		for _, file := range u.EnvFiles {
			name := path.Clean(file.Path.Value)
			if file.Optional || file.Presence >= systemd.Opaque || file.Path.Unknown ||
				strings.ContainsAny(name, "*?[") || u.mayWait || u.on.Reached(name) != nil {
				continue
			}
			describe := u.describeEnvFile
			if _, isMetadata := stock.MetadataAt(name); isMetadata {
				describe = u.describeMetadata
			}
			if finding, found := describe(name); found {
				finding.Outcome = fault.Fails
				finding.At = file.Path.Span()
				finding.Effect = fmt.Sprintf(`%s does not start: "Failed to load environment files"`, u.Name)
				u.report(p, finding)
			}
		}
	}),
}

// describeMetadata says why a file of cloud metadata may not be there yet, or ever.
func (u unit) describeMetadata(name string) (finding fault.Fault, found bool) {
	n := u.on
	metadata, _ := stock.MetadataAt(name)
	writer := systemd.Name(metadata.Unit)
	if !n.HasKnownOS() || n.Delivers(writer) || n.IsNamed(name) || u.Partial {
		return fault.Fault{}, false
	}
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool { return n.Provides(os, writer) == stock.Absent })
	if found && len(n.Target.OS) == 1 {
		return fault.Fault{
			Reach: failing.Reach,
			Doubt: u.doubtOfStart(),
			Message: fmt.Sprintf("the environment file %s is written by %s, which does not exist%s",
				name, writer, failing.Where),
			Hint: "use /run/metadata/afterburn with afterburn.service on RHCOS and Fedora CoreOS, " +
				"and /run/metadata/flatcar with coreos-metadata.service on Flatcar",
		}, true
	}
	mayLeadToWriter := func(other source.Word) bool {
		return other.Value == string(writer) || n.Delivers(systemd.Name(other.Value))
	}
	return u.describeRace(name, writer), !slices.ContainsFunc(u.List("After"), mayLeadToWriter)
}

// describeRace is for a file that another unit writes, which may or may not be done in time.
func (u unit) describeRace(shown string, writer systemd.Name) fault.Fault {
	return fault.Fault{
		Doubt: fault.Unsure,
		Message: fmt.Sprintf("the environment file %s is written by %s, and %s does not wait for that",
			shown, writer, u.Name),
		Hint: fmt.Sprintf("add Requires=%s and After=%[1]s", writer),
	}
}

// describeEnvFile says why a file that the configs do not deliver will not be there.
func (u unit) describeEnvFile(name string) (finding fault.Fault, found bool) {
	n := u.on
	if u.isShipped(name) {
		return fault.Fault{}, false
	}
	own, others := u.writersOf(name)
	if others {
		writer := u.unawaitedWriter(name)
		return u.describeRace(say.Quote(name), writer), writer != ""
	}
	finding = fault.Fault{
		Doubt:   u.doubtOfAbsence(true),
		Message: fmt.Sprintf("the environment file %s is not on the node: no config delivers it", say.Quote(name)),
		Hint:    `deliver it in storage.files, from outside Git if it holds secrets, or write "-" before the path if it is optional`,
	}
	meant := n.NearestFile(name, func(entry *config.Entry) bool {
		return entry.Mode&0o111 == 0 && !entry.FromUnit && !u.readsEnvFile(entry) && n.IsUnused(entry)
	})
	mayBeStock := lists.Get("settings-folders").Has(path.Dir(name)) || node.IsBelow(name, "/usr")
	volatile := node.IsBelow(name, "/run") || node.IsBelow(name, "/var/run")
	switch {
	case own && u.writesEarly(name):
		finding.Message = fmt.Sprintf("the environment file %s is written by %s itself, "+
			"but systemd requires it before the first command",
			say.Quote(name), u.Name)
		finding.Hint = `write "-" before the path`
	case meant != "":
		finding.Hint = say.DidYouMean(meant)
	case n.Complete && !volatile && !n.Installs() && n.IsWanted(u.Name):
		finding.Doubt = u.doubtOfAbsence(!mayBeStock && !n.RunsContainers() && !u.mayRetry())
	default:
		return fault.Fault{}, false
	}
	return finding, true
}

// unawaitedWriter returns the unit that redirects its output to a path, if the boot does not order this unit after it.
func (u unit) unawaitedWriter(name string) (writer systemd.Name) {
	if u.mayRetry() || u.Partial {
		return ""
	}
	boot := likelyBoot(u.on)
	for _, other := range u.on.Redirecting(name) {
		if other.Name == u.Name {
			continue
		}
		if writer != "" || !boot.Starts(u.Name) || boot.Awaits(u.Name, other.Name) {
			return ""
		}
		writer = other.Name
	}
	return writer
}

func (u unit) readsEnvFile(entry *config.Entry) bool {
	return slices.ContainsFunc(u.EnvFiles, func(file systemd.EnvFile) bool { return file.Path.Value == entry.Path })
}

var unreadEnvFile = &rule.Rule{
	ID:       "node/unread-environment-file",
	Severity: fault.Warning,
	Summary:  "A delivered environment file is not the one that the unit reads",
	Explanation: `A "-" before an EnvironmentFile= hides a typo in its path. And systemd reads no file in /etc/default or
/etc/sysconfig unless the unit names it.`,
	Bad: "\n" + wantedApp + "ExecStart=/usr/bin/logger $OPTS\n-- /etc/default/app --\nOPTS=ready",
	Good: "\n" + wantedApp +
		"EnvironmentFile=/etc/default/app\nExecStart=/usr/bin/logger $OPTS\n-- /etc/default/app --\nOPTS=ready",
	Check: forUnits(func(p *rule.Pass, u unit) {
		if u.Partial || u.vendored {
			return
		}
		for i := range u.Settings {
			if s := &u.Settings[i]; s.Key == "EnvironmentFile" && strings.HasPrefix(s.Value.Value, "-") {
				u.checkNearMiss(p, s.Value.Slice(1, len(s.Value.Value)), "the unit starts without its variables")
			}
		}
		for _, c := range u.Commands {
			for _, r := range c.References {
				if _, set := u.Variables[r.Name]; !set {
					u.checkOwnEnvFiles(p, r)
				}
			}
		}
	}),
}

func (u unit) checkOwnEnvFiles(p *rule.Pass, r systemd.Reference) {
	for _, folder := range [...]string{"/etc/default/", "/etc/sysconfig/"} {
		file := u.on.Entry(folder + u.Name.Stem())
		if file == nil || u.readsEnvFile(file) || !file.IsText() {
			continue
		}
		setsIt := strings.HasPrefix(file.Text.Data, r.Name+"=") || strings.Contains(file.Text.Data, "\n"+r.Name+"=")
		if setsIt && !u.on.IsNamedByOthers(file) {
			u.report(p, fault.Fault{
				Outcome: fault.Unintended,
				At:      r.Written.Span(),
				Message: fmt.Sprintf("%s is set in %s, which the unit does not read", r.Name, file.Path),
				Effect:  "it expands to nothing",
				Hint:    "add EnvironmentFile=" + file.Path,
			})
		}
	}
}
