// Package tlsrule holds the tls/ rules: certificates and keys.
package tlsrule

import "github.com/bootvet/bootvet/internal/rules/rule"

// Rules are in the order in which they win over each other at one place.
var Rules = []*rule.Rule{
	damagedBlock, noCertificate, keyMismatch, bootstrapExpiry, expired,
}
