package config

import (
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/text/source"
)

// fromSpec2 gives a clean tree of spec 2 the shape of spec 3. Entries keep
// their filesystem key until onRootFilesystem has used it.
func (l *Loader) fromSpec2(c *Config, tree *source.Node) *source.Node {
	if references := tree.Get("ignition", "config"); references.Get("append") != nil {
		tree = tree.With("ignition", tree.Get("ignition").With("config", rename(references, "append", "merge")))
	}
	tree = mapList(tree, "systemd", "units", func(unit *source.Node) *source.Node {
		if unit.Get("enable").IsTrue() && unit.Get("enabled") == nil {
			return rename(unit, "enable", "enabled")
		}
		return unit.With("enable", nil)
	})
	tree = mapList(tree, "passwd", "users", func(user *source.Node) *source.Node { return hoist(user, "create") })
	defined := map[string]bool{"": true, "root": true}
	tree = mapList(tree, "storage", "filesystems", func(filesystem *source.Node) *source.Node {
		defined[filesystem.Get("name").Str()] = true
		mount := filesystem.Get("mount")
		if mount.Get("create", "force").IsTrue() {
			return mount.With("wipeFilesystem", mount.Get("create", "force")).With("create", nil)
		}
		if mount == nil {
			return nil
		}
		return mount.With("create", nil)
	})
	if !c.Partial {
		c.checkFilesystemNames(tree, defined)
	}
	return l.withNetworkd(c, mapList(tree, "storage", "files", spec2File))
}

// checkFilesystemNames checks that each entry names a filesystem, and one that the config may define.
func (c *Config) checkFilesystemNames(tree *source.Node, defined map[string]bool) {
	merges := tree.Get("ignition", "config", "merge") != nil
	for _, list := range nodeLists {
		for i, entry := range tree.Get("storage", list).List() {
			name := entry.Get("filesystem")
			var o objection
			switch {
			case name.Str() == "":
				o = objection{reason: errNoFilesystem.Error(), fatal: true, at: anchorOf(source.Field{Value: entry})}
			case !defined[name.Str()] && !name.Unknown && !merges:
				o = objection{reason: errUnknownFilesystem.Error(), at: name.Span(), entry: entry.Field("filesystem")}
			default:
				continue
			}
			o.path = fmt.Sprintf("storage.%s[%d].filesystem", list, i)
			c.object(o)
		}
	}
}

// spec2File spells out that spec 2 overwrites a file, and empties it if it has no source.
func spec2File(file *source.Node) *source.Node {
	at := anchorOf(source.Field{Value: file})
	contents := file.Get("contents")
	if contents.Get("source").Str() == "" {
		contents = contents.With("source", source.New(source.String, "data:,", at))
	}
	if file.Get("append").IsTrue() {
		appended := source.New(source.List, "", file.Get("append").Span())
		appended.Items = []*source.Node{contents}
		return file.With("contents", nil).With("append", appended)
	}
	if file.Get("overwrite") == nil {
		file = file.With("overwrite", source.New(source.Bool, "true", at))
	}
	return file.With("append", nil).With("contents", contents)
}

// withNetworkd turns networkd units into the files that they become.
func (l *Loader) withNetworkd(c *Config, tree *source.Node) *source.Node {
	units := tree.Get("networkd", "units")
	tree = tree.With("networkd", nil)
	if len(units.List()) == 0 {
		return tree
	}
	files := source.New(source.List, "", units.Span())
	files.Items = slices.Clone(tree.Get("storage", "files").List())
	add := func(folder string, entry *source.Node) {
		name, contents := entry.Get("name"), entry.Get("contents")
		if name == nil || contents == nil {
			return
		}
		url := source.New(source.String, "data:,", contents.Span())
		contents.Text().Label = path.Join(folder, name.Value)
		l.provide(url, Payload{Text: contents.Text()})
		files.Items = append(files.Items, source.New(source.Map, "", entry.Span()).
			With("path", source.New(source.String, path.Join(folder, name.Value), name.Span())).
			With("overwrite", source.New(source.Bool, "true", name.Span())).
			With("contents", source.New(source.Map, "", contents.Span()).With("source", url)))
	}
	for i, unit := range units.Items {
		name := unit.Get("name").Str()
		if !slices.Contains([]string{".link", ".netdev", ".network"}, path.Ext(name)) {
			c.object(objection{
				reason: errNetworkdExtension.Error(),
				fatal:  true,
				at:     unit.Nearest("name"),
				path:   fmt.Sprintf("networkd.units[%d].name", i),
				entry:  unit.Field("name"),
			})
		}
		add("/etc/systemd/network", unit)
		for _, dropin := range unit.Get("dropins").List() {
			add("/etc/systemd/network/"+name+".d", dropin)
		}
	}
	return tree.With("storage", tree.Get("storage").With("files", files))
}

// onRootFilesystem drops the entries of other filesystems, whose place on the node is not known.
func onRootFilesystem(tree *source.Node) *source.Node {
	for _, list := range [...]string{"files", "directories", "links"} {
		tree = mapList(tree, "storage", list, func(entry *source.Node) *source.Node {
			if filesystem := entry.Get("filesystem").Str(); filesystem != "root" && filesystem != "" {
				return nil
			}
			return entry.With("filesystem", nil)
		})
	}
	return tree
}

// mapList changes each item of a list in a section. A nil result drops the item.
func mapList(tree *source.Node, section, key string, change func(*source.Node) *source.Node) *source.Node {
	list := tree.Get(section, key)
	if list == nil {
		return tree
	}
	changed := source.New(source.List, "", list.Span())
	for _, item := range list.Items {
		if result := change(item); result != nil {
			changed.Items = append(changed.Items, result)
		}
	}
	return tree.With(section, tree.Get(section).With(key, changed))
}

func rename(n *source.Node, from, to string) *source.Node {
	return n.With(to, n.Get(from)).With(from, nil)
}

// hoist moves the entries of a map inside n up into n.
func hoist(n *source.Node, key string) *source.Node {
	for _, f := range n.Get(key).Entries() {
		n = n.With(f.Key.Value, f.Value)
	}
	return n.With(key, nil)
}
