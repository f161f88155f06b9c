package noderule

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/container"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/imageref"
)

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
