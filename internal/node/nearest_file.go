package node

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/load/config"
)

// fileNames indexes delivered files by the last part of their paths.
type fileNames struct {
	byBase map[string][]*config.Entry
	// byStem has them without their extensions.
	byStem map[string][]*config.Entry
	bases  *spelling.Index
}

// everyFolder is the key of the index of all files.
const everyFolder = ""

func (n *Node) fileNamesIn(folder string) *fileNames {
	return cached(&n.System().fileNames, folder, func() *fileNames {
		entries := n.Config.Entries
		if folder != everyFolder {
			entries = n.Folder(folder)
		}
		names := &fileNames{byBase: map[string][]*config.Entry{}, byStem: map[string][]*config.Entry{}}
		for _, entry := range entries {
			if base := path.Base(entry.Path); entry.Kind == config.File && !entry.FromUnit {
				names.byBase[base] = append(names.byBase[base], entry)
				names.byStem[stem(base)] = append(names.byStem[stem(base)], entry)
			}
		}
		names.bases = spelling.NewIndex(maps.Keys(names.byBase))
		return names
	})
}

func stem(base string) string { return strings.TrimSuffix(base, path.Ext(base)) }

// NearestFile returns the path of the delivered file that fits and that a path was likely meant to be, or "".
// That has the same name, with or without an extension, or else nearly the same name.
func (n *Node) NearestFile(name string, fits func(*config.Entry) bool) string {
	return n.fileNamesIn(everyFolder).nearest(path.Base(name), fits)
}

// NearestSibling is NearestFile within the path's own folder.
func (n *Node) NearestSibling(name string, fits func(*config.Entry) bool) string {
	return n.fileNamesIn(path.Dir(name)).nearest(path.Base(name), fits)
}

func (names *fileNames) nearest(base string, fits func(*config.Entry) bool) string {
	first := func(entries []*config.Entry) string {
		if i := slices.IndexFunc(entries, fits); i >= 0 {
			return entries[i].Path
		}
		return ""
	}
	for _, entries := range [...][]*config.Entry{names.byBase[base], names.byStem[base], names.byBase[stem(base)]} {
		if meant := first(entries); meant != "" {
			return meant
		}
	}
	other, _ := names.bases.Nearest(base, func(other string) bool { return first(names.byBase[other]) != "" })
	return first(names.byBase[other])
}

// IsUnused reports whether no unit runs a file and nothing names it. It reads every script, so ask it last.
func (n *Node) IsUnused(entry *config.Entry) bool {
	return !n.IsRun(entry) && !n.IsNamedByOthers(entry)
}
