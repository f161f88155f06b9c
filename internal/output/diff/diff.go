// Package diff compares two versions of an input: what changes on each node,
// and what the Machine Config Operator will do about it.
package diff

import "github.com/bootvet/bootvet/internal/program/mco"

// Report is the result of a comparison.
type Report struct {
	// Pools are sorted by cluster, and include those that do not change.
	Pools []Pool `json:"pools"`
	// NotCompared are the changes whose effect is not known, and Unread has their files.
	NotCompared []NotCompared `json:"notCompared,omitempty"`
	Unread      []string      `json:"unread,omitempty"`
}

// NotCompared is a change that may reach nodes, and whose effect is not known.
type NotCompared struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

// Pool is a MachineConfigPool, the machine of one Ignition config, or the nodes that a Tuned picks.
type Pool struct {
	// Cluster is the cluster's folder below the two roots.
	Cluster string `json:"cluster"`
	// Within is the policy, file or Helm values in that folder which the pool's objects come from, if it has several.
	Within string     `json:"within,omitempty"`
	Name   string     `json:"name"`
	Action mco.Action `json:"action"`
	// Release is the OpenShift release that the action is for.
	Release string   `json:"release,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Changes has the most disruptive first.
	Changes []Change `json:"changes"`
}

// Change is one thing that differs.
type Change struct {
	Kind   Kind       `json:"kind"`
	Name   string     `json:"name"`
	Status Status     `json:"status"`
	Action mco.Action `json:"action"`
	// Reason says why it leads to the action, where that is not the default.
	Reason string `json:"reason,omitempty"`
	// File and Line are where it is written: in the new input, or in the old if it was removed.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Diff is the hunks of a unified diff of the decoded content.
	Diff string `json:"diff,omitempty"`
}

// Status is how a thing differs.
type Status string

// The statuses. What is rewritten is the same on the node, but not to the operator.
const (
	Added     Status = "added"
	Removed   Status = "removed"
	Changed   Status = "changed"
	Rewritten Status = "rewritten"
	Invalid   Status = "invalid"
)

// Worst returns the most disruptive action of any pool.
func (r *Report) Worst() (worst mco.Action) {
	for _, pool := range r.Pools {
		worst = max(worst, pool.Action)
	}
	return worst
}
