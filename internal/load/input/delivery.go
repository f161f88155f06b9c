package input

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Delivery is whether an object reaches its cluster.
type Delivery uint8

// The deliveries.
const (
	// Enforced is that of an object in no policy, too.
	Enforced Delivery = iota
	// Staged is in one of ZTP's policies, which inform until a ClusterGroupUpgrade enforces them.
	Staged
	// Informs is in a policy that only reports, or that is disabled.
	Informs
	// Unlisted is in a file that the kustomization beside it leaves out.
	Unlisted
	// Forbidden is deleted by a policy that is enforced.
	Forbidden
)

// Applies reports whether the cluster is to get the object.
func (d Delivery) Applies() bool { return d <= Staged }

const deployWave = "ran.openshift.io/ztp-deploy-wave"

// policyLevels returns the maps that say how an object's policy acts. Of those that have a key, the first decides.
func (o *Object) policyLevels() (levels []*source.Node, inner *Object) {
	for inner = o; inner.Wrapper != nil && inner.entry == nil; inner = inner.Wrapper {
	}
	if inner.entry == nil {
		return nil, nil
	}
	holder := inner.Wrapper
	switch holder.Kind {
	case "PolicyGenerator":
		policies := holder.Root.Get("policies").List()
		i := slices.IndexFunc(policies, func(p *source.Node) bool { return slices.Contains(p.Get("manifests").List(), inner.entry) })
		return []*source.Node{inner.entry, policies[max(i, 0)], holder.Root.Get("policyDefaults")}, inner
	case "PolicyGenTemplate":
		return []*source.Node{inner.entry, holder.Root.Get("spec")}, inner
	}
	levels = []*source.Node{inner.entry, holder.Root.Get("spec")}
	// A Policy's own word overrides that of its templates, but for InformOnly.
	if policy := holder.Wrapper; policy != nil && policy.Kind == "Policy" {
		place := 1
		if strings.EqualFold(holder.Root.Get("spec", "remediationAction").Str(), "informonly") {
			place = 2
		}
		levels = slices.Insert(levels, place, policy.Root.Get("spec"))
	}
	return levels, inner
}

func firstOf(levels []*source.Node, path ...string) *source.Node {
	for _, level := range levels {
		if value := level.Get(path...); value.IsSet() && (value.Value != "" || value.Unknown) {
			return value
		}
	}
	return nil
}

// Delivery returns what is done with the object. An action that a template has yet to give is taken to enforce.
func (o *Object) Delivery() Delivery {
	levels, inner := o.policyLevels()
	if o.File.Unused && levels == nil {
		return Unlisted
	}
	if levels == nil {
		return Enforced
	}
	action := strings.ToLower(cmp.Or(firstOf(levels, "remediationAction").Str(), "inform"))
	informs := action == "inform" || action == "informonly"
	isStaged := inner.Wrapper.Kind == "PolicyGenTemplate" || firstOf(levels, "policyAnnotations", deployWave) != nil
	for holder := inner.Wrapper; holder != nil; holder = holder.Wrapper {
		isStaged = isStaged || holder.Annotation(deployWave) != nil
	}
	switch {
	case firstOf(levels, "disabled").IsTrue(), informs && !isStaged:
		return Informs
	case strings.EqualFold(firstOf(levels, "complianceType").Str(), "mustnothave"):
		return Forbidden
	case informs:
		return Staged
	}
	return Enforced
}

// OutlivesPolicy reports whether the object stays on the cluster when its policy no longer has it.
func (o *Object) OutlivesPolicy() bool {
	levels, _ := o.policyLevels()
	return levels != nil && cmp.Or(firstOf(levels, "pruneObjectBehavior").Str(), "None") == "None"
}

// PlacementsOf returns the cluster's bindings that name a policy, each followed by the placement that it binds it to.
func (c *Cluster) PlacementsOf(policy *Object) []*Object {
	if c.placements == nil {
		c.placements = map[Identity][]*Object{}
		byName := map[Identity]*Object{}
		for _, o := range c.Objects {
			byName[Identity{Kind: o.Kind, Name: o.Name}] = o
		}
		named := func(n *source.Node) Identity { return Identity{Kind: n.Get("kind").Str(), Name: n.Get("name").Str()} }
		for _, o := range c.Objects {
			for _, subject := range o.Root.Get("subjects").List() {
				if placement := byName[named(o.Root.Get("placementRef"))]; placement != nil && o.Group == policyGroup {
					c.placements[named(subject)] = append(c.placements[named(subject)], o, placement)
				}
			}
		}
	}
	return c.placements[Identity{Kind: policy.Kind, Name: policy.Name}]
}

// With returns the cluster with other objects.
func (c *Cluster) With(objects []*Object) *Cluster {
	other := *c
	other.Objects = objects
	return &other
}
