package install

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/program/hostnet"
)

// checkFamilies holds the address families of the three lists of networks against each other. The services' decide.
func (k *checker) checkFamilies() {
	k.checkMachineNetworkCount()
	if !k.Services.Whole {
		return
	}
	services := k.Services
	for _, family := range hostnet.Families {
		if own := services.of(family); len(own) > 1 {
			k.refuse(BadFamily, own[1].Value, "there is a second "+family.String()+" service network", "keep one of each family")
		}
		k.checkFamily(family, k.Pods)
		// AWS gives the machines their IPv6 range.
		if k.Platform != aws {
			k.checkFamily(family, k.Machines)
		}
	}
	if services.has(hostnet.IPv6) && lists.Get("platforms.ipv4-only").Has(k.Platform) {
		k.refuse(BadFamily, services.of(hostnet.IPv6)[0].Value, "platform "+k.Platform+" does not support IPv6",
			"keep the IPv4 networks alone")
	}
	if services.isDual() {
		k.checkFamilyOrder()
	}
}

func (k *checker) checkFamily(family hostnet.Family, networks Networks) {
	const validation = "networks-same-address-families"
	services, isMachines := k.Services, networks.Value.Key == k.Machines.Value.Key
	switch {
	case !networks.Whole || services.has(family) == networks.has(family):
	case services.has(family):
		message := fmt.Sprintf("there is an %s service network, but none of that family in %s", family, networks)
		hint := "add an " + family.String() + " network to " + networks.Value.Key
		if services.isDual() {
			k.refuse(BadFamily, networks.Value, message, "for dual stack, "+hint)
		} else if !services.Defaulted {
			k.failFamilies(networks.Value, message, hint, validation, isMachines)
		}
	case networks.Defaulted || !networks.has(services.List[0].family()) && !services.Defaulted:
		// The family that it lacks has been reported.
	default:
		network := networks.of(family)[0]
		message := fmt.Sprintf("%s has the %s network %s, but %s has none of that family", networks.Value.Key, family,
			network.Prefix, services)
		k.failFamilies(network.Value, message, "give machineNetwork, clusterNetwork and serviceNetwork the same families",
			validation, isMachines)
	}
}

// failFamilies is for families that the installer does not compare. Without the service, little reads the machines' networks.
func (k *checker) failFamilies(v Value, message, hint, validation string, isMachines bool) {
	if k.isAssisted() {
		k.fail(BadFamily, v.At(), message, waits(validation), hint).unsureIf(isMachines && k.UserNetworking && !k.isSingleNode())
	} else if !isMachines || !k.Machines.isDual() {
		k.fail(BadFamily, v.At(), message, "the cluster's network does not come up", hint).unsureIf(isMachines)
	}
}

func (k *checker) checkFamilyOrder() {
	primary := k.Services.List[0].family()
	if primary == hostnet.IPv6 && k.Config.Node != nil && k.Platform != "" {
		d := k.refuse(BadFamily, k.Services.List[0].Value, "IPv6 is listed before IPv4, which platform "+k.Platform+" does not allow",
			"put the IPv4 network first in each list")
		if lists.Get("platforms.ipv6-first").Has(k.Platform) {
			d.before("ipv6-first-" + k.Platform)
		} else {
			d.on("checks-family-order")
		}
	}
	for _, networks := range []Networks{k.Machines, k.Pods} {
		if networks.Whole && networks.isDual() && networks.List[0].family() != primary {
			k.fail(BadFamily, networks.List[0].Value.At(),
				fmt.Sprintf("%s starts with %s, but serviceNetwork with %s", networks.Value.Key, networks.List[0].family(), primary),
				"the install is refused, or the API server does not start", "put the same family first in each list")
		}
	}
}

func (k *checker) checkMachineNetworkCount() {
	if !k.isAssisted() || k.UserBalancer {
		return
	}
	for _, family := range hostnet.Families {
		if own := k.Machines.of(family); len(own) > 1 {
			k.reject(BadFamily, own[1].Value, fmt.Sprintf("%s is a second %s machine network", own[1].Prefix, family),
				"list only the network that the nodes reach each other on").on("service-one-machine-network")
		}
	}
}
