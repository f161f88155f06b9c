package execrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
)

var containerSandbox = &rule.Rule{
	ID:       "exec/container-sandbox",
	Severity: fault.Warning,
	Summary:  "A service runs podman in a sandbox of systemd's",
	Explanation: `These directives confine podman itself, and not only the container. PrivateTmp= and its like give each
command a mount namespace of its own, so the mounts that podman makes for a container's root and network are
hidden from every other podman command, and from its cleanup. Others take away what podman needs to start a
container at all. docker is not affected, since its daemon does the work.`,
	Bad:  appService + "PrivateTmp=yes\nExecStart=/usr/bin/podman run --rm quay.io/example/app",
	Good: appService + "ExecStart=/usr/bin/podman run --rm quay.io/example/app",
	Check: func(p *rule.Pass) {
		for _, s := range unitpass.Services(p) {
			if slices.ContainsFunc(s.Calls, mountsInSandbox) && !isSet(s.Unit, "CONTAINER_HOST") {
				checkSandbox(p, s)
			}
		}
	},
}

func mountsInSandbox(c node.ContainerCall) bool {
	mounts := slices.Contains([]string{"run", "start", "restart", "pod start", "kube play", "cp"}, c.Verb)
	isRemote := c.Option("--remote", "--url", "--connection") != nil
	return c.Tool == container.Podman && !isRemote && !strings.Contains(c.Exec.Prefixes, "+") && mounts
}

func publishes(c node.ContainerCall) bool { return len(c.Ports()) > 0 }

func isSet(u *systemd.Unit, variable string) bool {
	_, certainty := u.Lookup(variable)
	return certainty == systemd.Set
}

// checkSandbox reports one directive of a unit, the worst.
func checkSandbox(p *rule.Pass, s unitpass.Service) {
	hint := "remove it, and confine the container with podman's own options, such as --read-only and --tmpfs"
	if s.Node.IsGenerated(s.Name) {
		hint = "remove it from [Service], and confine the container with keys of [Container], such as ReadOnly= and Tmpfs="
	}
	var hiding *systemd.Setting
	for i := range s.Settings {
		setting := &s.Settings[i]
		isOn, isBool := systemd.ParseBool(setting.Value.Value)
		if s.Get(setting.Key) != setting || isBool && !isOn || setting.Value.Value == "" || setting.Value.Unknown {
			continue
		}
		if lists.Get("open-settings").Has(setting.Key + "=" + setting.Value.Value) {
			continue
		}
		if loss := sandboxLoss(s, setting, isOn); loss != "" {
			p.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      setting.Line.KeyAt(),
				Message: setting.Key + "=" + say.Value(setting.Value.Value) + " holds for podman itself, which then cannot " + loss,
				Effect:  "the container does not start",
				Hint:    hint,
			})
			return
		}
		if hiding == nil && lists.Get("own-mounts").Has(setting.Key) {
			hiding = setting
		}
	}
	if hiding != nil {
		p.Report(fault.Fault{
			Outcome: fault.Unintended,
			At:      hiding.Line.KeyAt(),
			Message: hiding.Key + "= runs podman in a mount namespace of its own",
			Effect:  "other podman commands do not see the container's mounts or its network, so they and its cleanup may fail",
			Hint:    hint,
		})
	}
}

// sandboxLoss says what a directive keeps podman from doing, if that is something it cannot do without.
func sandboxLoss(s unitpass.Service, setting *systemd.Setting, isOn bool) string {
	_, isRootless := s.Node.RunsAs(s.Unit)
	switch key := setting.Key; {
	case key == "ProtectSystem" && setting.Value.Value == "strict" && s.Get("ReadWritePaths") == nil:
		return "write to its storage"
	case key == "RestrictNamespaces" && isOn:
		return "make the container's namespaces"
	case key == "ProtectControlGroups" && isOn && !isRootless:
		return "make the container's cgroup"
	case key == "PrivateNetwork" && isOn && s.Get("JoinsNamespaceOf") == nil && slices.ContainsFunc(s.Calls, publishes):
		return "publish a port of the host"
	case key == "DynamicUser" && isOn:
		return "find a home or subordinate IDs for its user"
	case lists.Get("no-new-privileges").Has(key) && isRootless:
		return "run newuidmap, as it must without root"
	}
	return ""
}
