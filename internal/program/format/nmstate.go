package format

import "strings"

var nmstateKeys = lazyShape("nmstate")

func nmstate() format {
	return format{program: "nmstate", refusal: "nmstate fails, and the network is not configured", fatal: true, skipsBOM: true, read: readNMState}
}

func readNMState(r *reading) {
	if strings.HasSuffix(r.Path, ".conf") {
		readTOML(r)
		return
	}
	root := readYAML(r)
	if root.Get("kind") != nil {
		r.refuses(BadValue, root.Nearest("kind"), "this is a Kubernetes object and not a network state", "keep only what is below spec.desiredState")
		return
	}
	decoder{shape: nmstateKeys, strict: true}.check(r, root)
	for _, link := range root.Get("interfaces").List() {
		for _, family := range [...]string{"ipv4", "ipv6"} {
			for _, address := range link.Get(family, "address").List() {
				if ip := address.Get("ip"); ip.Str() != "" && !isSubnet(ip.Value) {
					r.refuses(BadValue, ip.Span(), quote(ip.Value)+" is not an IP address", "correct the address")
				}
			}
		}
	}
}
