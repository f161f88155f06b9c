package node

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/nftables"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (v *formatView) DropIns(file string) (texts []*source.Text) {
	byPath := func(a, b *config.Entry) int { return cmp.Compare(a.Path, b.Path) }
	for _, entry := range slices.SortedFunc(slices.Values(v.node.Folder(file+".d")), byPath) {
		if strings.HasSuffix(entry.Path, ".conf") {
			texts = append(texts, entry.Text)
		}
	}
	return texts
}

func (v *formatView) FirewallFaults(file string) []fault.Fault {
	if v.firewall == nil {
		v.firewall = nftables.New(firewallFiles{v})
	}
	return v.firewall.Faults(file)
}

// firewallFiles is the node as nft sees it.
type firewallFiles struct{ *formatView }

func (f firewallFiles) Open(name string) (*source.Text, bool) {
	entry := f.node.Entry(name)
	if entry == nil {
		return nil, false
	}
	return entry.Text, true
}

func (f firewallFiles) Paths(folder string) (paths []string) {
	for _, entry := range f.node.Folder(folder) {
		if entry.Kind != config.Directory {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

func (f firewallFiles) SurelyLacks(name, includer string) bool { return f.surelyLacks(name, includer) }
