package ignitionrule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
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
		finding := judgeSymlink(n, name, written.Value, goal)
		if link.Get("hard").IsTrue() {
			finding = judgeHardLink(n, goal)
		}
		finding.At, finding.Message = written.Span(), fmt.Sprintf("the target %s of the link %s %s", say.Quote(written.Value), name, finding.Message)
		p.Report(finding)
	}),
}

func judgeHardLink(n *node.Node, goal string) fault.Fault {
	os := n.LikelyOS()
	landing := n.Landing(os, goal)
	switch _, shipped := n.Stock(os, landing); {
	case n.Image(os).Place(landing) == stock.ReadOnly:
		return fault.Fault{Outcome: fault.Unintended, Message: "is in the read-only /usr, where a hard link cannot reach", Effect: stopsBoot, Hint: "remove hard"}
	case n.Complete && n.Entry(goal) == nil && !shipped.Possible():
		return fault.Fault{Outcome: fault.Unintended, Message: "does not exist, and a hard link needs it to", Effect: stopsBoot, Hint: "deliver the file, or remove hard"}
	}
	return fault.Fault{}
}

func judgeSymlink(n *node.Node, name, written, goal string) fault.Fault {
	finding := fault.Fault{Outcome: fault.Unintended, Effect: "the link is dangling"}
	top, _, _ := strings.Cut(written, "/")
	switch {
	case n.Entry(goal) != nil && goal != name:
		return fault.Fault{}
	case goal == name:
		finding.Message, finding.Hint = "is the link itself, which makes a loop", "write the path of the file that it should lead to"
	case slices.Contains([]string{"usr", "etc", "var", "opt"}, top) && path.Dir(name) != "/" && top != written:
		finding.Message, finding.Hint = "is relative, and so means "+say.Quote(goal), "write "+say.Quote("/"+written)
	case name == "/etc/localtime" && !node.IsBelow(goal, "/usr/share/zoneinfo") && !n.IsNamed(goal), name == "/etc/localtime" && strings.Contains(goal, " "):
		finding.Message, finding.Hint = "is no time zone's file", "write it as in ../usr/share/zoneinfo/America/New_York"
	default:
		meant := nearSibling(n, name, goal)
		if meant == "" {
			return fault.Fault{}
		}
		finding.Message, finding.Hint = "does not exist", "did you mean "+say.Quote(meant)+"?"
	}
	return finding
}

// nearSibling returns the delivered file, in the folder of a link's missing target, that was likely meant.
func nearSibling(n *node.Node, link, goal string) string {
	if len(n.Folder(path.Dir(goal))) == 0 || n.IsNamed(goal) {
		return ""
	}
	if _, shipped := n.Stock(n.LikelyOS(), goal); shipped.Possible() {
		return ""
	}
	return n.NearestSibling(goal, func(entry *config.Entry) bool {
		_, isTypo := spelling.Nearest(path.Base(goal), slices.Values([]string{path.Base(entry.Path)}))
		return isTypo && entry.Path != link
	})
}
