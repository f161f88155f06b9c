// Package networkrule holds the network/ rules: a host's network, whichever way it is written.
// What a program refuses of a file on the node is a file/ rule's, as for any other file.
package networkrule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	unknownKey, badValue, missingSetting, noEffect,
	absentLink, bondOptions, linkConflict, familyOff, gateway, noAddress,
}
