package ignitionrule

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var dataURL = &rule.Rule{
	ID:       "ignition/data-url",
	Severity: fault.Error,
	Summary:  "A data URL is malformed",
	Explanation: `After "data:," a space, a #, a quote and most other punctuation must be percent-encoded.
After "data:;base64," must come standard, padded base64 on one line: base64 wraps its output
unless given -w0, and a YAML block scalar keeps or folds those breaks.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [
  {"path": "/etc/motd.d/site", "contents": {"source": "data:,Rack #4"}}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [
  {"path": "/etc/motd.d/site", "contents": {"source": "data:,Rack%20%234"}}]}}`,
	Check: configFaults(config.BadDataURL),
}

var compression = &rule.Rule{
	ID:       "ignition/compression",
	Severity: fault.Error,
	Summary:  "compression does not match the bytes",
	Explanation: `With compression set to gzip, Ignition fails at boot unless the payload is a whole gzip
stream. Without it, a gzipped payload is written to disk still compressed.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [
  {"path": "/etc/hostname", "contents": {"compression": "gzip", "source": "data:,edge-1"}}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [
  {"path": "/etc/hostname", "contents": {"source": "data:,edge-1"}}]}}`,
	Check: func(p *rule.Pass) {
		configFaults(config.BadCompression)(p)
		for _, file := range p.Files() {
			if config.IsGzip(file.Text.Data) && !file.FromUnit && !mayBeArchive(file.Path) {
				p.Report(fault.Fault{
					At:      file.Node.Nearest("contents", "source"),
					Outcome: fault.Unintended,
					Message: "the contents of " + file.Path + " are still gzip-compressed after decoding",
					Effect:  "the file is written compressed, and its reader cannot use it",
					Hint:    "set compression to gzip beside source, and compress the file only once",
				})
			}
		}
		for _, n := range p.Nodes {
			if !n.IsManaged() {
				reportInheritedCompression(p, n.Config)
			}
		}
	},
}

// mayBeArchive reports whether a file may be meant to stay compressed: it is no setting or program, or its name says so.
func mayBeArchive(name string) bool {
	isProgram := format.IsInProgramFolder(name) || strings.EqualFold(path.Ext(name), ".sh")
	if !isProgram && !node.IsBelow(name, "/etc") {
		return true
	}
	for word := range spelling.Words(path.Base(name)) {
		if lists.Get("gzip.words").Has(word) {
			return true
		}
	}
	return false
}

// inheritsGzip reports whether merged contents may have their compression from another config than their source.
// Butane writes the two at one place.
func inheritsGzip(p *rule.Pass, contents *source.Node) bool {
	compression := contents.Get("compression")
	return compression.Span() != contents.Get("source").Span() && p.Cluster.Configs.SaysGzip(compression)
}

// reportInheritedCompression finds plain contents merged over an entry that was compressed.
func reportInheritedCompression(p *rule.Pass, merged *config.Merged) {
	for _, entry := range merged.Entries {
		contents := entry.Node.Get("contents")
		if entry.Kind != config.File || !contents.Is(source.Map) || !inheritsGzip(p, contents) {
			continue
		}
		payload := p.Cluster.Configs.Payload(contents)
		if payload.Text != nil && !payload.Gzipped && !config.IsGzip(payload.Text.Data) {
			p.Report(fault.Fault{
				At:      contents.Nearest("source"),
				Outcome: fault.Fails,
				Message: entry.Path + " inherits compression: gzip from the config that it is merged over, and is not gzip",
				Effect:  config.FailsToWrite,
				Hint:    `set compression to "" beside this source`,
			})
		}
	}
}

var hashMismatch = &rule.Rule{
	ID:          "ignition/hash-mismatch",
	Severity:    fault.Error,
	Summary:     "verification.hash does not match the contents",
	Explanation: `Ignition checks the hash at boot, against the contents after decompression.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/hostname", "contents": {
  "source": "data:,edge-1",
  "verification": {"hash": "sha256-ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"}}}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/hostname", "contents": {
  "source": "data:,a",
  "verification": {"hash": "sha256-ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"}}}]}}`,
	Check: configFaults(config.BadHash),
}
