package inputrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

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

var kustomizationRefused = &rule.Rule{
	ID:       "input/kustomization-refused",
	Severity: fault.Error,
	Summary:  "A kustomization has an unknown key, or a value of the wrong type",
	Explanation: `kustomize refuses a key that it does not know, though it takes one in any letter case. A key
that is like none that it has may be of another version, so that is a warning. So is a bare file
name under patches, which kustomize took before version 5.`,
	Bad:   "-- kustomization.yaml --\nresouces: [args.yaml]\n-- args.yaml --" + argumentsConfig,
	Good:  "-- kustomization.yaml --\nresources: [args.yaml]\n-- args.yaml --" + argumentsConfig,
	Check: fileFaults(kustomize.Malformed),
}
