package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/format/updates"
	"github.com/bootvet/bootvet/internal/program/tool"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

const onceOnline = oneshotApp + "[Unit]\nConditionFirstBoot=yes\nWants=network-online.target\nAfter=network-online.target\n[Service]\n"

// keepsImage reports whether a step runs on the image that the tables describe.
func (s step) keepsImage(p *rule.Pass) bool {
	n := s.of.on
	if n.IsLoose() || n.DoubtOfOS() == fault.Unlikely || !n.Image(n.LikelyOS()).OSTree() {
		return false
	}
	// A rebase later in the same unit takes effect only after a reboot.
	return !slices.ContainsFunc(stepsRunning(p, "rpm-ostree rebase", "bootc switch"), func(other toolStep) bool {
		return other.Job != s.Job && onSameMachine(n)(other) && (len(other.of.conditions(false)) == 0 || len(s.of.conditions(false)) > 0)
	})
}

var packageRequest = &rule.Rule{
	ID:       "node/package-request",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "rpm-ostree is to install a package that the image has, or to remove one that it lacks",
	Explanation: `Either ends the whole command, so the other packages in it are not changed. --allow-inactive lets install
name what the image has, and --idempotent does not. Unless a release is named, Fedora CoreOS is taken to be the
newest that bootvet knows. A node that moves to another image is left alone.`,
	Bad:  onceOnline + "ExecStart=/usr/bin/rpm-ostree install --reboot jq tmux",
	Good: onceOnline + "ExecStart=/usr/bin/rpm-ostree install --reboot --allow-inactive jq tmux",
	Check: func(p *rule.Pass) {
		for _, s := range stepsRunning(p, "rpm-ostree install", "rpm-ostree override remove") {
			// A test before it may well ask whether the package is there.
			if s.Conditional && !s.Retried && s.follows(queriesPackages) || !s.keepsImage(p) {
				continue
			}
			image := s.of.on.Image(s.of.on.LikelyOS()).Current()
			for _, name := range s.call.Operands {
				switch {
				case !tool.IsPlain(name):
				case s.call.Path != "rpm-ostree install":
					s.checkRemoved(p, image, name)
				case s.call.Lacks("--allow-inactive") && image.Package(name.Value) == stock.Present:
					p.Report(fault.Fault{
						Outcome: fault.Fails,
						Doubt:   fault.Unsure,
						At:      name.Span(),
						Message: fmt.Sprintf("%s has the package %s already", image.OS, say.Quote(name.Value)),
						Effect:  s.failure("is already provided by"),
						Hint:    "remove it from the list, or add --allow-inactive",
					})
				}
			}
		}
	},
}

func queriesPackages(s *node.Step) bool { return lists.Get("package-queries").Has(s.Name()) }

func (s toolStep) checkRemoved(p *rule.Pass, image stock.Image, name source.Word) {
	// rpm-ostree also takes a file, and a name with its version.
	if image.Package(name.Value).Possible() || strings.ContainsAny(name.Value, "/.(") {
		return
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      name.Span(),
		Message: fmt.Sprintf("%s has no package %s to remove", image.OS, say.Quote(name.Value)),
		Effect:  s.failure("Package not found"),
		Hint:    "remove it from the list",
	}
	if meant, isNear := spelling.Nearest(name.Value, image.Packages()); isNear {
		f.Hint = say.Correct(name.Value, meant)
	} else if s.of.on.Image(image.OS).Package(name.Value).Possible() {
		f.Message = fmt.Sprintf("%s no longer has the package %s", image.OS, say.Quote(name.Value))
	} else if image.Package(name.Value) != stock.Absent {
		f.Doubt = fault.Unlikely
	}
	p.Report(f)
}

const (
	zincati  = "zincati.service"
	newImage = "ostree-unverified-registry:quay.io/example/os:stable"
)

var updateDriver = &rule.Rule{
	ID:       "node/update-driver",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "rpm-ostree is to change the release while Zincati drives updates",
	Explanation: `Once Zincati has started, rpm-ostree refuses rebase, upgrade and deploy unless it is given --bypass-driver.
Nothing is reported if the configs mask, disable or stop Zincati, turn its updates off, or order the unit before it.
Zincati's unit comes after multi-user.target, and yet first-boot units of that target have met the refusal.`,
	Bad:  onceOnline + "Type=exec\nExecStart=/usr/bin/rpm-ostree rebase --reboot " + newImage,
	Good: onceOnline + "Type=exec\nExecStart=/usr/bin/rpm-ostree rebase --reboot --bypass-driver " + newImage,
	Check: func(p *rule.Pass) {
		for _, s := range stepsRunning(p, "rpm-ostree rebase", "rpm-ostree upgrade", "rpm-ostree update", "rpm-ostree deploy") {
			n := s.of.on
			if !s.call.Lacks("--bypass-driver", "--register-driver") || n.LikelyOS() != target.FCOS || n.Target.OpenShift ||
				!s.keepsImage(p) || s.of.names("Before", zincati) || s.of.names("Conflicts", zincati) || mayStopZincati(p, n.System()) {
				continue
			}
			f := fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      s.call.Last.Span(),
				Message: s.call.Path + " is refused once Zincati has started, and nothing here keeps Zincati from that",
				Effect:  s.failure("Updates and deployments are driven by Zincati"),
				Hint:    "add --bypass-driver, or mask " + zincati,
			}
			if !n.Complete {
				f.Doubt = fault.Unlikely
			}
			p.Report(f)
		}
	},
}

func mayStopZincati(p *rule.Pass, n *node.Node) bool {
	item := n.Item(zincati)
	if enabled := item.Get("enabled"); item.Get("mask").IsTrue() || enabled != nil && !enabled.IsTrue() {
		return true
	}
	isZincati := func(word source.Word) bool { return word.Unknown || word.Value == zincati || word.Value == "zincati" }
	stops := func(s toolStep) bool { return onSameMachine(n)(s) && slices.ContainsFunc(s.call.Operands, isZincati) }
	turnsOff := func(fragment *config.Entry) bool { return updates.MayTurnOffZincati(fragment.Text) }
	return n.Unit(zincati) != nil || n.Entry(config.UnitFolder+"/"+zincati) != nil ||
		slices.ContainsFunc(n.Folder(zincatiFolder), turnsOff) ||
		slices.ContainsFunc(stepsRunning(p, "systemctl stop", "systemctl disable", "systemctl mask"), stops)
}

const zincatiFolder = "/etc/zincati/config.d"

const transacting = "[Unit]\nWants=network-online.target\nAfter=network-online.target\n[Install]\nWantedBy=multi-user.target\n" +
	"[Service]\nType=oneshot\nExecStart=/usr/bin/rpm-ostree install -A --idempotent "

const twoTransactions = "--os fcos\n-- a.service --\n" + transacting + "tmux\n-- b.service --\n" + transacting + "htop"

var concurrentTransactions = &rule.Rule{
	ID:       "node/concurrent-transactions",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "Two units run rpm-ostree at the same time",
	Explanation: `rpm-ostree does one thing at a time, and refuses a second and does not wait. Both units start at the first
boot, neither is ordered after the other, and neither tries again.`,
	Bad:  twoTransactions,
	Good: twoTransactions + "\n[Unit]\nAfter=a.service",
	Check: func(p *rule.Pass) {
		earlier := map[*node.Node][]toolStep{}
		for _, s := range transactions(p) {
			others := earlier[s.of.on]
			if len(others) == mostRivals || slices.ContainsFunc(others, func(other toolStep) bool { return other.Job == s.Job }) {
				continue
			}
			earlier[s.of.on] = append(others, s)
			isRival := func(other toolStep) bool { return !s.of.awaitsEnd(other.of) && !other.of.awaitsEnd(s.of) }
			i := slices.IndexFunc(others, isRival)
			if i < 0 || s.mayTryAgain() && others[i].mayTryAgain() {
				continue
			}
			p.Report(fault.Fault{
				Outcome: fault.Fails,
				Doubt:   fault.Unsure,
				At:      s.Argv[0].Span(),
				Message: fmt.Sprintf("%s and %s both run rpm-ostree at boot, in no order", others[i].of.Name, s.of.Name),
				Effect:  `the later one fails with "Transaction in progress"`,
				Hint:    fmt.Sprintf("add After=%s, where that has Type=oneshot, or do both in one unit", others[i].of.Name),
			})
		}
	},
}

// mostRivals is how many units of a node are compared with each other.
const mostRivals = 50

// transactions returns the steps that change the deployment as soon as the first boot starts their unit.
func transactions(p *rule.Pass) []toolStep {
	changes := stepsRunning(p, "rpm-ostree install", "rpm-ostree uninstall", "rpm-ostree rebase", "rpm-ostree upgrade",
		"rpm-ostree override remove", "rpm-ostree override replace", "rpm-ostree kargs", "rpm-ostree initramfs")
	return slices.DeleteFunc(changes, func(s toolStep) bool {
		onlyShows := len(s.call.Options) == 0 && len(s.call.Operands) == 0 && s.call.Whole
		return onlyShows || !s.AtStart() || s.of.mayWait || !s.of.startsAtBoot() || s.isLocked()
	})
}

func (s toolStep) isLocked() bool {
	return slices.ContainsFunc(s.Wrappers, func(wrapper source.Word) bool { return path.Base(wrapper.Value) == "flock" })
}

func (s toolStep) mayTryAgain() bool { return s.of.mayRetry() || s.mayWaitOut() }

// awaitsEnd reports whether a unit starts only after another's commands have ended.
func (u unit) awaitsEnd(other unit) bool {
	return u.awaits(other) && (other.Value("Type") == "oneshot" || other.Get("ExecStartPre") != nil)
}

var packageManager = &rule.Rule{
	ID:       "node/read-only-packages",
	Severity: fault.Warning,
	Needs:    rule.NeedsConfig,
	Summary:  "dnf, yum or rpm is to install on an OS whose /usr is read-only",
	Explanation: `On Fedora CoreOS and RHCOS, packages come from rpm-ostree or with the image. dnf and rpm cannot write to /usr
or to the package database, unless /usr has been unlocked or they are given another root.`,
	Bad:  onceOnline + "ExecStart=/usr/bin/dnf install -y tmux",
	Good: onceOnline + "ExecStart=/usr/bin/rpm-ostree install --reboot tmux",
	Check: forSteps(func(p *rule.Pass, s step) {
		if !s.installsInPlace() || s.Conditional || s.of.on.Unlocks() || !s.keepsImage(p) || s.of.on.Program(s.Argv[0].Value) != nil {
			return
		}
		p.Report(fault.Fault{
			Outcome: fault.Fails,
			Doubt:   fault.Unsure,
			At:      s.Argv[0].Span(),
			Message: fmt.Sprintf("%s cannot install on %s, whose /usr is read-only", s.Name(), s.of.on.LikelyOS()),
			Effect:  "the packages are not installed",
			Hint:    "write rpm-ostree install",
		})
	}),
}

func (s step) installsInPlace() bool {
	if name := s.Name(); name != "dnf" && name != "yum" && name != "rpm" {
		return false
	}
	_, operands := s.Arguments()
	installs := len(operands) > 0 && lists.Get("installing-verbs").Has(operands[0].Value)
	if s.Name() == "rpm" {
		installs = s.Option("-i", "--install", "-U", "--upgrade") != nil && s.Option("-q", "--query") == nil
	}
	return installs && s.Option("--transient", "--installroot", "--root", "--downloadonly", "--test") == nil
}
