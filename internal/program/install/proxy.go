package install

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/imageref"
)

// checkProxy leaves the proxies' URLs out of its messages, since they may hold a password.
func (k *checker) checkProxy() {
	if !k.Proxy.IsGiven() {
		return
	}
	plain, secure, list := k.Proxy.Get("httpProxy"), k.Proxy.Get("httpsProxy"), k.Proxy.Get("noProxy")
	if plain.IsAbsent() && secure.IsAbsent() {
		if k.Config.Node != nil {
			k.refuse(BadProxy, k.Proxy, "proxy has neither httpProxy nor httpsProxy", "add one, or remove proxy")
		}
		return
	}
	k.checkProxyAddress(plain)
	k.checkProxyAddress(secure)
	if strings.HasPrefix(secure.Text(), "https://") && k.isAssisted() {
		k.reject(BadProxy, secure, "httpsProxy is an https:// URL, which the assisted service does not take",
			"reach the proxy itself over http://").
			onlyOn("service-refuses-https-proxy")
	}
	if strings.Contains(list.Text(), " ") {
		k.refuse(BadProxy, list, "noProxy has a space", "put only commas between its entries").on("refuses-spaces-in-no-proxy")
	}
	entries := exceptions(strings.Split(strings.ReplaceAll(list.Text(), " ", ""), ","))
	seen := map[string]bool{}
	for _, entry := range entries {
		if seen[entry] && entry != "" && k.isAssisted() {
			k.reject(BadProxy, list, "noProxy has "+say.Quote(entry)+" twice",
				"remove one of the two").onlyOn("service-refuses-repeated-no-proxy")
			break
		}
		seen[entry] = true
	}
	if (list.Text() != "" || list.IsAbsent()) && !seen["*"] && lists.Get("platforms.on-premises").Has(k.Platform) {
		k.checkExceptions(list, entries)
	}
}

func (k *checker) checkProxyAddress(v Value) {
	address, err := url.Parse(v.Text())
	if err != nil {
		return
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	for _, networks := range []Networks{k.Pods, k.Services} {
		if networks.contains(ip) {
			k.refuse(BadProxy, v, "the address of "+v.Key+" is in "+networks.String(),
				"move that network to a range that the site does not use").
				on("checks-proxy-address")
		}
	}
}

// exceptions are the entries of noProxy.
type exceptions []string

func (e exceptions) hasAddress(ip netip.Addr) bool {
	return slices.ContainsFunc(e, func(entry string) bool {
		network, _ := netip.ParsePrefix(entry)
		own, _ := netip.ParseAddr(entry)
		return network.Contains(ip) || own == ip
	})
}

func (e exceptions) hasName(name string) bool {
	return slices.ContainsFunc(e, func(entry string) bool {
		return entry != "" && strings.HasSuffix("."+name, "."+strings.Trim(strings.ToLower(entry), "*."))
	})
}

func (e exceptions) hasNetwork() bool {
	return slices.ContainsFunc(e, func(entry string) bool { return strings.Contains(entry, "/") })
}

// checkExceptions is for what the installer does not exempt by itself. It does exempt the three lists of networks, and api-int.
func (k *checker) checkExceptions(list Value, entries exceptions) {
	const effect = "the nodes reach each other through the proxy, and the install stalls unless that leads back to them"
	isExempt := func(ip netip.Addr) bool { return k.Machines.contains(ip) || entries.hasAddress(ip) }
	hasAddresses := slices.ContainsFunc(k.Hosts, (*Host).hasAddress)
	if k.Machines.Defaulted && !hasAddresses && !entries.hasNetwork() && len(k.APIVIPs.List) == 0 {
		k.fail(BadProxy, k.Proxy.At(),
			"there is a proxy, but no machineNetwork, so only 10.0.0.0/16 is taken for the nodes' and exempted", effect,
			"add the nodes' subnet as networking.machineNetwork").unsure()
	}
	for _, h := range k.Hosts[:min(len(k.Hosts), mostNetworks)] {
		addresses := slices.Concat(h.addresses(hostnet.IPv4), h.addresses(hostnet.IPv6))
		if k.Machines.Whole && len(addresses) == 1 && !isExempt(addresses[0].Prefix.Addr()) && !k.mustBelong(h) {
			k.fail(BadProxy, list.At(),
				"neither machineNetwork nor noProxy has the subnet "+addresses[0].Prefix.Masked().String()+" of some hosts", effect,
				"add it to noProxy").unsure()
		}
	}
	if ip := k.RendezvousIP.IP(); ip.IsValid() && !entries.hasAddress(ip) {
		k.fail(BadProxy, list.At(), "noProxy lacks the rendezvousIP "+ip.String(), effect, "add the machine network to noProxy").
			unsure().before("agent-exempts-machine-network")
	}
	k.checkMirrorExceptions(entries, isExempt)
	// The assisted service exempts the cluster's whole domain.
	domain := k.Name.Text() + "." + strings.TrimSuffix(k.BaseDomain.Text(), ".")
	if k.Method == Installer && !k.mayBeAgent && isDomain(domain) && k.BaseDomain.Text() != "" &&
		!entries.hasName("console.apps."+domain) {
		k.fail(BadProxy, list.At(), "noProxy lacks the cluster's own domain "+domain,
			"the operators check their routes through the proxy, and stay degraded unless that reaches them",
			"add ."+domain+" to it").unsure()
	}
}

// checkMirrorExceptions is for the release's first mirror on the site's own network, which a proxy to the internet may not reach.
func (k *checker) checkMirrorExceptions(entries exceptions, isExempt func(netip.Addr) bool) {
	i := slices.IndexFunc(k.Mirrors, func(m Mirror) bool { return m.isForRelease() && len(m.Mirrors.Items()) > 0 })
	if i < 0 {
		return
	}
	mirror := k.Mirrors[i].Mirrors.Items()[0]
	host := imageref.ParseScope(mirror.Text()).Host
	name := (&url.URL{Host: host}).Hostname()
	ip, _ := netip.ParseAddr(name)
	if name != "" && !mirror.isStandIn() && isPrivate(host) && !entries.hasName(name) && (!ip.IsValid() || !isExempt(ip)) {
		k.fail(BadProxy, k.Proxy.Get("noProxy").At(), "noProxy lacks the mirror "+say.Value(name),
			"the release is pulled through the proxy, which may not reach it", "add it to noProxy").unsure()
	}
}
