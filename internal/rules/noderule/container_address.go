package noderule

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const onSubnet = "-- /etc/containers/systemd/backend.network --\n[Network]\nSubnet=10.89.1.0/24\n" + installedQuadlet +
	"[Container]\nNetwork=backend.network\n"

var containerAddress = &rule.Rule{
	ID:       "node/container-address",
	Severity: fault.Warning,
	Summary:  "A container asks for an address that its network cannot give it",
	Explanation: `A static address must lie in a subnet of the network, and be neither its gateway nor another container's.
podman finds that out only as it starts the container.`,
	Bad:  onSubnet + "IP=10.89.0.5",
	Good: onSubnet + "IP=10.89.1.5",
	Check: forManagers(func(p *rule.Pass, _ *node.Node, calls []call) {
		type lease struct {
			network objectKey
			ip      netip.Addr
		}
		made, holders := madeBy(calls), map[lease]call{}
		for _, c := range calls {
			for _, address := range c.StaticAddresses() {
				key := lease{c.keyOf(address.Network), address.IP}
				f := fault.Fault{Outcome: fault.Fails, Doubt: fault.Unsure, At: address.Span(), Effect: "the container does not start"}
				if makers := made[key.network]; len(makers) == 1 {
					f.Message, f.Hint = whyNotGiven(address, makers[0])
				}
				other, isHeld := holders[key]
				if !isHeld {
					holders[key] = c
				} else if f.Message == "" && c.Name().Value != other.Name().Value && !c.isJob() && !other.isJob() {
					f.Message = fmt.Sprintf("%s asks for %s on the network %s, and so does %s",
						c.title(), address.IP, say.Quote(address.Network.Value), other.title())
					f.Effect, f.Hint = "whichever starts second fails", "give one of them another address"
					f.Doubt = c.of.doubtOfMeeting(p, other.of)
				}
				if f.Message != "" {
					c.of.report(p, f)
				}
			}
		}
	}),
}

func whyNotGiven(address container.StaticAddress, maker call) (message, hint string) {
	network := say.Quote(address.Network.Value)
	subnets := slices.DeleteFunc(maker.Subnets(), func(subnet netip.Prefix) bool { return subnet.Addr().Is4() != address.IP.Is4() })
	if len(subnets) > 0 && !slices.ContainsFunc(subnets, func(subnet netip.Prefix) bool { return subnet.Contains(address.IP) }) {
		return fmt.Sprintf("%s is in no subnet of the network %s", address.IP, network), "write an address in " + subnets[0].String()
	}
	for _, gateway := range maker.Values("--gateway") {
		if ip, _ := netip.ParseAddr(gateway.Value); ip == address.IP {
			return fmt.Sprintf("%s is the gateway of the network %s", ip, network), "write another address"
		}
	}
	return "", ""
}
