package noderule

import (
	"cmp"
	"fmt"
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
