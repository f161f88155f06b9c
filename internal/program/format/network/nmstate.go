package network

import (
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

var nmstateKeys = check.LazyShape(tables, "nmstate")

func nmstate() check.Format {
	return check.Format{Program: "nmstate", Refusal: "nmstate fails, and the network is not configured", Fatal: true, SkipsBOM: true, Read: readNMState}
}

func readNMState(r *check.Reading) {
	if strings.HasSuffix(r.Path, ".conf") {
		check.ReadTOML(r)
		return
	}
	root := check.ReadYAML(r)
	if root.Get("kind") != nil {
		r.Refuses(check.BadValue, root.Nearest("kind"), "this is a Kubernetes object and not a network state", "keep only what is below spec.desiredState")
		return
	}
	check.Decoder{Shape: nmstateKeys, Strict: true}.Check(r, root)
	for _, link := range root.Get("interfaces").List() {
		for _, family := range [...]string{"ipv4", "ipv6"} {
			for _, address := range link.Get(family, "address").List() {
				if ip := address.Get("ip"); ip.Str() != "" && !check.IsSubnet(ip.Value) {
					r.Refuses(check.BadValue, ip.Span(), check.Quote(ip.Value)+" is not an IP address", "correct the address")
				}
			}
		}
	}
}
