// Package filerule holds the file/ rules: what is inside a delivered file.
package filerule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	neverRead, permissions, stillEncoded, htmlEntity, encoding,
	syntax, unknownKey, badValue, missingSetting, obsoleteSetting, noEffect, dropsStock,
	scriptSyntax, scriptInterpreter, scriptCommand, scriptVariable, shellCheck,
}
