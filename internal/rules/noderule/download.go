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
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const downloading = "\n" + wantedApp + "Type=oneshot\n" +
	"ExecStart=/usr/bin/curl -o /var/app.tar https://example.com/app.tar\n[Unit]\n"

var downloadsEarly = &rule.Rule{
	ID:       "node/download-before-network",
	Severity: fault.Warning,
	Summary:  "A service downloads once, and does not wait for the network",
	Explanation: `network.target says only that the network's manager has started. An address and DNS come with
network-online.target. rpm-ostree install, git clone and podman pull download too, and so does podman run on a new node.`,
	Bad:  downloading + "After=network.target",
	Good: downloading + "Wants=network-online.target\nAfter=network-online.target",
	Check: forJobs(func(p *rule.Pass, u unit, steps []step) {
		// Where it wants the target, the fault is the ordering. A user's manager has no such target to wait for.
		if u.on.IsUser() || u.Partial || u.mayName("Wants", online) || u.mayName("Requires", online) || u.mayName("After", online) {
			return
		}
		s, at, does := firstDownload(steps)
		mayLoseLine := func(problem systemd.Problem) bool { return problem.Kind != systemd.Deprecated }
		if does == "" || slices.ContainsFunc(u.Problems, mayLoseLine) || !u.startsAtBoot() || u.mayAwait(online) {
			return
		}
		u.report(p, fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      at.Span(),
			Message: fmt.Sprintf("%s %s at boot, and does not wait for %s", chain(s.Step), does, online),
			Effect:  "it fails if the network is not up yet",
			Hint:    "add Wants=" + online + " and After=" + online,
		})
	}),
}

// firstDownload returns the first step that needs the network, unless the unit is written to wait for it or try again.
func firstDownload(steps []step) (first step, at source.Word, does string) {
	if steps[0].of.mayRetry() {
		return first, at, ""
	}
	for _, s := range steps {
		if !s.AtStart() || s.Optional {
			continue
		}
		if at, does = s.download(); does != "" {
			if s.mayWaitOut() {
				break
			}
			return s, at, does
		}
	}
	return first, at, ""
}

// download says how a step needs another host, or is "".
func (s step) download() (at source.Word, does string) {
	if s.Has(shell.NeedsNetwork) && !slices.ContainsFunc(s.Argv[1:], isLocalFile) || s.fetchesOnce() {
		return s.Argv[0], "downloads"
	}
	// docker's daemon waits for the network itself.
	c := container.Parse(s.Argv)
	if c == nil || c.Tool != container.Podman || c.Pulls().Value == "" || c.Option("--retry") != nil || s.of.on.Target.OpenShift {
		return at, ""
	}
	// A service that stays finds its image on every boot but the first, and podman tries a few times.
	if c.Verb != "pull" && s.of.ServiceType() != "oneshot" {
		return at, ""
	}
	return c.VerbWord(), "pulls " + say.Quote(c.Pulls().Value)
}

// isLocalFile reports whether an argument of a package manager is a file, or an image in one.
func isLocalFile(argument source.Word) bool {
	return path.IsAbs(argument.Value) && lists.Get("package-endings").Has(path.Ext(argument.Value)) ||
		strings.Contains(argument.Value, ":/") && !strings.Contains(argument.Value, "://")
}

// failsOffline has the users' units that need the network as they start, and are not written to wait for it or try again.
var failsOffline = rule.Shared(func(p *rule.Pass) map[*systemd.Unit]bool {
	failing := map[*systemd.Unit]bool{}
	for _, steps := range jobs(p) {
		if u := steps[0].of; u.on.IsUser() && !u.on.IsGenerated(u.Name) {
			_, _, does := firstDownload(steps)
			failing[u.Unit] = does != ""
		}
	}
	return failing
})

// fetchesOnce reports whether a step fetches a URL of another host, and gives up if the network is down.
func (s step) fetchesOnce() bool {
	if s.Name() != "curl" && s.Name() != "wget" {
		return false
	}
	downloads := false
	for _, word := range s.Argv[1:] {
		arg := word.Value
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

var downloadNotExecutable = &rule.Rule{
	ID:          "node/download-not-executable",
	Severity:    fault.Warning,
	Summary:     "A downloaded file is run, and nothing gives it an exec bit",
	Explanation: `curl and wget save a new file with mode 0644, whatever it is.`,
	Bad:         fetchedTool + "ExecStart=/usr/local/bin/tool",
	Good:        fetchedTool + "ExecStart=/usr/bin/chmod +x /usr/local/bin/tool\nExecStart=/usr/local/bin/tool",
	Check: forSteps(func(p *rule.Pass, s step) {
		program, n := s.Argv[0], s.of.on
		if program.Unknown || !path.IsAbs(program.Value) || s.Optional || s.of.isThere(program.Value) {
			return
		}
		sources := n.Walk().SourcesOf(program.Value, s.Step)
		isOther := func(maker *node.Step) bool { return !maker.Has(shell.Downloads) }
		if len(sources.Makers) == 0 || len(sources.Others) > 0 || sources.Unseen || slices.ContainsFunc(sources.Makers, isOther) {
			return
		}
		if !n.ChangesMode(program.Value) && !n.ChangesMode(n.Real(program.Value)) {
			s.of.report(p, fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      program.Span(),
				Message: fmt.Sprintf("%s is saved by %s, and nothing makes it executable",
					say.Quote(program.Value), chain(sources.Makers[0])),
				Effect: s.failure("Permission denied"),
				Hint:   "run chmod +x on it after the download",
			})
		}
	}),
}

const fetchedTool = oneshotApp + "Restart=on-failure\nExecStart=/usr/bin/curl -fo /usr/local/bin/tool https://example.com/tool\n"
