// Package kubeletrule holds the rules about the kubelet's flags and settings,
// from a unit, a file, a KubeletConfig or a PerformanceProfile.
package kubeletrule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which the kubelet meets their faults.
var Rules = []*rule.Rule{
	strayArgument, unknownFlag, removedFlag, badFlagValue, restrictedLabel, badLabel, badTaint,
	unreadableConfig, wrongType, forbiddenField, badGate, badValue, conflict, gateOff, badEnforcement, badTLS,
	badCPUList, badReservation, badEviction, badManagerPolicy, reservedMemoryMismatch,
	unknownField, repeatedKey, suspectUnit, ignoredValue, stockValueKept, droppedEvictionDefaults, deprecated,
}
