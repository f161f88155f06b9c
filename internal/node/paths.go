package node

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
)

// Landing returns where Ignition writes a path on an OS: it follows the OS's
// links in every part but the last, before it makes any of the configs'.
func (n *Node) Landing(os target.OS, name string) string {
	return resolve(name, false, n.Image(os).Link)
}

// Canonical returns where a path leads on the running node, through the links
// of the OS and of the configs.
func (n *Node) Canonical(os target.OS, name string) string { return resolve(name, true, n.links(os)) }

// Real returns the one spelling of an absolute path: its Canonical on the likely OS.
func (n *Node) Real(name string) string {
	return cached(&n.System().real, name, func() string { return n.Canonical(n.LikelyOS(), path.Clean(name)) })
}

// links looks a link up in the configs, and then in the OS.
func (n *Node) links(os target.OS) func(string) string {
	image := n.Image(os)
	written := n.Written(os)
	return func(name string) string {
		entry := written[name]
		switch {
		case entry == nil || entry.Kind == config.Directory:
			return image.Link(name)
		case entry.Kind == config.Link && !entry.Node.Get("hard").IsTrue():
			return entry.Target
		}
		return ""
	}
}

// resolve follows the links in a clean, absolute path.
func resolve(name string, last bool, link func(string) string) string {
	for end, followed := 1, 0; end <= len(name) && followed < maxLinks; end++ {
		if end < len(name) && name[end] != '/' || end == len(name) && !last {
			continue
		}
		to := link(name[:end])
		if to == "" {
			continue
		}
		if !path.IsAbs(to) {
			to = path.Dir(name[:end]) + "/" + to
		}
		name = path.Clean(to + name[end:])
		end = 0
		followed++
	}
	return name
}

// Written returns the configs' entries by their Landing. Of two that meet, the later one stays.
func (n *Node) Written(os target.OS) map[string]*config.Entry {
	if n.written[os] == nil {
		if n.written == nil {
			n.written = map[target.OS]map[string]*config.Entry{}
		}
		n.written[os] = make(map[string]*config.Entry, len(n.Config.Entries))
		for _, entry := range n.Config.Entries {
			n.written[os][n.Landing(os, entry.Path)] = entry
		}
	}
	return n.written[os]
}

// Reached returns the file or folder of the configs that a program on the node
// gets when it opens an absolute path, or nil. Where several OSes are left, any will do.
func (n *Node) Reached(name string) *config.Entry {
	if entry := n.entries[name]; entry != nil && entry.Kind != config.Link {
		return entry
	}
	for _, os := range n.Target.OS {
		var real string
		if os == n.LikelyOS() {
			real = n.Real(name)
		} else {
			real = n.Canonical(os, path.Clean(name))
		}
		entry := n.Written(os)[real]
		if entry != nil && entry.Kind == config.Link && entry.Node.Get("hard").IsTrue() {
			entry = n.Written(os)[n.Landing(os, path.Clean(entry.Target))]
		}
		if entry != nil && entry.Kind != config.Link {
			return entry
		}
	}
	return nil
}

// Stock returns what the OS has at a Landing when Ignition writes files, the
// home folders that useradd has just made included.
func (n *Node) Stock(os target.OS, landing string) (stock.Entry, stock.Presence) {
	image := n.Image(os)
	if user, home := n.HomeOf(os, landing); user != nil && user.Name != "root" {
		if !user.HasHome {
			return stock.Entry{}, stock.Absent
		}
		// Every new home is filled from /etc/skel.
		if rest := landing[len(home):]; user.Name != "core" && rest != "" {
			return image.Entry("/etc/skel" + rest)
		}
		landing = n.Landing(os, "/home/core") + landing[len(home):]
	}
	return image.Entry(landing)
}

// IsBelow reports whether a clean path is inside a folder.
func IsBelow(name, folder string) bool {
	return len(name) > len(folder) && strings.HasPrefix(name, folder) && (name[len(folder)] == '/' || folder == "/")
}

// HasFolder reports whether the configs make a folder at a Landing of the likely OS, for itself or for what is in it.
func (n *Node) HasFolder(landing string) bool {
	n = n.System()
	if n.parents == nil {
		n.parents = map[string]bool{}
		for name := range n.Written(n.LikelyOS()) {
			for ; len(name) > 1 && !n.parents[name]; name = path.Dir(name) {
				n.parents[name] = true
			}
		}
	}
	return n.parents[landing]
}

// IsLinkedTo reports whether a link of the configs leads to the entry.
func (n *Node) IsLinkedTo(entry *config.Entry) bool {
	n = n.System()
	if n.linked == nil {
		n.linked = map[*config.Entry]bool{}
		for _, link := range n.Config.Entries {
			if link.Kind == config.Link {
				n.linked[n.Reached(link.Path)] = true
			}
		}
	}
	return n.linked[entry]
}
