// Package network knows the files that set up a node's network, firewall and name resolution.
package network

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
		"hostname":            hostname(),
		"hosts":               hosts(),
		"ifcfg":               ifcfg(),
		"iptables":            iptables(),
		"keyfile":             keyfile(),
		"networkd":            networkd(),
		"networkmanager-conf": networkManagerConf(),
		"nftables":            nftables(),
		"nmstate":             nmstate(),
		"resolver":            resolver(),
		"wireguard":           wireGuard(),
	}
}
