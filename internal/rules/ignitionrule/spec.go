package ignitionrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var unreadableSpec = &rule.Rule{
	ID:       "ignition/unsupported-spec",
	Severity: fault.Error,
	Summary:  "The target's Ignition does not read this spec",
	Explanation: `Fedora CoreOS reads only spec 3. RHCOS reads only spec 2 up to OpenShift 4.5, and only
spec 3 from 4.6. Flatcar reads both, from release 3227. A minor version newer than an OpenShift
release's boot image is a warning, since that image may have been updated. With a release of
Fedora CoreOS or Flatcar named, a spec that none of its images reads is an error.`,
	Bad: `--os fcos
-- node.ign --
{"ignition": {"version": "2.2.0"}}`,
	Good: `--os fcos
-- node.ign --
{"ignition": {"version": "3.4.0"}}`,
	Check: func(p *rule.Pass) {
		for _, n := range p.Nodes {
			// A running cluster keeps the boot image, and so the user data, of its install.
			if n.IsManaged() || n.Ignition.Object != nil && !p.Cluster.Install {
				continue
			}
			for _, c := range n.Config.Configs {
				if c.Spec != 0 {
					checkSpec(p, n, c)
				}
			}
		}
	},
}

func checkSpec(p *rule.Pass, n *node.Node, c *config.Config) {
	finding := fault.Fault{
		At:      c.Version.Span(),
		Outcome: fault.Fails,
		Effect:  `it stops with "unsupported config version", and the node stays in the emergency shell`,
	}
	reach := target.Reach{}
	switch t := n.Target; {
	case t.Known.OS && t.OS[0] == target.FCOS && c.Spec.Major() == 2:
		reach = t.OnOS(func(target.OS) bool { return true })
		finding.Hint = "write the config for spec 3, as butane does"
	case len(t.OSReleases) > 0 && c.Spec.Major() == 3 && !isExperimental(c):
		reach = onOlderIgnition(t, c.Spec)
		if reach.Extent != target.Nowhere {
			finding.Hint = olderSpecHint(t, c)
		}
	case t.Known.Release && t.OS[0] == target.RHCOS:
		reach = t.OnRelease(func(r target.Release) bool { return r.Facts().BootImage[0].Major() != c.Spec.Major() })
		if reach.Extent == target.Nowhere && !t.Newer.Release {
			reach = t.OnRelease(func(r target.Release) bool { return !slices.Contains(r.Facts().BootImage, c.Spec) })
			// The boot image may have been updated.
			finding.Doubt = fault.Unsure
		}
		finding.Hint = fmt.Sprintf("write the config for spec %s", t.Releases[0].Facts().Renders)
	}
	finding.Reach = &reach
	finding.Message = fmt.Sprintf("Ignition does not read spec %s%s", c.Spec, reach.Where)
	p.Report(finding)
}

// isExperimental reports whether a Butane source has a version whose spec changes with Butane's release.
func isExperimental(c *config.Config) bool {
	return c.Transpiled && strings.Contains(c.Version.Span().String(), "-experimental")
}

// onOlderIgnition returns where Ignition is from before a version of spec 3.
func onOlderIgnition(t *target.Set, spec target.Spec) target.Reach {
	since := spec.FirstIgnition()
	return t.OnComponent(target.Ignition, func(v target.Version) bool { return v < since })
}

// olderSpecHint names the newest spec that all the named releases read.
func olderSpecHint(t *target.Set, c *config.Config) string {
	const newerImage = "boot an image with Ignition %s or later"
	since := c.Spec.FirstIgnition()
	for spec := c.Spec - 1; spec.Major() == 3; spec-- {
		if onOlderIgnition(t, spec).Extent != target.Nowhere {
			continue
		}
		if c.Transpiled {
			return fmt.Sprintf("use a Butane version that writes spec %s or an older one, or "+newerImage, spec, since)
		}
		return fmt.Sprintf("write the config for spec %s, or "+newerImage, spec, since)
	}
	return fmt.Sprintf("write the config for spec 2, or "+newerImage, since)
}
