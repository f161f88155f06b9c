package quadlet

func (u *unit) convertNetwork() {
	name := u.resourceName("NetworkName")
	if u.isTrue("NetworkDeleteOnStop", false) {
		u.podman("network", "rm", name.Value).into("ExecStopPost")
	}
	c := u.podman("network", "create", "--ignore")
	c.plain(onOrOff, lastValue, eachValue)
	c.subnets()
	c.plain(eachPair)
	c.podmanArgs().word(name).into("ExecStart")
	u.runsOnce()
	if !u.refused {
		u.resource = name
	}
}

// subnets adds each subnet with the gateway and the range of the same place in their lists.
func (c *command) subnets() {
	subnets, gateways, ranges := c.each("Subnet"), c.each("Gateway"), c.each("IPRange")
	for _, list := range [...][]value{gateways, ranges} {
		if len(list) > len(subnets) {
			extra := list[len(subnets)]
			c.lacks("Subnet", extra.key.Span(), extra.setting()+" has no Subnet= to go with it", "give each "+extra.setting()+" a Subnet=")
			break
		}
	}
	for i, subnet := range subnets {
		c.option("--subnet", subnet)
		if i < len(gateways) {
			c.option("--gateway", gateways[i])
		}
		if i < len(ranges) {
			c.option("--ip-range", ranges[i])
		}
	}
}
