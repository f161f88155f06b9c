// Package installrule holds the install/ rules: what stops a cluster that is about to be installed.
package installrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/install"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	unreadManifest, unknownKey, wrongType, macTable, invalidValue, missingSetting, invalidPlatform, invalidPool, missingCapability,
	invalidNetwork, addressFamily, virtualAddress, invalidHostname, repeatedHost, diskHint, hostCount, rendezvous,
	outsideMachineNetwork, unreachableHost, ignoredSetting, mirrorSource, mirrorCredentials, mirrorTrust, proxy,
}

var faults = rule.Shared(func(p *rule.Pass) []fault.Fault { return install.Check(p.Cluster, p.Installs()) })

func reports(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) { p.ReportCodes(faults(p), code) }
}
