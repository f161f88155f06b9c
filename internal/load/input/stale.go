package input

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// compare names the first value in which a source and a generated file differ, and reports whether the source has
// values that cannot be known. If the source is incomplete, what only the file has is no difference.
func compare(s *Source, generated *source.Node, incomplete bool) (stale string, hasUnknown bool) {
	var loader config.Loader
	for url, text := range s.Payloads {
		loader.Supply(url, text)
	}
	want := flatten(&loader, cmp.Or(s.MachineConfig, s.Config))
	got := flatten(&loader, generated)
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if want[key].unknown || template.Holds(key) {
			// A merged config that a build makes is followed to its own source.
			hasUnknown = hasUnknown || !strings.HasPrefix(key, "ignition.config.")
		} else if stale == "" && want[key] != got[key] {
			stale = key
		}
	}
	if stale != "" || incomplete || hasUnknown {
		return stale, hasUnknown
	}
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, wanted := want[key]; !wanted {
			return key, false
		}
	}
	return "", false
}

// leaf is a scalar, or a decoded payload.
type leaf struct {
	value   string
	unknown bool
}

// flattener collects the leaves of a tree by their paths.
type flattener struct {
	configs *config.Loader
	leaves  map[string]leaf
}

// flatten returns each leaf of a config or a MachineConfig by its path.
func flatten(configs *config.Loader, root *source.Node) map[string]leaf {
	f := flattener{configs: configs, leaves: map[string]leaf{}}
	if spec := root.Get("spec"); spec != nil {
		f.visit(root.Get("metadata", "name"), "metadata.name")
		f.visit(root.Get("metadata", "labels"), "metadata.labels")
		f.visit(spec.With("config", nil), "openshift")
		root = spec.Get("config")
	}
	if root != nil {
		f.visit(configs.Load(root, 0).Tree, "")
	}
	return f.leaves
}

func (f flattener) visit(n *source.Node, at string) {
	if n == nil {
		return
	}
	for _, entry := range n.Fields {
		key := entry.Key.Value
		switch payload := f.configs.Payload(n).Text; {
		case key == "compression", strings.HasPrefix(entry.Value.Str(), butane.Header):
			// How a payload is packed, and the words of a mount unit, change with Butane's release.
		case key == "source" && payload != nil:
			f.leaves[at] = leaf{value: payload.Data}
		case key == "source":
			f.visit(entry.Value, at)
		default:
			f.visit(entry.Value, strings.TrimPrefix(at+"."+key, "."))
		}
	}
	for i, item := range n.Items {
		f.visit(item, at+"["+cmp.Or(nameOf(item), strconv.Itoa(i))+"]")
	}
	if n.Unknown {
		f.leaves[at] = leaf{unknown: true}
	} else if n.Value != "" {
		f.leaves[at] = leaf{value: n.Value}
	}
}

// nameOf returns what tells an item of a list from the others, or "".
func nameOf(item *source.Node) string {
	return cmp.Or(item.Get("path").Str(), item.Get("name").Str(), item.Get("device").Str(), item.Get("label").Str())
}
