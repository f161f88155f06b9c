package butane

import (
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// This file reads Container Linux Config, Butane's forerunner, as far as its units and files go.

// containerLinuxSpec is the Ignition spec that its transpiler, ct, writes.
const containerLinuxSpec = "2.3.0"

// IsContainerLinux reports whether a fragment has a key that only Container Linux Config has.
func IsContainerLinux(document *source.Node) bool {
	has := func(section, list string, keys ...string) bool {
		return slices.ContainsFunc(document.Get(section, list).List(), func(item *source.Node) bool { return item.Get(keys...) != nil })
	}
	return slices.ContainsFunc(document.Entries(), func(f source.Field) bool { return containerLinuxes.Has(f.Key.Value) }) ||
		has("storage", "files", "filesystem") || has("storage", "directories", "filesystem") || has("storage", "links", "filesystem") ||
		has("storage", "files", "contents", "remote") || has("storage", "filesystems", "mount") || has("systemd", "units", "enable")
}

// TranslateContainerLinux reads the units, files and account names of a Container Linux Config.
func TranslateContainerLinux(root *source.Node, folders []Folder) *Result {
	t := &translator{folders: folders, budget: source.MaxSize}
	t.OS = target.Flatcar
	t.Incomplete = true
	t.Payloads = map[*source.Node]*source.Text{}
	at := root.Span().Slice(0, 0)
	var none *source.Node
	named := func(item *source.Node) *source.Node { return only(item, "name") }
	t.Config = only(root).
		With("ignition", none.With("version", text(containerLinuxSpec, at))).
		With("systemd", eachOf(root.Get("systemd"), containerLinuxUnit, "units")).
		With("networkd", eachOf(root.Get("networkd"), containerLinuxUnit, "units")).
		With("passwd", eachOf(root.Get("passwd"), named, "users", "groups")).
		With("storage", eachOf(root.Get("storage"), t.containerLinuxEntry, "files", "directories", "links"))
	t.skipRest(root)
	return &t.Result
}

// only returns a map with some of its keys, less those that have no value.
func only(n *source.Node, keys ...string) *source.Node {
	if !n.Is(source.Map) {
		return nil
	}
	out := n.Respelled()
	out.Fields = slices.DeleteFunc(slices.Clone(n.Fields), func(f source.Field) bool {
		return !slices.Contains(keys, f.Key.Value) || !f.Value.IsSet()
	})
	return out
}

// eachOf returns a section with only some of its lists, and their items converted. An item that becomes nil is left out.
func eachOf(section *source.Node, convert func(*source.Node) *source.Node, lists ...string) *source.Node {
	out := only(section)
	for _, name := range lists {
		if !section.Get(name).Is(source.List) {
			continue
		}
		list := source.New(source.List, "", section.Get(name).Span())
		for _, item := range section.Get(name).Items {
			if converted := convert(item); converted != nil {
				list.Items = append(list.Items, converted)
			}
		}
		out = out.With(name, list)
	}
	return out
}

func containerLinuxUnit(unit *source.Node) *source.Node {
	out := only(unit, "name", "enable", "enabled", "mask", "contents")
	if dropins := eachOf(unit, containerLinuxUnit, "dropins").Get("dropins"); dropins != nil {
		return out.With("dropins", dropins)
	}
	return out
}

// containerLinuxEntry converts a file, a folder or a link. One on another filesystem than the root is left out.
func (t *translator) containerLinuxEntry(entry *source.Node) *source.Node {
	out := only(entry, "path", "mode", "user", "group", "overwrite", "append", "target", "hard")
	if filesystem := entry.Get("filesystem").Str(); out == nil || filesystem != "" && filesystem != "root" {
		return nil
	}
	out = out.With("filesystem", text("root", entry.Nearest("filesystem")))
	contents := entry.Get("contents")
	var url *source.Node
	switch inline := contents.Get("inline"); {
	case !contents.IsSet():
		return out
	case inline.Is(source.String) && !template.IsWhole(inline.Value):
		url = t.dataURL(inline.Text(), inline.Span())
	case contents.Get("local").Is(source.String):
		url = t.dataURL(t.readLocal(contents.Get("local")), contents.Get("local").Span())
	case contents.Get("remote", "url").Is(source.String):
		url = contents.Get("remote", "url")
	default:
		url = t.dataURL(nil, contents.Span())
	}
	var none *source.Node
	return out.With("contents", none.With("source", url))
}

// skipRest names the sections that are not read.
func (t *translator) skipRest(root *source.Node) {
	const read table.Words = "storage systemd networkd passwd files directories links"
	var names []string
	var first source.Span
	for _, f := range slices.Concat(root.Entries(), root.Get("storage").Entries()) {
		if !read.Has(f.Key.Value) && f.Value.IsSet() {
			names = append(names, f.Key.Value)
			first = first.Or(f.Key.Span())
		}
	}
	if len(names) > 0 {
		t.skip(first, "the "+say.And(names)+" of a Container Linux Config, of which bootvet reads only units and files")
	}
}
