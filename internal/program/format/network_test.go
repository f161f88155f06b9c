package format_test

import (
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/testkit/faulttest"
)

func FuzzKeyfile(f *testing.F) {
	var seeds []string
	for _, file := range table.Must(txtar.ParseFile("../hostnet/keyfile/testdata/libnm.txtar")).Files {
		seeds = append(seeds, string(file.Data))
	}
	fuzzNetwork(f, "/etc/NetworkManager/system-connections/", "rhcos", "-- a.nmconnection --\n", seeds...)
}

func FuzzIfcfg(f *testing.F) {
	fuzzNetwork(f, "/etc/sysconfig/network-scripts/", "rhcos", "-- ifcfg-a --\n",
		"DEVICE=eno1\nMASTER=bond0\n-- ifcfg-b --\nDEVICE=bond0\nTYPE=Bond\nBONDING_OPTS=\"mode=4 miimon=100 arp_ip_target=+192.0.2.1\" # LACP\n",
		"DEVICE=bond0.20\nVLAN=yes\nBOOTPROTO='static'\nIPADDR=192.0.2.10\nNETMASK=255.255.255.0\nGATEWAY=192.0.2.1\nDNS1=192.0.2.53\n",
		"DEVICE=vlan7\nTYPE=Vlan\nPHYSDEV=eno1\nVLAN_ID=7\nMTU=9000\nIPADDR0=192.0.2.10\nPREFIX0=24\nIPV6INIT=yes\nONBOOT=no\n",
		"TYPE=Bridge\nHWADDR=52:54:00:12:34:56\nUUID=$A\nBOOTPROTO=dhcp\n-- route-a --\n192.0.2.0/24 dev a\n")
}

func FuzzNetworkd(f *testing.F) {
	fuzzNetwork(f, "/etc/systemd/network/", "flatcar", "-- a.network --\n",
		"[Match]\nName=eno1 eno*\n[Network]\nBond=bond0\n-- b.netdev --\n[NetDev]\nName=bond0\nKind=bond\n[Bond]\nMode=802.3ad\n",
		"[Match]\nName=eno1\n[Network]\nVLAN=vlan20\nDHCP=ipv4\n-- b.netdev --\n[NetDev]\nName=vlan20\nKind=vlan\n[VLAN]\nId=20\n",
		"[Match]\nName=eno1\n[Network]\nAddress=192.0.2.10\nGateway=192.0.2.1\nDNS=192.0.2.53\nIPv6AcceptRA=no\n",
		"[Match]\nName=eno1\n[Address]\nAddress=2001:db8::10/64\n[Route]\nDestination=::/0\nGateway=2001:db8::1\nGatewayOnLink=yes\n",
		"[Link]\nUnmanaged=yes\n-- b.link --\n[Match]\nMACAddress=52:54:00:12:34:56\n[Link]\nName=lan0\n")
}

// fuzzNetwork takes the files of a folder as a txtar archive, reads each, and holds them against each other.
// Each seed starts with the content of the file that the header names.
func fuzzNetwork(f *testing.F, folder, os, header string, seeds ...string) {
	read := func(t testing.TB, archive string) *hostnet.Host {
		host := &hostnet.Host{Complete: true}
		for _, file := range txtar.Parse([]byte(archive)).Files {
			s := sample{path: folder + file.Name, content: string(file.Data), mode: 0o644, flags: target.Flags{OS: os}}
			result := s.result(t)
			faulttest.Placed(t, result.Faults...)
			if result.Network != nil {
				host.Add(result.Network)
			}
		}
		return host
	}
	if len(read(f, header+seeds[0]).Links) == 0 {
		f.Fatal("the first seed does not reach the reader")
	}
	for _, seed := range seeds {
		f.Add(header + seed)
	}
	f.Fuzz(func(t *testing.T, archive string) { faulttest.Placed(t, read(t, archive).Misfits(nil)...) })
}
