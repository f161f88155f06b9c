package keyfile

import (
	"fmt"
	"math/bits"
	"net/netip"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/text/source"
)

// verifiers have what each setting's verify() refuses, beyond choices and required keys.
var verifiers = map[string]func(*profile, *setting){
	wired:            (*profile).verifyWired,
	wireless:         (*profile).verifyWireless,
	wirelessSecurity: (*profile).verifyWirelessSecurity,
	"802-1x":         (*profile).verifyEAP,
	"bridge":         (*profile).verifyBridge,
	"bridge-port":    (*profile).verifyBridgeVLANs,
	"ethtool":        (*profile).verifyEthtool,
	"infiniband":     (*profile).verifyInfiniBand,
	"ip-tunnel":      (*profile).verifyTunnel,
	"ovs-interface":  (*profile).verifyOVSInterface,
	"ovs-port":       func(p *profile, s *setting) { p.verifyRange(s, "tag", 0, hostnet.LargestVLAN) },
	"vlan":           func(p *profile, s *setting) { p.verifyRange(s, "id", 0, hostnet.LargestVLAN) },
	"vrf":            func(p *profile, s *setting) { p.verifyRange(s, "table", 1, 1<<32-1) },
	"wireguard":      (*profile).verifyWireGuard,
	"vxlan":          (*profile).verifyVXLAN,
}

func (p *profile) verifyRange(s *setting, key string, least, most int64) {
	if v := s.get(key); v.exists() && (v.number < least || v.number > most) {
		p.refuseValue(s, v, fmt.Sprintf("write a number from %d to %d", least, most))
	}
}

func (p *profile) verifyWired(s *setting) {
	const wakeByDefault, wakeIgnored, wakeByMagic = 0x1, 0x8000, 0x40
	if port := s.get("port"); port.exists() && !port.is("tp", "aui", "bnc", "mii") {
		p.refuseValue(s, port, "write tp, aui, bnc or mii")
	}
	if channels := s.get("s390-subchannels"); channels.IsSet() && len(channels.items()) != 2 && len(channels.items()) != 3 {
		p.refuseValue(s, channels, "write two or three channels, with semicolons between them")
	}
	denied := s.get("mac-address-denylist").or(s.get("mac-address-blacklist"))
	if slices.ContainsFunc(denied.items(), func(mac source.Span) bool { return !isMAC(mac.String(), ethernetBytes) }) {
		p.refuseValue(s, denied, "write MAC addresses with semicolons between them")
	}
	wake := s.get("wake-on-lan")
	if wake.number&(wakeByDefault|wakeIgnored) != 0 && bits.OnesCount64(uint64(wake.number)) > 1 {
		p.refuseValue(s, wake, "1 for default and 32768 for ignore go with no other flag")
	}
	if password := s.get("wake-on-lan-password"); password.exists() && wake.number&wakeByMagic == 0 && !wake.Unknown && !p.isRefused {
		p.refuse(check.BadValue, password.key, "wake-on-lan-password needs the magic packet",
			"write wake-on-lan=64, or remove it")
	}
}

func (p *profile) verifyWireless(s *setting) {
	const longestSSID, last24GHz = 32, 14
	if ssid := s.get("ssid"); len(ssid.Value) > longestSSID && !strings.ContainsAny(ssid.Value, `;\`) {
		p.refuseValue(s, ssid, "write at most 32 bytes")
	}
	channel, band := s.get("channel"), s.get("band")
	switch {
	case s.get("mode").is("mesh") && !channel.exists():
		p.require(s, "channel", ", which a mesh needs")
	case channel.number != 0 && !band.exists():
		p.require(s, "band", ", which a channel needs")
	case band.is("bg") && channel.number > last24GHz, band.is("a") && channel.number > 0 && channel.number < 7:
		p.conflict(channel, "the channel "+channel.Value+" is not in the band "+band.Value,
			"write bg for 2.4 GHz, and a for 5 GHz")
	}
}

func (p *profile) verifyWirelessSecurity(s *setting) {
	management, algorithm := s.get("key-mgmt"), s.get("auth-alg")
	switch {
	case !management.IsKnown():
	case p.get(wireless, "mode").is("mesh") && !management.is("none", "sae"):
		p.conflict(management, "a mesh cannot have "+shown(management), "write sae or none")
	case algorithm.is("leap") && !management.is("ieee8021x"), algorithm.is("shared") && !management.is("none"):
		p.conflict(algorithm, shown(algorithm)+" does not go with "+shown(management), "remove auth-alg")
	case algorithm.is("leap"):
		p.require(s, "leap-username", "")
	case management.is("ieee8021x", "wpa-eap", "wpa-eap-suite-b-192") && p.settings["802-1x"] == nil:
		p.lacks(name{setting: "802-1x"}, management.At, shown(management)+" needs an [802-1x] section",
			"add one, with eap and identity")
	}
}

func (p *profile) verifyEAP(s *setting) {
	for _, method := range s.get("eap").items() {
		condition := ", which " + method.String() + " needs"
		switch method.String() {
		case "tls":
			p.require(s, "client-cert", condition)
			p.require(s, "private-key", condition)
		case "leap", "md5", "pwd", "fast":
			p.require(s, "identity", condition)
		case "peap", "ttls":
			p.require(s, "identity", condition)
			plain, tunnelled := s.get("phase2-auth"), s.get("phase2-autheap")
			if plain.IsSet() && tunnelled.IsSet() {
				p.conflict(tunnelled, "phase2-auth and phase2-autheap are both set", "keep one of the two")
			} else if !tunnelled.IsSet() {
				p.require(s, "phase2-auth", condition)
			}
		}
	}
	if optional := s.get("optional"); optional.is("true") && p.kind != wired && !p.get("connection", "type").Unknown {
		p.conflict(optional, "802-1x can be optional only on Ethernet", "remove it")
	}
}

func (p *profile) verifyEthtool(s *setting) {
	if auto := s.get("pause-autoneg"); auto.is("true") && s.get("pause-rx").or(s.get("pause-tx")).exists() {
		p.conflict(auto, "pause-autoneg is on beside pause-rx or pause-tx", "write pause-autoneg=false, or remove the others")
	}
	p.verifyRange(s, "coalesce-adaptive-rx", 0, 1)
	p.verifyRange(s, "coalesce-adaptive-tx", 0, 1)
}

func (p *profile) verifyInfiniBand(s *setting) {
	const unset, fullMember = -1, 0x8000
	switch key := s.get("p-key"); {
	case !key.IsKnown() || key.number == unset:
	case key.number&^fullMember == 0:
		p.refuseValue(s, key, "write the partition's key, which is not 0")
	case !s.get("mac-address").exists():
		p.require(s, "parent", ", which a p-key needs")
	}
}

func (p *profile) verifyTunnel(s *setting) {
	const firstOverIPv6, overIPv4Again = 6, 10
	mode := s.get("mode")
	family := hostnet.IPv4
	if mode.number >= firstOverIPv6 && mode.number != overIPv4Again {
		family = hostnet.IPv6
	}
	if mode.IsKnown() && mode.number < overIPv4Again && (p.kind == wired || p.settings["vlan"] != nil || p.settings["bridge"] != nil) {
		p.conflict(mode, "a tunnel of this mode carries no Ethernet, which the rest of the profile needs",
			"keep the sections of one type")
	}
	for _, key := range [...]string{"local", "remote"} {
		if _, isValid := parseAddress(s.get(key).Value, family); !isValid && s.get(key).exists() && mode.IsKnown() && !p.isRefused {
			p.refuseValue(s, s.get(key), "write an "+family.String()+" address, as the tunnel's mode needs")
		}
	}
}

func (p *profile) verifyVXLAN(s *setting) {
	for _, key := range [...]string{"local", "remote"} {
		if _, err := netip.ParseAddr(s.get(key).Value); err != nil && s.get(key).exists() {
			p.refuseValue(s, s.get(key), "write an IP address")
		}
	}
}

func (p *profile) verifyOVSInterface(s *setting) {
	switch kind := s.get("type"); {
	case !kind.IsKnown() || p.get("connection", "type").Unknown:
	case kind.is("system") == (p.kind == s.name):
		p.conflict(kind, "ovs-interface.type="+kind.Value+" does not go with a profile of type "+p.kind,
			"write system for a link of the kernel's, and another type only with type=ovs-interface")
	case kind.is("patch") && p.settings["ovs-patch"] == nil:
		p.lacks(name{setting: "ovs-patch"}, kind.At, "a patch needs an [ovs-patch] section", "add one, with peer")
	case !kind.is("patch") && p.settings["ovs-patch"] != nil, !kind.is("dpdk") && p.settings["ovs-dpdk"] != nil:
		p.conflict(kind, "ovs-interface.type="+kind.Value+" does not go with the profile's other sections",
			"write patch or dpdk")
	}
}
