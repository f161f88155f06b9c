package noderule

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const metrics = "--os fcos\n" + wantedApp + podmanRun + "--privileged -v /run/zincati/public:/metrics quay.io/example/app\n"

var serviceNotAwaited = &rule.Rule{
	ID:       "node/service-not-awaited",
	Severity: fault.Warning,
	Summary:  "A unit uses a service or a mount, and does not wait for it",
	Explanation: `A client such as nmcli or firewall-cmd, a socket in /run and a folder on a network share each depend on another
unit, and systemd does not know that unless it is told. podman's socket is there only if podman.socket is enabled.`,
	Bad:  metrics,
	Good: metrics + "[Unit]\nAfter=zincati.service",
	Check: forJobs(func(p *rule.Pass, u unit, steps []step) {
		said := map[string]bool{}
		for _, s := range steps {
			if !s.IsSure() || s.Optional || s.Elsewhere || u.Partial || u.on.IsUser() {
				continue
			}
			needs := s.needs()
			s.checkServices(p, needs, said)
			if s.Followed || s.Has(shell.MakesFolder) || s.Name() == "umount" {
				continue
			}
			for _, name := range s.Paths() {
				needs = append(needs, need{path: name.Value, at: name.Span()})
			}
			for _, needed := range needs {
				s.checkMount(p, needed, said)
			}
		}
	}),
}

// checkServices looks at the services whose paths the step needs, or whose client it runs.
func (s step) checkServices(p *rule.Pass, needs []need, said map[string]bool) {
	check := func(service stock.Service, at source.Span) {
		if !said[service.Unit] {
			said[service.Unit] = true
			s.checkService(p, service, at)
		}
	}
	for _, needed := range needs {
		real := s.of.on.Real(needed.path)
		for _, service := range stock.Services() {
			if service.Paths != "" && isInAny(real, service.Paths) {
				check(service, needed.at)
			}
		}
	}
	for _, service := range stock.Services() {
		if service.Clients.Has(s.Name()) && s.Option("--offline", "--version") == nil {
			check(service, s.Argv[0].Span())
		}
	}
}

func (s step) checkService(p *rule.Pass, service stock.Service, at source.Span) {
	u, n, name := s.of, s.of.on, systemd.Name(service.Unit)
	if u.Name == name || u.mayWait || s.mayWaitOut() || !u.startsAtBoot() {
		return
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      at,
		Message: fmt.Sprintf("%s needs %s, and does not wait for it", chain(s.Step), name),
		Effect:  "it may come first, and fail",
		Hint:    fmt.Sprintf("add After=%s to [Unit]", name),
	}
	if service.Off {
		// A socket that is enabled is up before any ordinary service.
		isStarted := likelyBoot(n).Starts(name) || n.Item(name) != nil || n.Item(systemd.Name(name.Stem()+".service")) != nil
		if !isStarted && n.Complete && n.HasKnownOS() && !n.Walk().HandlesUnit(name) && !n.IsNamed(string(name)) && !n.Installs() {
			f.Message = fmt.Sprintf("%s needs the socket of %s, which nothing starts", chain(s.Step), name)
			f.Effect = s.failure("no such file or directory")
			f.Hint = fmt.Sprintf("add Requires=%s and After=%[1]s to [Unit]", name)
			u.report(p, f)
		}
		return
	}
	if !u.mayAwait(name) && !u.keepsTrying() {
		u.report(p, f)
	}
}

func (s step) checkMount(p *rule.Pass, needed need, said map[string]bool) {
	u, n := s.of, s.of.on
	for folder := range upwards(n.Real(needed.path)) {
		mount := n.MountUnit(folder)
		if mount == nil || said[folder] {
			continue
		}
		said[folder] = true
		boot := likelyBoot(n)
		isAutomatic := n.Unit(systemd.Name(mount.Name.Stem()+".automount")) != nil
		if isAutomatic || n.IsLoose() || mount.Newest().Partial || !boot.Starts(u.Name) || !boot.Starts(mount.Name) || s.mayWaitOut() {
			return
		}
		// What comes before the mount prepares its folder.
		if !u.awaitsUnit(mount.Name) && !boot.Awaits(mount.Name, u.Name) && !u.mayWait && !u.awaitsUnit("multi-user.target") {
			u.report(p, fault.Fault{
				Outcome: fault.Unintended,
				At:      needed.at,
				Message: fmt.Sprintf("%s uses %s, and does not wait for %s", chain(s.Step), say.Quote(needed.path), mount.Name),
				Effect:  "it may come first, and then fails or uses the empty folder below the mount",
				Hint:    "add RequiresMountsFor=" + say.Value(folder) + " to [Unit]",
			})
		}
		return
	}
}
