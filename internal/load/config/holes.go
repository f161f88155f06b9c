package config

import (
	"strings"

	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// markHoles marks the fields that a template has yet to fill in, and the text of units.
func markHoles(n *source.Node) {
	for _, f := range n.Fields {
		switch key, value := f.Key.Value, f.Value.Str(); {
		case f.Value.Kind != source.String:
			markHoles(f.Value)
		case key == "contents":
			template.Mark(f.Value.Text(), template.UnitText)
			// With no setting in it, a hole stands for the whole unit.
			if !strings.Contains(value, "=") {
				template.MarkValue(f.Value)
			}
		case key == "source" && strings.HasPrefix(value, "data:"):
			// Its payload is marked when it is decoded.
		case key == "passwordHash" && !strings.Contains(value, "{") && strings.Count(value, "$") > 1:
			// Dollar signs separate the fields of a hash.
		default:
			template.MarkValue(f.Value)
		}
	}
	for _, item := range n.Items {
		markHoles(item)
	}
	template.MarkValue(n)
}

// markUnrenderedURL marks a data URL that does not decode, if holes are why.
// A script that lacks its encoding holds a $ too, but then has spaces beside it.
func markUnrenderedURL(url *source.Node) bool {
	outside := url.Value
	if actions := template.Actions(outside); len(actions) > 0 {
		outside = outside[:actions[0].Start]
	}
	return !strings.ContainsAny(strings.TrimSpace(outside), " \n") && template.MarkValue(url)
}

// contextOf says who reads a $ in the file at a path on the node.
func contextOf(name, data string) template.Context {
	switch {
	case shell.IsScript(name, data):
		return template.ShellText
	case strings.Contains(name, "/systemd/system/"), strings.Contains(name, "/systemd/user/"):
		return template.UnitText
	}
	return template.FileText
}
