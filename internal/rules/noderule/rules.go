// Package noderule holds the node/ rules: each piece is sound, and they do not fit together or on this OS.
package noderule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	secondExecStart, unreadDropIn, mountSymlink, mountType,
	unknownExtension, missingExtension, notExecutable, interpreterLine, missingProgram, programInHome,
	missingEnvFile, accountForUser, missingUser, missingDirectory,
	missingRequirement, missingService, orderingCycle, idleOrdering, networkNotWanted, networkNotAwaited,
	systemUnitForUser, notLingering, hiddenQuadlet, idleQuadlet,
	missingUnit, essentialOff, noInstall, neverStarted, notEnabled,
	mountAtTop, mountArguments, missingArgument, readOnlyWrite, idleTimer,
	scriptCall, misnamedUnit, unorderedRequirement, downloadsEarly, unreadEnvFile,
	portConflict, privilegedPort, containerNamesake, missingContainer, containerOrder, containerAddress,
	unreadableFile, volumeRelabel, unlabelledVolume,
	unwrittenStamp, afterReboot, rebootLoop, usedBeforeReboot, secondDaemon, stockPort, serviceNotAwaited,
	notPermitted, sandboxedWrite, noUserBus, downloadNotExecutable, pathNotMade, failsWhenRepeated, unsetForScript,
	extensionName, packageRequest, updateDriver, concurrentTransactions, packageManager, swapFile, folderOperand,
	deadlock, offPath,
}
