// Command runtimegen writes the tables of what CRI-O, containerd, Docker, multipath, systemd-networkd and ifcfg take in their files.
// It reads Git clones of their sources, at each release.
package main

import (
	"flag"
	"log"

	"github.com/bootvet/bootvet/tools/internal/clone"
	"github.com/bootvet/bootvet/tools/internal/generated"
)

func main() {
	clones := flag.String("clones", "", "the folder with the clones that docs/tables.md names")
	output := flag.String("output", "", "the folder internal/program/format")
	flag.Parse()
	if *clones == "" || *output == "" {
		log.Fatal("give -clones and -output")
	}
	in := clone.Folder(*clones).Of
	crio, annotations := crioTables(in("cri-o"))
	containerd, plugins := containerdTables(in("containerd"))
	docker, flags := dockerTables(in("moby"))
	tables := map[string]string{
		"containers/keys/crio.tsv":               crio,
		"containers/keys/crio-annotations.tsv":   annotations,
		"containers/keys/crio-operator.tsv":      operatorTable(in("machine-config-operator")),
		"containers/keys/containerd.tsv":         containerd,
		"containers/keys/containerd-plugins.tsv": plugins,
		"containers/keys/docker.tsv":             docker,
		"containers/keys/docker-flags.tsv":       flags,
		"system/keys/multipath.tsv":              multipathTable(in("multipath-tools")),
		"network/keys/network.tsv":               networkdTable(in("systemd"), ".network", "src/network/networkd-network-gperf.gperf"),
		"network/keys/netdev.tsv":                networkdTable(in("systemd"), ".netdev", "src/network/netdev/netdev-gperf.gperf"),
		"network/keys/link.tsv":                  networkdTable(in("systemd"), ".link", "src/udev/net/link-config-gperf.gperf"),
		"../hostnet/ifcfg/keys.tsv":              ifcfgTable(in("NetworkManager")),
		"../../knowledge/linux/zones.txt":        zoneList(),
	}
	generated.WriteAll(*output, tables)
}
