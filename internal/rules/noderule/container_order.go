package noderule

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/imageref"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	networkService = "\n-- net.service --\n[Install]\nWantedBy=multi-user.target\n[Service]\nType=oneshot\nRemainAfterExit=yes\n" +
		"ExecStart=/usr/bin/podman network create --ignore backend\n" + wantedApp + podmanRun
	appOnBackend = networkService + "--network backend quay.io/example/app\n"
	afterNetwork = "[Unit]\nRequires=net.service\nAfter=net.service"
)

var containerOrder = &rule.Rule{
	ID:       "node/container-order",
	Severity: fault.Warning,
	Summary:  "A unit uses a container, pod, network or local image, and does not wait for the unit that makes it",
	Explanation: `systemd knows nothing of what a command needs. Without After=, the two units start side by side, and on
a new node the one that comes too early fails. A Quadlet gets the ordering by naming the other's file, as in
Network=backend.network, and not the name that comes of it.`,
	Bad:  appOnBackend,
	Good: appOnBackend + afterNetwork,
	Check: forManagers(func(p *rule.Pass, _ *node.Node, calls []call) {
		made := madeBy(calls)
		for _, c := range calls {
			if !c.isAtStart() || c.Exec.IgnoresFailure() || !c.Last || c.of.Partial || c.of.mayWait || c.stops() {
				continue
			}
			for _, object := range c.Needs() {
				switch makers := made[c.keyOf(object)]; {
				case !container.IsPlain(object.Word):
				case len(makers) > 0:
					c.checkOrder(p, object, makers)
				default:
					c.checkGeneratedName(p, object)
				}
			}
		}
	}),
}

type objectKey struct {
	tool container.Tool
	kind container.Kind
	// user is the account whose storage has it, if that is not the manager's own. docker has one for all.
	user, name string
}

func (c call) keyOf(o container.Object) objectKey {
	key := objectKey{tool: c.Tool, kind: o.Kind, name: o.Key()}
	if user := c.of.Value("User"); c.Tool == container.Podman && user != "root" && user != "0" {
		key.user = user
	}
	return key
}

func (k objectKey) named(name string) objectKey {
	k.name = name
	return k
}

func (c call) stops() bool {
	return strings.HasSuffix(c.Verb, "stop") || strings.HasSuffix(c.Verb, "kill")
}

func madeBy(calls []call) map[objectKey][]call {
	made := map[objectKey][]call{}
	for _, c := range calls {
		for _, object := range c.Makes() {
			made[c.keyOf(object)] = append(made[c.keyOf(object)], c)
		}
	}
	return made
}

func (c call) checkOrder(p *rule.Pass, object container.Object, makers []call) {
	u, maker := c.of, makers[0].of
	isReady := func(other call) bool {
		return other.of.Name == u.Name || other.of.Name.IsTemplate() || u.awaits(other.of)
	}
	// Of a name that more commands make than this, one may well come first.
	const mostMakers = 32
	if len(makers) > mostMakers || slices.ContainsFunc(makers, isReady) {
		return
	}
	f := fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      object.Span(),
		Message: fmt.Sprintf("%s needs the %s %s, and does not wait for %s, which makes it",
			u.Name, object.Kind, say.Quote(object.Value), maker.Name),
		Effect: "on a new node it may start first, and fail",
		Hint:   fmt.Sprintf("add Wants=%s and After=%[1]s to [Unit]", maker.Name),
	}
	f.Hint = cmp.Or(c.hintAtFile(object.Kind, makers[0]), f.Hint)
	if maker.awaits(u) {
		f.Hint = fmt.Sprintf("order it after %s, and not before", maker.Name)
	}
	// A build outlasts the five quick starts that systemd allows.
	waitsItOut := u.mayRetry() && (object.Kind != container.Image || u.Get("RestartSec") != nil)
	if !u.startsAtBoot() && !firesAtOnce(p)[subject{u.on, string(u.Name)}] || waitsItOut && u.on.IsWanted(maker.Name) {
		f.Doubt = fault.Unlikely
	}
	u.report(p, f)
}

// hintAtFile is for a Quadlet that needs what another makes. It is empty for any other two.
func (c call) hintAtFile(kind container.Kind, maker call) string {
	key := map[container.Kind]string{container.Network: "Network", container.Pod: "Pod", container.Image: "Image"}[kind]
	if key == "" || !c.isQuadlets() || !maker.isQuadlets() {
		return ""
	}
	return "write " + key + "=" + path.Base(c.of.on.Quadlet(maker.of.Name).Files[0].Path) + ", which brings the ordering with it"
}

// quadletPrefix is what Quadlet puts before the name of what it is not given one for.
const quadletPrefix = "systemd-"

// checkGeneratedName is for a network whose name shows that a Quadlet makes it, where that file is not in the input.
func (c call) checkGeneratedName(p *rule.Pass, object container.Object) {
	u := c.of
	stem, isGenerated := strings.CutPrefix(object.Value, quadletPrefix)
	if !isGenerated || object.Kind != container.Network || !c.isQuadlets() || u.on.Complete || !u.startsAtBoot() {
		return
	}
	// Any service that it waits for may lead to the network's.
	isOwn := func(other source.Word) bool {
		return other.Span().File() != "" && systemd.Name(other.Value).Type() != "target"
	}
	if slices.ContainsFunc(u.List("After"), isOwn) {
		return
	}
	u.report(p, fault.Fault{
		Outcome: fault.Fails,
		Doubt:   fault.Unsure,
		At:      object.Span(),
		Message: fmt.Sprintf("%s is the name that Quadlet gives to %s.network, and %s neither starts nor waits for that",
			say.Quote(object.Value), say.Value(stem), u.Name),
		Effect: "on a new node it may start first, and fail",
		Hint:   "write Network=" + say.Value(stem) + ".network, which brings the ordering with it",
	})
}

var missingContainer = &rule.Rule{
	ID:       "node/missing-container",
	Severity: fault.Warning,
	Summary:  "A command names a container, pod, network or local image that nothing makes",
	Explanation: `The name is a near miss of one that a unit makes, or the input is complete and no command in it can make
one of that name. podman and docker make a volume when it is first used, but none of these.`,
	Bad:  networkService + "--network backnd quay.io/example/app\n" + afterNetwork,
	Good: appOnBackend + afterNetwork,
	Check: forManagers(func(p *rule.Pass, n *node.Node, calls []call) {
		stock := stockOf(n, calls)
		for _, c := range calls {
			if c.Nested || c.Exec.IgnoresFailure() || !c.Last || c.of.mayWait {
				continue
			}
			for _, object := range c.Needs() {
				if stock.made[c.keyOf(object)] == nil && container.IsPlain(object.Word) {
					stock.checkMissing(p, c, object)
				}
			}
		}
	}),
}

// containerStock is what the calls of one node make.
type containerStock struct {
	made map[objectKey][]call
	// names has, under a key with no name, those of a kind. unnamed is set if there may be more.
	names   map[objectKey]*spelling.Index
	unnamed map[container.Kind]bool
	// followed has the units and scripts whose calls are known.
	followed      map[string]bool
	hasContainers bool
	// mayRunOthers reports whether something whose calls are not known may run a container.
	mayRunOthers func() bool
}

func stockOf(n *node.Node, calls []call) containerStock {
	s := containerStock{
		made: madeBy(calls), names: map[objectKey]*spelling.Index{}, unnamed: map[container.Kind]bool{}, followed: map[string]bool{},
	}
	for _, c := range calls {
		s.followed[string(c.of.Name)], s.followed[c.File] = true, true
		s.hasContainers = s.hasContainers || c.Creates()
		for _, kind := range [...]container.Kind{container.Container, container.Pod, container.Network, container.Image} {
			s.unnamed[kind] = s.unnamed[kind] || c.MakesUnnamed(kind)
		}
	}
	if len(n.Folder("/etc/containers/networks"))+len(n.Folder("/etc/cni/net.d")) > 0 {
		s.unnamed[container.Network] = true
	}
	s.mayRunOthers = sync.OnceValue(func() bool { return s.hasUnfollowed(n, shell.RunsContainer, node.Anything) })
	return s
}

// nearest returns the name of a tool's and a kind that was likely meant.
func (s containerStock) nearest(wanted objectKey) (string, bool) {
	for _, name := range [...]string{quadletPrefix + wanted.name, strings.TrimPrefix(wanted.name, quadletPrefix)} {
		if s.made[wanted.named(name)] != nil {
			return name, true
		}
	}
	if wanted.kind == container.Image {
		// Its name is like that of the same image in another version.
		return "", false
	}
	group := wanted.named("")
	if s.names[group] == nil {
		var names []string
		for key := range s.made {
			if key.named("") == group {
				names = append(names, key.name)
			}
		}
		s.names[group] = spelling.NewIndex(slices.Values(names))
	}
	return s.names[group].Nearest(wanted.name, func(meant string) bool { return !node.DifferInNumber(meant, wanted.name) })
}

func (s containerStock) checkMissing(p *rule.Pass, c call, object container.Object) {
	n := c.of.on
	f := fault.Fault{
		Outcome: c.Exec.FailureOutcome(),
		Doubt:   fault.Unsure,
		At:      object.Span(),
		Message: fmt.Sprintf("nothing makes the %s %s", object.Kind, say.Quote(object.Value)),
		Effect:  fmt.Sprintf("%s %s fails, since there is no such %s", c.Tool, c.Verb, object.Kind),
		Hint:    "make it in a unit that this one waits for, or correct the name",
	}
	meant, isNear := s.nearest(c.keyOf(object))
	switch {
	case isNear:
		f.Hint = cmp.Or(c.hintAtFile(object.Kind, s.made[c.keyOf(object).named(meant)][0]), say.DidYouMean(meant))
	case !n.Complete || n.HasUnreadQuadlet() || !n.IsWanted(c.of.Name):
		return
	case s.unnamed[object.Kind] || n.Installs() || s.mayRunOthers():
		return
	case object.Kind == container.Container && !s.hasContainers:
		// Whatever starts the node's containers is not among its configs.
		return
	case object.Kind == container.Image:
		// It is often loaded by hand.
		f.Doubt = fault.Unlikely
	}
	if !s.hasUnfollowed(n, shell.Names, object.Value) {
		c.of.report(p, f)
	}
}

// hasUnfollowed reports whether a unit or a file whose calls are not known may do something.
func (s containerStock) hasUnfollowed(n *node.Node, verb shell.Verb, object string) bool {
	for effect := range n.Effects().Matching(verb, object) {
		if !s.followed[effect.By] || verb == shell.RunsContainer && !shell.Has(effect.Tool, shell.Container) {
			return true
		}
	}
	return false
}

var containerNamesake = &rule.Rule{
	ID:       "node/container-namesake",
	Severity: fault.Warning,
	Summary:  "Two services run containers of one name",
	Explanation: `A name belongs to one container. The second service fails with "name is already in use" or, with --replace,
which Quadlet always gives, removes the first one's container. Loose units may be alternatives, so for them it is a
warning only if one names the other, a third pulls in both, or one is plainly a copy that kept the other's name.`,
	Bad:  webService + podmanRun + "--name web quay.io/example/web\n" + wantedApp + podmanRun + "--name web quay.io/example/app",
	Good: webService + podmanRun + "--name web quay.io/example/web\n" + wantedApp + podmanRun + "--name app quay.io/example/app",
	Check: forManagers(func(p *rule.Pass, _ *node.Node, calls []call) {
		first := map[objectKey]call{}
		for _, c := range calls {
			name := c.Name()
			isLasting := c.Verb == "run" && !c.isJob() || c.Verb == "pod create" && c.isQuadlets()
			if !isLasting || !container.IsPlain(name) || !c.isAtStart() {
				continue
			}
			key := c.keyOf(c.Makes()[0])
			if other, found := first[key]; found {
				c.checkNamesake(p, other, key.kind)
			} else {
				first[key] = c
			}
		}
	}),
}

func (c call) checkNamesake(p *rule.Pass, other call, kind container.Kind) {
	if other.of.Name == c.of.Name || c.of.mayExclude(other.of) {
		return
	}
	doubt := c.of.doubtOfMeeting(p, other.of)
	if other.borrowsName(c) {
		c, other = other, c
	}
	if c.borrowsName(other) {
		doubt = fault.Unsure
	}
	if doubt == fault.Unlikely && (!c.of.startsAtBoot() || !other.of.startsAtBoot()) {
		return
	}
	c.of.report(p, fault.Fault{
		Outcome: fault.Fails,
		Doubt:   doubt,
		At:      c.Name().Span(),
		Message: fmt.Sprintf("%s names its %s %s, and so does %s", c.of.Name, kind, say.Quote(c.Name().Value), other.of.Name),
		Effect:  "only one of the two can run",
		Hint:    "give one of them another name",
	})
}

// borrowsName reports whether a unit looks like a copy of another that kept its container's name:
// that is the other unit's own, and this one runs something else under a name that is no variant of it.
func (c call) borrowsName(owner call) bool {
	name := spelling.Fold(c.Name().Value)
	repository := func(c call) string { return path.Base(imageref.Parse(c.Image().Value).Path) }
	return name == spelling.Fold(owner.of.Name.Stem()) && !strings.Contains(spelling.Fold(c.of.Name.Stem()), name) &&
		container.IsPlain(c.Image()) && container.IsPlain(owner.Image()) && repository(c) != repository(owner)
}
