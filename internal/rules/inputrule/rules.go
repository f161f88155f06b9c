// Package inputrule holds the input/ rules: the file cannot be read as what it claims to be, or is past a limit.
package inputrule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	unreadable, limit, syntax, template, badTemplate, misspeltVariable,
	butaneRefused, butaneUnusedKey, butaneExtraDocument, localOutside, localMissing, staleGenerated,
	kustomizationRefused, missingResource, baseLoop, patchFails,
	invalidIgnore, ignoreInContent, UnusedIgnore,
}
