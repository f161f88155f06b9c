package node

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/shell"
)

// Load reads all that is at the paths as one cluster, and returns its machines, or else its loose units.
// It fails if a file does not parse, since the answer would silently lack it.
func Load(ctx context.Context, paths []string, scope *input.Scope, options input.Options) ([]*Node, error) {
	nodes, _, err := LoadClusters(ctx, paths, scope, options)
	if err == nil && len(nodes) == 0 {
		return nil, NoneIn(paths)
	}
	return nodes, err
}

// NoneIn is the error for paths that describe no machine.
func NoneIn(paths []string) error {
	return errors.New("there is no Ignition config or MachineConfig in " + strings.Join(paths, ", "))
}

// LoadClusters is Load for a caller that needs more than machines: there may be none, and it returns what was read too.
func LoadClusters(ctx context.Context, paths []string, scope *input.Scope, options input.Options) ([]*Node, []*input.Cluster, error) {
	groups, err := scope.Find(ctx, options.FS, paths)
	if err != nil {
		return nil, nil, err
	}
	options.NodesOnly, options.Loose = true, true
	job, err := scope.Joined(groups, options)
	if err != nil {
		return nil, nil, err
	}
	var nodes, loose []*Node
	scripts := new(shell.Cache)
	clusters := job.Clusters()
	for _, cluster := range clusters {
		if err := cluster.Err(); err != nil {
			return nil, nil, err
		}
		if len(cluster.Loose) > 0 {
			loose = append(loose, All(cluster, nil, scripts)...)
		} else {
			nodes = append(nodes, All(cluster, mco.Pools(cluster), scripts)...)
		}
		// Building the nodes may have met a limit.
		if err := cluster.Err(); err != nil {
			return nil, nil, err
		}
	}
	if len(nodes) == 0 {
		nodes = loose
	}
	return nodes, clusters, nil
}

// Named returns the nodes that a user's name stands for: a pool's or a
// MachineConfig's, or an Ignition file's with or without its folder. An empty name stands for all.
func Named(nodes []*Node, name string) ([]*Node, error) {
	if name == "" {
		return nodes, nil
	}
	for _, matches := range []func(*Node) bool{
		func(n *Node) bool { return n.Name == name },
		func(n *Node) bool { return strings.HasSuffix("/"+n.Name, "/"+name) },
		func(n *Node) bool {
			return strings.HasSuffix("/"+strings.TrimSuffix(n.Name, path.Ext(n.Name)), "/"+strings.TrimSuffix(name, ".ign"))
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return !matches(n) }); len(found) > 0 {
			return found, nil
		}
	}
	return nil, fmt.Errorf("there is no node %q: the input has %s", name, Names(nodes))
}

// Names lists the nodes for a message.
func Names(nodes []*Node) string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.Name
	}
	return strings.Join(names, ", ")
}
