package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var secondExecStart = &rule.Rule{
	ID:       "node/second-exec-start",
	Severity: fault.Error,
	Needs:    rule.NeedsOS,
	Summary:  "A drop-in adds a second ExecStart= to a stock service",
	Explanation: `A drop-in adds to a list, and only a oneshot service may have more than one ExecStart=. To replace the
command, clear the list with an empty ExecStart= first.`,
	Bad: `--os flatcar
-- docker.service.d/10-debug.conf --
[Service]
ExecStart=/usr/bin/dockerd --debug`,
	Good: `--os flatcar
-- docker.service.d/10-debug.conf --
[Service]
ExecStart=
ExecStart=/usr/bin/dockerd --debug`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		starts := u.Exec("ExecStart")
		if u.whole || u.on.IsUser() || len(starts) == 0 || u.Value("Type") == "oneshot" || u.mayClear("ExecStart") {
			return
		}
		presence := u.stockCommand()
		if presence == stock.Absent {
			return
		}
		at := starts[0].Line.Text.Span()
		p.Report(fault.Fault{
			Outcome: fault.Fails,
			Doubt:   unsureUnless(presence == stock.Present),
			At:      at,
			Message: fmt.Sprintf("this drop-in gives %s more than one ExecStart=, since the stock unit has its own",
				u.Name),
			Effect: "systemd allows that only for Type=oneshot, and refuses to load the service",
			Hint:   "reset the list first, with an empty ExecStart= line",
			Fix:    []source.Edit{{At: at.Slice(0, 0), New: "ExecStart=\n"}},
		})
	}),
}

// stockCommand says whether the stock unit has an ExecStart= that no other may join.
// A drop-in is of no use on an OS that lacks the service, so such an OS is not meant.
func (u unit) stockCommand() stock.Presence {
	return u.on.Ships(func(image stock.Image) stock.Presence {
		own, presence := image.Unit(string(u.Name))
		if own.Type == "" || own.Type == "oneshot" && u.Get("Type") == nil {
			return stock.Absent
		}
		// A unit whose type is known is there in some version at least.
		return max(presence, stock.Varies)
	})
}

// mayClear reports whether a drop-in has an empty assignment of the key, or cannot be read.
func (u unit) mayClear(key string) bool {
	return slices.ContainsFunc(u.Files, func(file systemd.ReadFile) bool {
		return file.Text == nil || slices.ContainsFunc(file.Lines, func(line systemd.Line) bool {
			return line.Kind == systemd.Control || line.Key == key && line.Value.Value == ""
		})
	})
}

var unreadDropIn = &rule.Rule{
	ID:       "node/unread-unit-file",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "A drop-in or unit is delivered where systemd does not look",
	Explanation: `systemd reads units from /etc/systemd/system, and drop-ins only from files that end in .conf in a
folder there named NAME.TYPE.d. Anything else is ignored without a message.`,
	Bad: `-- /etc/systemd/system/sshd.d/10-restart.conf --
[Service]
Restart=always`,
	Good: `-- /etc/systemd/system/sshd.service.d/10-restart.conf --
[Service]
Restart=always`,
	Check: func(p *rule.Pass) {
		for _, file := range p.Files() {
			if file.FromUnit || !strings.HasPrefix(file.Path, "/etc/system") || !looksLikeUnit(file.Text.Data) {
				continue
			}
			why, meant := whyUnread(file.Path)
			if why != "" && !file.On.IsNamedByOthers(file.Entry) && !file.On.IsLinkedTo(file.Entry) {
				p.Report(fault.Fault{
					Outcome: fault.Unintended,
					At:      file.At,
					Message: fmt.Sprintf("systemd never reads %s: %s", say.Quote(file.Path), why),
					Effect:  "its settings are ignored",
					Hint:    "write it to " + say.Quote(meant),
				})
			}
		}
	},
}

func looksLikeUnit(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line[0] != ';' {
			return lists.Get("unit-headers").Has(line)
		}
	}
	return false
}

// whyUnread says what is wrong with the path of a unit file or a drop-in, if anything is, and where it belongs.
func whyUnread(name string) (why, meant string) {
	folder := path.Dir(name)
	base := path.Base(name)
	owner := path.Base(folder)
	root := path.Dir(folder)
	if node.IsBelow(name, "/etc/systemd/user") || node.IsBelow(name, "/etc/systemd/system.control") {
		return "", ""
	}
	if systemd.Name(base).Type() != "" && !strings.HasSuffix(owner, ".d") {
		if folder == config.UnitFolder {
			return "", ""
		}
		return "units are read only from " + config.UnitFolder, config.UnitFolder + "/" + base
	}
	stem := strings.TrimPrefix(strings.TrimSuffix(base, path.Ext(base)), ".")
	if folder == config.UnitFolder {
		meant = fmt.Sprintf("%s/%s.d/override.conf", folder, withType(stem))
		return "its name is not that of a unit, and a drop-in needs a folder", meant
	}
	unitName := withType(strings.TrimSuffix(owner, ".d"))
	if strings.HasSuffix(owner, ".conf.d") {
		unitName = "NAME.service"
	}
	meant = fmt.Sprintf("%s/%s.d/%s.conf", config.UnitFolder, unitName, stem)
	switch {
	case root != config.UnitFolder:
		return "drop-ins are read only from folders directly in " + config.UnitFolder, meant
	case owner != unitName+".d":
		return "the folder of a drop-in is the unit's whole name, followed by .d", meant
	case path.Ext(base) != ".conf" || base[0] == '.':
		return "the name of a drop-in must end in .conf, and not start with a dot", meant
	}
	return "", ""
}

// withType makes a service of a name that is neither a unit's nor a type's.
func withType(name string) string {
	if systemd.Name(name).Type() == "" && !slices.Contains(systemd.Types(), name) {
		return name + ".service"
	}
	return name
}
