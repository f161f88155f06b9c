package networkrule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/program/hostnet/nmstate"
	"github.com/bootvet/bootvet/internal/rules/filerule"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/template"
)

// faults are those of every network in the cluster.
var faults = rule.Shared(func(p *rule.Pass) (all []fault.Fault) {
	for _, n := range p.Nodes {
		all = append(all, misfitsOn(p, n)...)
		all = append(all, argumentFaults(n)...)
	}
	for _, cluster := range p.Installs() {
		for _, host := range cluster.Hosts {
			all = append(all, host.NetworkFaults...)
		}
	}
	for _, o := range p.Cluster.Objects {
		if o.Kind != "NodeNetworkConfigurationPolicy" || o.Group != "nmstate.io" || o.Partial {
			continue
		}
		options := nmstate.Options{Use: nmstate.Policy, Path: "spec.desiredState", Target: p.Cluster.Target}
		if host := nmstate.Read(o.Root.Get("spec", "desiredState"), options); host != nil {
			all = append(all, host.Faults...)
			all = append(all, host.Misfits(nil)...)
		}
	}
	return all
})

func reports(codes ...fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) { p.ReportCodes(faults(p), codes...) }
}

// reportsInFiles is reports for a code that no file/ rule has, and a file's reader may give.
func reportsInFiles(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) {
		p.ReportCodes(filerule.Faults(p, code), code)
		p.ReportCodes(faults(p), code)
	}
}

// misfitsOn judges the network that a node's files set up together, and then each file that amends it.
func misfitsOn(p *rule.Pass, n *node.Node) []fault.Fault {
	parts := filerule.Networks(p, n)
	if len(parts) == 0 {
		return nil
	}
	around := &surroundings{node: n, parts: parts}
	// The machines of a pool get their first network from the installer.
	whole := &hostnet.Host{Complete: n.Complete && n.Ignition != nil && !n.IsManaged()}
	var found []fault.Fault
	for _, entry := range n.Config.Entries {
		switch part := parts[entry]; {
		case part == nil:
			whole.Complete = whole.Complete && (entry.Kind != config.File || entry.Text != nil)
		case part.Amends:
			found = append(found, part.Misfits(around)...)
		default:
			whole.Add(part)
		}
	}
	found = append(found, whole.Misfits(around)...)
	for i, f := range found {
		found[i].Basis = template.Basis(f.At)
	}
	return found
}

// surroundings is a node, as its network's files see it.
type surroundings struct {
	node  *node.Node
	parts map[*config.Entry]*hostnet.Host
	// words are the names of all links, and every word of the other files and of the kernel's arguments.
	words map[string]bool
}

func (s *surroundings) MayMake(link string) bool {
	if s.words != nil {
		return s.words[link]
	}
	s.words = map[string]bool{}
	for _, argument := range s.node.KernelArguments() {
		s.addWords(argument.Value)
	}
	for _, entry := range s.node.Config.Entries {
		if part := s.parts[entry]; part != nil {
			for _, made := range part.Links {
				s.words[made.Name.Value] = true
			}
		} else if entry.Text != nil {
			s.addWords(entry.Text.Data)
		}
	}
	return s.words[link]
}

func (s *surroundings) addWords(text string) {
	isBreak := func(c rune) bool { return c <= ' ' || strings.ContainsRune(`=:,;"'/()[]`, c) }
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		if len(word) <= hostnet.LongestName {
			s.words[word] = true
		}
	}
}
