package unitpass

import (
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// Service is a unit that gives podman or docker commands on one node, as the newest systemd that is left loads it.
type Service struct {
	*systemd.Unit
	Node  *node.Node
	Calls []node.ContainerCall
}

// Services returns each of them once for every node. The installer's own, on the bootstrap machine, are left out.
func Services(p *rule.Pass) []Service { return services(p) }

var services = rule.Shared(func(p *rule.Pass) (all []Service) {
	for _, n := range node.Managers(p.Nodes) {
		if n.IsBootstrap() {
			continue
		}
		for _, u := range n.Units() {
			loaded := u.Newest()
			if loaded.Masked || loaded.Refused() {
				continue
			}
			if calls := n.ContainerCalls(loaded); len(calls) > 0 {
				all = append(all, Service{loaded, n, calls})
			}
		}
	}
	return all
})
