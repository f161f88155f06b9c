// Package tunedrule holds the tuned/ rules: a Tuned object's profiles, and which nodes get them.
package tunedrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/tuned"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	syntax, lostSetting, unknownPlugin, unknownOption, invalidFunction, invalidValue, undefinedVariable, invalidSysctl,
	wrongNamespace, missingProfile, conflictingProfile, wrongPool, neverChosen, unusedArguments, sysctlSetAgain,
}

var faults = rule.Shared(func(p *rule.Pass) []fault.Fault {
	if !slices.ContainsFunc(p.Cluster.Objects, tuned.IsTuned) {
		return nil
	}
	files := map[string]map[string]*source.Text{}
	for _, n := range p.AllNodes {
		if n.Pool != nil {
			files[n.Pool.Name] = sysctlFiles(n)
		}
	}
	pools := make([]tuned.Pool, len(p.Pools))
	for i, pool := range p.Pools {
		pools[i] = pool.ForTuned()
		pools[i].SysctlFiles = files[pool.Name]
	}
	return tuned.Check(p.Cluster, pools)
})

func sysctlFiles(n *node.Node) map[string]*source.Text {
	files := map[string]*source.Text{}
	for _, entry := range append(slices.Clip(n.Folder("/etc/sysctl.d")), n.Entry("/etc/sysctl.conf")) {
		if entry != nil && strings.HasSuffix(entry.Path, ".conf") {
			files[entry.Path] = entry.Text
		}
	}
	return files
}

func reports(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) { p.ReportCodes(faults(p), code) }
}
