package filerule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/program/hostnet"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// results are what came of reading a cluster's files.
type results struct {
	faults   map[fault.Code][]fault.Fault
	networks map[*node.Node]map[*config.Entry]*hostnet.Host
}

// Faults returns those of one code, in all the delivered files.
func Faults(p *rule.Pass, code fault.Code) []fault.Fault { return read(p).faults[code] }

// Networks returns the part of a node's network that each of its files sets up.
func Networks(p *rule.Pass, n *node.Node) map[*config.Entry]*hostnet.Host { return read(p).networks[n] }

// read reads each delivered file once.
var read = rule.Shared(func(p *rule.Pass) results {
	type identity struct {
		text         *source.Text
		path, access source.Span
		isLinked     bool
	}
	found := map[fault.Code][]fault.Fault{}
	networks := map[*node.Node]map[*config.Entry]*hostnet.Host{}
	// seen has the network of each file that was read, which is nil for most.
	seen := map[identity]*hostnet.Host{}
	for _, n := range p.Nodes {
		around := n.ForFormats()
		for i, entry := range append(slices.Clip(n.Config.Entries), n.LinkedQuadlets()...) {
			if entry.Kind != config.File || entry.FromUnit {
				continue
			}
			file := fileOf(entry)
			id := identity{file.Text, file.PathAt, file.ModeAt, i >= len(n.Config.Entries)}
			if _, isRead := seen[id]; !isRead {
				seen[id] = collect(format.Read(file, around, p.Scripts), entry, n, found)
			}
			if seen[id] == nil {
				continue
			}
			if networks[n] == nil {
				networks[n] = map[*config.Entry]*hostnet.Host{}
			}
			networks[n][entry] = seen[id]
		}
	}
	return results{found, networks}
})

// collect adds a file's faults to those found, and returns its part of the network.
func collect(result format.Result, entry *config.Entry, n *node.Node, found map[fault.Code][]fault.Fault) *hostnet.Host {
	if n.IsLoose() && entry.Text.BOM != "" {
		found[check.Encoding] = append(found[check.Encoding], savedAsUTF16(entry))
	}
	for _, f := range result.Faults {
		found[f.Code] = append(found[f.Code], findingOf(f, entry, n))
	}
	return result.Network
}

// savedAsUTF16 is for a loose file, which is decoded so that its other faults show too.
func savedAsUTF16(entry *config.Entry) fault.Fault {
	return fault.Fault{
		At:      entry.At,
		Outcome: fault.Fails,
		Message: "the file is UTF-16, with a byte-order mark (BOM)",
		Effect:  "the node reads it as UTF-8, and finds no setting in it",
		Hint:    "save it as UTF-8 without a BOM",
	}
}

// report returns the check of the rule that stands for one code.
func report(code fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, finding := range Faults(p, code) {
			p.Report(finding)
		}
	}
}

func fileOf(entry *config.Entry) check.File {
	mode := entry.Node.Get("mode")
	keepsStockMode := entry.Extends && mode.Span().IsZero()
	file := check.File{
		Path:        entry.Path,
		Text:        entry.Text,
		Appended:    entry.Extends,
		Mode:        entry.Mode,
		ModeUnknown: keepsStockMode || mode != nil && mode.Unknown,
		PathAt:      entry.At,
		ModeAt:      mode.Span(),
	}
	file.User, file.UserAt = entry.Account("user")
	file.Group, _ = entry.Account("group")
	file.SetMode = func(wanted int) []source.Edit {
		return entry.Node.Set("mode", entry.Node.Get("path").ModeLiteral(wanted), "path")
	}
	return file
}

// findingOf names the file and the versions in a fault's message.
func findingOf(f fault.Fault, entry *config.Entry, on *node.Node) fault.Fault {
	f.Message += f.Where()
	// A loose file has no path but its own, which the finding gives.
	if !on.IsLoose() {
		f.Message = entry.Path + ": " + f.Message
	}
	if f.At.Text == entry.Text {
		f.Basis = template.Basis(f.At)
	}
	return f
}
