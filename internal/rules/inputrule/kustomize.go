package inputrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const argumentsConfig = `
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-worker-args
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  kernelArguments: [nosmt]`

var missingResource = &rule.Rule{
	ID:       "input/missing-resource",
	Severity: fault.Error,
	Summary:  "A kustomization names a path that kustomize cannot use",
	Explanation: `A resource, base, component or patch does not exist, or is a folder without a
kustomization. The rest of the cluster is still checked. A remote base is never fetched, and
is listed in the summary instead. A script may write the path before the build, so this is an
error only where the file is there with another ending or letter case. It is an info where
Git ignores the path, a template of it lies beside it, or a build file names it.`,
	Bad:   "-- kustomization.yaml --\nresources: [args.yml]\n-- args.yaml --" + argumentsConfig,
	Good:  "-- kustomization.yaml --\nresources: [args.yaml]\n-- args.yaml --" + argumentsConfig,
	Check: fileFaults(kustomize.Missing),
}

var baseLoop = &rule.Rule{
	ID:          "input/base-loop",
	Severity:    fault.Error,
	Summary:     "The bases of a kustomization form a loop",
	Explanation: `A kustomization pulls in one that pulls it in again. bootvet checks what lies on the loop once.`,
	Bad: `-- prod/kustomization.yaml --
resources: [../base]
-- base/kustomization.yaml --
resources: [../prod]`,
	Good: `-- prod/kustomization.yaml --
resources: [../base]
-- base/kustomization.yaml --
resources: []`,
	Check: fileFaults(kustomize.Loop),
}

var patchFails = &rule.Rule{
	ID:       "input/patch-fails",
	Severity: fault.Error,
	Summary:  "A patch of a kustomization cannot be applied",
	Explanation: `A merge patch names no object that the kustomization has, or a JSON patch a path that its
target lacks. Nothing is reported where a remote base or a plugin may supply what is missing.`,
	Bad: `-- kustomization.yaml --
resources: [args.yaml]
patches:
  - target: {kind: MachineConfig}
    patch: '[{"op": "add", "path": "/spec/extensions/-", "value": "usbguard"}]'
-- args.yaml --` + argumentsConfig,
	Good: `-- kustomization.yaml --
resources: [args.yaml]
patches:
  - target: {kind: MachineConfig}
    patch: '[{"op": "add", "path": "/spec/extensions", "value": ["usbguard"]}]'
-- args.yaml --` + argumentsConfig,
	Check: fileFaults(kustomize.BadPatch),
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
