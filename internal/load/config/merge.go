package config

import (
	"slices"

	"github.com/bootvet/bootvet/internal/text/source"
)

// listRule is how Ignition merges one list.
type listRule struct {
	// key names the field that identifies an item. A list of strings has none.
	key string
	// appends is set where items are never merged, only added.
	appends bool
	// rivals are the lists that share this one's keys: an item replaces theirs.
	rivals []string
}

var (
	nodeLists     = []string{"files", "directories", "links"}
	argumentLists = []string{"shouldExist", "shouldNotExist"}
)

func ruleFor(list string) listRule {
	switch list {
	case "append", "options", "mountOptions":
		return listRule{appends: true}
	case "files", "directories", "links":
		return listRule{key: "path", rivals: nodeLists}
	case "shouldExist", "shouldNotExist":
		return listRule{rivals: argumentLists}
	case "disks", "filesystems":
		return listRule{key: "device"}
	case "merge", "certificateAuthorities":
		return listRule{key: "source"}
	case "tang":
		return listRule{key: "url"}
	case "partitions":
		return listRule{key: "number"}
	}
	return listRule{key: "name"}
}

func (r listRule) identify(item *source.Node) string {
	key := item.Get(r.key)
	switch {
	case item.Kind != source.Map:
		return item.Value
	case r.key == "number" && (key == nil || key.Value == "0"):
		return "label:" + item.Get("label").Str()
	case key == nil:
		return ""
	}
	return key.Value
}

// MergeTrees merges clean trees as Ignition does, each over those before it,
// in one pass. Every value keeps the position where it was written.
func MergeTrees(trees []*source.Node) *source.Node {
	if len(trees) == 0 {
		return source.New(source.Map, "", source.Span{})
	}
	last := trees[len(trees)-1]
	if last.Kind != source.Map || len(trees) == 1 && !hasList(last) {
		return last
	}
	merged := *last
	merged.Fields = nil
	for _, tree := range trees {
		for _, f := range tree.Fields {
			if merged.Get(f.Key.Value) == nil {
				merged.Fields = append(merged.Fields, mergeField(trees, f))
			}
		}
	}
	return &merged
}

// hasList reports whether there is a list below n. Spec 2 may repeat an item in one.
func hasList(n *source.Node) bool {
	return n.Kind == source.List || slices.ContainsFunc(n.Fields, func(f source.Field) bool { return hasList(f.Value) })
}

func mergeField(trees []*source.Node, first source.Field) source.Field {
	name := first.Key.Value
	if first.Value.Kind == source.List {
		list := *first.Value
		list.Items = mergeList(trees, name)
		return source.Field{Key: first.Key, Value: &list}
	}
	var values []*source.Node
	for _, tree := range trees {
		if f := tree.Field(name); f.Value != nil {
			first.Key = f.Key
			values = append(values, f.Value)
		}
	}
	return source.Field{Key: first.Key, Value: MergeTrees(values)}
}

func mergeList(trees []*source.Node, name string) []*source.Node {
	rule := ruleFor(name)
	var groups [][]*source.Node
	index := map[string]int{}
	drop := func(item *source.Node) {
		if i, found := index[rule.identify(item)]; found {
			groups[i] = nil
			delete(index, rule.identify(item))
		}
	}
	for _, tree := range trees {
		for _, rival := range rule.rivals {
			if rival != name {
				for _, item := range tree.Get(rival).List() {
					drop(item)
				}
			}
		}
		for _, item := range tree.Get(name).List() {
			key := rule.identify(item)
			i, found := index[key]
			switch {
			case found && name == "httpHeaders" && item.Get("value") == nil:
				drop(item)
			case found && !rule.appends:
				groups[i] = append(groups[i], item)
			default:
				index[key] = len(groups)
				groups = append(groups, []*source.Node{item})
			}
		}
	}
	items := make([]*source.Node, 0, len(groups))
	for _, group := range groups {
		if group != nil {
			items = append(items, MergeTrees(group))
		}
	}
	return items
}
