package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const extensionFolder = "/etc/extensions"

// EnabledExtensions returns the names of the extensions that Flatcar downloads at boot, and whether that is all of them.
func (n *Node) EnabledExtensions() (names []source.Span, known bool) {
	file := n.Entry(stock.EnabledExtensions)
	if file == nil || !file.IsText() || template.Holds(file.Text.Data) {
		return nil, file == nil
	}
	var disabled []string
	end := 0
	for line := range strings.Lines(file.Text.Data) {
		at := end
		end += len(line)
		line = strings.TrimSuffix(line, "\n")
		if name, disables := strings.CutPrefix(line, "-"); disables {
			disabled = append(disabled, name)
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		// A shell splits the line, so a carriage return is a part of its last word.
		for name := range strings.SplitSeq(strings.ReplaceAll(line, "\t", " "), " ") {
			if name != "" {
				names = append(names, file.Text.Span(at, at+len(name)))
			}
			at += len(name) + 1
		}
	}
	names = slices.DeleteFunc(names, func(name source.Span) bool { return slices.Contains(disabled, name.String()) })
	return names, !slices.ContainsFunc(names, source.Span.IsUnknown)
}

// TurnsOff returns the link that turns off one of Flatcar's default extensions, or nil.
func (n *Node) TurnsOff(extension string) *config.Entry {
	if link := n.Entry(extensionFolder + "/" + extension + ".raw"); link != nil && isMask(link) {
		return link
	}
	return nil
}

func isMask(entry *config.Entry) bool {
	return entry.Kind == config.Link && entry.Target == "/dev/null"
}

// LacksExtension reports whether one of Flatcar's extensions is off, and nothing else may bring what it holds.
func (n *Node) LacksExtension(extension stock.Extension) bool {
	names, known := n.EnabledExtensions()
	// A name that the tables lack may be this one misspelt, or a newer one that holds the same.
	isOn := slices.ContainsFunc(names, func(name source.Span) bool {
		return name.String() == extension.Name || stock.FirstOffering(name.String()) == 0
	})
	if extension.Default {
		isOn = n.TurnsOff(extension.Name) == nil
	}
	if isOn || !known || !n.Complete || n.IsNamed(stock.EnabledExtensions) || n.IsNamed(extensionFolder) {
		return false
	}
	for effect := range n.Effects().Matching(shell.Installs, Anything) {
		by := n.Entry(effect.By)
		if by == nil || by.Path != stock.EnabledExtensions && !isMask(by) {
			return false
		}
	}
	return !slices.ContainsFunc(n.Effects().all, func(e *Effect) bool { return path.Dir(e.Object.Value) == extensionFolder })
}

// narrowRuntimes forgets the runtimes of the OS's release if the configs deliver an extension, which may replace them.
func (n *Node) narrowRuntimes() {
	isExtension := func(entry *config.Entry) bool { return path.Base(path.Dir(entry.Path)) == path.Base(extensionFolder) }
	if len(n.Target.OSReleases) > 0 && slices.ContainsFunc(n.Config.Entries, isExtension) {
		n.Target = n.Target.WithOwnRuntimes()
	}
}
