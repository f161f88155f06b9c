// Package rule says what a rule is, and how it reports.
package rule

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Rule is one kind of mistake. Its documentation and its test come from this value.
type Rule struct {
	// ID is family/what-is-wrong, and never changes once released.
	ID string
	// Summary is one line, with no full stop.
	Summary string
	// Explanation says what the real component does, and what to do about it.
	Explanation string
	// Bad must raise the rule. Good must raise neither it nor any error.
	Bad, Good Example
	// Structural is set if the mistake is in how the text is laid out, and so stays whatever fills a hole at its place.
	Structural bool
	Check      func(*Pass)
}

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

// Severity is how much a finding matters. docs/targets.md gives the rule for choosing.
type Severity uint8

// The severities. A finding of severity None is not reported.
const (
	None Severity = iota
	Info
	Warning
	Error
)

// Failure returns the severity of something that breaks wherever it reaches.
func Failure(reach target.Reach) Severity {
	return [...]Severity{target.Nowhere: None, target.Somewhere: Warning, target.Surely: Error}[reach.Extent]
}

// Loss returns the severity of something that is only dropped wherever it reaches.
func Loss(reach target.Reach) Severity { return min(Failure(reach), Warning) }

// Finding is one mistake. Its texts are sentences without a capital or a full stop.
type Finding struct {
	Severity Severity
	// At is what the user must change. A finding that is in no user's file is
	// dropped, and one in a template's hole is dropped or lowered.
	At source.Span
	// Basis is further text that the finding rests on, such as its line. An action of a template there drops it.
	Basis source.Span
	// Cause is a further span whose findings in later layers are only echoes of
	// this one. Findings that start where At does always are.
	Cause source.Span
	// Message names the value at fault and what is wrong with it.
	Message string
	// Effect says what will happen on the node, if Message does not.
	Effect string
	// Hint says what to write instead.
	Hint string
	// Label is a few words to put beside the caret.
	Label string
	// Fix is set where there is one right answer.
	Fix []source.Edit
	// Once makes the rule's findings of this severity one for the whole run.
	Once bool
}

// longestQuoted is how many characters of a value a message shows.
const longestQuoted = 100

// Quote returns a user's value as a message shows it: in quotes, on one line, and cut if long.
func Quote(value string) string {
	var out strings.Builder
	count := 0
	for _, r := range value {
		if count++; count > longestQuoted {
			out.WriteString("…")
			break
		}
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	if strings.Contains(value, `"`) && !strings.Contains(value, "'") {
		return "'" + out.String() + "'"
	}
	return `"` + out.String() + `"`
}

// OneOf joins choices as in "a, b or c".
func OneOf(choices []string) string {
	if len(choices) < 2 {
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:len(choices)-1], ", ") + " or " + choices[len(choices)-1]
}
