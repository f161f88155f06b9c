package inputrule

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// forButane returns a check that words each problem of one kind, in every Butane source.
func forButane(kind butane.ProblemKind, word func(*input.Source, butane.Problem) fault.Fault) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, s := range p.Cluster.Sources {
			for _, problem := range s.Problems {
				if problem.Kind != kind {
					continue
				}
				finding := word(s, problem)
				finding.At, finding.Cause, finding.Fix = problem.At, problem.Field.Value.Span(), problem.Fix
				finding.Hint = cmp.Or(problem.Instead, finding.Hint)
				p.Report(finding)
			}
		}
	}
}

const butaneStops = "Butane refuses the source, and writes nothing"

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
	Check: forButane(butane.Refused, func(_ *input.Source, problem butane.Problem) fault.Fault {
		if problem.Subject != "" {
			problem.Reason = say.Quote(problem.Subject) + " " + problem.Reason
		}
		return fault.Fault{Outcome: fault.Fails, Message: problem.Reason, Effect: butaneStops}
	}),
}

var butaneUnusedKey = &rule.Rule{
	ID:       "input/butane-unused-key",
	Severity: fault.Warning,
	Summary:  "Butane ignores a key",
	Explanation: `Without --strict, Butane only warns of a key that it does not know, and leaves out all
that is under it. The usual causes are a slip of indentation, Ignition's camelCase, and a key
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
	Check: forButane(butane.UnusedKey, func(_ *input.Source, problem butane.Problem) fault.Fault {
		finding := fault.Fault{Outcome: fault.Unintended,
			Message: fmt.Sprintf("unused key %s %s", say.Quote(problem.Subject), problem.Reason),
			Effect:  "Butane ignores it and all that is under it, or with --strict fails"}
		// Such a key is there to hold anchors.
		if strings.HasPrefix(problem.Subject, "x-") || strings.IndexAny(problem.Subject, "._") == 0 {
			finding.Outcome = fault.Harmless
		}
		return finding
	}),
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
	Check: forButane(butane.Outside, func(_ *input.Source, problem butane.Problem) fault.Fault {
		return fault.Fault{Outcome: fault.Fails, Effect: butaneStops,
			Message: fmt.Sprintf("the local path %s traverses outside the files directory", say.Quote(problem.Subject)),
			Hint:    "give a --files-dir that holds the file, and write the path from there"}
	}),
}

var localMissing = &rule.Rule{
	ID:       "input/local-missing",
	Severity: fault.Warning,
	Summary:  "A local file of a Butane source is not there",
	Explanation: `bootvet looks in --files-dir and beside the source, and nowhere else. A build may make the
file or keep it elsewhere, so this is an error only with --files-dir or --complete. Where the
generated file is in the input, that is checked in its place, and this is only an info.`,
	Bad: `-- node.bu --
variant: fcos
version: 1.5.0
storage:
  files:
    - path: /etc/motd
      contents:
        local: motd`,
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
	Check: forButane(butane.Absent, func(s *input.Source, problem butane.Problem) fault.Fault {
		finding := fault.Fault{Outcome: fault.Unintended,
			Message: fmt.Sprintf("the local file %s %s", say.Quote(problem.Subject), problem.Reason),
			Effect:  "its content was not checked, and Butane fails if it is missing",
			Hint:    "add the file, or give --files-dir as you do to butane"}
		switch {
		case s.FilesKnown:
			finding.Outcome, finding.Hint = fault.Fails, "add the file, or correct the path"
		case s.Generated != nil && s.Stale == "" && problem.Instead == "":
			finding.Outcome, finding.Effect = fault.Harmless, "its copy in "+s.Generated.Text.File+" was checked instead"
		}
		return finding
	}),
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
			if s.Stale != "" {
				p.Report(fault.Fault{Outcome: fault.Unintended, At: s.Generated.Text.Line(1).Slice(0, len(butane.Header)),
					Message: fmt.Sprintf("this generated file is stale: it differs from its Butane source %s in %s", s.File.Text.File, s.Stale),
					Effect:  "nodes get this file, and not what the source says",
					Hint:    "run butane again; if this file was edited by hand, move the edit into the source first"})
			}
		}
	},
}
