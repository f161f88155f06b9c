// Package systemd models what a given systemd does with a unit: how it reads
// the lines, which values it takes, whether it loads the unit, and the words
// that it then executes.
package systemd

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
)

// Builds is a set of the systemd builds whose behaviour was measured.
type Builds uint16

// The builds. 219, 239, 252 and 257 are Red Hat's, which carry backports, so a
// behaviour may come, go and come again.
const (
	v219 Builds = 1 << iota
	// Early239 is the 239 of RHEL 8.1, before most of the backports.
	Early239
	v239
	v240
	v241
	v242
	v243
	v252
	v257
	v262

	every    = v262<<1 - 1
	since239 = every &^ v219
	since240 = every &^ (v240 - 1)
	since241 = every &^ (v241 - 1)
	since242 = every &^ (v242 - 1)
	since243 = every &^ (v243 - 1)
	since252 = every &^ (v252 - 1)
	since257 = every &^ (v257 - 1)
)

var buildVersions = [...]target.Systemd{219, 239, 239, 240, 241, 242, 243, 252, 257, 262}

var buildNames = [...]string{"219", "239a", "239", "240", "241", "242", "243", "252", "257", "262"}

// The behaviours that differ, and the builds that have each.
const (
	// Lines.
	carriageReturnEndsLine = since240
	skipsEmptyLine         = v240 | v241 | v242
	skipsBlankLine         = v241 | v242
	skipsComment           = since240
	skipsIndentedComment   = since241
	missesIndentedComment  = v240
	keepsUnfinishedLine    = since239
	toleratesStrayLine     = since243
	refusesBadUTF8         = since239
	checksHeaderCharacters = since252
	readsInclude           = every &^ since252
	deprecatesInclude      = since239

	// Words and commands.
	quotesAnywhere        = since239
	unicodeEscapes        = since239
	badValueIsFatal       = since239
	privilegePrefixes     = since239
	verbatimPrefix        = since242
	shellPrefix           = v262
	deprecatesAmbient     = v262
	takesBareProgram      = since239
	resolvesProgramAtLoad = since239 &^ since252
	skipsEmptyCommand     = since252
	shellDependsOnHost    = since252
	strictSpecifiers      = since239
	specifiersFollowUser  = v219

	// The environment.
	doubledDollarStartsWord  = since239
	colonStopsVariable       = since239
	toleratesOpenQuote       = since239
	newlineInVariable        = since239
	controlInVariable        = since252
	envFileKeepsBackslash    = since241
	envFileUnescapesDollar   = since252
	envFileCommentEndsAtLine = since257
	unsetsAfterExpansion     = v262

	// Drop-ins.
	prefixDropIns = since239
	typeDropIns   = v239 | since252

	// Values.
	quotedDependencies       = v219
	simplifiesPaths          = since239
	optionalWorkDir          = since239
	relaxedUserNames         = v239 | since252
	dottedUserNames          = v243
	monthLetter              = since239
	percentLimits            = since239
	fractionalQuota          = every &^ Early239
	fractionalPercent        = v239 | since240
	hundredthsOfPercent      = since252
	modernCalendar           = since239
	relativePIDFile          = since240
	rewritesPIDFile          = since240
	rewritesSocketPath       = since242
	nestedDirectories        = since239
	directorySymlinks        = since252
	badCPUSetIsFatal         = every &^ since252
	badOutputFileIsFatal     = since239 &^ since252
	badSocketUnitIsFatal     = since239 &^ since252
	delegatesControllers     = since239
	overlooksBadCapability   = since239
	zeroMemoryProtection     = v239 | since243
	specifiersInMounts       = since239
	deprecatesSyslog         = since252
	deprecatesKillNone       = v262
	warnsOfNobody            = since252
	zeroTasksPercent         = since252
	quotaOfAnyPrecision      = v219
	killAsErrno              = since252
	numaAffinity             = v239 | since252
	wholeListKeywords        = since252
	refusesConfigurationLink = v252
	rootedPaths              = since239
	anyPathAsDevice          = since239
	syscallGroups            = since239
	namedExitStatuses        = since243
	swapByTag                = since257
	vsockAddresses           = since239
	scopedListenAddresses    = since252

	// Whole units.
	successActionSuffices = v239 | since240
	oneshotRestarts       = v239 | since252
	oneshotForcedRestart  = since257
	busNameNeedsType      = every &^ since252
	checksSliceName       = since239
	refusesForeignSlice   = v219
)

// BuildOf returns the measured build that stands for a version.
func BuildOf(version target.Systemd) Builds {
	i := len(buildVersions) - 1
	for i > 0 && buildVersions[i] > version {
		i--
	}
	return 1 << i
}

// Has reports whether the build that stands for the version is in the set.
func (b Builds) Has(version target.Systemd) bool { return b&BuildOf(version) != 0 }

// buildNumber is a build's place among the others, from 1.
type buildNumber int

func parseBuild(name string) (buildNumber, error) {
	if i := slices.Index(buildNames[:], name); i >= 0 {
		return buildNumber(i + 1), nil
	}
	return 0, fmt.Errorf("%q is not a measured build of systemd", name)
}

// parseBuilds reads a table's list of builds, such as "219..239,252..".
func parseBuilds(list string) (set Builds) {
	ranges := table.Must(target.ParseRanges(list, parseBuild))
	for i := range buildNames {
		if ranges.Has(buildNumber(i + 1)) {
			set |= 1 << i
		}
	}
	return set
}

// cutBuilds reads "word@builds". A word by itself holds on every build.
func cutBuilds(text string) (string, Builds) {
	word, list := target.CutRanges(text)
	return word, parseBuilds(list)
}

// behaviour answers for one build, and tracks which others would have answered
// every question alike. The model asks only where the text makes it matter, so
// one reading usually holds for all builds.
type behaviour struct{ build, alike Builds }

func behaviourOf(build Builds) *behaviour { return &behaviour{build, every} }

func (b *behaviour) has(builds Builds) bool {
	if b.build&builds == 0 {
		b.alike &^= builds
		return false
	}
	b.alike &= builds
	return true
}
