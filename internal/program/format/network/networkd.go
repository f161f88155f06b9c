package network

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	model "github.com/bootvet/bootvet/internal/program/hostnet/networkd"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/template"
)

var (
	networkKeys = check.LazyKeys(tables, "network")
	netdevKeys  = check.LazyKeys(tables, "netdev")
	linkKeys    = check.LazyKeys(tables, "link")
)

func networkd() check.Format {
	return check.Format{
		Program:  "systemd",
		Refusal:  "systemd ignores the file",
		SkipsBOM: true,
		Access:   networkdAccess,
		Read:     readNetworkd,
	}
}

// networkdSuffix returns the suffix of the file, or of the one that it is a drop-in of.
func networkdSuffix(r *check.Reading) (suffix string, isDropIn bool) {
	parent, isDropIn := strings.CutSuffix(path.Dir(r.Path), ".d")
	if isDropIn {
		return path.Ext(parent), true
	}
	return path.Ext(r.Path), false
}

func networkdAccess(r *check.Reading) {
	// Link files are read by udev, as root.
	suffix, _ := networkdSuffix(r)
	if suffix == ".network" || suffix == ".netdev" {
		r.Program = "systemd-networkd"
		r.Refusal = "systemd-networkd ignores the file"
		check.RequirePublic(r)
	}
}

func readNetworkd(r *check.Reading) {
	suffix, isDropIn := networkdSuffix(r)
	var keys *schema.Type
	switch suffix {
	case ".network":
		keys = networkKeys()
	case ".netdev":
		keys = netdevKeys()
	case ".link":
		keys = linkKeys()
	default:
		return
	}
	lines := check.LexSystemd(r)
	before := len(r.Faults)
	check.SystemdLines(r, lines, keys, r.Skips)
	if suffix == ".link" && slices.Contains(r.Node.Target().OS, target.RHCOS) {
		// RHEL gives its udev keys of later versions.
		r.Faults = slices.DeleteFunc(r.Faults, func(f fault.Fault) bool { return f.Age == fault.TooNew })
	}
	hasFaults := slices.ContainsFunc(r.Faults[before:], func(f fault.Fault) bool { return f.Severity() > fault.None })
	if isDropIn || len(lines) == 0 {
		return
	}
	file := withDropIns(r, lines)
	file.IsPartial = file.IsPartial || hasFaults
	if !file.IsPartial && !checkWholeNetworkdFile(r, file.Lines, suffix) {
		return
	}
	file.IsPartial = file.IsPartial || r.Node.Names(r.Path)
	switch suffix {
	case ".network":
		r.Network = file.Network()
	case ".netdev":
		r.Network = file.NetDev()
	}
}

func withDropIns(r *check.Reading, lines []systemd.Line) model.File {
	file := model.File{Reading: r, Lines: lines}
	for _, text := range r.Node.DropIns(r.Path) {
		if text == nil {
			file.IsPartial = true
			continue
		}
		file.Lines = append(file.Lines, check.LexSystemd(&check.Reading{File: check.File{Text: text}, Node: r.Node})...)
	}
	file.IsPartial = file.IsPartial || slices.ContainsFunc(file.Lines, func(line systemd.Line) bool {
		return line.Kind != systemd.Assignment && line.Kind != systemd.Header && template.Within(line.Text.Span()) > template.None
	})
	return file
}

// checkWholeNetworkdFile checks a file with its drop-ins, and reports whether it is used.
func checkWholeNetworkdFile(r *check.Reading, lines []systemd.Line, suffix string) bool {
	definesDevice := check.LastAssignment(lines, "NetDev", "Name") != nil &&
		check.LastAssignment(lines, "NetDev", "Kind") != nil
	hasMatch := slices.ContainsFunc(lines, func(line systemd.Line) bool {
		return line.Kind == systemd.Assignment && line.Section == "Match"
	})
	name := check.LastAssignment(lines, "Link", "Name")
	switch {
	case suffix == ".netdev" && !definesDevice:
		r.Refuses(check.Missing, r.End(), "[NetDev] needs both Name= and Kind=", "add the one that is missing")
	case suffix != ".netdev" && !hasMatch:
		r.Suspects(check.Missing, r.End(), "the file has no setting in a [Match] section",
			emptyMatchEffect(r), matchHint(lines, suffix))
	case name != nil && len(name.Value.Value) > hostnet.LongestName:
		r.Skips(check.BadValue, name.Value.Span(), "the interface name "+say.Quote(name.Value.Value)+" is too long",
			"write at most 15 characters")
	default:
		return true
	}
	return false
}

// matchHint minds that an interface takes only the first .network file that matches it.
func matchHint(lines []systemd.Line, suffix string) string {
	configures := slices.ContainsFunc(lines, func(line systemd.Line) bool {
		return line.Kind == systemd.Assignment && addressing.Has(line.Key)
	})
	if suffix != ".network" || configures {
		return "say which interfaces it is for in [Match]"
	}
	return "move these settings into the file that configures the interface, or a drop-in of that; " +
		"a file of its own would take the interface, and give it no address"
}

// addressing are the keys by which a .network file gives an interface its addresses, or makes it a port.
const addressing table.Words = "Address DHCP Bond Bridge VLAN Unmanaged"

// emptyMatchEffect says what the target's systemd does with a file that has no [Match].
func emptyMatchEffect(r *check.Reading) string {
	const matchesAll = "it applies to every interface"
	old := r.On(check.EmptyMatchMatchesAll)
	switch {
	case old.Extent == target.Nowhere:
		return "systemd ignores it"
	case r.On(check.EmptyMatchIsIgnored).Extent == target.Nowhere:
		return matchesAll
	}
	return "systemd ignores it, but" + old.Where + " " + matchesAll
}
