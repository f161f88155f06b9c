// Package noderule holds the node/ rules: each piece is sound, and they do not fit together or on this OS.
package noderule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/table"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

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

// unit is a unit on one node, as the newest systemd that is left loads it.
type unit struct {
	*systemd.Unit
	on *node.Node
	// whole is set if the configs give its main file, and not only drop-ins.
	whole bool
	// vendored is set if the operator or the installer wrote it, so that only a failure is worth a word.
	vendored bool
	// mayWait is set if it is written to do without something until that arrives.
	mayWait bool
}

// loadedUnits are those that systemd loads. What it refuses has had its finding.
var loadedUnits = rule.Shared(func(p *rule.Pass) []unit {
	var units []unit
	for _, n := range node.Managers(p.Nodes) {
		generated := n.HasOperatorConfigs()
		for _, u := range n.Units() {
			if loaded := u.Newest(); !loaded.Masked && !loaded.Refused() {
				vendored := generated && n.Image(n.LikelyOS()).OperatorUnit(string(u.Name)).Possible() || n.IsBootstrap()
				units = append(units, unit{loaded, n, u.Main.Path != "", vendored, hasCondition(loaded)})
			}
		}
	}
	return units
})

func forUnits(check func(*rule.Pass, unit)) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, u := range loadedUnits(p) {
			check(p, u)
		}
	}
}

func (u unit) report(p *rule.Pass, finding fault.Fault) {
	if finding.Severity() == fault.Error || !u.vendored {
		p.Report(finding)
	}
}

func unsureUnless(sure bool) fault.Doubt {
	if sure {
		return fault.Sure
	}
	return fault.Unsure
}

// doubtOfStart is that of a failure to start, which never comes if nothing starts the unit.
func (u unit) doubtOfStart() fault.Doubt {
	return unsureUnless(u.on.IsWanted(u.Name) || !u.on.Complete)
}

// doubtOfAbsence is that of a failure for lack of something. It is sure only
// if the evidence is strong, all the input is seen, and something starts the unit.
func (u unit) doubtOfAbsence(strong bool) fault.Doubt {
	return unsureUnless(strong && u.on.Complete && !u.on.Installs() && u.on.IsWanted(u.Name))
}

func hasCondition(u *systemd.Unit) bool {
	return slices.ContainsFunc(u.Settings, func(s systemd.Setting) bool {
		if lists.Get("path-conditions").Has(s.Key) {
			return s.Value.Value != "" && s.Value.Value[0] != '!'
		}
		return s.Key == "ExecCondition"
	})
}

// mayRetry reports whether the unit is started again when it fails, and so can wait for what it lacks.
func (u unit) mayRetry() bool {
	restart := u.Value("Restart")
	return restart == "always" || restart == "on-failure"
}

// hasAny reports whether the unit sets one of the directives.
func (u unit) hasAny(keys table.Words) bool {
	return slices.ContainsFunc(u.Settings, func(s systemd.Setting) bool { return keys.Has(s.Key) })
}

// names reports whether a list such as After= has the name.
func (u unit) names(key, name string) bool { return indexOfName(u.List(key), name) >= 0 }

func indexOfName(words []source.Word, name string) int {
	return slices.IndexFunc(words, func(word source.Word) bool { return word.Value == name })
}

// at is the place to blame for the unit as a whole.
func (u unit) at() source.Span {
	if item := u.on.Item(u.Name); item != nil {
		return item.Nearest("name")
	}
	if entry := u.on.OriginOf(u.Name, u.Files[0].File); entry != nil {
		return entry.At
	}
	return source.Span{}
}

// shipsUnit is for Node.Ships.
func shipsUnit(name systemd.Name) func(stock.Image) stock.Presence {
	return func(image stock.Image) stock.Presence {
		_, presence := image.Unit(string(name))
		return presence
	}
}
