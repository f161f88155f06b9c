// Package containers knows the files of container runtimes, and of the image and storage libraries
// that they share.
package containers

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
		"containerd":       containerd(),
		"containerd-hosts": containerdHosts(),
		"containers-conf":  containersConf(),
		"crio":             crio(),
		"docker-daemon":    dockerDaemon(),
		"oci-hook":         ociHook(),
		"podman-network":   podmanNetwork(),
		"pull-secret":      pullSecret(),
		"quadlet":          quadletFormat(),
		"registries":       registries(),
		"signature-policy": signaturePolicy(),
		"signature-stores": signatureStores(),
		"storage-conf":     storageConf(),
		"storage-drop-in":  storageDropIn(),
	}
}
