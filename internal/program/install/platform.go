package install

import (
	_ "embed"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed required.tsv
var requiredTable string

func (k *checker) checkPlatform() {
	section := k.Config.Get("platform")
	if k.Platform == "" {
		k.checkNoPlatform(section)
		return
	}
	for name := range lists.Get("platforms").All() {
		// PowerVC is OpenStack with more settings.
		if other := section.Get(name); name != k.Platform && other.Node.Is(source.Map) && k.Platform != "powervc" {
			k.refuse(BadPlatform, other, "platform has both "+k.Platform+" and "+name, "keep one of the two").unsureIf(section.open)
		}
	}
	k.checkRequired(section.Get(k.Platform))
	k.checkCredentialsMode()
	switch k.Platform {
	case bareMetal:
		k.checkBareMetal(section.Get(bareMetal))
	case vSphere:
		k.checkVSphere(section.Get(vSphere))
	}
	if dns := section.Get(k.Platform, "dnsRecordsType"); dns.Text() == "External" && !k.UserBalancer && !section.open {
		k.refuse(BadPlatform, dns, "external DNS records need a user-managed load balancer",
			"add loadBalancer: {type: UserManaged}, or remove it")
	}
}

func (k *checker) checkNoPlatform(section Value) {
	if section.Get(none).open {
		return
	}
	known := schema.Lookup("installer", "InstallConfig").Field("platform")
	for _, f := range section.Node.Entries() {
		if known.KeyFold(f.Key.Value) != nil {
			k.refuse(BadPlatform, section.Get(f.Key.Value), "platform "+f.Key.Value+" is null, and so no platform is chosen",
				"write "+f.Key.Value+": {}, or indent its settings under it")
		} else {
			// This raises the unknown key to an error.
			k.refuse(BadPlatform, Value{at: f.Key.Span()}, say.Quote(f.Key.Value)+" is no platform",
				say.Nearest(f.Key.Value, known.Names(), "name one"))
		}
	}
	if len(section.Node.Entries()) == 0 {
		k.refuse(Missing, section, "the install config names no platform",
			"add one, as in platform: {none: {}}").unsureIf(!k.in.Install)
	}
}

// checkRequired goes by required.tsv.
func (k *checker) checkRequired(section Value) {
	for row := range table.Rows(requiredTable) {
		if row.Get("platform") != k.Platform {
			continue
		}
		owner, within := "platform."+k.Platform, []Value{section}
		if list := row.Get("in"); list != "" {
			owner, within = "this item of "+list, section.Get(list).Items()
		}
		with := row.Get("with")
		if with != "" {
			owner += ", which has " + with + ","
		}
		for _, parent := range within {
			if with != "" && !parent.Get(with).IsGiven() {
				continue
			}
			for _, path := range row.List("needs") {
				needed := parent.Get(strings.Split(path, ".")...)
				needed.Key = path
				k.require(needed, owner)
			}
		}
	}
}

func (k *checker) checkCredentialsMode() {
	mode := k.Config.Get("credentialsMode")
	switch {
	case mode.Text() == "":
	case lists.Get("platforms.no-credentials-mode").Has(k.Platform):
		k.refuse(BadPlatform, mode, "credentialsMode cannot be set on platform "+k.Platform, "remove it")
	case lists.Get("platforms.manual-credentials").Has(k.Platform) && mode.Text() != "Manual":
		k.refuse(BadPlatform, mode, "platform "+k.Platform+" does not take the credentialsMode "+say.Quote(mode.Text()), "write Manual")
	}
}

// checkAgentPlatform is for what the agent-based installer asks beyond the others.
func (k *checker) checkAgentPlatform() {
	if k.Platform == "" {
		return
	}
	section := k.Config.Get("platform", k.Platform)
	unsupported := func() draft {
		return k.refuse(BadPlatform, section, "the agent-based installer does not support platform "+k.Platform,
			"use baremetal, vsphere or none")
	}
	switch {
	case !lists.Get("platforms.agent").Has(k.Platform):
		unsupported()
	case k.Platform == external || k.Platform == "nutanix":
		unsupported().before("agent-" + k.Platform)
	case k.Platform == none && k.ControlPlane.Known && k.ControlPlane.N > 1:
		k.refuse(BadPlatform, section, "platform none is only for a single node", "use baremetal, with virtual addresses").
			before("agent-none-with-many-nodes")
	case k.isSingleNode() && !k.UserNetworking:
		k.refuse(BadPlatform, section, "a single node needs platform none or external, and not "+k.Platform,
			"write platform: {none: {}}")
	}
	architecture := k.Config.Get("controlPlane", "architecture")
	if name := architecture.Text(); (name == "ppc64le" || name == "s390x") && k.Platform != none {
		k.refuse(BadPlatform, architecture, name+" needs platform none",
			"write platform: {none: {}}").onlyOn("agent-power-and-z-only-none")
	}
	if manager := section.Get("cloudControllerManager"); section.Get("platformName").Text() == "oci" && manager.IsAbsent() {
		k.refuse(Missing, manager, "the external platform oci has no cloudControllerManager", "add cloudControllerManager: External")
	}
}
