package node

import (
	"fmt"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// FindUnit returns the unit that a user's name stands for, where a name without
// a suffix is a service. It fails if the nodes that have it differ in its commands.
func FindUnit(nodes []*Node, name string) (*Unit, error) {
	full := systemd.Name(name)
	if full.Type() == "" {
		full += ".service"
	}
	var found *Unit
	var owners []*Node
	differ := false
	for _, n := range nodes {
		if u := n.unitOfAnyManager(full); u != nil {
			owners = append(owners, n)
			if found == nil {
				found = u
			}
			differ = differ || !runAlike(found.Newest(), u.Newest())
		}
	}
	if differ {
		return nil, fmt.Errorf("%s differs between nodes: choose one of %s with --node", full, Names(owners))
	}
	if found == nil {
		return nil, noSuchUnit(nodes, full)
	}
	return found, nil
}

// unitOfAnyManager returns the system's unit of a name, or else that of the first user who has one.
func (n *Node) unitOfAnyManager(name systemd.Name) *Unit {
	for _, manager := range n.Managers() {
		u := manager.Unit(name)
		if u != nil && (u.Main.Path != "" || manager.Quadlet(name) == nil && slices.Contains(manager.Units(), u)) {
			return u
		}
	}
	return nil
}

func runAlike(a, b *systemd.Unit) bool {
	alike := func(x, y *systemd.Command) bool {
		return x.Line.Key == y.Line.Key && slices.Equal(x.Executed(), y.Executed())
	}
	return a.Refused() == b.Refused() && a.Masked == b.Masked && slices.EqualFunc(a.Commands, b.Commands, alike)
}

func noSuchUnit(nodes []*Node, name systemd.Name) error {
	var names []string
	for _, n := range Managers(nodes) {
		if service := n.Quadlet(name); service != nil && service.Refused {
			return fmt.Errorf("no service is generated from %s: bootvet check says why", service.Files[0].Path)
		} else if service != nil {
			return fmt.Errorf("%s comes from %s, of which a part is not in the input", name, service.Files[0].Path)
		}
		for _, u := range n.Units() {
			names = append(names, string(u.Name))
		}
	}
	if nearest, found := spelling.Nearest(string(name), slices.Values(names)); found {
		return fmt.Errorf("the input has no unit %s; %s", name, say.DidYouMean(nearest))
	}
	return fmt.Errorf("the input has no unit %s", name)
}
