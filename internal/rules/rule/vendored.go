package rule

import (
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// IsVendoredUnit reports whether the installer or the Machine Config Operator wrote a unit, and not the user.
func IsVendoredUnit(n *node.Node, name systemd.Name) bool {
	return n.IsBootstrap() || n.Image(n.LikelyOS()).OperatorUnit(string(name)).Possible() && n.HasOperatorConfigs()
}

// IsVendored is IsVendoredUnit for a file.
func (d Delivered) IsVendored() bool {
	n := d.On
	return n.IsBootstrap() || n.Image(n.LikelyOS()).OperatorFile(d.Path).Possible() && n.HasOperatorConfigs()
}
