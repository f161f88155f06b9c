package check

import (
	_ "embed"
	"slices"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Behaviour is something that a program does in some versions only. behaviours.tsv says in which.
type Behaviour string

// The behaviours.
const (
	SSHDLacksInclude           Behaviour = "sshd-lacks-include"
	SSHKeysNeedInclude         Behaviour = "ssh-keys-need-include"
	ShLacksProcessSubstitution Behaviour = "sh-lacks-process-substitution"
	EmptyMatchMatchesAll       Behaviour = "empty-match-matches-all"
	EmptyMatchIsIgnored        Behaviour = "empty-match-is-ignored"
	BareAddressStandsAlone     Behaviour = "bare-address-stands-alone"
	LacksIfcfg                 Behaviour = "lacks-ifcfg"
	IgnoresFullPluginNames     Behaviour = "ignores-full-plugin-names"
	RefusesShortPluginKeys     Behaviour = "refuses-short-plugin-keys"
	LacksConfigVersion3        Behaviour = "lacks-config-version-3"
	LacksConfigVersion4        Behaviour = "lacks-config-version-4"
	IgnoresOldCRISection       Behaviour = "ignores-old-cri-section"
	HasShimV1                  Behaviour = "has-shim-v1"
	HasBinDirs                 Behaviour = "has-bin-dirs"
	HasIOType                  Behaviour = "has-io-type"
	CRIODropsBadRuntimes       Behaviour = "crio-drops-bad-runtimes"
	CRIOHasWorkloads           Behaviour = "crio-has-workloads"
	CRIOChecksShimName         Behaviour = "crio-checks-shim-name"
	CRIORefusesSysctlSpaces    Behaviour = "crio-refuses-sysctl-spaces"
	CRIOChecksPauseImage       Behaviour = "crio-checks-pause-image"
	CRIOChecksStreamTLS        Behaviour = "crio-checks-stream-tls"
	CRIOChecksPodMetrics       Behaviour = "crio-checks-pod-metrics"
	LacksStorageDropIns        Behaviour = "lacks-storage-drop-ins"
	SSHDReadsKeyFolder         Behaviour = "sshd-reads-key-folder"
	SysusersLacksLock          Behaviour = "sysusers-lacks-lock"
)

//go:embed behaviours.tsv
var behavioursTable string

var behaviours = target.Behaviours{Table: behavioursTable}

// On returns where in the target a program has the behaviour.
func (r *Reading) On(behaviour Behaviour) target.Reach {
	return behaviours.Get(string(behaviour)).On(r.Node.Target())
}

// OnRHCOS is On for a behaviour of RHCOS. It is nowhere on any other target.
func (r *Reading) OnRHCOS(behaviour Behaviour) target.Reach {
	set := r.Node.Target()
	if set.OpenShift && slices.Contains(set.OS, target.RHCOS) {
		return r.On(behaviour)
	}
	return target.Reach{}
}

// OnlyOn returns a reach that is nowhere unless every OS that is left is in the list.
func (r *Reading) OnlyOn(systems table.Words) target.Reach {
	reach := r.Node.Target().OnOS(func(os target.OS) bool { return systems.Has(string(os)) })
	if reach.Extent != target.Surely {
		return target.Reach{}
	}
	return reach
}
