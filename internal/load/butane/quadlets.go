package butane

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// quadletEndings are those that Butane takes.
const quadletEndings table.Words = ".container .volume .network .kube .image .build .pod .artifact"

// expandQuadlets turns systemd.quadlets into files, and each instance of a template into a link.
func (t *translator) expandQuadlets(tree *source.Node) {
	if tree.Get("systemd", "quadlets") == nil {
		return
	}
	if tree.Get("storage") == nil {
		put(tree, "storage", source.New(source.Map, "", tree.Nearest("systemd", "quadlets")))
	}
	storage := tree.Get("storage")
	taken := index(storage.Get("files"), "path")
	for _, item := range append(storage.Get("links").List(), storage.Get("directories").List()...) {
		taken[item.Get("path").Str()] = item
	}
	add := func(list, to string, name, entry *source.Node) {
		if taken[to] != nil {
			t.refuse(name.Span(), to, "is written by this Quadlet, and by another entry too", "keep one of the two")
			return
		}
		taken[to] = entry
		push(storage, list, entry.With("path", text(to, name.Span())), name.Span())
	}
	for _, quadlet := range take(tree.Get("systemd"), "quadlets").List() {
		name := quadlet.Get("name")
		if !quadletEndings.Has(path.Ext(name.Str())) && !template.Holds(name.Str()) {
			t.refuse(quadlet.Nearest("name"), name.Str(), "does not end as a Quadlet's name does",
				"end it in .container, .volume or the like")
			continue
		}
		to := "/etc/containers/systemd/users/" + name.Value
		if quadlet.Get("rootful").IsTrue() {
			to = "/etc/containers/systemd/" + name.Value
		}
		if prefix, instance, _ := strings.Cut(name.Value, "@"); instance != "" && instance != path.Ext(instance) {
			add("links", to, name, t.instanceLink(quadlet, prefix+"@"+path.Ext(instance)))
		} else {
			add("files", to, name, t.quadletFile(quadlet))
		}
		for _, dropin := range quadlet.Get("dropins").List() {
			if own := dropin.Get("name"); own != nil {
				add("files", to+".d/"+own.Value, own, t.quadletFile(dropin))
			}
		}
	}
}

func (t *translator) instanceLink(quadlet *source.Node, templateName string) *source.Node {
	for _, key := range [...]string{"contents", "contentsLocal"} {
		if given := quadlet.Field(key).Key; given != nil {
			t.refuse(given.Span(), "", "an instance of a template is a link, and can have no contents", "put its own settings in dropins")
		}
	}
	return builder{quadlet.Nearest("name")}.object("target", templateName)
}

// quadletFile returns the entry of a Quadlet or of its drop-in, less the path.
func (t *translator) quadletFile(item *source.Node) *source.Node {
	t.expandUnit(item)
	with := builder{item.Nearest("name")}
	contents, content := item.Get("contents"), with.at.Decoded(source.Verbatim, "")
	switch {
	case contents == nil:
	case contents.Unknown || template.IsWhole(contents.Value):
		content = nil
	default:
		content = contents.Text()
	}
	return with.object().With("mode", mode(0o644, with.at)).With("contents", t.resource(nil, content, contents.Span().Or(with.at)))
}
