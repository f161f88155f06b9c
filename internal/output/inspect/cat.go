package inspect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/ignition"
	"github.com/bootvet/bootvet/internal/base/spelling"
)

// match is what a name stands for on one node.
type match struct {
	node ignition.Node
	what string
	text string
	err  error
}

// Cat returns one file byte for byte, or a unit with its drop-ins as systemctl
// cat shows it. The name is a path, a unit's name, or the end of one path.
func Cat(nodes []ignition.Node, name string) (string, error) {
	var matches []match
	for _, find := range []func(ignition.Node, string) []match{unitNamed, fileAt, filesEndingIn} {
		for _, n := range nodes {
			matches = append(matches, find(n, name)...)
		}
		if len(matches) > 0 {
			break
		}
	}
	if len(matches) == 0 {
		return "", notFound(nodes, name)
	}
	if slices.ContainsFunc(matches, func(m match) bool { return !m.node.Nested }) {
		matches = slices.DeleteFunc(matches, func(m match) bool { return m.node.Nested })
	}
	var places []string
	for _, m := range matches {
		places = append(places, m.what+" on "+m.node.Name)
	}
	if slices.ContainsFunc(matches, func(m match) bool { return m.text != matches[0].text || m.what != matches[0].what }) {
		return "", fmt.Errorf("%s could be %s: give the whole path, or pick a node with --node", name, strings.Join(places, ", or "))
	}
	return matches[0].text, matches[0].err
}

func find(n ignition.Node, name string) (ignition.File, bool) {
	i, found := slices.BinarySearchFunc(n.Files, name, func(f ignition.File, name string) int { return strings.Compare(f.Path, name) })
	if !found {
		return ignition.File{}, false
	}
	return n.Files[i], true
}

// maxLinks is how many links Linux follows.
const maxLinks = 40

func read(n ignition.Node, f ignition.File) match {
	m := match{node: n, what: f.Path}
	for range maxLinks {
		next, delivered := find(n, absoluteTarget(f))
		if f.Target == "" || !delivered {
			break
		}
		f = next
	}
	switch {
	case f.Type == ignition.Directory:
		m.err = fmt.Errorf("%s is a folder: bootvet ls shows what is in it", f.Path)
	case f.Type != ignition.Regular:
		m.err = fmt.Errorf("%s is a link to %s, which no config writes", f.Path, f.Target)
	case f.Unknown:
		const hint = "give --remote URL=FILE for a remote source, or --files-dir for a local one"
		m.err = fmt.Errorf("the contents of %s are not in the input (%s:%d): %s", f.Path, f.Origin.File, f.Origin.Line, hint)
	}
	m.text = f.Contents
	return m
}

func absoluteTarget(link ignition.File) string {
	if path.IsAbs(link.Target) {
		return path.Clean(link.Target)
	}
	return path.Join(path.Dir(link.Path), link.Target)
}

func fileAt(n ignition.Node, name string) []match {
	if f, found := find(n, path.Clean("/"+name)); found {
		return []match{read(n, f)}
	}
	return nil
}

func filesEndingIn(n ignition.Node, name string) []match {
	var matches []match
	for _, f := range n.Files {
		if !path.IsAbs(name) && strings.HasSuffix(f.Path, "/"+name) {
			matches = append(matches, read(n, f))
		}
	}
	return matches
}

func unitNamed(n ignition.Node, name string) []match {
	i := slices.IndexFunc(n.Units, func(u ignition.Unit) bool { return u.Name == name || u.Name == name+".service" })
	if i < 0 {
		return nil
	}
	u := n.Units[i]
	m := match{node: n, what: u.Name}
	var parts []string
	switch {
	case u.State == "masked":
		parts = append(parts, "# Unit "+u.Name+" is masked.\n")
	case u.Path == "":
		parts = append(parts, "# No config gives the file of "+u.Name+", so it is the node's own.\n")
	}
	for _, name := range append([]string{u.Path}, u.DropIns...) {
		if f, found := find(n, name); found && f.Target != "/dev/null" {
			part := read(n, f)
			m.err = cmp.Or(m.err, part.err)
			parts = append(parts, "# "+name+"\n"+strings.TrimSuffix(part.text, "\n")+"\n")
		}
	}
	m.text = strings.Join(parts, "\n")
	return []match{m}
}

// mostSuggested is how many near names an error lists.
const mostSuggested = 5

func notFound(nodes []ignition.Node, name string) error {
	var names []string
	for _, n := range nodes {
		for _, f := range n.Files {
			names = append(names, f.Path)
		}
		for _, u := range n.Units {
			names = append(names, u.Name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	base := strings.ToLower(path.Base(name))
	misspelt := slices.DeleteFunc(slices.Clone(names), func(known string) bool {
		_, near := spelling.Nearest(base, slices.Values([]string{path.Base(known)}))
		return !near && !strings.EqualFold(base, path.Base(known))
	})
	if len(misspelt) == 0 {
		stem := strings.TrimSuffix(base, path.Ext(base))
		misspelt = slices.DeleteFunc(names, func(known string) bool { return !strings.Contains(strings.ToLower(known), stem) })
	}
	if len(misspelt) == 0 {
		return fmt.Errorf("no config gives %s: bootvet ls shows what they do give", name)
	}
	return fmt.Errorf("no config gives %s; the nearest: %s", name, strings.Join(misspelt[:min(len(misspelt), mostSuggested)], ", "))
}
