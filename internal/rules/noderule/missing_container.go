package noderule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
)

var missingContainer = &rule.Rule{
	ID:       "node/missing-container",
	Severity: fault.Warning,
	Summary:  "A command names a container, pod, network or local image that nothing makes",
	Explanation: `The name is a near miss of one that a unit makes, or the input is complete and no command in it can make
one of that name. podman and docker make a volume when it is first used, but none of these.`,
	Bad:  networkService + "--network backnd quay.io/example/app\n" + afterNetwork,
	Good: appOnBackend + afterNetwork,
	Check: forManagers(func(p *rule.Pass, n *node.Node, calls []call) {
		known := inventoryOf(n, calls)
		for _, c := range calls {
			if c.Nested || c.Exec.IgnoresFailure() || !c.Last || c.of.mayWait {
				continue
			}
			for _, object := range c.Needs() {
				if known.made[c.keyOf(object)] == nil && container.IsPlain(object.Word) {
					known.checkMissing(p, c, object)
				}
			}
		}
	}),
}

// inventory is what the calls of one node make.
type inventory struct {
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

func inventoryOf(n *node.Node, calls []call) inventory {
	s := inventory{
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
func (s inventory) nearest(wanted objectKey) (string, bool) {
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
	return s.names[group].Nearest(wanted.name, func(meant string) bool { return !spelling.DifferInNumber(meant, wanted.name) })
}

func (s inventory) checkMissing(p *rule.Pass, c call, object container.Object) {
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
func (s inventory) hasUnfollowed(n *node.Node, verb shell.Verb, object string) bool {
	for effect := range n.Effects().Matching(verb, object) {
		if !s.followed[effect.By] || verb == shell.RunsContainer && !shell.Has(effect.Tool, shell.Container) {
			return true
		}
	}
	return false
}
