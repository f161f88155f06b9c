// Package unitrule holds the unit/ rules: systemd's own loader refuses the unit, or complains of a line.
package unitrule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	brokenContinuation, malformedLine, outsideSection, unknownSection, wrongSection, unknownDirective,
	badValue, badAssignment, unclosedQuote, unknownSpecifier, unknownEscape, badProgram,
	badName, nameMismatch, noCommand, severalCommands, conflictingSettings, incomplete, noEffect, deprecated,
}
