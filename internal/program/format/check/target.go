package check

import (
	_ "embed"
	"slices"
	"sync"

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
	IgnoresFullPluginNames     Behaviour = "ignores-full-plugin-names"
)

//go:embed behaviours.tsv
var behavioursTable string

type componentVersions struct {
	component target.Component
	versions  target.Ranges[target.Version]
}

var behaviours = sync.OnceValue(func() map[Behaviour]componentVersions {
	all := map[Behaviour]componentVersions{}
	for row := range table.Rows(behavioursTable) {
		all[Behaviour(row.Get("behaviour"))] = componentVersions{
			component: table.Must(target.ParseComponent(row.Get("component"))),
			versions:  table.Must(target.ParseRanges(row.Get("versions"), target.ParseVersion)),
		}
	}
	return all
})

// On returns where in the target a program has the behaviour.
func (r *Reading) On(behaviour Behaviour) target.Reach {
	row, found := behaviours()[behaviour]
	if !found {
		panic("behaviours.tsv has no row " + string(behaviour))
	}
	return r.Node.Target().OnComponent(row.component, row.versions.Has)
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
