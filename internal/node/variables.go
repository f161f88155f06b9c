package node

import "github.com/bootvet/bootvet/internal/program/systemd"

// UnitsThatLack returns how many units use a variable in a command and do not set it.
func (n *Node) UnitsThatLack(variable string) int {
	if n.lacking == nil {
		n.lacking = map[string]int{}
		for _, u := range n.Units() {
			for name := range unsetIn(u.Newest()) {
				n.lacking[name]++
			}
		}
	}
	return n.lacking[variable]
}

func unsetIn(u *systemd.Unit) map[string]bool {
	names := map[string]bool{}
	for _, c := range u.Commands {
		for _, r := range c.References {
			if r.Certainty == systemd.Unset {
				names[r.Name] = true
			}
		}
	}
	return names
}
