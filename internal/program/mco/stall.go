package mco

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Obstacle is what keeps a pool that is not degraded from updating.
type Obstacle uint8

// The obstacles.
const (
	Paused Obstacle = iota
	// Unavailable nodes, which are cordoned or not ready, use up maxUnavailable.
	Unavailable
	// NotBack is a node that left for an update, and is not ready.
	NotBack
)

// Stall is a running pool that has a config to roll out, and does not.
type Stall struct {
	Pool     *Pool
	Obstacle Obstacle
	At       source.Span
	// Config is the one that it waits to reach.
	Config string
	Nodes  []string
}

// IsRunning reports whether the input has the pool as a running cluster does.
func (p *Pool) IsRunning() bool { return running(p.Object) != nil }

// IsDegraded reports whether a running cluster says so of the pool.
func (p *Pool) IsDegraded() bool { return len(degradedConditions(running(p.Object))) > 0 }

// Wanted returns the rendered config that the pool names as its own, or "".
func (p *Pool) Wanted() string {
	if p.Object == nil {
		return ""
	}
	return p.Object.Root.Get("spec", "configuration", "name").Str()
}

// Pending returns the rendered config that a running pool has yet to reach, or "".
func (p *Pool) Pending() string {
	if !p.IsRunning() {
		return ""
	}
	if reached := p.Object.Root.Get("status", "configuration", "name").Str(); reached == "" || reached == p.Wanted() {
		return ""
	}
	return p.Wanted()
}

// Stalls returns what holds the pools of a running cluster back.
func Stalls(c *input.Cluster, pools []*Pool) (all []Stall) {
	var nodes map[*Pool][]*input.Object
	for _, pool := range pools {
		stall := Stall{Pool: pool, Config: pool.Pending()}
		switch {
		case stall.Config == "":
		case pool.IsPaused():
			stall.At = pool.Object.Root.Nearest("spec", "paused")
			all = append(all, stall)
		case !pool.IsDegraded():
			if nodes == nil {
				nodes = nodesByPool(c, pools)
			}
			all = append(all, stall.byNodes(nodes[pool])...)
		}
	}
	return all
}

func (s Stall) byNodes(nodes []*input.Object) (all []Stall) {
	unavailable, away := s, s
	unavailable.Obstacle, away.Obstacle = Unavailable, NotBack
	for _, node := range nodes {
		notReady := cmp.Or(condition(node, "Ready", "False"), condition(node, "Ready", "Unknown")).Get("status")
		isUpdating := node.Annotation(input.MCOGroup+"/currentConfig").Str() != node.Annotation(input.MCOGroup+"/desiredConfig").Str()
		switch cordoned := node.Root.Get("spec", "unschedulable"); {
		case isUpdating && notReady != nil:
			away.add(node, notReady)
		case isUpdating:
		case notReady != nil:
			unavailable.add(node, notReady)
		case cordoned.IsTrue():
			unavailable.add(node, cordoned)
		}
	}
	if len(away.Nodes) > 0 {
		all = append(all, away)
	}
	if len(unavailable.Nodes) >= s.Pool.maxUnavailable(len(nodes)) {
		all = append(all, unavailable)
	}
	return all
}

func (s *Stall) add(node *input.Object, at *source.Node) {
	s.At, s.Nodes = s.At.Or(at.Span()), append(s.Nodes, node.Name)
}

// maxUnavailable returns how many of so many nodes the pool takes out of service at once.
func (p *Pool) maxUnavailable(nodes int) int {
	number, isShare := strings.CutSuffix(cmp.Or(p.Object.Root.Get("spec", "maxUnavailable"), text("1")).Value, "%")
	most, _ := strconv.Atoi(number)
	if isShare {
		most = most * nodes / 100
	}
	return max(most, 1)
}
