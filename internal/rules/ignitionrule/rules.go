// Package ignitionrule holds the ignition/ rules: Ignition refuses it, fails on it at boot, or ignores part of it.
package ignitionrule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which they win over each other at one place.
var Rules = append([]*rule.Rule{
	notJSON, byteOrderMark, version, unreadableSpec, wrongType, unusedKey, keyCase, repeatedKey,
	dataURL, compression, hashMismatch, mergedConfig, unitSyntax, decimalMode, invalid, doubtful, sshKey, passwordHash,
}, bootRules...)
