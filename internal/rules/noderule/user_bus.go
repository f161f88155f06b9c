package noderule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var noUserBus = &rule.Rule{
	ID:       "node/no-user-bus",
	Severity: fault.Warning,
	Summary:  "A system service calls systemctl --user, which cannot find that user's systemd",
	Explanation: `systemctl --user finds the user's systemd through XDG_RUNTIME_DIR, which a login sets. A system service does not get
it, with User= or with sudo.`,
	Bad:  coreApp + "ExecStart=/usr/bin/systemctl --user start podman.socket",
	Good: oneshotApp + "ExecStart=/usr/bin/systemctl --user --machine core@.host start podman.socket",
	Check: forSteps(func(p *rule.Pass, s step) {
		if s.Name() != "systemctl" || s.of.on.IsUser() || s.Optional || !s.Job.Whole || s.of.Get("PAMName") != nil {
			return
		}
		option := s.Option("--user")
		if option == nil || s.Option("-M", "--machine", "--root") != nil || s.of.Open {
			return
		}
		// su and runuser may open a session.
		isSet := func(variable string) bool { return s.Assigned(variable) || s.of.Variables[variable].Value != "" }
		mayLogIn := s.follows(opensShellOfOther) || s.User.Value != "" && len(s.Wrappers) == 0
		if mayLogIn || isSet("XDG_RUNTIME_DIR") || isSet("DBUS_SESSION_BUS_ADDRESS") {
			return
		}
		s.of.report(p, fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      option.Word.Span(),
			Message: chain(s.Step) + " is given --user, and has no XDG_RUNTIME_DIR to find that user's systemd by",
			Effect:  s.failure("Failed to connect to bus"),
			Hint:    "run it as root with --user --machine NAME@.host, or set XDG_RUNTIME_DIR=/run/user/UID",
		})
	}),
}
