package mco

import (
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/program/tuned"
)

// ForTuned returns the pool as the Node Tuning Operator sees it.
func (p *Pool) ForTuned() tuned.Pool {
	nodes := label.OneOf("node-role.kubernetes.io/"+p.Name, "")
	if p.Object != nil && p.Object.Root.Get("spec", "nodeSelector") != nil {
		nodes = label.ParseSelector(p.Object.Root.Get("spec", "nodeSelector"))
	}
	return tuned.Pool{Name: p.Name, Configs: p.selector, Nodes: nodes}
}
