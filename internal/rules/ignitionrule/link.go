package ignitionrule

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/linux"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var linkTarget = &rule.Rule{
	ID:       "ignition/link-target",
	Severity: fault.Warning,
	Summary:  "A link leads nowhere",
	Explanation: `A relative target starts from the link's own folder. Ignition does not look at where a symbolic link
leads, but a hard link needs a file that exists, on the same filesystem, which /usr never is.`,
	Bad:  storageExample(`"links": [{"path": "/etc/localtime", "target": "usr/share/zoneinfo/Europe/Oslo"}]`),
	Good: storageExample(`"links": [{"path": "/etc/localtime", "target": "../usr/share/zoneinfo/Europe/Oslo"}]`),
	Check: forStorage("links", func(p *rule.Pass, n *node.Node, link *source.Node) {
		name, written := link.Get("path").Str(), link.Get("target")
		if written.Str() == "" || written.Unknown || !path.IsAbs(name) {
			return
		}
		goal := path.Clean(written.Value)
		if !path.IsAbs(goal) {
			goal = path.Join(path.Dir(name), goal)
		}
		finding := fault.Fault{At: written.Span(), Outcome: fault.Unintended, Effect: "the link is dangling"}
		var reason string
		if link.Get("hard").IsTrue() {
			finding.Outcome = fault.Fails
			finding.Doubt = fault.Unsure
			finding.Effect = stopsBoot
			reason, finding.Hint = judgeHardLink(n, goal)
		} else {
			reason, finding.Hint = judgeSymlink(n, name, written.Value, goal)
		}
		if reason != "" {
			finding.Message = fmt.Sprintf("the target %s of the link %s %s", say.Quote(written.Value), name, reason)
			p.Report(finding)
		}
	}),
}

// judgeHardLink says what is wrong with the target of a hard link, if anything is.
func judgeHardLink(n *node.Node, goal string) (reason, hint string) {
	os := n.LikelyOS()
	resolved := n.Landing(os, goal)
	switch _, shipped := n.Stock(os, resolved); {
	case n.Image(os).Place(resolved) == stock.ReadOnly:
		return "is in the read-only /usr, where a hard link cannot reach", "remove hard"
	case n.Complete && n.Entry(goal) == nil && !shipped.Possible():
		return "does not exist, and a hard link needs it to", "deliver the file, or remove hard"
	}
	return "", ""
}

// judgeSymlink does the same for a symbolic link. Its goal is the written target as an absolute path.
func judgeSymlink(n *node.Node, name, written, goal string) (reason, hint string) {
	top, _, hasMore := strings.Cut(written, "/")
	switch {
	case goal == name:
		return "is the link itself, which makes a loop", "write the path of the file that it should lead to"
	case n.Entry(goal) != nil:
		return "", ""
	case hasMore && lists.Get("os.top-folders").Has(top) && path.Dir(name) != "/":
		return "is relative, and so means " + say.Quote(goal), "write " + say.Quote("/"+written)
	case name == "/etc/localtime" && !mayBeTimeZone(n, goal):
		return "is no time zone's file", "write it as in ../usr/share/zoneinfo/America/New_York"
	case node.IsBelow(goal, zoneFolder):
		zone := goal[len(zoneFolder)+1:]
		if meant, isNear := spelling.Nearest(zone, linux.TimeZones()); isNear && !linux.IsTimeZone(zone) {
			return "is no time zone's file", say.DidYouMean(meant)
		}
	}
	if meant := cmp.Or(nearSibling(n, name, goal), inNearFolder(n, name, goal)); meant != "" {
		return "does not exist", say.DidYouMean(meant)
	}
	// The tables have only some of what is in /usr.
	isOwn := n.Image(n.LikelyOS()).Place(n.Landing(n.LikelyOS(), goal)) != stock.ReadOnly
	if isOwn && isSlip(path.Base(name), path.Base(goal)) && path.Dir(name) != path.Dir(goal) && isUnprovided(n, goal) {
		meant := path.Join(path.Dir(goal), path.Base(name))
		return "differs from the link's own name by a letter, and nothing provides it", say.DidYouMean(meant)
	}
	return "", ""
}

const zoneFolder = "/usr/share/zoneinfo"

func mayBeTimeZone(n *node.Node, file string) bool {
	return !strings.Contains(file, " ") && (node.IsBelow(file, zoneFolder) || n.IsNamed(file))
}

// nearSibling returns the delivered file, in the folder of a link's missing target, that was likely meant.
func nearSibling(n *node.Node, link, goal string) string {
	if len(n.Folder(path.Dir(goal))) == 0 || !isUnprovided(n, goal) {
		return ""
	}
	return n.NearestSibling(goal, func(entry *config.Entry) bool {
		_, isTypo := spelling.Nearest(path.Base(goal), slices.Values([]string{path.Base(entry.Path)}))
		return isTypo && entry.Path != link
	})
}

// inNearFolder returns the delivered file of the target's name, in a folder that is a slip away from the target's.
func inNearFolder(n *node.Node, link, goal string) string {
	meant := n.NearestFile(goal, func(entry *config.Entry) bool { return entry.Path != link && isSlip(entry.Path, goal) })
	if meant == "" || !isUnprovided(n, goal) {
		return ""
	}
	return meant
}

func isUnprovided(n *node.Node, name string) bool {
	_, shipped := n.Stock(n.LikelyOS(), name)
	return !shipped.Possible() && !n.IsNamed(name)
}
