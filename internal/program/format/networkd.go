package format

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/systemd"
)

var (
	networkKeys = lazyShape("network")
	netdevKeys  = lazyShape("netdev")
	linkKeys    = lazyShape("link")
)

func networkd() format {
	return format{program: "systemd", refusal: "systemd ignores the file", skipsBOM: true, access: networkdAccess, read: readNetworkd}
}

// networkdSuffix returns the suffix of the file, or of the one that it is a drop-in of.
func (r *reading) networkdSuffix() (suffix string, isDropIn bool) {
	parent, isDropIn := strings.CutSuffix(path.Dir(r.Path), ".d")
	if isDropIn {
		return path.Ext(parent), true
	}
	return path.Ext(r.Path), false
}

func networkdAccess(r *reading) {
	// Link files are read by udev, as root.
	if suffix, _ := r.networkdSuffix(); suffix == ".network" || suffix == ".netdev" {
		r.program, r.refusal = "systemd-networkd", "systemd-networkd ignores the file"
		public(r)
	}
}

func readNetworkd(r *reading) {
	suffix, isDropIn := r.networkdSuffix()
	var keys *shape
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
	lines, before := lexSystemd(r), len(r.problems)
	for _, line := range lines {
		if line.Key == "PrivateKey" || line.Key == "PresharedKey" || line.Key == "Key" {
			line.Value.Span().Conceal()
		}
	}
	checkSystemdLines(r, lines, keys, r.skips)
	for _, line := range lines {
		if value := line.Value.Value; line.Key == "Address" && (line.Section == "Network" || line.Section == "Address") &&
			isAddress(value) && lastValue(lines, "Address", "Peer") == nil {
			r.suspects(BadValue, line.Value.Span(), "the Address "+quote(value)+" has no prefix length",
				"systemd-networkd guesses one, and the subnet or the gateway may be out of reach", "add it, as in "+value+"/24")
		}
	}
	if isDropIn || len(r.problems) > before || len(lines) == 0 || r.node.Mentions(suffix+".d/", r.Path) {
		return
	}
	matches := slices.ContainsFunc(lines, func(line systemd.Line) bool { return line.Kind == systemd.Assignment && line.Section == "Match" })
	switch name := lastValue(lines, "Link", "Name"); {
	case suffix == ".netdev" && (lastValue(lines, "NetDev", "Name") == nil || lastValue(lines, "NetDev", "Kind") == nil):
		r.refuses(Missing, r.end(), "[NetDev] needs both Name= and Kind=", "add the one that is missing")
	case suffix != ".netdev" && !matches:
		r.suspects(Missing, r.end(), "the file has no setting in a [Match] section", "systemd ignores it from version 245, and before that applies it to every interface",
			"say which interfaces it is for in [Match]")
	case name != nil && len(name.Value.Value) > maxInterfaceName:
		r.skips(BadValue, name.Value.Span(), "the interface name "+quote(name.Value.Value)+" is too long", "write at most 15 characters")
	}
}

const maxInterfaceName = 15
