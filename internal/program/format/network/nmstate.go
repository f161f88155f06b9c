package network

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

var nmstateKeys = check.LazyKeys(tables, "nmstate")

func nmstate() check.Format {
	return check.Format{
		Program:  "nmstate",
		Refusal:  "nmstate fails, and the network is not configured",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readNMState,
	}
}

func readNMState(r *check.Reading) {
	if strings.HasSuffix(r.Path, ".conf") {
		check.ReadTOML(r)
		return
	}
	root := check.ReadYAML(r)
	if root.Get("kind") != nil {
		r.Refuses(check.BadValue, root.Nearest("kind"), "this is a Kubernetes object and not a network state",
			"keep only what is below spec.desiredState")
		return
	}
	check.Decoder{Keys: nmstateKeys, Strict: true}.Check(r, root)
	for _, link := range root.Get("interfaces").List() {
		checkNMStateAddresses(r, link.Get("ipv4", "address"))
		checkNMStateAddresses(r, link.Get("ipv6", "address"))
	}
}

func checkNMStateAddresses(r *check.Reading, addresses *source.Node) {
	for _, address := range addresses.List() {
		ip := address.Get("ip")
		if ip.Str() != "" && !check.IsSubnet(ip.Value) {
			r.Refuses(check.BadValue, ip.Span(), say.Quote(ip.Value)+" is not an IP address", "correct the address")
		}
	}
}
