package unitpass

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Service is a unit that gives podman or docker commands on one node, as the newest systemd that is left loads it.
type Service struct {
	*systemd.Unit
	Node  *node.Node
	Calls []node.ContainerCall
}

// Services returns each of them once for every node. The installer's own, on the bootstrap machine, are left out.
func Services(p *rule.Pass) []Service { return services(p).all }

// ServiceLimits returns a fault for each machine whose later units were left out of Services.
func ServiceLimits(p *rule.Pass) []fault.Fault { return services(p).limits }

// mostRepeats bounds the calls that a machine makes again, as many units run one script or Compose file.
const mostRepeats = 20_000

type serviceList struct {
	all    []Service
	limits []fault.Fault
}

var services = rule.Shared(func(p *rule.Pass) (list serviceList) {
	for _, n := range p.Nodes {
		if !n.IsBootstrap() {
			list.add(n)
		}
	}
	return list
})

func (list *serviceList) add(machine *node.Node) {
	seen, repeats := map[source.Span]bool{}, 0
	for _, n := range machine.Managers() {
		for _, u := range n.Units() {
			loaded := u.Newest()
			if loaded.Masked || loaded.Refused() {
				continue
			}
			calls := n.ContainerCalls(loaded)
			for _, c := range calls {
				if !c.Composed && c.File == "" {
					continue
				}
				at := c.Program.Span()
				if seen[at] {
					repeats++
				}
				seen[at] = true
				if repeats > mostRepeats {
					f := config.Limit(at, fmt.Sprintf("units repeat container commands past the limit of %d", mostRepeats))
					f.Effect = "the containers of " + string(u.Name) + " and of the node's later units were not checked"
					list.limits = append(list.limits, f)
					return
				}
			}
			if len(calls) > 0 {
				list.all = append(list.all, Service{loaded, n, calls})
			}
		}
	}
}
