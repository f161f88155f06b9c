// Package systemd models what a given systemd does with a unit: how it reads
// the lines, which values it takes, whether it loads the unit, and the words
// that it then executes.
package systemd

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
	fractionalQuota          = every &^ early239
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

	// MountsBeforeTarget makes a mount unit hold up local-fs.target or remote-fs.target unasked.
	MountsBeforeTarget = since241
)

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
