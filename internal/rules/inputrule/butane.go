package inputrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var butaneRefused = &rule.Rule{
	ID:       "input/butane-refused",
	Severity: fault.Error,
	Summary:  "Butane refuses a source",
	Explanation: `The source has a version that Butane lacks, a value of the wrong type, a repeated key,
two contents for one file, or a field that its variant forbids. The openshift variant forbids
what the Machine Config Operator cannot change, such as directories, links and users other than core.`,
	Bad: `-- node.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/hostname
      contents: edge-1`,
	Good: `-- node.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/hostname
      contents:
        inline: edge-1`,
	Check: butaneFaults(butane.Refused),
}

var butaneUnusedKey = &rule.Rule{
	ID:       "input/butane-unused-key",
	Severity: fault.Warning,
	Summary:  "Butane ignores a key",
	Explanation: `Without --strict, Butane only warns of a key that it does not know, and leaves out all
that is under it. The usual causes are wrong indentation, Ignition's camelCase, and a key
of a later version.`,
	Bad: `-- node.bu --
variant: fcos
version: 1.5.0
storage:
  disks:
    - device: /dev/vdb
      wipeTable: true`,
	Good: `-- node.bu --
variant: fcos
version: 1.5.0
storage:
  disks:
    - device: /dev/vdb
      wipe_table: true`,
	Check: butaneFaults(butane.UnusedKey),
}

var localOutside = &rule.Rule{
	ID:       "input/local-outside",
	Severity: fault.Error,
	Summary:  "A local path of a Butane source leaves the files directory",
	Explanation: `Butane reads local files only below its --files-dir, and refuses a path that climbs out
of it. bootvet does not read the file either.`,
	Bad: `-- edge/node.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/motd
      contents:
        local: ../motd
-- motd --
Welcome`,
	Good: `--files-dir .
-- edge/node.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/motd
      contents:
        local: motd
-- motd --
Welcome`,
	Check: butaneFaults(butane.Outside),
}

var localMissing = &rule.Rule{
	ID:       "input/local-missing",
	Severity: fault.Warning,
	Summary:  "A local file of a Butane source is not there",
	Explanation: `A build may make the file or keep it out of Git, so its absence alone is a gap and no finding.
It is a warning where another file has nearly its name, and an error with --files-dir or --complete.
Where the generated file is in the input, that is checked in its place, and this is only an info.`,
	Bad: `-- node.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/motd
      contents:
        local: mtod
-- motd --
Welcome`,
	Good: `-- node.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/motd
      contents:
        local: motd
-- motd --
Welcome`,
	Check: func(p *rule.Pass) {
		for _, s := range p.Cluster.Sources {
			for _, f := range s.Faults {
				if (f.Code == butane.Absent || f.Code == butane.Unreadable) && !s.IsGap(f) {
					p.Report(weighMissing(s, f))
				}
			}
		}
	},
}

// weighMissing adds what the rest of the input shows to the fault of a local file.
func weighMissing(s *input.Source, f fault.Fault) fault.Fault {
	unexplained := f.Code == butane.Absent && f.Meant == ""
	switch {
	case s.FilesKnown:
		f.Doubt = fault.Sure
		if unexplained {
			f.Hint = "correct the path, or have the build write the file; keep a secret out of Git"
		}
	case unexplained && s.HasFreshCopy():
		f.Outcome = fault.Harmless
		f.Effect = "its copy in " + s.Generated.Text.File + " was checked instead"
	}
	return f
}

var staleGenerated = &rule.Rule{
	ID:       "input/stale-generated",
	Severity: fault.Warning,
	Summary:  "A generated file no longer matches its Butane source",
	Explanation: `Nodes get the generated file, so an edit to the source does nothing until Butane runs again,
and an edit to the generated file is lost when it does. The two are compared with their payloads
decoded, so another release of Butane makes no difference.`,
	Bad: `-- node.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/hostname
      contents:
        inline: edge-2
-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/hostname", "contents": {"source": "data:,edge-1"}}]}}`,
	Good: `-- node.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/hostname
      contents:
        inline: edge-2
-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/hostname", "contents": {"source": "data:,edge-2"}}]}}`,
	Check: func(p *rule.Pass) {
		for _, s := range p.Cluster.Sources {
			if s.Stale == "" {
				continue
			}
			p.Report(fault.Fault{
				At:      s.Generated.Text.Line(1).Slice(0, len(butane.Header)),
				Outcome: fault.Unintended,
				Message: "this generated file is stale: it differs from its Butane source " + s.File.Text.File + " in " + s.Stale,
				Effect:  "nodes get this file, and not what the source says",
				Hint:    "run butane again; if this file was edited by hand, move the edit into the source first",
			})
		}
	},
}

const hostnameFile = `
storage:
  files:
    - path: /etc/hostname
      contents:
        inline: edge-1`

var butaneExtraDocument = &rule.Rule{
	ID:       "input/butane-extra-document",
	Severity: fault.Warning,
	Summary:  "A Butane source has a second YAML document",
	Explanation: `Butane reads a file up to the first --- that follows some content. Even with --strict it
says nothing of the rest, and the node gets none of it.`,
	Bad:   "-- node.bu --\nvariant: fcos\nversion: 1.5.0\n---" + hostnameFile,
	Good:  "-- node.bu --\nvariant: fcos\nversion: 1.5.0" + hostnameFile,
	Check: butaneFaults(butane.ExtraDocument),
}
