package noderule

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const (
	webService = "\n-- web.service --\n[Install]\nWantedBy=multi-user.target\n[Service]\n"
	podmanRun  = "ExecStart=/usr/bin/podman run --rm "
	webOn8080  = webService + podmanRun + "-p 8080:80 quay.io/example/web\n" + wantedApp + podmanRun
)

var portConflict = &rule.Rule{
	ID:       "node/port-conflict",
	Severity: fault.Warning,
	Summary:  "Two containers or pods publish the same port of the host",
	Explanation: `Whichever starts second fails with "address already in use", and which one that is may change from boot
to boot. Ports differ by their protocol and by the host's address.`,
	Bad:  webOn8080 + "-p 8080:3000 quay.io/example/app",
	Good: webOn8080 + "-p 8081:3000 quay.io/example/app",
	Check: forMachines(func(p *rule.Pass, _ *node.Node, calls []call) {
		var all []published
		for _, c := range calls {
			if !c.isAtStart() || c.isJob() {
				continue
			}
			for _, port := range c.Ports() {
				all = append(all, published{port, c})
			}
		}
		slices.SortStableFunc(all, func(a, b published) int { return a.Host.First - b.Host.First })
		for i, port := range all {
			// A port with more rivals than this has had its finding.
			const rivals = 32
			for _, other := range all[max(0, i-rivals):i] {
				if port.Overlaps(other.Port) && port.checkRival(p, other) {
					break
				}
			}
		}
	}),
}

type published struct {
	container.Port
	by call
}

func (port published) checkRival(p *rule.Pass, other published) bool {
	u, rival := port.by.of, other.by.of
	f := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      port.Word.Span(),
		Message: fmt.Sprintf("%s publishes port %d/%s of the host, and so does %s",
			port.by.title(), port.Host.First, port.Protocol, other.by.title()),
		Effect: `whichever starts second fails with "address already in use"`,
		Hint:   "give one of them another port of the host",
	}
	name := port.by.Name().Value
	switch {
	case port.by.Command == other.by.Command && port.Container != other.Container && port.Address == other.Address:
		f.Message = fmt.Sprintf("port %d/%s of the host is published twice", port.Host.First, port.Protocol)
		f.Effect = `the container fails with "address already in use"`
	case u.Unit == rival.Unit && (!port.by.Composed || port.by.Command == other.by.Command), name != "" && name == other.by.Name().Value:
		return false
	case u.mayExclude(rival), (!u.startsAtBoot() || !rival.startsAtBoot()) && !u.isTiedTo(p, rival):
		return false
	case u.Unit == rival.Unit && u.on.IsLoose():
		f.Doubt = fault.Unlikely
	default:
		f.Doubt = u.doubtOfMeeting(p, rival)
	}
	u.report(p, f)
	return true
}
