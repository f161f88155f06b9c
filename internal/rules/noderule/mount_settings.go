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
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/template"
)

const dataMount = "[Install]\nWantedBy=multi-user.target\n[Mount]\n"

var mountAtTop = &rule.Rule{
	ID:       "node/mount-at-top-level",
	Severity: fault.Error,
	Needs:    rule.NeedsOS,
	Summary:  "A mount point is new directly under /",
	Explanation: `systemd makes a missing mount point, but the root directory of RHCOS and Fedora CoreOS is immutable.
Mount below /var, and name the unit after the new path.`,
	Bad:  "--os fcos\n-- data.mount --\n" + dataMount + "What=/dev/vdb\nWhere=/data",
	Good: "--os fcos\n-- var-data.mount --\n" + dataMount + "What=/dev/vdb\nWhere=/var/data",
	Check: forUnits(func(p *rule.Pass, u unit) {
		if u.Name.Type() != "mount" || u.Get("Where") == nil {
			return
		}
		n := u.on
		where := path.Clean(u.Value("Where"))
		failing, found := rule.FailsOnOS(n, func(os target.OS) bool { return n.Image(os).Place(where) == stock.NewTopLevel })
		if found && !n.IsNamed("chattr") && !n.MountedByIgnition(where) && !n.Installs() {
			// A config that is not seen may lift the immutable flag first.
			u.report(p, fault.Fault{
				Outcome: fault.Fails,
				Reach:   failing.Reach,
				Doubt:   max(failing.Doubt, u.doubtOfAbsence(true)),
				At:      u.Get("Where").Value.Span(),
				Message: fmt.Sprintf("the mount point %s cannot be created, as the root directory is read-only%s",
					say.Quote(where), failing.Where),
				Effect: fmt.Sprintf("%s fails", u.Name),
				Hint:   "mount on " + say.Quote("/var"+where) + ", and rename the unit",
			})
		}
	}),
}

var mountArguments = &rule.Rule{
	ID:       "node/mount-arguments",
	Severity: fault.Warning,
	Summary:  "mount refuses a mount unit's What=, Type= or Options=",
	Explanation: `systemd passes the three to mount unchecked. Options are joined by commas alone, bind is an option
and not a type, and an NFS export is written as HOST:/PATH.`,
	Bad:  "\n-- var-data.mount --\n" + dataMount + "What=nas.example.com/data\nWhere=/var/data\nType=nfs",
	Good: "\n-- var-data.mount --\n" + dataMount + "What=nas.example.com:/data\nWhere=/var/data\nType=nfs",
	Check: forUnits(func(p *rule.Pass, u unit) {
		if u.Name.Type() != "mount" || u.Partial {
			return
		}
		report := func(key, mistake, hint string) {
			setting := u.Get(key)
			if setting != nil && !setting.Value.Unknown && template.Within(setting.Value.Span()) == template.None {
				u.report(p, fault.Fault{
					Outcome: fault.Fails,
					Doubt:   fault.Unsure,
					At:      setting.Value.Span(),
					Message: key + "= " + mistake,
					Effect:  fmt.Sprintf("%s fails", u.Name),
					Hint:    hint,
				})
			}
		}
		kind := u.Value("Type")
		what := u.Value("What")
		options := u.Value("Options")
		switch {
		case strings.Contains(options, " ") && !strings.Contains(options, `"`):
			report("Options", "has a space, which becomes part of an option", "separate the options with commas alone")
		case (kind == "bind" || kind == "none") && !slices.ContainsFunc(strings.Split(options, ","), isBind):
			report("Type", "is "+kind+", but Options= lacks bind", "write Type=none and Options=bind")
		case (kind == "nfs" || kind == "nfs4") && !strings.Contains(what, ":"):
			report("What", "is "+say.Quote(what)+", which is not an NFS export", "write HOST:/PATH")
		}
	}),
}

func isBind(option string) bool { return option == "bind" || option == "rbind" }
