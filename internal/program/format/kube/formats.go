// Package kube knows the files that Kubernetes reads on a node, apart from the kubelet's own
// configuration.
package kube

import (
	"embed"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

//go:embed keys/*.tsv
var tables embed.FS

//go:embed lists.tsv
var listsTable string

var lists = table.Lists{Table: listsTable}

// Formats returns the group's formats, by the names that the table of places gives them.
func Formats() map[string]check.Format {
	return map[string]check.Format{
		"cni":        cni(),
		"kubeconfig": kubeconfig(),
		"static-pod": staticPod(),
	}
}
