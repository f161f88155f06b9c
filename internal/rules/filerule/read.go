package filerule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/format"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// findings are those of every delivered file, each of which is read once.
var findings = rule.Shared(func(p *rule.Pass) map[fault.Code][]fault.Fault {
	type identity struct {
		text         *source.Text
		path, access source.Span
	}
	found, seen := map[fault.Code][]fault.Fault{}, map[identity]bool{}
	for _, n := range p.Nodes {
		around := n.ForFormats()
		for _, entry := range n.Config.Entries {
			if entry.Kind != config.File || entry.FromUnit {
				continue
			}
			file := fileOf(entry)
			if id := (identity{file.Text, file.PathAt, file.ModeAt}); !seen[id] {
				seen[id] = true
				for _, f := range format.Read(file, around, p.Scripts) {
					found[f.Code] = append(found[f.Code], findingOf(f, entry))
				}
			}
		}
	}
	return found
})

// report returns the check of the rule that stands for one kind of problem.
func report(kind fault.Code) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, finding := range findings(p)[kind] {
			p.Report(finding)
		}
	}
}

func fileOf(entry *config.Entry) check.File {
	file := check.File{Path: entry.Path, Text: entry.Text, Appended: entry.Extends, Mode: entry.Mode,
		PathAt: entry.At, ModeAt: entry.Node.Get("mode").Span()}
	file.ModeUnknown = entry.Extends && file.ModeAt.IsZero() || entry.Node.Get("mode") != nil && entry.Node.Get("mode").Unknown
	file.User, file.UserAt = account(entry.Node.Get("user"))
	file.Group, _ = account(entry.Node.Get("group"))
	file.SetMode = func(mode int) []source.Edit {
		return entry.Node.Set("mode", entry.Node.Get("path").ModeLiteral(mode), "path")
	}
	return file
}

// account returns the name or number of a user or group, and "" for root.
func account(n *source.Node) (string, source.Span) {
	for _, value := range [...]*source.Node{n.Get("name"), n.Get("id")} {
		if value.IsSet() && value.Value != "" && value.Value != "root" && value.Value != "0" {
			return value.Value, value.Span()
		}
	}
	return "", source.Span{}
}

// findingOf names the file and the versions in a fault's message.
func findingOf(f fault.Fault, entry *config.Entry) fault.Fault {
	f.Message = entry.Path + ": " + f.Message + f.Where()
	if f.At.Text == entry.Text {
		f.Basis = template.Basis(f.At)
	}
	return f
}
