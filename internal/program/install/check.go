package install

import (
	_ "embed"
	"slices"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/template"
)

var (
	//go:embed lists.tsv
	listsTable string
	//go:embed behaviours.tsv
	behavioursTable string

	lists      = table.Lists{Table: listsTable}
	behaviours = target.Behaviours{Table: behavioursTable, Of: target.OpenShiftComponent}
)

// checker judges the clusters of one input in turn.
type checker struct {
	*Cluster
	in *input.Cluster
	// rendezvous is the listed host that runs the service, or nil.
	rendezvous *Host
	faults     []fault.Fault
}

// Check returns all that is wrong with the clusters that were read from an input.
// What is wrong within one host's network is not among it: see Host.NetworkFaults.
func Check(in *input.Cluster, clusters []*Cluster) []fault.Fault {
	k := checker{in: in}
	k.checkObjects()
	for _, k.Cluster = range clusters {
		k.rendezvous = k.rendezvousHost()
		if k.Config.Node != nil {
			k.checkInstallConfig()
		}
		if k.AgentConfig.Node != nil {
			k.checkAgentConfig()
		}
		if k.Spec.Node != nil {
			k.checkSpec()
		}
		k.checkNames()
		k.checkNTPSources()
		k.checkNetworks()
		k.checkFamilies()
		k.checkVIPs()
		k.checkHosts()
		k.checkServices()
		k.checkHostCount()
		k.checkRendezvous()
		k.checkMembership()
		k.checkMirrors()
		k.checkProxy()
	}
	for i, f := range k.faults {
		if slices.Contains(relations, f.Code) && template.IsGuessed(f.At) {
			k.faults[i].Doubted(fault.Unlikely)
		}
	}
	return k.faults
}

// relations are the codes of the faults that lie between two settings.
var relations = []fault.Code{
	Ignored, BadPlatform, BadPool, BadCapability, BadFamily, BadVIP, BadRendezvous, HostCount, Repeated, OutsideNetwork, BadProxy,
}
