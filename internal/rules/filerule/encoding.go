package filerule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var stillEncoded = &rule.Rule{
	ID:       "file/still-encoded",
	Severity: fault.Warning,
	Summary:  "A file's content is still encoded after Ignition has decoded it",
	Explanation: `Content that was encoded twice, or base64 in a data URL that does not say ";base64", is valid to Ignition, which
writes the encoded text to the disk.`,
	Bad: `-- /etc/modules-load.d/bridge.conf --
YnJfbmV0ZmlsdGVyCg==`,
	Good: `-- /etc/modules-load.d/bridge.conf --
br_netfilter`,
	Check: report(check.StillEncoded),
}

var encoding = &rule.Rule{
	ID:       "file/line-ending-or-bom",
	Severity: fault.Warning,
	Summary:  "A file has CRLF line endings or a byte-order mark, and its program takes them for content",
	Explanation: `Editors on Windows add both. Many programs pass over them, and then nothing is reported. A shell, modprobe and the
resolver keep the carriage return, and most programs with a line grammar, like every JSON parser, trip on the mark.`,
	Bad: `-- /etc/modprobe.d/nouveau.conf --
blacklist nouveau␍`,
	Good: `-- /etc/modprobe.d/nouveau.conf --
blacklist nouveau`,
	Check: report(check.Encoding),
}
