// Package mcorule holds the mco/ rules: what the Machine Config Operator refuses or ignores.
package mcorule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	degraded, stuck,
	specVersion, spec2Feature, fileMode, appendedFile, remoteSource, emptySource, compression, forceFile, mergedConfig,
	directoryOrLink, installOnly, otherUser, userField, renderedSize,
	extension, kernelType, kernelArgument, osImage,
	runtimeValue, runcOnRHEL10, mirror, registrySources, blockedRelease, disruptionPolicy,
	invalidSelector, poolWithoutBase, poolsShareNodes, missingRole, unselectedRole,
	missingSelector, impossibleSelector, unmatchedSelector, poolMissesOwnRole, severalKubeletConfigs, severalRuntimeConfigs,
	uninheritedKubeletConfig,
	unseenByBootstrap, reservedName, copiedAnnotation, overridden, fileAndUnit, rewrittenFile, essentialUnit, poolSetting,
}
