package noderule

import (
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const online = "network-online.target"

var networkNotWanted = &rule.Rule{
	ID:       "node/network-online-not-wanted",
	Severity: fault.Warning,
	Summary:  "A unit is after network-online.target, and nothing wants that target",
	Explanation: `After= only orders units that are started anyway. network-online.target is started only if some unit
wants it, and otherwise the unit does not wait for the network.`,
	Bad: `-- app.service --
[Unit]
After=network-online.target
[Service]
ExecStart=/usr/bin/curl https://example.com/ready
[Install]
WantedBy=multi-user.target`,
	Good: `-- app.service --
[Unit]
Wants=network-online.target
After=network-online.target
[Service]
ExecStart=/usr/bin/curl https://example.com/ready
[Install]
WantedBy=multi-user.target`,
	Check: forUnits(func(p *rule.Pass, u unit) {
		n := u.on
		after := u.List("After")
		i := indexOfName(after, online)
		// In OpenShift the kubelet wants it.
		if i < 0 || !n.Complete || n.Target.OpenShift || u.Partial || n.IsUser() || n.HasUnreadQuadlet() {
			return
		}
		// The boot does not follow a template that has no instance.
		if indexOfName(u.List("Wants"), online) >= 0 || indexOfName(u.List("Requires"), online) >= 0 {
			return
		}
		if boot := n.Boot(likelyPlatform(n)); boot.Starts(u.Name) && !boot.Starts(online) {
			u.report(p, fault.Fault{
				Outcome: fault.Unintended,
				At:      after[i].Span(),
				Message: "After=" + online + " does nothing, because no unit in the configs wants that target",
				Effect:  fmt.Sprintf("%s may start before the network is up", u.Name),
				Hint:    "add Wants=" + online,
			})
		}
	}),
}

var networkNotAwaited = &rule.Rule{
	ID:       "node/network-online-not-awaited",
	Severity: fault.Warning,
	Summary:  "A service wants network-online.target, and is not ordered after it",
	Explanation: `Wants= and Requires= start two units side by side. Only After= makes one wait for the other, so without
it the service runs before the network is up.`,
	Bad: `-- app.service --
[Unit]
Wants=network-online.target
[Service]
ExecStart=/usr/bin/curl https://example.com/ready
[Install]
WantedBy=multi-user.target`,
	Good: networkNotWanted.Good,
	Check: forUnits(func(p *rule.Pass, u unit) {
		n := u.on
		pulls := node.Pulls(u.Unit)
		i := indexOfName(pulls, online)
		if i < 0 || n.IsUser() || u.Partial || u.Name.Type() != "service" || u.mayRetry() || len(u.Problems) > 0 {
			return
		}
		// A unit that is not in the graph may itself wait for the network.
		unknown := func(other source.Word) bool {
			return other.Value == online || other.Value != "network.target" && !n.Delivers(systemd.Name(other.Value))
		}
		if slices.ContainsFunc(u.List("After"), unknown) {
			return
		}
		if u.startsBeside(online) {
			u.report(p, fault.Fault{
				Outcome: fault.Unintended,
				At:      pulls[i].Span(),
				Message: fmt.Sprintf("%s pulls in %s, but has no After= for it", u.Name, online),
				Effect:  "it starts without waiting for the network",
				Hint:    "add After=" + online,
			})
		}
	}),
}

const downloading = "\n" + wantedApp + "Type=oneshot\n" +
	"ExecStart=/usr/bin/curl -o /var/app.tar https://example.com/app.tar\n[Unit]\n"

var downloadsEarly = &rule.Rule{
	ID:       "node/download-before-network",
	Severity: fault.Warning,
	Summary:  "A service downloads once, and does not wait for the network",
	Explanation: `network.target says only that the network's manager has started. An address and DNS come with
network-online.target. podman pull downloads too, and so does podman run on a new node.`,
	Bad:  downloading + "After=network.target",
	Good: downloading + "Wants=network-online.target\nAfter=network-online.target",
	Check: func(p *rule.Pass) {
		for _, c := range commands(p) {
			if c.Command == c.of.Commands[0] && downloadsOnce(c.Command) {
				c.of.checkDownload(p, c.Path, "downloads", c.of.on.Boot(likelyPlatform(c.of.on)).Starts(c.of.Name))
			}
		}
		for _, c := range containerCalls(p) {
			if c.pullsOnce() && !c.Exec.IgnoresFailure() && !c.of.mayAwaitNetwork() {
				c.of.checkDownload(p, c.VerbWord(), "pulls "+say.Quote(c.Pulls().Value), c.of.startsAtBoot())
			}
		}
	},
}

func (u unit) checkDownload(p *rule.Pass, at source.Word, does string, startsAtBoot bool) {
	mayLoseLine := func(problem systemd.Problem) bool { return problem.Kind != systemd.Deprecated }
	// A user's manager has no such target to wait for.
	if !startsAtBoot || u.on.IsUser() || u.Partial || u.mayRetry() || slices.ContainsFunc(u.Problems, mayLoseLine) {
		return
	}
	// Another unit that it waits for may itself wait for the network.
	waitsForOther := slices.ContainsFunc(u.List("After"), func(w source.Word) bool { return w.Value != "network.target" })
	// Where it wants the target, the fault is the ordering.
	if waitsForOther || u.names("Wants", online) || u.names("Requires", online) || u.on.Boot(likelyPlatform(u.on)).Awaits(u.Name, online) {
		return
	}
	u.report(p, fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      at.Span(),
		Message: fmt.Sprintf("%s %s at boot, and does not wait for %s", u.Name, does, online),
		Effect:  "it fails if the network is not up yet",
		Hint:    "add Wants=" + online + " and After=" + online,
	})
}

// pullsOnce reports whether podman needs a registry as the unit starts. docker's daemon waits for the network itself.
func (c call) pullsOnce() bool {
	// A service that stays finds its image on every boot but the first, and podman tries a few times.
	isOnce := c.Verb == "pull" || c.of.ServiceType() == "oneshot"
	return c.Tool == container.Podman && isOnce && c.isAtStart() && !c.InScript && c.Option("--retry") == nil &&
		c.Pulls().Value != "" && !c.of.on.Target.OpenShift
}

// mayAwaitNetwork reports whether one of the unit's commands may be there to wait for the network.
func (u unit) mayAwaitNetwork() bool {
	return slices.ContainsFunc(u.Exec("ExecStartPre"), func(c *systemd.Command) bool {
		return lists.Get("waiters").Has(path.Base(c.Path.Value)) || u.on.Entry(c.Path.Value) != nil
	})
}

// failsOffline has the users' units that need the network as they start, and are not written to wait for it or try again.
var failsOffline = rule.Shared(func(p *rule.Pass) map[*systemd.Unit]bool {
	failing := map[*systemd.Unit]bool{}
	add := func(u unit) { failing[u.Unit] = !u.mayRetry() && !u.mayAwaitNetwork() && !u.on.IsGenerated(u.Name) }
	for _, c := range commands(p) {
		if c.of.on.IsUser() && downloadsOnce(c.Command) {
			add(c.of)
		}
	}
	for _, c := range containerCalls(p) {
		if c.of.on.IsUser() && c.pullsOnce() {
			add(c.of)
		}
	}
	return failing
})

// downloadsOnce reports whether a command fetches a URL of another host, and gives up if the network is down.
func downloadsOnce(c *systemd.Command) bool {
	tool := path.Base(c.Path.Value)
	if tool != "curl" && tool != "wget" || !strings.HasPrefix(c.Line.Key, "ExecStart") {
		return false
	}
	downloads := false
	for _, arg := range c.Executed() {
		if strings.HasPrefix(arg, "--") {
			option, value, _ := strings.Cut(arg, "=")
			if lists.Get("retry-options").Has(option) || lists.Get("socket-options").Has(option) {
				return false
			}
			arg = value
		}
		if scheme, _, isURL := strings.Cut(arg, "://"); isURL && lists.Get("network-schemes").HasFold(scheme) {
			if isLoopback(arg) {
				return false
			}
			downloads = true
		}
	}
	return downloads
}

func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := parsed.Hostname()
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || lists.Get("loopback-hosts").HasFold(host)
}
