// Package rule says what a rule is, and how it reports.
package rule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

// Rule is one kind of mistake. Its documentation and its test come from this value.
type Rule struct {
	// ID is family/what-is-wrong, and never changes once released.
	ID string
	// Severity is the usual one, which Bad must give. Each finding has its own, from its fault.
	Severity fault.Severity
	// Summary is one line, with no full stop.
	Summary string
	// Explanation says what the real component does, and what to do about it.
	Explanation string
	// Bad must raise the rule. Good must raise neither it nor any error.
	Bad, Good Example
	// Structural is set if the mistake is in how the text is laid out, and so stays whatever fills a hole at its place.
	Structural bool
	// OfCredentials is set if the rule judges keys, hashes or certificates, for which a sample has only stand-ins.
	OfCredentials bool
	// Needs is what must be known of a machine for the rule to speak of units that are files of their own.
	Needs Needs
	Check func(*Pass)
}

// Needs is what a rule must know beside the files that it judges.
type Needs uint8

// The needs, from the least to the most.
const (
	// NeedsOS is for a rule that speaks of what the OS ships.
	NeedsOS Needs = iota + 1
	// NeedsConfig is for one that speaks of what only a config says: a path, a mode, or what is enabled.
	NeedsConfig
)

// Example is a small input in txtar form: a first line of flags if it needs
// any, then files. A name that starts with / is a file on the node, optionally
// with its octal mode. A unit's name, or NAME.d/X.conf, is a unit or a drop-in.
// Those go into one Ignition config. Any other name is an input file.
//
//	--systemd 219 --complete
//	-- app.service --
//	[Service]
//	ExecStart=/usr/local/bin/app.sh
//	-- /usr/local/bin/app.sh 0755 --
//	#!/bin/sh
//	-- openshift/99-kubelet.yaml --
//	kind: KubeletConfig
//
// In a file, ␍ stands for a carriage return, ␛2MB for that much text and ␛BOM for a byte-order mark.
// An input file that starts with ␛UTF16 is saved in that encoding.
type Example string
