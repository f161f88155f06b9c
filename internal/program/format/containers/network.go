package containers

import (
	"net"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// idLength is that of a network's id, of which Podman checks nothing else.
const idLength = 64

// podmanNetwork follows loadNetworks in libnetwork/netavark of containers/common.
func podmanNetwork() check.Format {
	return check.Format{
		Program: "Podman",
		Refusal: "Podman skips the file, and does not have this network",
		Read:    readPodmanNetwork,
	}
}

func readPodmanNetwork(r *check.Reading) {
	root := check.ReadJSON(r)
	if !root.Is(source.Map) {
		return
	}
	wanted := strings.TrimSuffix(r.Name(), ".json")
	switch name := fieldOf(root, "name"); {
	case name == nil:
		r.Refuses(check.Missing, r.End(), "the network has no name", `add "name": `+say.Quote(wanted))
		return
	case name.Value != wanted && !name.Unknown:
		r.Refuses(check.BadValue, name.Span(), "the network's name "+say.Quote(name.Value)+" is not that of its file",
			"write "+say.Quote(wanted)+", or rename the file")
	}
	const idHint = "give it an id of 64 hexadecimal digits, as from openssl rand -hex 32"
	switch id := fieldOf(root, "id"); {
	case id == nil:
		r.Refuses(check.Missing, r.End(), "the network has no id", idHint)
	case len(id.Value) != idLength && !id.Unknown:
		r.Refuses(check.BadValue, id.Span(), "the network's id has "+say.Count(len(id.Value), "character"), idHint)
	}
	for _, entry := range fieldOf(root, "subnets").List() {
		subnet := fieldOf(entry, "subnet")
		if _, _, err := net.ParseCIDR(subnet.Str()); err != nil && subnet != nil && !subnet.Unknown {
			r.Refuses(check.BadValue, subnet.Span(), say.Quote(subnet.Value)+" is not a subnet", "write it as in 10.89.0.0/24")
		}
	}
}

// fieldOf finds a key in any letter case, as Go's decoder does.
func fieldOf(object *source.Node, key string) *source.Node {
	for _, field := range object.Entries() {
		if strings.EqualFold(field.Key.Value, key) {
			return field.Value
		}
	}
	return nil
}
