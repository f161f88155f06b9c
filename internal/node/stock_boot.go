package node

import (
	"path"
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// stockBoots has the graph of each image with no configs on top. Most nodes of a fleet start from a copy of it.
var stockBoots sync.Map

// stockBoot returns the graph of an image's own units, as the node's configs leave them.
func (n *Node) stockBoot(image stock.Image) *Boot {
	s := n.started()
	if n.IsUser() {
		return newBoot(s.aliases)
	}
	if plain := plainBoot(image); !n.changesStock(plain) {
		return plain.copyFor(s.aliases)
	}
	b := newBoot(s.aliases)
	for _, unit := range image.Wired() {
		b.addStock(unit, n.Item(systemd.Name(unit.Name)).Get("enabled"), n.Entry(config.UnitFolder+"/"+unit.Name) != nil)
	}
	return b
}

func plainBoot(image stock.Image) *Boot {
	if b, found := stockBoots.Load(image); found {
		return b.(*Boot)
	}
	b := newBoot(map[systemd.Name]systemd.Name{defaultTarget: usualTarget})
	for _, unit := range image.Wired() {
		b.addStock(unit, nil, false)
	}
	stockBoots.Store(image, b)
	return b
}

// changesStock reports whether the configs enable, disable, replace or rename a unit of the plain graph.
func (n *Node) changesStock(plain *Boot) bool {
	s := n.started()
	for alias, own := range s.aliases {
		if own != plain.aliases[alias] && (plain.find(alias) != nil || alias == defaultTarget) {
			return true
		}
	}
	for name, item := range s.items {
		if item.Get("enabled") != nil && plain.find(name) != nil {
			return true
		}
	}
	return slices.ContainsFunc(n.Folder(config.UnitFolder), func(entry *config.Entry) bool {
		return plain.find(systemd.Name(path.Base(entry.Path))) != nil
	})
}

// copyFor returns a plain graph that can be added to. It shares the index of names, and the edges until it adds to them.
func (b *Boot) copyFor(aliases map[systemd.Name]systemd.Name) *Boot {
	own := newBoot(aliases)
	own.stockIDs = b.ids
	own.jobs = make([]*job, len(b.jobs), len(b.jobs)+jobsAtOnce)
	copies := make([]job, len(b.jobs))
	for i, j := range b.jobs {
		copies[i] = *j
		copies[i].pulls, copies[i].waits = slices.Clip(j.pulls), slices.Clip(j.waits)
		own.jobs[i] = &copies[i]
	}
	return own
}

// addStock adds a unit of the OS. enabled is what its item of systemd.units says, and isReplaced is set if the configs have its file.
func (b *Boot) addStock(unit stock.Unit, enabled *source.Node, isReplaced bool) {
	name := systemd.Name(unit.Name)
	j := b.job(name)
	if !enabled.IsFalse() {
		for _, by := range unit.WantedBy {
			b.job(systemd.Name(by)).pull(j, nil)
		}
	}
	if enabled.IsTrue() && len(unit.WantedBy) == 0 && name.Type() == "service" && unit.DefaultDependencies {
		b.job(usualTarget).pull(j, nil)
	}
	if isReplaced {
		return
	}
	j.defaults = unit.DefaultDependencies
	j.optional = unit.Optional
	for _, other := range unit.After {
		j.wait(b.job(systemd.Name(other)), after, nil)
	}
	for _, other := range unit.Before {
		b.job(systemd.Name(other)).wait(j, before, nil)
	}
	for _, other := range unit.Pulls {
		j.pull(b.job(systemd.Name(other)), nil)
	}
}
