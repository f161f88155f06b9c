package noderule

import (
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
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
network-online.target.`,
	Bad:  downloading + "After=network.target",
	Good: downloading + "Wants=network-online.target\nAfter=network-online.target",
	Check: func(p *rule.Pass) {
		for _, c := range commands(p) {
			u := c.of
			n := c.of.on
			if n.IsUser() {
				// Its manager has no such target to wait for.
				continue
			}
			if !downloadsOnce(c.Command) || u.Partial || u.mayRetry() || len(u.Problems) > 0 || c.Command != u.Commands[0] {
				continue
			}
			// Another unit that it waits for may itself wait for the network.
			waitsForOther := slices.ContainsFunc(u.List("After"), func(w source.Word) bool { return w.Value != "network.target" })
			// Where it wants the target, the fault is the ordering.
			if waitsForOther || u.names("Wants", online) || u.names("Requires", online) {
				continue
			}
			if boot := n.Boot(likelyPlatform(n)); boot.Starts(u.Name) && !boot.Awaits(u.Name, online) {
				u.report(p, fault.Fault{
					Outcome: fault.Fails,
					Doubt:   fault.Unsure,
					At:      c.Path.Span(),
					Message: fmt.Sprintf("%s downloads at boot, and does not wait for %s", u.Name, online),
					Effect:  "it fails if the network is not up yet",
					Hint:    "add Wants=" + online + " and After=" + online,
				})
			}
		}
	},
}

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
