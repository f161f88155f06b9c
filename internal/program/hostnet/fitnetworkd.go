package hostnet

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

// NetworkdFile is what only systemd-networkd has. It makes a device in one file and sets it up in another,
// and gives each link the first .network file that matches it.
type NetworkdFile struct {
	Name     string
	IsNetDev bool
	// Takes are the patterns of [Match] Name=, if the file has no other condition.
	Takes []string
	// Stacked are the devices that it puts on the link, such as VLANs.
	Stacked []Word
}

// stackedKinds are only made when a .network file names them.
const stackedKinds table.Words = "vlan macvlan macvtap ipvlan ipvtap macsec"

func (c *fit) checkNetworkd() {
	var networks, devices []*Link
	isMade, isStacked := map[string]bool{}, map[string]bool{}
	for _, link := range c.Links {
		switch {
		case link.Manager != Networkd:
		case link.File.IsNetDev:
			devices = append(devices, link)
			isMade[link.Name.Value] = true
		default:
			networks = append(networks, link)
		}
	}
	isWhole := c.Complete && !c.Unknown
	for _, link := range networks {
		for _, name := range link.File.Stacked {
			isStacked[name.Value] = true
			c.checkExists(name, "which is to lie on "+link.String(), "systemd-networkd ignores the line", false)
		}
		for _, name := range append(slices.Clip(link.File.Stacked), link.Controller) {
			if isWhole && name.IsKnown() && c.byName[name.Value] != nil && !isMade[name.Value] {
				c.add(AbsentLink, name.At, "no .netdev file makes "+say.Name(name.Value), "systemd-networkd ignores the line",
					"add one, with its Name= and Kind=")
			}
		}
	}
	// A misspelt name is one mistake, and is said above.
	isWhole = isWhole && !slices.ContainsFunc(c.faults, func(f fault.Fault) bool { return f.Code == AbsentLink })
	for _, device := range devices {
		if isWhole && stackedKinds.Has(string(device.Kind)) && device.Name.IsKnown() && !isStacked[device.Name.Value] {
			c.add(AbsentLink, device.Name.At, "no .network file puts "+device.String()+" on a link", "it is never made",
				"name it under [Network] in the file of its parent, as in VLAN="+device.Name.Value)
		}
	}
	c.checkShadows(networks)
}

// maxPatterns bounds the comparison of each file with those before it.
const maxPatterns = 100

// checkShadows looks for a file whose link an earlier one takes.
func (c *fit) checkShadows(networks []*Link) {
	slices.SortStableFunc(networks, func(a, b *Link) int { return cmp.Compare(a.File.Name, b.File.Name) })
	takers := map[string]*Link{}
	var patterns []string
	for _, link := range networks {
		first := takers[link.Name.Value]
		for _, pattern := range patterns {
			if matches, _ := path.Match(pattern, link.Name.Value); matches {
				first = cmp.Or(first, takers[pattern])
			}
		}
		if first != nil && link.Name.IsKnown() {
			c.add(Conflict, link.Name.At, link.String()+" is taken by "+say.Name(first.File.Name)+", whose name sorts first",
				"systemd-networkd gives a link only the first file that matches, and this one has no effect",
				"join the two, or narrow the [Match] of the other")
		}
		for _, pattern := range link.File.Takes {
			takers[pattern] = cmp.Or(takers[pattern], link)
			if strings.ContainsAny(pattern, "*?[") && len(patterns) < maxPatterns {
				patterns = append(patterns, pattern)
			}
		}
	}
}
