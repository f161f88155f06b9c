package network

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	plugin "github.com/bootvet/bootvet/internal/program/hostnet/ifcfg"
)

// ifcfg is for ifcfg-NAME, and the files of routes and rules that go with one.
func ifcfg() check.Format {
	return check.Format{
		Program:  "NetworkManager",
		Refusal:  "NetworkManager ignores the file, and the connection does not come up",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Access:   checkIfcfgMark,
		Read:     readIfcfg,
	}
}

// checkIfcfgMark runs before a byte-order mark is skipped. To the plugin, one spoils only the first line.
func checkIfcfgMark(r *check.Reading) {
	if r.Text != nil && strings.HasPrefix(r.Text.Data, check.BOM) && !strings.HasPrefix(r.Text.Data, check.BOM+"#") {
		mark := r.Text.Span(0, len(check.BOM))
		f := r.Skips(check.Encoding, mark, "a byte-order mark (BOM) spoils the first line", "save it as UTF-8 without a BOM")
		f.Fix = check.Replace(mark, "")
	}
}

func readIfcfg(r *check.Reading) {
	const asKeyfile = "write a keyfile in /etc/NetworkManager/system-connections"
	reach := r.OnlyOn("fcos")
	if reach.Extent == target.Nowhere {
		reach = r.OnRHCOS(check.LacksIfcfg)
	}
	// With no release known, the file may well be for one that reads it.
	isUnread := reach.Extent == target.Surely || reach.Extent != target.Nowhere && r.Node.Target().Known.Release
	if isUnread && !r.Node.MayBring("NetworkManager-initscripts-ifcfg-rh", r.Path) {
		r.NeverReadOn(reach, "NetworkManager has no plugin for ifcfg files", asKeyfile)
		return
	}
	kind, name, _ := strings.Cut(r.Name(), "-")
	switch profile := "ifcfg-" + name; {
	case check.HasAnySuffix(name, "~ .bak .orig .rej .rpmnew"), strings.Contains(name, ":"):
		// A backup is not read, and an alias only adds addresses to another file.
	case kind == "ifcfg":
		r.Network = plugin.Read(r)
		if len(r.Faults) > 0 && (r.Node.Names(r.Path) || len(r.Node.Target().OS) > 1) {
			r.DoubtAll()
		}
	case r.OnlyOn("flatcar").Extent != target.Nowhere:
	case !r.Node.Delivers(profile) && r.Node.SurelyLacks(path.Join(path.Dir(r.Path), profile)):
		r.NeverRead("NetworkManager reads it only beside "+say.Name(profile)+", which the node lacks",
			"put the routes in the link's keyfile")
	}
}
